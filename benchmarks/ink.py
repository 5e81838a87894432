"""Generated pages for the benchmarks."""

import random
from collections.abc import Iterator
from itertools import cycle, islice

from msgspec.structs import replace

from pensrv_protocol.ink import Sketch, Stroke

PAGE = 10_000  # far enough for one page not to touch the next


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
