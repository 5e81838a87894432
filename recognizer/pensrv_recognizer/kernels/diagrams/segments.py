"""Cutting paths into straight segments."""

import math

import numpy as np

from ..compiler import Indexes, Points, inner, kernel
from ..fitting import corners_within
from ..plane import cross, extent, off_segment

MOST_SEGMENTS = 120  # in one stroke


@kernel
def cut(path: Points, unit: float) -> Indexes:
    """The indexes of a path's corners, both ends included. `unit` is the size of a usual symbol."""
    tolerance = min(0.022 * unit, 0.07 * extent(path)) + 1e-3 * unit
    corners = corners_within(path, tolerance)
    while len(corners) > MOST_SEGMENTS + 1:
        tolerance *= 1.5
        corners = corners_within(path, tolerance)
    return corners


@kernel
def cut_each(points: Points, offsets: Indexes, unit: float) -> tuple[Indexes, Indexes]:
    """The first and last point of each segment of the paths that start at `offsets`, which ends with their count."""
    firsts, lasts = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    count = 0
    for k in range(len(offsets) - 1):
        corners = cut(points[offsets[k] : offsets[k + 1]], unit)
        for i in range(1, len(corners)):
            firsts[count], lasts[count] = offsets[k] + corners[i - 1], offsets[k] + corners[i]
            count += 1
    return firsts[:count], lasts[:count]


@inner
def lower(a: complex, b: complex) -> complex:
    return complex(min(a.real, b.real), min(a.imag, b.imag))


@inner
def higher(a: complex, b: complex) -> complex:
    return complex(max(a.real, b.real), max(a.imag, b.imag))


@inner
def apart(a: complex, b: complex, c: complex, d: complex) -> float:
    """The squared distance between the segment from `a` to `b` and the one from `c` to `d`."""
    if cross(b - a, c - a) * cross(b - a, d - a) < 0 and cross(d - c, a - c) * cross(d - c, b - c) < 0:
        return 0.0
    return min(off_segment(a, c, d), off_segment(b, c, d), off_segment(c, a, b), off_segment(d, a, b))


@kernel
def gap(one: Points, other: Points) -> float:
    """The distance between two paths, each of two points or more."""
    least = math.inf
    for i in range(1, len(one)):
        for j in range(1, len(other)):
            least = min(least, apart(one[i - 1], one[i], other[j - 1], other[j]))
    return math.sqrt(least)
