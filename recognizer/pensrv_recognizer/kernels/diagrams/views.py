"""What the networks see of a segment, and of a set of segments. The arrays are those of a sheet."""

import math

import numpy as np

from ..compiler import Indexes, Points, Rows, Vector, inner, kernel
from ..plane import cross, norm, off_segment, square, unit
from ..vectors import put, put_log
from .maps import WAYS, line, soften, spot
from .segments import higher, lower

SIGHT, FOVEA = 1.4, 2.5
INK, OWN, TIPS = 9, 7, 7  # the sides of a segment's grids: all ink, its own stroke, and the strokes' ends
SEGMENT_MAPS = INK * INK * WAYS + OWN * OWN + TIPS * TIPS
ALONG = 4  # segments each way in the stroke
SEGMENT_FEATURES = SEGMENT_MAPS + 2 * ALONG * 4 + 23  # and then the evidence

FORM, AROUND = 9, 7  # the sides of a candidate's grids: its ink and ends, and other ink
CANDIDATE_MAPS = FORM * FORM * (WAYS + 1) + AROUND * AROUND * WAYS
CANDIDATE_FEATURES = CANDIDATE_MAPS + 16  # and then the evidence


@inner
def _stroke(starts: Points, ends: Points, strokes: Indexes, i: int) -> tuple[int, int, complex, float, float]:
    """The first and last segment of a segment's stroke, the size of its box, its length and its turning."""
    first = last = i
    while first and strokes[first - 1] == strokes[i]:
        first -= 1
    while last + 1 < len(strokes) and strokes[last + 1] == strokes[i]:
        last += 1
    low = high = starts[first]
    total = turning = 0.0
    for j in range(first, last + 1):
        low, high = lower(low, ends[j]), higher(high, ends[j])
        total += norm(ends[j] - starts[j])
        turning += norm(unit(ends[j] - starts[j]) - unit(ends[j - 1] - starts[j - 1])) if j > first else 0.0
    return first, last, high - low, total, turning


@inner
def _scaled(z: complex, by: complex) -> complex:
    return complex(z.real * by.real, z.imag * by.imag)


@inner
def _signs(z: complex) -> complex:
    return complex(1 if z.real >= 0 else -1, 1 if z.imag >= 0 else -1)


@inner
def _draw_around(out: Vector, starts: Points, ends: Points, strokes: Indexes, i: int) -> complex:
    """Mirrored so that most ink lies right and below: that leaves a quarter as much to learn. Gives the two signs."""
    middle, frame = (starts[i] + ends[i]) * 0.5, unit(ends[i] - starts[i]).conjugate() * (1 / SIGHT)
    near, count, pull = np.empty(len(starts), np.int64), 0, 0j
    for j in range(len(starts)):
        if off_segment(middle, starts[j], ends[j]) < 1.2 * SIGHT**2:
            away = ((starts[j] + ends[j]) * 0.5 - middle) * frame
            weight = min(norm(ends[j] - starts[j]), 0.5) * (4 if strokes[j] == strokes[i] else 1)
            near[count], count, pull = j, count + 1, pull + away * (weight / (0.05 + square(away)) ** 2)
    flip = _signs(pull)
    for j in near[:count]:
        a, b = _scaled((starts[j] - middle) * frame, flip), _scaled((ends[j] - middle) * frame, flip)
        line(out, 0, INK, WAYS, a, b, FOVEA)
        if strokes[j] == strokes[i]:
            line(out, INK * INK * WAYS, OWN, 1, a, b, FOVEA)
        if j == 0 or strokes[j - 1] != strokes[j]:
            spot(out, SEGMENT_MAPS - TIPS * TIPS, TIPS, 1, a, FOVEA, 1.0)
        if j == len(starts) - 1 or strokes[j + 1] != strokes[j]:
            spot(out, SEGMENT_MAPS - TIPS * TIPS, TIPS, 1, b, FOVEA, 1.0)
    soften(out, SEGMENT_MAPS)
    return flip


@kernel
def segment_views(starts: Points, ends: Points, strokes: Indexes, evidence: Rows, chosen: Indexes) -> Rows:
    """For each chosen segment: the ink around it in its own frame, its stroke, and the strokes before and after."""
    views = np.zeros((len(chosen), SEGMENT_FEATURES + evidence.shape[1]), np.float32)
    first, last, size, total, turning = 0, -1, 0j, 0.0, 0.0
    for row in range(len(chosen)):
        i, out = chosen[row], views[row]
        flip = _draw_around(out, starts, ends, strokes, i)
        same = i <= last  # its stroke is the one just described
        if not same:
            first, last, size, total, turning = _stroke(starts, ends, strokes, i)
        way, at = unit(ends[i] - starts[i]), SEGMENT_MAPS
        for step in range(-ALONG, ALONG + 1):
            j = i + step * int(flip.real)
            if j != i:
                if first <= j <= last:
                    turned = unit(ends[j] - starts[j]) * way.conjugate()
                    out[at], out[at + 1], out[at + 2] = 1, turned.real, turned.imag * flip.real * flip.imag
                    out[at + 3] = math.log(norm(ends[j] - starts[j]) / 0.2 + 0.1)
                at += 4
        for value in (norm(ends[i] - starts[i]), norm(size), total, norm(ends[last] - starts[first])):
            at = put_log(out, at, value, 0.02)
        for value in (starts[first], ends[last]) if flip.real > 0 else (ends[last], starts[first]):
            at = put_log(out, at, norm(value - (starts[i] + ends[i]) * 0.5), 0.05)
        at = put(out, put(out, at, flip.real * way.real), flip.imag * way.real)
        at = put_log(out, put_log(out, at, turning, 0.5), last - first, 1.0)
        at = put(out, put(out, at, (way * way).real), (way * way).imag)
        at = put(out, put(out, at, (way * way * way * way).real), min(size.real, size.imag) / (norm(size) + 1e-3))
        at = put(out, at, abs(cross(way, unit(ends[last] - starts[first]))))
        for j in (first - 1, last + 1):
            if same:
                for k in range(at, at + 4):
                    out[k] = views[row - 1, k]
            elif 0 <= j < len(strokes):
                _, _, other, travelled, _ = _stroke(starts, ends, strokes, j)
                jump = starts[first] - ends[j] if j < first else starts[j] - ends[last]
                out[at] = 1
                put_log(out, put_log(out, put_log(out, at + 1, norm(jump), 0.05), norm(other), 0.05), travelled, 0.05)
            at += 4
        for k in range(evidence.shape[1]):
            out[at + k] = evidence[i, k]
    return views


@inner
def _posed(z: complex, scale: complex, swap: bool) -> complex:
    z = _scaled(z, scale)
    return complex(z.imag, z.real) if swap else z


@inner
def _taper(starts: Points, ends: Points, bits: Indexes, mask: int, middle: complex, scale: complex) -> complex:
    """Along each axis, how much wider the ink is at the far end than at the near one."""
    taper = 0j
    for j in range(len(bits)):
        if bits[j] & mask:
            for share in (0.15, 0.5, 0.85):
                z = _scaled(starts[j] + (ends[j] - starts[j]) * share - middle, scale)
                taper += complex(z.imag, z.real) * (z.real * z.imag * norm(ends[j] - starts[j]))
    return taper


@inner
def _candidate_view(
    out: Vector,
    starts: Points,
    ends: Points,
    strokes: Indexes,
    shapes: Indexes,
    evidence: Rows,
    bits: Indexes,
    mask: int,
) -> None:
    low, high, total, first, last = complex(1e18, 1e18), complex(-1e18, -1e18), 1e-9, -1, 0
    for j in range(len(bits)):
        if bits[j] & mask:
            low, high = lower(low, lower(starts[j], ends[j])), higher(high, higher(starts[j], ends[j]))
            total, first, last = total + norm(ends[j] - starts[j]) + 1e-3, j if first < 0 else first, j
    middle, width, height = (low + high) * 0.5, (high - low).real, (high - low).imag
    most = max(width, height, 0.02)
    # Thin symbols are widened halfway to a square.
    x, y = 1.8 / math.sqrt(most * (width + 0.05 * most)), 1.8 / math.sqrt(most * (height + 0.05 * most))
    # It is turned and mirrored to taper one way, so that all its poses look alike.
    taper = _taper(starts, ends, bits, mask, middle, complex(x, y))
    scale, swap = _scaled(complex(x, y), _signs(taper)), abs(taper.imag) > abs(taper.real)
    runs = cuts = count = between = 0
    corners = shared = outside = 0.0
    for j in range(len(bits)):
        a, b = _posed(starts[j] - middle, scale, swap), _posed(ends[j] - middle, scale, swap)
        size = norm(ends[j] - starts[j]) + 1e-3
        before, after = j > 0 and strokes[j - 1] == strokes[j], j + 1 < len(bits) and strokes[j + 1] == strokes[j]
        if not bits[j] & mask:
            line(out, FORM * FORM * (WAYS + 1), AROUND, WAYS, a * 0.6, b * 0.6, 0.0)
            between += first < j < last and not before
            outside += size * (shapes[j] == shapes[first] or shapes[j] == shapes[last])
            continue
        line(out, 0, FORM, WAYS, a, b, 0.0)
        if before and bits[j - 1] & mask:
            corners += norm(unit(ends[j] - starts[j]) - unit(ends[j - 1] - starts[j - 1])) ** 2
        else:
            spot(out, FORM * FORM * WAYS, FORM, 1, a, 0.0, 1.0)
            runs, cuts = runs + 1, cuts + before
        if not (after and bits[j + 1] & mask):
            spot(out, FORM * FORM * WAYS, FORM, 1, b, 0.0, 1.0)
            cuts += after
        count, shared = count + 1, shared + size * (shapes[j] == shapes[first])
        for k in range(evidence.shape[1]):
            out[CANDIDATE_FEATURES + k] += evidence[j, k] * size / total
    soften(out, CANDIDATE_MAPS)
    at = put(out, put(out, put(out, CANDIDATE_MAPS, swap), scale.real > 0), scale.imag > 0)
    for value in (height if swap else width, width if swap else height, most, total / most, outside / total):
        at = put_log(out, at, value, 0.03)
    for value in (runs * 1.0, cuts * 1.0, count * 1.0, between * 1.0, corners):
        at = put_log(out, at, value, 1.0)
    put(out, put(out, put(out, at, shared / total), shared > 0.999 * total and outside == 0), cuts == 0)


@kernel
def candidate_views(
    starts: Points, ends: Points, strokes: Indexes, shapes: Indexes, evidence: Rows, bits: Indexes, masks: Indexes
) -> Rows:
    """For each mask, the segments whose bit is in it: their form, the ink around them, and how they were drawn."""
    views = np.zeros((len(masks), CANDIDATE_FEATURES + evidence.shape[1]), np.float32)
    for row in range(len(masks)):
        _candidate_view(views[row], starts, ends, strokes, shapes, evidence, bits, masks[row])
    return views
