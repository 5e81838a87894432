"""Where ink meets ink. Here, ink is a list of straight sides, each as its two ends."""

import math

import numpy as np

from ..compiler import Points, inner, kernel
from ..plane import TINY, cross, length, norm, square, unit

MOST_ENDS = 6  # of one symbol


@inner
def _foot(z: complex, a: complex, b: complex) -> complex:
    """The point of a side that is nearest to `z`."""
    return a + (b - a) * min(max(((z - a) * (b - a).conjugate()).real / (square(b - a) + TINY), 0.0), 1.0)


@kernel
def nearest(z: complex, ink: Points) -> complex:
    best = ink[0]
    for i in range(0, len(ink), 2):
        foot = _foot(z, ink[i], ink[i + 1])
        if square(foot - z) < square(best - z):
            best = foot
    return complex(best)


@kernel
def meeting(one: Points, other: Points) -> tuple[float, complex]:
    """The distance between two inks, and the point of the other where it is least."""
    least, at = math.inf, other[0]
    for i in range(0, len(one), 2):
        for j in range(0, len(other), 2):
            a, b, c, d = one[i], one[i + 1], other[j], other[j + 1]
            before, after = cross(b - a, c - a), cross(b - a, d - a)
            if before * after < 0 and cross(d - c, a - c) * cross(d - c, b - c) < 0:
                return 0.0, c + (d - c) * (before / (before - after))
            for z in (_foot(a, c, d), _foot(b, c, d), c, d):
                gap = square(_foot(z, a, b) - z)
                if gap < least:
                    least, at = gap, z
    return math.sqrt(least), at


@kernel
def approach(end: complex, way: complex, ink: Points, aside: float, shy: float) -> tuple[float, complex]:
    """How far the end of a line is from ink, and the point of the ink that it meets.

    `way` points out of the line, and is as long as the line may have overshot. A hand stops short or overshoots
    more than it misses sideways. So sideways counts `aside` times, and `shy` more beside a parallel side.
    """
    least, at, back = math.inf, ink[0], unit(way).conjugate()
    for i in range(0, len(ink), 2):
        a, b = (ink[i] - end) * back, (ink[i + 1] - end) * back
        weight = aside + shy * (b - a).real ** 2 / (square(b - a) + TINY)
        foot = _foot(0j, complex(a.real, a.imag * weight), complex(b.real, b.imag * weight))
        gap = norm(foot) * (1.3 if foot.real < 0 else 1.0)
        if gap < least and -foot.real <= norm(way):
            least, at = gap, end + complex(foot.real, foot.imag / weight) * unit(way)
    return least, at


@inner
def _way(path: Points, start: int, step: int, span: float) -> complex:
    """The direction in which a path comes to one of its points, over about `span`."""
    i = start
    while 0 <= i + step < len(path) and norm(path[i] - path[start]) < span:
        i += step
    return unit(path[start] - path[i])


@kernel
def ends_of(path: Points, span: float) -> list[tuple[complex, complex]]:
    """A line's two ends and then the corners where it doubles back, each with its way."""
    last, room = len(path) - 1, 0.45 * length(path) + TINY
    found = [(path[0], _way(path, 0, 1, span) * room), (path[last], _way(path, last, -1, span) * room)]
    for i in range(1, last):
        way = _way(path, i, -1, span)
        if len(found) < MOST_ENDS and (way * _way(path, i, 1, span).conjugate()).real > 0.75:
            found.append((path[i], way * room))
    return found


@kernel
def tips_of(ink: Points, clear: float) -> list[tuple[complex, complex]]:
    """The ends of a part's ink that stand `clear` of all the rest of it, such as those of its leads."""
    found = [(0j, 0j)][:0]
    for i in range(len(ink)):
        inward = 1 if i % 2 == 0 else -1
        if len(found) == MOST_ENDS or (0 <= i - inward < len(ink) and ink[i - inward] == ink[i]):
            continue
        own = i + inward  # the last corner of the tip's own stretch
        while 0 <= own + inward < len(ink) and ink[own + inward] == ink[own] and norm(ink[own] - ink[i]) < 1.5 * clear:
            own += 2 * inward
        free = norm(ink[own] - ink[i]) >= clear
        for j in range(0, len(ink), 2):
            if free and not min(i, own) <= j <= max(i, own):
                free = norm(_foot(ink[i], ink[j], ink[j + 1]) - ink[i]) >= clear
        if free:
            found.append((ink[i], unit(ink[i] - ink[own]) * clear))
    return found


@kernel
def sides_of(path: Points) -> Points:
    ink = np.empty(2 * len(path) - 2, np.complex128)
    for i in range(len(ink)):
        ink[i] = path[(i + 1) // 2]
    return ink
