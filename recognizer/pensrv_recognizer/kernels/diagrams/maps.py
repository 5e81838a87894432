"""Drawing ink on small grids that cover the square from -1 to 1."""

import math

import numpy as np

from ..compiler import Vector, inner
from ..plane import norm, unit

WAYS = 4  # a cell's channels: level ink, falling, upright and rising


@inner
def _bent(x: float, fovea: float) -> float:
    """With a fovea above 0, cells are smaller near the middle."""
    return x * (1 + fovea) / (1 + fovea * abs(x))


@inner
def spot(out: Vector, at: int, side: int, channels: int, z: complex, fovea: float, weight: float) -> None:
    """Share a weight among the four cells around a point. The grid starts at `at`."""
    x, y = (_bent(z.real, fovea) + 1) * (side - 1) / 2, (_bent(z.imag, fovea) + 1) * (side - 1) / 2
    if 0 <= x < side - 1 and 0 <= y < side - 1:
        column, row = int(x), int(y)
        x, y, cell = x - column, y - row, at + (row * side + column) * channels
        out[cell] += weight * (1 - x) * (1 - y)
        out[cell + channels] += weight * x * (1 - y)
        out[cell + side * channels] += weight * (1 - x) * y
        out[cell + (side + 1) * channels] += weight * x * y


@inner
def _within(a: float, run: float, first: float, last: float) -> tuple[float, float]:
    """Narrow a range of shares of a segment to where one coordinate is between -1 and 1."""
    run += 1e-12
    one, other = (-1 - a) / run, (1 - a) / run
    return max(first, min(one, other)), min(last, max(one, other))


@inner
def line(out: Vector, at: int, side: int, channels: int, a: complex, b: complex, fovea: float) -> None:
    """Draw a segment on a grid of one channel, or of `WAYS`."""
    if min(a.real, b.real) > 1 or max(a.real, b.real) < -1 or min(a.imag, b.imag) > 1 or max(a.imag, b.imag) < -1:
        return
    run = b - a
    first, last = _within(a.real, run.real, 0.0, 1.0)
    first, last = _within(a.imag, run.imag, first, last)
    size, way = norm(run) + 1e-3, unit(run) * unit(run)
    while first < last:
        here = a + run * first
        cell = 2 / (side - 1) * (1 + fovea * max(abs(here.real), abs(here.imag))) ** 2 / (1 + fovea)
        share = min(0.8 * cell / size, last - first)
        here, weight, first = here + run * (share / 2), share * size / cell, first + share + 1e-9
        if channels == 1:
            spot(out, at, side, 1, here, fovea, weight)
        else:
            spot(out, at + 2 * (way.real < 0), side, WAYS, here, fovea, weight * abs(way.real))
            spot(out, at + 1 + 2 * (way.imag < 0), side, WAYS, here, fovea, weight * abs(way.imag))


@inner
def soften(out: Vector, count: int) -> None:
    """Ink that is gone over many times counts for little more, and faint cells cost the network nothing."""
    for i in range(count):
        out[i] = math.sqrt(min(out[i], np.float32(3))) if out[i] > 0.02 else 0
