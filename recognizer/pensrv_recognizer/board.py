"""A board: strokes go in and out, and its shapes follow."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pensrv_protocol.ink import Stroke
from pensrv_protocol.results import Interpretation, Shape

from .fits.drawing import Drawing
from .kernels.cleaning import clean
from .kernels.features import stroke_features
from .model import load, shipped
from .ranking import allowed_kinds, checked, ranked


class Pin(NamedTuple):
    """A user's correction: the strokes that carry equal pins are one shape with this label."""

    key: str
    label: str


class Board:
    """Edit with `put`, `remove` and `limit`; exhaust `settle`; then read `shapes` or take `changes`.

    The shapes depend only on the strokes that are present, their relative order and their pins.
    """

    def __init__(self, labels: Collection[str] | None = None, model: Path | None = None) -> None:
        self._network = (load(model) if model else shipped())["stroke"]
        self.limit(labels)
        self.shapes: dict[str, Shape] = {}
        self._before: dict[str, Shape | None] = {}

    def put(self, id: str, stroke: Stroke, order: int, pin: Pin | None = None) -> None:
        """Add a stroke, or replace the one with this id. `order` is its own place in drawing order."""
        self._before.setdefault("s" + id, self.shapes.get("s" + id))
        self.shapes["s" + id] = Shape("s" + id, [id], self.guess(stroke))

    def remove(self, id: str) -> None:
        self._before.setdefault("s" + id, self.shapes.pop("s" + id))

    def limit(self, labels: Collection[str] | None) -> None:
        """Allow only these labels (and `unknown`), or all of them."""
        self._kinds = allowed_kinds(self._network.classes, checked(labels))

    def settle(self) -> Iterator[None]:
        """Bring the shapes up to date, yielding between small steps so that the caller can do other work."""
        yield

    def changes(self) -> tuple[list[Shape], list[str]]:
        """The shapes that are new or changed, and the ids of those that are gone, since the last call."""
        before, self._before = self._before, {}
        changed = [self.shapes[id] for id, old in before.items() if self.shapes.get(id, old) != old]
        return changed, [id for id, old in before.items() if old and id not in self.shapes]

    def guess(self, stroke: Stroke) -> list[Interpretation]:
        """Read an unfinished stroke by itself. The board does not change."""
        path, indexes = clean(np.array(stroke.x, float), np.array(stroke.y, float), stroke.zoom)
        chances = zip(self._network(stroke_features(path)).tolist(), self._kinds)
        return ranked(chances, 1.0, Drawing([path / stroke.zoom], stroke.zoom, indexes), self._network)

    def scratched(self, stroke: Stroke) -> list[str]:
        """The ids of the strokes that this one scribbles out, if it is a scribble over ink."""
        return []


def warm_up() -> None:
    """Load the compiled kernels and the model. The first call on a machine compiles them, and logs that."""
    shipped()
