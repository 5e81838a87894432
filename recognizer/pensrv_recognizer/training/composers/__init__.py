"""Composers of whole labelled diagrams, for domains to learn from."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pensrv_protocol.ink import Sketch

from ...kernels.compiler import Points
from ...kernels.plane import bounds, extent
from ..hand import Dice
from ..lettering import Writer
from ..page import Stock
from ..strokes import kind_of, points_of
from ..things import Thing
from .circuit import circuit
from .flowchart import flowchart
from .logic import logic

COMPOSERS: dict[str, Callable[[Stock, Dice], Sketch]] = {"circuit": circuit, "logic": logic, "flowchart": flowchart}
LENT = ("rectangle", "diamond", "circle", "ellipse", "arrow")


def _is_upright(z: Points) -> bool:
    """Whether ink reaches every corner of its box. A tilted rectangle would be stretched into a parallelogram."""
    low, high = bounds(z)
    square = (z - low).real / ((high - low).real + 1e-9) + 1j * (z - low).imag / ((high - low).imag + 1e-9)
    return all(np.abs(square - corner).min() < 0.17 for corner in (0, 1, 1j, 1 + 1j))


def _shapes(real: Sequence[Sketch]) -> Iterator[Thing]:
    for sketch in real:
        for each in sketch.objects:
            if (kind := kind_of(each)) in LENT and each.strokes and not each.spans:
                ink = [points_of(sketch.strokes[index]) for index in sorted(each.strokes)]
                if extent(z := np.concatenate(ink)) > 40 and (kind != "rectangle" or _is_upright(z)):
                    yield Thing(kind, ink, ["side"] * len(ink))


def compose(name: str, count: int, real: Sequence[Sketch] = (), seed: int = 0) -> Iterator[Sketch]:
    """Diagrams, each by another imagined writer. The `real` sketches lend their handwriting and plain shapes."""
    stock = Stock(Writer(real), _shapes(real))
    for number in range(count):
        dice = Dice(f"{name} {seed} {number}")
        dice.choose_source()
        sketch = COMPOSERS[name](stock, dice)
        sketch.id, sketch.writer = f"composed/{name}/{number}", "composed"
        yield sketch
