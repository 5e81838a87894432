"""Points, segments and paths in the plane."""

import math

import numpy as np

from .compiler import Points, inner, kernel

TINY = 1e-9  # keeps a division finite when ink has no extent


@inner
def square(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@inner
def norm(z: complex) -> float:
    """`abs`, without its slow guard against overflow."""
    return math.sqrt(z.real * z.real + z.imag * z.imag)


@inner
def unit(z: complex) -> complex:
    size = norm(z)
    return complex(z.real / size, z.imag / size) if size > 0 else 1 + 0j


@inner
def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


@inner
def turn(a: complex, b: complex) -> float:
    """The signed angle from direction `a` to direction `b`."""
    return math.atan2(cross(a, b), a.real * b.real + a.imag * b.imag)


@inner
def off_segment(z: complex, a: complex, b: complex) -> float:
    """The squared distance from `z` to the segment from `a` to `b`."""
    side, z = b - a, z - a
    along = (z.real * side.real + z.imag * side.imag) / (square(side) + TINY)
    along = along if along > 0 else 0.0  # unlike `min` and `max`, these compile to one instruction
    along = along if along < 1 else 1.0
    return square(complex(z.real - side.real * along, z.imag - side.imag * along))


@kernel
def distance(z: complex, path: Points) -> float:
    least = square(z - path[0])
    for i in range(len(path) - 1):
        off = off_segment(z, path[i], path[i + 1])
        least = off if off < least else least
    return math.sqrt(least)


@kernel
def farthest(points: Points, path: Points) -> float:
    """How far the points stray from the path."""
    most = 0.0
    for z in points:
        most = max(most, distance(z, path))
    return most


@kernel
def length(path: Points) -> float:
    total = 0.0
    for i in range(1, len(path)):
        total += norm(path[i] - path[i - 1])
    return total


@kernel
def bounds(points: Points) -> tuple[complex, complex]:
    left = right = points[0].real
    top = bottom = points[0].imag
    for z in points:
        left, right = z.real if z.real < left else left, z.real if z.real > right else right
        top, bottom = z.imag if z.imag < top else top, z.imag if z.imag > bottom else bottom
    return complex(left, top), complex(right, bottom)


@kernel
def extent(points: Points) -> float:
    """The diagonal of the bounding box."""
    low, high = bounds(points)
    return norm(high - low)


@kernel
def mean(points: Points) -> complex:
    total = 0j
    for z in points:
        total += z
    return total * (1 / len(points))


@kernel
def resample(path: Points, count: int) -> Points:
    """Points at equal steps along the path, both ends included."""
    out = np.empty(count, np.complex128)
    step, k, ahead = length(path) / (count - 1), 0, 0.0
    for i in range(1, len(path)):
        side = path[i] - path[i - 1]
        size = norm(side)
        while ahead < size and k < count - 1:
            out[k] = path[i - 1] + side * (ahead / size)
            k, ahead = k + 1, ahead + step
        ahead -= size
    for i in range(k, count):
        out[i] = path[-1]
    return out


@inner
def moved(points: Points, origin: complex, factor: complex) -> Points:
    out = np.empty(len(points), np.complex128)
    for i in range(len(points)):
        out[i] = (points[i] - origin) * factor
    return out
