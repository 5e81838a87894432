"""The convex hull of some ink, and the shapes that follow from it in any drawing order."""

import cmath
import math

import numpy as np

from .compiler import Points, inner, kernel
from .plane import TINY, cross, mean, square, unit


@kernel
def hull(points: Points) -> Points:
    """The hull's corners in order, by Andrew's monotone chain."""
    n = len(points)
    z = np.empty(n, np.complex128)
    for i in range(n):  # an insertion sort compiles in a fraction of the time that numba's own sort needs
        new, j = points[i], i
        while j and (z[j - 1].real > new.real or (z[j - 1].real == new.real and z[j - 1].imag > new.imag)):
            z[j] = z[j - 1]
            j -= 1
        z[j] = new
    out, count, fixed = np.empty(2 * n, np.complex128), 0, 1
    for i in range(2 * n - 1):
        new = z[i if i < n else 2 * n - 2 - i]
        fixed = count if i == n else fixed
        while count > fixed and cross(out[count - 1] - out[count - 2], new - out[count - 2]) <= 0:
            count -= 1
        out[count] = new
        count += 1
    return out[: max(count - 1, 1)]


@kernel
def area(corners: Points) -> float:
    total = 0.0
    for i in range(len(corners)):
        total += cross(corners[i - 1] - corners[0], corners[i] - corners[0])
    return abs(total) / 2


@kernel
def reduced(corners: Points, count: int) -> Points:
    """Exactly `count` corners of a polygon: those that span the least area go first."""
    n = len(corners)
    out = np.empty(max(n, count), np.complex128)
    for i in range(len(out)):
        out[i] = corners[min(i, n - 1)]
    while n > count:
        weakest, least = 0, math.inf
        before, here = out[n - 2], out[n - 1]
        for i in range(n):
            spanned = abs(cross(here - before, out[i] - here))
            if spanned < least:
                weakest, least = (i or n) - 1, spanned
            before, here = here, out[i]
        n -= 1
        for i in range(weakest, n):
            out[i] = out[i + 1]
    return out[:count]


@kernel
def ellipse(corners: Points) -> tuple[complex, float, float, complex]:
    """The centre, radii and long axis of the ellipse that has a convex polygon's moments."""
    origin = mean(corners)
    weight, first, spread, stretch = TINY, 0j, 0.0, 0j
    for i in range(len(corners)):
        a, b = corners[i - 1] - origin, corners[i] - origin
        part = abs(cross(a, b)) + TINY
        weight, first = weight + part, first + (a + b) * (part / 3)
        spread += (square(a) + square(b) + square(a + b)) * (part / 12)
        stretch += (a * a + b * b + (a + b) * (a + b)) * (part / 12)
    centre = first * (1 / weight)
    spread, stretch = spread / weight - square(centre), stretch * (1 / weight) - centre * centre
    size = math.sqrt(square(stretch))
    long, short = math.sqrt(2 * abs(spread + size)), math.sqrt(2 * abs(spread - size))
    return origin + centre, long + TINY, short + TINY, cmath.rect(1.0, math.atan2(stretch.imag, stretch.real) / 2)


@inner
def _span(corners: Points, axis: complex) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for z in corners:
        along = z.real * axis.real + z.imag * axis.imag
        low, high = min(low, along), max(high, along)
    return low, high


@kernel
def box(corners: Points) -> tuple[complex, complex, complex]:
    """The centre, half sides and first axis of the smallest rectangle around a convex polygon."""
    least, best = math.inf, (corners[0], 0j, 1 + 0j)
    for i in range(len(corners)):
        axis = unit(corners[i] - corners[i - 1])
        (left, right), (top, bottom) = _span(corners, axis), _span(corners, axis * 1j)
        if (right - left) * (bottom - top) < least:
            least = (right - left) * (bottom - top)
            best = complex(left + right, top + bottom) * axis * 0.5, complex(right - left, bottom - top) * 0.5, axis
    return best


@kernel
def encloses(corners: Points, point: complex) -> bool:
    """Whether a point lies inside a hull."""
    outside = 0
    for i in range(len(corners)):
        outside += cross(corners[i] - corners[i - 1], point - corners[i - 1]) <= 0
    return not outside
