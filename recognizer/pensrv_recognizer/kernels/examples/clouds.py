"""Ink as a cloud: points with a slant but no order or direction. And how far one cloud is from another.

A cloud holds its x values, its y values, and the cosine and sine of twice each slant. Those shrink to 0 in a dot.
"""

import math

import numpy as np

from ..compiler import Indexes, PointRows, Reals, Vector, inner, kernel
from ..layout import SAMPLES
from ..plane import extent, length, norm, square

N = 32  # points
X, Y, COS, SIN, CLOUD = 0, N, 2 * N, 3 * N, 4 * N
GRID = 5
GLANCE = 4 * GRID * GRID + 28  # four slants in each cell, padded for vector instructions

DOT = 0.15  # of the symbol's size: each stroke counts as at least this long, and a smaller one loses its slant
SPECK = 1.5  # pixels; ink this small has no form
SQUARING = 0.4  # how far a cloud is stretched towards equal width and height
ROUNDS = 2  # of pairing points and bending
STIFFNESS, STRAIN = 0.1, 0.2  # resist a bend, and charge for it
PAIRING, SLANT = np.float32(0.3), 0.2  # the weight of slant against place: in pairing points, and in the distance
SLIDE = 0.02  # the squared distance along a line that is free


@inner
def _at(points: PointRows, row: int, place: float) -> complex:
    place = min(max(place, 0.0), SAMPLES - 1.001)
    i = int(place)
    return complex(points[row, i] + (points[row, i + 1] - points[row, i]) * (place - i))


@inner
def fill(
    cloud: Vector, points: PointRows, rows: Indexes, lengths: Reals, sizes: Reals, size: float, px: float
) -> float:
    """Write the cloud of these strokes, given the length and size of each, the size of all, and that of a pixel.

    Gives the length of their ink, as a multiple of their size.
    """
    size, total = size + SPECK * px, 0.0
    for i in range(len(rows)):
        total += max(min(lengths[i], sizes[i] * (1 + 12 * sizes[i] / size)), DOT * size)
    k, ahead, origin, mean, xx, yy = 0, total / N / 2, points[rows[0], 0], 0j, 0.0, 0.0
    for i in range(len(rows)):
        # A filled dot counts by its size, however long the pen went round in it.
        share = max(min(lengths[i], sizes[i] * (1 + 12 * sizes[i] / size)), DOT * size)
        pace, slanted = (SAMPLES - 1) / share, min((sizes[i] / (DOT * size + 2 * SPECK * px)) ** 2, 1.0)
        while ahead < share and k < N:
            place, half = ahead * pace, 0.7 * pace * total / N
            z = (_at(points, rows[i], place) - origin) * (1 / size)
            way = _at(points, rows[i], place + half) - _at(points, rows[i], place - half)
            way *= math.sqrt(slanted / (square(way) + 1e-60))
            cloud[X + k], cloud[Y + k], cloud[COS + k], cloud[SIN + k] = z.real, z.imag, way.real, way.imag
            k, ahead, mean, xx, yy = k + 1, ahead + total / N, mean + z * (1 / N), xx + z.real**2, yy + z.imag**2
        ahead -= share
    xx, yy = xx / N - mean.real**2, yy / N - mean.imag**2
    both = (1 - SQUARING) * (xx + yy) + (SPECK * px / size) ** 2
    wide, tall = 1 / math.sqrt(both + 2 * SQUARING * xx), 1 / math.sqrt(both + 2 * SQUARING * yy)
    for k in range(N):
        u, v = cloud[COS + k] * wide, cloud[SIN + k] * tall
        scale = (cloud[COS + k] ** 2 + cloud[SIN + k] ** 2) / (u * u + v * v + 1e-20)
        cloud[X + k], cloud[Y + k] = (cloud[X + k] - mean.real) * wide, (cloud[Y + k] - mean.imag) * tall
        cloud[COS + k], cloud[SIN + k] = (u * u - v * v) * scale, 2 * u * v * scale
    return total / size


@inner
def glance_at(glance: Vector, cloud: Vector) -> None:
    """Write a blurred picture of a cloud, of length 1. The product of two is a quick guess at their likeness."""
    for i in range(GLANCE):
        glance[i] = 0
    for k in range(N):
        x = min(max(cloud[X + k] * 1.4 + (GRID - 1) / 2, 0.0), GRID - 1.001)
        y = min(max(cloud[Y + k] * 1.4 + (GRID - 1) / 2, 0.0), GRID - 1.001)
        cos, sin = cloud[COS + k], cloud[SIN + k]
        rest, cell = max(1 - cos * cos - sin * sin, 0.0) / 2, 4 * (int(y) * GRID + int(x))
        x, y = x - int(x), y - int(y)
        for slant, ink in ((int(cos < 0), cos * cos + rest), (2 + int(sin < 0), sin * sin + rest)):
            at = np.uint64(cell + slant)
            glance[at] += ink * (1 - x) * (1 - y)
            glance[at + np.uint64(4)] += ink * x * (1 - y)
            glance[at + np.uint64(4 * GRID)] += ink * (1 - x) * y
            glance[at + np.uint64(4 * GRID + 4)] += ink * x * y
    for i in range(GLANCE):
        glance[i] = np.sqrt(glance[i] * np.float32(1 / N))


@kernel
def portray(cloud: Vector, glance: Vector, points: PointRows, size: float, px: float) -> float:
    """Write the cloud and the glance of all these strokes, and give what `fill` gives."""
    rows, lengths, sizes = np.empty(len(points), np.int64), np.empty(len(points)), np.empty(len(points))
    for i in range(len(points)):
        rows[i], lengths[i], sizes[i] = i, length(points[i]), extent(points[i])
    ink = fill(cloud, points, rows, lengths, sizes, size, px)
    glance_at(glance, cloud)
    return ink


@inner
def _pair(partners: Vector, a: Vector, b: Vector) -> None:
    """For each point of `a`, then of `b`, the nearest of the other. Its number rides in the distance's low bits."""
    keys = np.empty(2 * N, np.int32)
    for i in range(2 * N):
        keys[i] = 0x7F000000
    for i in range(N):
        least = np.int32(0x7F000000)
        for j in range(len(b) // 4):
            x, y = a[X + i] - b[X + j], a[Y + i] - b[Y + j]
            cos, sin = a[COS + i] - b[COS + j], a[SIN + i] - b[SIN + j]
            bits = np.float32(x * x + y * y + PAIRING * (cos * cos + sin * sin)).view(np.int32) & -N
            least, keys[N + j] = min(least, np.int32(bits | j)), min(keys[N + j], np.int32(bits | i))
        keys[i] = least
    for i in range(2 * N):
        partners[i] = keys[i] & (N - 1)


@kernel
def unlikeness(example: Vector, ink: Vector, enough: float) -> float:
    """The mean squared gap that is left after bending an example onto the ink, plus a charge for the bend.

    The bend is affine. The search gives up early if the result will be far above `enough`.
    """
    bent, partners = np.empty(CLOUD, np.float32), np.empty(2 * N, np.float32)
    for i in range(CLOUD):
        bent[i] = example[i]
    along, across, left = 1 + 0j, 1j, 0.0  # where the axes go
    for round in range(ROUNDS + 1):
        _pair(partners, bent, ink)
        sx = sy = xx = xy = yy = left = 0.0
        total = by_x = by_y = 0j
        for k in range(2 * N):
            i, j = (k, int(partners[k])) if k < N else (int(partners[k]), k - N)
            x, y, z = example[X + i], example[Y + i], complex(ink[X + j], ink[Y + j])
            sx, sy, xx, xy, yy = sx + x, sy + y, xx + x * x, xy + x * y, yy + y * y
            total, by_x, by_y = (
                total + z,
                by_x + complex(z.real * x, z.imag * x),
                by_y + complex(z.real * y, z.imag * y),
            )
            u, v = bent[X + i] - ink[X + j], bent[Y + i] - ink[Y + j]
            cos, sin = (ink[COS + j], ink[SIN + j]) if k < N else (bent[COS + i], bent[SIN + i])
            slid = (u * u + v * v + (u * u - v * v) * cos) / 2 + u * v * sin
            turned = (bent[COS + i] - ink[COS + j]) ** 2 + (bent[SIN + i] - ink[SIN + j]) ** 2
            left += u * u + v * v - min(slid, SLIDE) + SLANT * turned
        left = max(left, 0.0) / (2 * N) + STRAIN * (square(along - 1) + square(across - 1j))
        if round == ROUNDS or left > enough * (2.5 - round):
            break
        # Ridge regression, towards no bend.
        sx, sy, ridge = sx / (2 * N), sy / (2 * N), 2 * N * STIFFNESS
        xx, xy, yy = xx - 2 * N * sx * sx + ridge, xy - 2 * N * sx * sy, yy - 2 * N * sy * sy + ridge
        by_x, by_y, scale = by_x - total * sx + ridge, by_y - total * sy + ridge * 1j, 1 / (xx * yy - xy * xy)
        along, across = (by_x * yy - by_y * xy) * scale, (by_y * xx - by_x * xy) * scale
        shift, turn, skew = total * (0.5 / N) - along * sx - across * sy, along - 1j * across, along + 1j * across
        for i in range(N):
            z, slant = (
                shift + along * example[X + i] + across * example[Y + i],
                complex(example[COS + i], example[SIN + i]),
            )
            size = norm(slant)
            slant = turn * turn * slant + 2 * turn * skew * size + skew * skew * slant.conjugate()
            slant *= size / (norm(slant) + 1e-20)
            bent[X + i], bent[Y + i], bent[COS + i], bent[SIN + i] = z.real, z.imag, slant.real, slant.imag
    return left
