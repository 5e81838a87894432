"""What the networks see of a stroke among its neighbours. Each stroke is a row of the arrays that they take."""

import math

import numpy as np

from .compiler import Indexes, IndexRows, PointRows, Points, Rows, Vector, inner, kernel
from .layout import (
    CLOSED,
    EARLIER,
    EDGE,
    JOINING,
    N_PAIRS,
    N_ROLES,
    OWN,
    PAIR_FEATURES,
    REACH,
    RECENT,
    ROLE_FEATURES,
    SAMPLES,
    SIDE,
    SIZE,
    TOUCHED,
    TRAITS,
    WORD,
)
from .plane import TINY, bounds, cross, distance, extent, length, norm, off_segment, square, turn, unit
from .vectors import put, put_log


@inner
def _apex(z: Points) -> int:
    """The point farthest from the chord, such as the tip of a V."""
    best, most = len(z) // 2, 0.0
    for i in range(len(z)):
        off = off_segment(z[i], z[0], z[-1])
        if off > most:
            best, most = i, off
    return best


@kernel
def describe(out: Vector, z: Points, roles: Vector, zoom: float) -> tuple[complex, complex]:
    """Write a stroke's traits, and give the box within which it looks for neighbours."""
    at, (low, high) = 0, bounds(z)
    size, apex = norm(high - low) + TINY, _apex(z)
    for chance in roles:
        at = put(out, at, chance)
    for side in (size, (high - low).real, (high - low).imag):
        at = put_log(out, at, side * zoom, 2.0)
    chord, net, gross = (z[-1] - z[0]) * (1 / size), 0.0, 0.0
    for i in range(2, len(z) - 2, 2):
        angle = turn(z[i] - z[i - 2], z[i + 2] - z[i])
        net, gross = net + angle, gross + abs(angle)
    at = put(out, put(out, put(out, at, chord.real), chord.imag), norm(chord))
    at = put_log(out, put_log(out, put_log(out, at, length(z) / size, 0.1), net, 0.5), gross, 0.5)
    at = put_log(out, at, math.sqrt(off_segment(z[apex], z[0], z[-1])) / size, 0.03)
    at = put(out, put(out, at, abs(apex / len(z) - 0.5)), abs(turn(z[apex] - z[0], z[-1] - z[apex])))
    put(out, at, min(extent(z[:5]), extent(z[-5:])) / (length(z) + TINY) * 7)
    reach = min(22 / zoom + 0.45 * size, 44 / zoom + 0.06 * size, 100 / zoom)
    out[REACH] = reach
    return low - complex(reach, reach), high + complex(reach, reach)


@inner
def _gap(a: Points, b: Points) -> float:
    if extent(a) > extent(b):
        a, b = b, a
    least = min(distance(b[0], a), distance(b[-1], a))
    for i in range(0, SAMPLES, 3):
        least = min(least, distance(a[i], b))
    return least


@inner
def _squashed(out: Vector, at: int, z: complex) -> int:
    z *= 1 / (1 + norm(z))
    return put(out, put(out, at, z.real), z.imag)


@inner
def _seen_from(out: Vector, at: int, a: Points, b: Points, scale: float, zoom: float) -> int:
    """Stroke `a`, from the end of `b` that is nearer to it."""
    to_start, to_end, apex = distance(b[0], a), distance(b[-1], a), _apex(a)
    end, step = (0, 1) if to_start < to_end else (SAMPLES - 1, -1)
    back = end + step
    while 0 < back < SAMPLES - 1 and norm(b[back] - b[end]) < min(0.6 * scale, 0.4 * norm(b[0] - b[-1])):
        back += step
    frame = unit(b[end] - b[back]).conjugate()
    near, way = (0, 1) if square(a[0] - b[end]) < square(a[-1] - b[end]) else (SAMPLES - 1, -1)
    side = ((a[near] + a[near + way * 13] - b[end] - b[end]) * frame).imag
    for i in (near, near + way * 7, near + way * 13, near + way * 20, near + way * 27, apex):
        z = (a[i] - b[end]) * frame * (1 / scale)
        at = _squashed(out, at, z.conjugate() if side < 0 else z)
    at = put(out, put(out, at, float(step)), float(way))
    at = put(out, at, abs(turn(frame.conjugate(), a[near + way * 5] - a[near])))
    at = put(out, at, abs(turn(frame.conjugate(), a[apex] * 2 - a[0] - a[-1])))
    at = put_log(out, put_log(out, at, min(to_start, to_end) / scale, 0.03), max(to_start, to_end) / scale, 0.03)
    at = put_log(out, put_log(out, at, min(to_start, to_end) * zoom, 1.5), norm(a[near] - b[end]) * zoom, 1.5)
    at = put_log(out, put_log(out, at, norm(a[near] - b[end]) / scale, 0.03), norm(a[apex] - b[end]) / scale, 0.03)
    at = put_log(out, at, norm(a[near + way * 27] - b[end + step * 27]) / scale, 0.05)
    total = most = close = 0.0
    for i in range(0, SAMPLES, 3):
        off = distance(a[i], b)
        total, most, close = total + off / 10, max(most, off), close + (off * zoom < 3 + 0.04 * scale * zoom) / 10
    at = put(out, put_log(out, put_log(out, at, total / scale, 0.03), most / scale, 0.03), close)
    nearest = 0
    for i in range(SAMPLES):
        nearest = i if square(a[i] - b[end]) < square(a[nearest] - b[end]) else nearest
    at = put(out, at, abs(nearest / (SAMPLES - 1) - 0.5))
    (low, high), inside = bounds(b), 0.0
    for z in a:
        inside += ((low.real < z.real < high.real) and (low.imag < z.imag < high.imag)) / SAMPLES
    return put(out, at, inside)


@inner
def _pair(out: Vector, a: Points, b: Points, gap: float, rank: int, zoom: float) -> None:
    (low, high), (other_low, other_high) = bounds(a), bounds(b)
    sizes = norm(high - low) + 3 / zoom, norm(other_high - other_low) + 3 / zoom
    small, large = min(sizes), max(sizes)
    at = put(out, put_log(out, 0, gap * zoom, 1.5), math.log(min(rank, 12) + 1))
    at = put(out, put(out, at, rank == 0), rank == 1)
    at = put_log(out, put_log(out, put_log(out, at, gap / small, 0.03), gap / large, 0.01), small / large, 0.0)
    at = _seen_from(out, _seen_from(out, at, a, b, small, zoom), b, a, small, zoom)
    height = max((high - low).imag, (other_high - other_low).imag) + 5 / zoom
    for offset in (low - other_low, high - other_high, low - other_high, high - other_low, a[0] - b[-1]):
        at = _squashed(out, at, offset * (1 / height))
    at = _squashed(out, at, (low + high - other_low - other_high) * (1 / large))
    at = _squashed(out, at, (a[0] - b[0]) * (1 / small))
    at = put(out, at, abs(cross(unit(a[-1] - a[0]), unit(b[-1] - b[0]))))
    at = put(out, at, (unit(a[-1] - a[0]) * unit(b[-1] - b[0]).conjugate()).real)
    at = put(out, at, abs(cross(unit(a[-1] - a[0]), b[13] - a[13])) / large)
    at = put(out, at, abs(cross(unit(b[-1] - b[0]), b[13] - a[13])) / large)
    union = complex(max(high.real, other_high.real), max(high.imag, other_high.imag))
    union -= complex(min(low.real, other_low.real), min(low.imag, other_low.imag))
    at = put_log(
        out, put_log(out, put_log(out, at, union.real * zoom, 3.0), union.imag * zoom, 3.0), norm(union) / large, 0.01
    )
    put_log(out, put_log(out, at, norm(a[0] - b[-1]) * zoom, 2.0), norm(a[-1] - b[0]) * zoom, 2.0)


@inner
def _surroundings(out: Vector, points: PointRows, traits: Rows, z: Points, others: Indexes, zoom: float) -> None:
    """Whether a stroke was drawn amid writing, and what each of its ends met."""
    recent = written = size = 0.0
    for k in range(len(others)):
        recent += traits[others[k], 0] * (k < RECENT) / RECENT
        written, size = written + traits[others[k], 0] / len(others), size + traits[others[k], SIZE] / len(others)
    at = put(out, put(out, put(out, put(out, OWN, math.log(len(others) + 1)), recent), written), size)
    at = put(out, at, traits[others[0], 0] if len(others) else 0.0)
    for end in (z[0], z[-1]):
        to_ink = to_end = 60 / zoom
        outline = written = 0.0
        for other in others:
            to_end = min(to_end, norm(end - points[other, 0]), norm(end - points[other, -1]))
            gap = distance(end, points[other])
            if gap < to_ink:
                to_ink, outline, written = gap, traits[other, CLOSED] + traits[other, SIDE] / 2, traits[other, 0]
        at = put(
            out, put(out, put_log(out, put_log(out, at, to_ink * zoom, 2.0), to_end * zoom, 2.0), outline), written
        )


@kernel
def pair_features(points: PointRows, traits: Rows, earlier: IndexRows, row: int, near: Indexes, zoom: float) -> Rows:
    """Choose a stroke's neighbours among the `near` rows, latest first; note them in `earlier`; describe each pair."""
    gaps, chosen = np.empty(len(near)), np.zeros(len(near), np.bool_)
    count = traits[row, TOUCHED] = 0
    for k in range(len(near)):
        gaps[k] = _gap(points[row], points[near[k]])
        traits[row, TOUCHED] += gaps[k] * zoom < 4
        if gaps[k] > traits[row, REACH] + traits[near[k], REACH]:
            gaps[k] = math.inf
        elif count < RECENT:
            chosen[k], count = True, count + 1
    while count < EARLIER:
        best, least = -1, math.inf
        for k in range(len(near)):
            if not chosen[k] and gaps[k] < least:
                best, least = k, gaps[k]
        if best < 0:
            break
        chosen[best], count = True, count + 1

    out, others, slot = np.empty((count, PAIR_FEATURES), np.float32), np.empty(count, np.int64), 0
    for k in range(len(near)):
        if chosen[k]:
            _pair(out[slot], points[row], points[near[k]], gaps[k], k, zoom)
            others[slot], slot = near[k], slot + 1
    _surroundings(traits[row], points, traits, points[row], others, zoom)
    for k in range(EARLIER):
        earlier[row, k] = others[k] if k < count else -1
        for j in range(TRAITS if k < count else 0):
            out[k, -1 - j], out[k, -1 - TRAITS - j] = traits[row, j], traits[others[k], j]
    return out


@kernel
def note_pairs(edges: Vector, chances: Rows, features: Rows) -> Rows:
    """Keep what the pair network said. Gives each pair's chance of being one shape, and of being one word."""
    out = np.zeros((len(chances), 2), np.float32)
    for k in range(len(chances)):
        for j in range(EDGE):
            edges[k * EDGE + j] = chances[k, j] if j < N_PAIRS else features[k, j - N_PAIRS]
        written = chances[k, WORD] + chances[k, WORD + 1]
        out[k, 1] = chances[k, WORD] / (written + 1e-9) if written > 0.02 else 0
        for j in range(JOINING):
            out[k, 0] += chances[k, j]
    return out


@inner
def _heard(out: Vector, edge: Vector, other: Vector, offset: complex, rank: int) -> None:
    """Add one neighbour to the summary of those before, or after, a stroke."""
    weight = math.exp(-0.7 * edge[N_PAIRS] - 0.5 * edge[N_PAIRS + 1])
    out[0] += weight
    out[1] += weight * other[SIZE]
    for j in range(N_PAIRS):
        out[2 + j] += weight * edge[j]
        out[2 + N_PAIRS + N_ROLES + j] = max(out[2 + N_PAIRS + N_ROLES + j], edge[j])
    for j in range(N_ROLES):
        out[2 + N_PAIRS + j] += weight * other[j]
    if rank < 2:
        at = 2 + 2 * N_PAIRS + N_ROLES + rank * (EDGE + 3)
        for value in edge:
            at = put(out, at, value)
        _squashed(out, put(out, at, other[SIZE]), offset)


@kernel
def role_features(
    points: PointRows, traits: Rows, edges: Rows, earlier: IndexRows, later: IndexRows, rows: Indexes
) -> Rows:
    """Describe each of these strokes by its traits and by what its pairs say."""
    out = np.zeros((len(rows), ROLE_FEATURES), np.float32)
    for i in range(len(rows)):
        row = rows[i]
        for j in range(TRAITS):
            out[i, j] = traits[row, j]
        for after in range(2):
            summary = out[i, TRAITS + after * (ROLE_FEATURES - TRAITS) // 2 :]
            others, count = later[row] if after else earlier[row], 0
            while count < len(others) and others[count] >= 0:
                other, slot = others[count], 0 if after else count
                while after and earlier[other, slot] != row:
                    slot += 1
                edge = edges[other if after else row, slot * EDGE : (slot + 1) * EDGE]
                offset = (points[other, 13] - points[row, 13]) * (1 / traits[row, REACH])
                _heard(summary, edge, traits[other], offset, count)
                count += 1
            for j in range(1, 2 + N_PAIRS + N_ROLES):
                summary[j] /= summary[0] + TINY
            summary[0] = math.log(count + 1)
    return out
