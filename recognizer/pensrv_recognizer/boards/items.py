"""A shape as the board holds it, with its place and what it is linked to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pensrv_protocol.results import Interpretation, Tidied

from ..fits.drawing import Geometry
from ..kernels.compiler import Points
from ..kernels.hull import encloses, hull
from ..kernels.plane import distance
from .index import Box
from .marks import Mark

NODES = frozenset(("triangle", "rectangle", "diamond", "polygon", "star", "circle", "ellipse"))
CONNECTORS = frozenset(("arrow", "line"))


@dataclass(slots=True, eq=False)
class Probe:
    """A place from which a shape looks for another: a connector's end, or the middle of a node or of some text."""

    at: complex
    way: complex  # where the connector points
    reach: float
    box: Box
    rows: Sequence[int] = ()  # in each layer that it looks at


@dataclass(slots=True, eq=False)
class Item:
    marks: tuple[Mark, ...]
    interpretations: list[Interpretation]
    buried: bool  # in so much ink that it looks for no other shape
    label: str = field(init=False)
    box: Box = (0j, 0j)
    row: int = -1  # in the linker's index; -1 once it is gone
    probes: tuple[Probe, ...] = ()
    joins: tuple[Item | None, ...] = ()  # what its probes chose: a node's is the one that it lines up with
    tidy: Tidied | None = None
    basis: object = None  # what `tidy` was made from
    _hull: Points | None = None

    def __post_init__(self) -> None:
        self.label = self.interpretations[0].label

    def gap(self, point: complex) -> float:
        return min([distance(point, mark.drawing.paths[0]) for mark in self.marks])

    def holds(self, point: complex) -> bool:
        if self._hull is None:
            self._hull = hull(np.concatenate([mark.drawing.paths[0] for mark in self.marks]))
        return encloses(self._hull, point)

    @property
    def size(self) -> float:
        return abs(self.box[1] - self.box[0])

    @property
    def geometry(self) -> Geometry:
        """As it is shown."""
        return (self.tidy or self.interpretations[0]).geometry or {}
