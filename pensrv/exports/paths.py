"""SVG path data, of the kind that shapes have: absolute M, L, C and Z. Points are complex numbers."""

import re
from collections.abc import Iterable, Iterator

from pensrv_protocol.ink import Stroke

CURVE_STEPS = 12


def decimal(value: float) -> str:
    """Never with an exponent, which not every reader takes."""
    return f"{value:z.4f}".rstrip("0").rstrip(".")


def points_of(stroke: Stroke) -> list[complex]:
    """A lone point is doubled, as it needs a line to itself to show."""
    return list(map(complex, stroke.x, stroke.y, strict=False)) * (2 if len(stroke.x) == 1 else 1)


def trace(stroke: Stroke) -> str:
    first, *rest = (f"{decimal(z.real)} {decimal(z.imag)}" for z in points_of(stroke))
    return f"M{first}L{' '.join(rest)}"


def commands(path: str) -> Iterator[tuple[str, list[complex]]]:
    """Each letter with its points, and again for each further set of points that follows it."""
    for letter, text in re.findall("([MLCZ])([^MLCZ]*)", path):
        numbers = list(map(float, text.replace(",", " ").split()))
        points, step = list(map(complex, numbers[::2], numbers[1::2], strict=False)), 3 if letter == "C" else 1
        for at in range(0, len(points) or 1, step):
            yield "L" if letter == "M" and at else letter, points[at : at + step]


def flattened(path: str) -> list[list[complex]]:
    """The path's unbroken runs, as straight lines."""
    runs: list[list[complex]] = []
    for letter, points in commands(path):
        if letter == "M":
            runs.append(points)
        elif letter == "C":
            a, b, c, d = runs[-1][-1], *points
            steps = (step / CURVE_STEPS for step in range(1, CURVE_STEPS + 1))
            runs[-1] += [(1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d for t in steps]
        else:
            runs[-1] += points or runs[-1][:1]
    return runs


def span(points: Iterable[complex]) -> tuple[complex, complex]:
    """The top left corner of the points' bounds, and their size."""
    xs, ys = zip(*[(z.real, z.imag) for z in points] or [(0.0, 0.0)])
    return complex(min(xs), min(ys)), complex(max(xs) - min(xs), max(ys) - min(ys))
