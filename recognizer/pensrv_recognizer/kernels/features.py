"""What the networks see of a cloud of ink, and of one stroke."""

import cmath
import math

import numpy as np

from .compiler import Points, Vector, inner, kernel
from .corners import least_errors, piece_costs
from .hull import area, box, ellipse, hull, reduced
from .plane import TINY, bounds, cross, distance, extent, length, mean, moved, norm, resample, square, turn, unit
from .vectors import put, put_log

STROKE_FEATURES = 214
WOBBLE, ACROSS, DOWN = 0.002, cmath.rect(1, 0.29), cmath.rect(1, 0.41)  # its size, and its turns at each point


@inner
def _harmonics(out: Vector, at: int, weights: Points, phases: Points, count: int) -> int:
    """The sizes of the first Fourier terms of the weights, which lie at these unit phases."""
    terms = moved(weights, 0j, 1 / len(weights))
    for _ in range(count):
        total = 0j
        for i in range(len(terms)):
            terms[i] *= phases[i]
            total += terms[i]
        at = put(out, at, math.sqrt(norm(total)))
    return at


@inner
def _quadrilateral(out: Vector, at: int, quad: Points) -> int:
    """What tells rectangles, diamonds, parallelograms and trapezoids apart."""
    a, b, c, d = quad[1] - quad[0], quad[2] - quad[1], quad[3] - quad[2], quad[0] - quad[3]
    one, two = unit(a + b), unit(b + c)
    for first, second in (
        (abs(cross(unit(a), unit(c))), abs(cross(unit(b), unit(d)))),
        (abs(norm(a) - norm(c)) / (norm(a) + norm(c) + TINY), abs(norm(b) - norm(d)) / (norm(b) + norm(d) + TINY)),
        (abs(one.real * one.imag), abs(two.real * two.imag)),
        (abs(unit(a - c).real * unit(a - c).imag), abs(unit(b - d).real * unit(b - d).imag)),
    ):
        at = put(out, put(out, at, min(first, second)), max(first, second))
    at = put(out, at, abs((unit(a - c) * unit(b - d).conjugate()).real))
    at = put(out, at, abs((one * two.conjugate()).real))
    return put_log(out, at, abs(math.log((norm(a - c) + 1e-3) / (norm(b - d) + 1e-3))), 0.1)


@inner
def cloud_features(out: Vector, at: int, z: Points) -> int:
    """Features that ignore drawing order, of evenly spread points with a diagonal of 1."""
    # Exactly straight ink has no area to take shares of, so all ink gets a faint wobble.
    n, z = len(z), moved(z, 0j, 1 + 0j)
    across = down = WOBBLE + 0j
    for i in range(n):
        z[i] += complex(across.real, down.imag)
        across, down = across * ACROSS, down * DOWN
    outline = hull(z)
    whole = area(outline) + 1e-5
    low, high = bounds(z)
    at = put(out, at, (high - low).real - (high - low).imag)
    at = put(out, at, whole / ((high - low).real * (high - low).imag + 1e-4))
    at = put_log(out, at, whole, 1e-3)
    corners = reduced(outline, min(len(outline), 14))
    _, half, axis = box(corners)
    at = put_log(out, at, 1 - area(corners) / (4 * half.real * half.imag + 1e-5), 0.03)
    at = put(out, at, abs(axis.real * axis.imag))
    for count in range(10, 2, -1):
        corners = reduced(corners, count)
        at = put_log(out, at, 1 - area(corners) / whole, 0.01)
        if count == 4:
            at = _quadrilateral(out, at, corners)
    sides = norm(corners[0] - corners[1]), norm(corners[1] - corners[2]), norm(corners[2] - corners[0])
    at = put(out, at, min(sides) / (max(sides) + TINY))

    # Squeezed until its ellipse is a circle, a thin shape shows its corners as a round one does.
    centre, long, short, axis = ellipse(outline)
    at = put(out, put_log(out, at, short / long, 0.01), short / long)
    at = put(out, at, norm(centre - mean(z)))
    radii, phases = moved(z, centre, axis.conjugate()), moved(z, 0j, 0j)
    rings, sectors, error = np.zeros(8, np.float32), np.zeros(16, np.float32), 0.0
    for i in range(n):
        q = complex(radii[i].real / (long + 1e-3), radii[i].imag / (short + 1e-3))
        radius = norm(q)
        phases[i], radii[i], error = unit(q), radius - 1, error + (radius - 1) ** 2 / n
        rings[min(int(radius * 6), 7)] += 1 / n
        if radius > 0.7:
            sectors[int((math.atan2(q.imag, q.real) + 2 * math.pi) * 8 / math.pi) % 16] = 1
    at = put_log(out, at, error, 1e-4)
    for share in rings:
        at = put(out, at, math.sqrt(share))
    covered = 0.0
    for flag in sectors:
        covered += float(flag) / 16
    at = _harmonics(out, put(out, at, covered), radii, phases, 8)

    # How deep the ink lies inside its hull, and how much of the hull's edge has no ink.
    ring = np.empty(15, np.complex128)
    corners = reduced(outline, 14)
    for i in range(15):
        ring[i] = corners[i % 14]
    depth = deepest = bare = barest = 0.0
    for i in range(0, n, 2):
        inside = distance(z[i], ring)
        depth, deepest = depth + 2 * inside / n, max(deepest, inside)
    for q in resample(ring, 25):
        nearest = math.inf
        for p in z:
            nearest = square(p - q) if square(p - q) < nearest else nearest
        bare, barest = bare + math.sqrt(nearest) / 25, max(barest, math.sqrt(nearest))
    for value in (depth, deepest, bare, barest):
        at = put(out, put_log(out, at, value, 0.005), value / (short + 0.01))
    at = put(out, at, length(ring))

    # Straight sides show as peaks among the directions from one point to the next.
    for i in range(n):
        heading = unit(z[i] - z[i - 1])
        phases[i], radii[i] = heading * heading, 1
    return _harmonics(out, at, radii, phases, 6)


@inner
def _turns(z: Points, span: int) -> Vector:
    """The turn at each point, between the points `span` before and after it."""
    n = len(z)
    angles = np.zeros(n, np.float32)
    for i in range(1, n - 1):
        angles[i] = turn(z[i] - z[max(i - span, 0)], z[min(i + span, n - 1)] - z[i])
    return angles


@inner
def _turning(out: Vector, at: int, z: Points) -> int:
    """How a path of 65 points turns: in all, along its way, and at its sharpest corners."""
    fine, wide = _turns(z, 1), _turns(z, 2)
    net = gross = swings = sign = 0.0
    sizes = np.zeros(6, np.float32)
    for i in range(65):
        net, gross = net + fine[i], gross + abs(fine[i])
        sizes[min(int(math.sqrt(abs(wide[i])) * 4), 5)] += 1 / 65
        if abs(wide[i]) > 0.25 and wide[i] * sign <= 0:
            swings, sign = swings + 1, wide[i]
    hand = 1.0 if net >= 0 else -1.0
    at = put(out, put_log(out, put_log(out, at, net, 1.0), gross, 1.0), abs(net) / (gross + 0.1))
    at = put(out, put_log(out, at, swings, 1.0), min(abs(net), 10.0))
    for share in sizes:
        at = put(out, at, math.sqrt(share))
    for i in range(0, 64, 4):
        at = put(out, at, hand * (fine[i] / 2 + fine[i + 1] + fine[i + 2] + fine[i + 3] + fine[i + 4] / 2))
        at = put(out, at, max(abs(wide[i + 1]), abs(wide[i + 2]), abs(wide[i + 3]), abs(wide[i + 4])))
    for rank in range(10):
        peak = 0
        for i in range(65):
            peak = i if abs(wide[i]) > abs(wide[peak]) else peak
        at = put(out, at, abs(wide[peak]))
        if rank < 4:
            at = put(out, put(out, at, hand * wide[peak]), peak / 64)
        for i in range(max(peak - 3, 0), min(peak + 4, 65)):
            wide[i] = 0
    return at


@inner
def _ends(out: Vector, at: int, z: Points) -> int:
    """How each end of a path of 129 points curls up, and how near it comes to the other half."""
    step = length(z) / 128 + TINY
    for end, way in ((0, 1), (128, -1)):
        for k in (2, 4, 6, 9, 13, 18, 25, 34, 48):
            at = put(out, at, norm(z[end + way * k] - z[end]) / (k * step))
        nearest = 128
        for k in range(48, 128):
            nearest = k if square(z[end + way * k] - z[end]) < square(z[end + way * nearest] - z[end]) else nearest
        at = put(out, put_log(out, at, norm(z[end + way * nearest] - z[end]), 0.03), nearest / 128)
    return at


@kernel
def stroke_features(path: Points) -> Vector:
    """The stroke network's input, for a cleaned path."""
    out = np.empty(STROKE_FEATURES, np.float32)
    size = extent(path)
    z = resample(path, 129)
    z = moved(z, mean(z), 1 / (size + TINY))
    at = put_log(out, 0, min(size, 150.0), 2.0)
    at = put_log(out, at, length(path) / (size + TINY), 0.1)
    at = put(out, put(out, at, (z[-1] - z[0]).real), norm(z[-1] - z[0]))
    low, high = bounds(path)
    at = put_log(out, at, min((high - low).imag, 100.0), 5.0)

    # The tighter end goes last, so that the drawing direction cannot matter.
    if extent(z[:24]) < extent(z[105:]):
        for i in range(64):
            z[i], z[128 - i] = z[128 - i], z[i]
    half, quarter = np.empty(65, np.complex128), np.empty(33, np.complex128)
    for i in range(65):
        half[i], quarter[i // 2] = z[2 * i], z[4 * (i // 2)]
    at = _ends(out, _turning(out, cloud_features(out, at, half), half), z)
    for errors in (least_errors(piece_costs(half, False), 10), least_errors(piece_costs(quarter, True), 5)):
        for k in range(len(errors)):
            at = put_log(out, at, errors[k, -1] / errors.shape[1], 1e-5)
    for i in range(16, 129, 16):
        for j in range(0, i, 16):
            at = put(out, at, norm(z[i] - z[j]))

    swept = crossings = 0.0
    for i in range(32):
        a, side = quarter[i], quarter[i + 1] - quarter[i]
        swept += cross(a, side)
        for j in range(i + 2, 32):
            b, other = quarter[j] - a, quarter[j + 1] - quarter[j]
            crossings += (cross(side, b) * cross(side, b + other) < 0) & (cross(other, b) * cross(other, b - side) < 0)
    at = put_log(out, put(out, at, min(abs(swept), 3.0)), crossings, 1.0)
    way, phase, phases = complex(math.cos(math.pi / 32), math.sin(math.pi / 32)), 1 + 0j, moved(half[1:], 0j, 0j)
    for sign in (1, -1):
        for i in range(64):
            phases[i], phase = phase, phase * (way if sign * swept < 0 else way.conjugate())
        at = _harmonics(out, at, half[1:], phases, 6)
    return out[:at]
