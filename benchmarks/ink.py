"""Pages for the benchmarks."""

import cmath
import random
from collections.abc import Iterator
from itertools import cycle, islice, pairwise

from msgspec.structs import replace

from benchmarks.rig import SHARED
from pensrv_drivers.sketches import read_sketches
from pensrv_protocol.ink import Sketch, Stroke

PAGE = 10_000  # far enough for one page not to touch the next


def boards() -> list[Sketch]:
    """The real ones of $PENSRV_SHARED, or else generated ones."""
    return list(read_sketches(SHARED / "boards.jsonl.gz")) if SHARED else [_board(random.Random(n)) for n in range(20)]


def _board(dice: random.Random) -> Sketch:
    """Boxes and rings, each with a scrawl in it and an arrow to the next."""
    strokes = []

    def draw(*corners: complex, steps: int = 10) -> None:
        points = [a + (b - a) * step / steps for a, b in pairwise(corners) for step in range(steps)] + [corners[-1]]
        x, y = zip(*((z.real + dice.gauss(0, 0.5), z.imag + dice.gauss(0, 0.5)) for z in points))
        strokes.append(Stroke([round(value, 1) for value in x], [round(value, 1) for value in y]))

    for place in range(10):
        at = complex(place % 5 * 300, place // 5 * 250)
        if dice.random() < 0.5:
            draw(at - 80 - 50j, at - 80 + 50j)
            draw(at - 80 - 50j, at + 80 - 50j, at + 80 + 50j, at - 80 + 50j)
        else:
            draw(*(at + cmath.rect(80, cmath.tau * step / 48) for step in range(49)), steps=1)
        for letter in range(5):
            draw(*(at + complex(18 * letter - dice.uniform(33, 45), dice.uniform(-10, 10)) for _ in range(5)), steps=4)
        draw(at + 90, at + 210, steps=20)
        draw(at + 195 - 10j, at + 210, at + 195 + 10j)
    return Sketch(strokes)


def shifted(strokes: list[Stroke], page: int) -> list[Stroke]:
    dx, dy = page % 20 * PAGE, page // 20 * PAGE
    return [replace(stroke, x=[x + dx for x in stroke.x], y=[y + dy for y in stroke.y]) for stroke in strokes]


def tiled(sketches: list[Sketch], count: int) -> list[Stroke]:
    """So many strokes, from the sketches laid side by side. The page at the origin stays free."""
    pages = (shifted(sketch.strokes, page) for page, sketch in enumerate(cycle(sketches), 1))
    return list(islice((stroke for strokes in pages for stroke in strokes), count))


def hostile() -> Iterator[tuple[str, list[Stroke]]]:
    noise = random.Random(0)

    def line(x0: float, y0: float, x1: float, y1: float) -> Stroke:
        steps = [step / 29 for step in range(30)]
        x, y = ([a + (b - a) * step + noise.gauss(0, 0.5) for step in steps] for a, b in ((x0, x1), (y0, y1)))
        return Stroke(x, y)

    yield "2,000 strokes on one spot", [line(*(noise.uniform(0, 60) for _ in range(4))) for _ in range(2000)]
    yield "dense hatching", [line(2 * i, 0, 2 * i + 150, 200) for i in range(500)]
    rules = [line(0, 25 * i, 1000, 25 * i) for i in range(41)] + [line(25 * i, 0, 25 * i, 1000) for i in range(41)]
    yield "a 40 x 40 grid, ruled", rules
    corners = [(30 * column, 30 * row) for row in range(40) for column in range(40)]
    yield "a 40 x 40 grid, side by side", [line(x, y, x + w, y + h) for x, y in corners for w, h in ((30, 0), (0, 30))]
