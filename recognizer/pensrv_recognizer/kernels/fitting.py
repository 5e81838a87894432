"""Least-squares fits of sides and arcs, and the Bézier curves that draw them."""

import cmath
import math

import numpy as np

from .compiler import Indexes, Points, Reals, kernel
from .plane import TINY, cross, extent, length, mean, moved, norm, off_segment, square, unit


@kernel
def sharpened(corners: Points, ink: Points, closed: bool, slack: float) -> Points:
    """Move each corner to where the lines through its two sides' ink cross.

    No corner moves by more than `slack` times the ink's diagonal, and the ends of an open path stay.
    """
    n, size = len(corners), extent(ink)
    z = moved(corners, 0j, 1 + 0j)
    centres, ways, counts = moved(z, 0j, 0j), moved(z, 0j, 0j), np.empty(n)
    for _ in range(3):
        for k in range(n):  # side k ends at corner k
            centres[k], ways[k], counts[k] = 0, 0, 0
        for point in ink:
            k, least = 0, math.inf
            for other in range(0 if closed else 1, n):
                off = off_segment(point, z[other - 1], z[other])
                if off < least:
                    k, least = other, off
            q = point - (z[k] + z[k - 1]) * 0.5
            if square(q) < 0.18 * square(z[k] - z[k - 1]):  # hands round their corners, so the middles count
                centres[k], ways[k], counts[k] = centres[k] + q, ways[k] + q * q, counts[k] + 1
        for k in range(n):
            side, centre = z[k] - z[k - 1], centres[k] * (1 / (counts[k] + TINY))
            doubled = ways[k] - centre * centres[k] + side * side * 0.05
            centres[k] = centre + (z[k] + z[k - 1]) * 0.5
            ways[k] = cmath.rect(1.0, math.atan2(doubled.imag, doubled.real) / 2)
        for k in range(0 if closed else 1, n if closed else n - 1):
            after = (k + 1) % n
            sine = cross(ways[k], ways[after])
            if abs(sine) > 0.2:
                crossing = centres[k] + ways[k] * (cross(centres[after] - centres[k], ways[after]) / sine)
                move, most = crossing - corners[k], slack * size
                z[k] = corners[k] + move * min(1.0, most / (norm(move) + TINY))
    return z


@kernel
def corners_within(path: Points, tolerance: float) -> Indexes:
    """The indexes of the corners that Douglas and Peucker's method keeps."""
    out, count = np.empty(len(path) + 1, np.int64), 1
    pending, depth, start = np.empty(len(path) + 1, np.int64), 0, 0
    out[0], pending[0] = 0, len(path) - 1
    while depth >= 0:
        end, worst, most = pending[depth], 0, tolerance * tolerance
        for i in range(start + 1, end):
            off = off_segment(path[i], path[start], path[end])
            if off > most:
                worst, most = i, off
        if worst:
            depth += 1
            pending[depth] = worst
        else:
            out[count], count, start, depth = end, count + 1, end, depth - 1
    return out[:count]


@kernel
def simplified(path: Points, tolerance: float) -> Points:
    corners = corners_within(path, tolerance)
    out = np.empty(len(corners), np.complex128)
    for i in range(len(corners)):
        out[i] = path[corners[i]]
    return out


@kernel
def mean_radius(ink: Points, centre: complex, axis: complex, long: float, short: float) -> float:
    """How far the ink lies from an ellipse's centre, where its outline is 1."""
    total = 0.0
    for z in ink:
        q = (z - centre) * axis.conjugate()
        total += norm(complex(q.real / long, q.imag / short))
    return total / len(ink)


@kernel
def sweep_of(ink: Points) -> float:
    """The signed sweep of the circular arc that joins the ink's ends and lies nearest to the rest."""
    half = (ink[-1] - ink[0]) * 0.5
    middle, frame = ink[0] + half, half.conjugate() * (1 / (square(half) + TINY))
    # With the ends at -1 and 1, every such circle has w sin(a) = y cos(a), where `a` is half the sweep.
    doubled = 0j
    for z in ink:
        q = (z - middle) * frame
        both = complex(-q.imag, (1 - square(q)) / 2)
        doubled += both * both
    angle = math.pi / 2 - math.atan2(doubled.imag, doubled.real) / 2
    if ((mean(ink) - middle) * frame).imag > 0:
        angle -= math.pi
    if abs(angle) > 3.1:  # too flat to tell its side
        angle = 0.0
    return 2 * angle if abs(angle) > 0.01 else 0.02


@kernel
def bezier_arc(centre: complex, radius: complex, sweep: float) -> Points:
    """Control points of the arc that starts at `centre + radius`."""
    count = int(abs(sweep) / 1.6) + 1
    out, step = np.empty(3 * count + 1, np.complex128), cmath.rect(1.0, sweep / count)
    handle = complex(1, math.tan(sweep / count / 4) * 4 / 3)
    for k in range(count):
        out[3 * k], out[3 * k + 1] = centre + radius, centre + radius * handle
        radius *= step
        out[3 * k + 2] = centre + radius * handle.conjugate()
    out[-1] = centre + radius
    return out


@kernel
def spline(z: Points, stride: int) -> Points:
    """Control points of a smooth curve along evenly paced points, with a knot at every `stride`th."""
    count, reach = (len(z) - 1) // stride, max(stride // 2, 1)
    out = np.empty(3 * count + 1, np.complex128)
    for k in range(count + 1):
        i = k * stride
        before, after = max(i - reach, 0), min(i + reach, len(z) - 1)
        pace = (norm(z[after] - z[i]) + norm(z[i] - z[before])) / (after - before)
        handle = unit(z[after] - z[before]) * (pace * stride / 3)
        out[3 * k] = z[i]
        if k:
            out[3 * k - 1] = z[i] - handle
        if k < count:
            out[3 * k + 1] = z[i] + handle
    return out


@kernel
def swings(values: Reals, least: float) -> Reals:
    """The indexes of the alternating peaks and troughs that are at least `least` apart."""
    out, count, way, low, high = np.empty(len(values)), 0, 0, 0, 0
    for i in range(len(values)):
        low, high = i if values[i] < values[low] else low, i if values[i] > values[high] else high
        if way >= 0 and values[high] - values[i] > least:
            out[count], count, way, low = high, count + (high > 0), -1, i
        elif way <= 0 and values[i] - values[low] > least:
            out[count], count, way, high = low, count + (low > 0), 1, i
    return out[:count]


@kernel
def onto(ring: Points, end: complex, inner: complex) -> complex:
    """Where a connector meets an outline: straight ahead or just behind if it can, and else at the nearest point."""
    way, gap, hit = end - inner, end - ring[0], math.inf
    for i in range(len(ring) - 1):
        side, offset = ring[i + 1] - ring[i], end - ring[i]
        nearest = offset - side * min(max((offset * side.conjugate()).real / (square(side) + 1e-30), 0.0), 1.0)
        gap = nearest if square(nearest) < square(gap) else gap
        across = cross(side, way) + 1e-30
        ahead = cross(offset, side) / across
        if abs(cross(offset, way) / across - 0.5) <= 0.5 and ahead > -0.5 and abs(ahead) < abs(hit):
            hit = ahead
    return end + way * hit if abs(hit) * norm(way) < 3 * norm(gap) + 0.02 * length(ring) else end - gap


@kernel
def rounded(points: Points, scale: float) -> Reals:
    """The coordinates, x then y, to the nearest 1 / scale."""
    out = np.empty(2 * len(points))
    for i in range(len(points)):
        out[2 * i], out[2 * i + 1] = np.rint(points[i].real * scale) / scale, np.rint(points[i].imag * scale) / scale
    return out
