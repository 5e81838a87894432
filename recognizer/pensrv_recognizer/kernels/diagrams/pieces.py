"""Pieces: the runs of a stroke that are surely of one object. Each has one bit, so a set of them is a mask."""

import math

import numpy as np

from ..compiler import Indexes, Points, Rows, Vector, inner, kernel
from ..plane import norm, unit
from ..vectors import put, put_log
from .segments import apart, higher, lower

MOST_PIECES = 62
NEAR = 0.8  # units; pieces further apart are no pair
PAIR_FEATURES = 26  # and then, for each piece, its labels' chances and its evidence


@inner
def joined(strokes: Indexes, rows: Indexes, i: int) -> bool:
    return bool(i > 0 and rows[i - 1] == rows[i] - 1 and strokes[rows[i - 1]] == strokes[rows[i]])


@kernel
def smoothed(chances: Rows, strokes: Indexes, rows: Indexes, moves: Rows, power: float) -> tuple[Rows, Vector]:
    """The labels' chances along each stroke, as a Markov chain; and that the label changes before each segment.

    Neighbours see much the same ink, so each segment's own chances count only to a power.
    """
    count, labels = chances.shape
    ahead, seen = np.empty((count, labels), np.float32), np.empty((count, labels), np.float32)
    breaks, behind, carried = np.ones(count, np.float32), np.ones(labels, np.float32), np.ones(labels, np.float32)
    for i in range(count):
        linked, total = joined(strokes, rows, i), 0.0
        for k in range(labels):
            seen[i, k], reached = (chances[i, k] + 1e-5) ** power, 0.0 if linked else 1.0
            for j in range(labels * linked):
                reached += ahead[i - 1, j] * moves[j, k]
            ahead[i, k] = reached * seen[i, k]
            total += ahead[i, k]
        for k in range(labels):
            ahead[i, k] /= total
    for i in range(count - 1, -1, -1):
        total = 0.0
        for k in range(labels):
            carried[k] = behind[k] * seen[i, k]
            ahead[i, k] *= behind[k]
            total += ahead[i, k]
        for k in range(labels):
            ahead[i, k] /= total
        linked, total, same = joined(strokes, rows, i), 0.0, 0.0
        for j in range(labels):
            behind[j] = 0.0 if linked else 1.0
            for k in range(labels * linked):
                behind[j] += moves[j, k] * carried[k]
            if linked:
                total, same = total + ahead[i - 1, j] * behind[j], same + ahead[i - 1, j] * moves[j, j] * carried[j]
        if linked:
            breaks[i] = 1 - same / total
            for j in range(labels):
                behind[j] /= total
    return ahead, breaks


@kernel
def describe_pieces(
    starts: Points, ends: Points, rows: Indexes, firsts: Indexes, chances: Rows
) -> tuple[Vector, Rows, Indexes]:
    """Each piece's weight, mean chances and last segment. `firsts` has the place in `rows` where each starts."""
    weights, lasts = np.zeros(len(firsts), np.float32), np.empty(len(firsts), np.int64)
    means = np.zeros((len(weights), chances.shape[1]), np.float32)
    for piece in range(len(weights)):
        for row in range(firsts[piece], firsts[piece + 1] if piece + 1 < len(firsts) else len(rows)):
            weight, lasts[piece] = math.sqrt(min(norm(ends[rows[row]] - starts[rows[row]]), 1.5) + 0.01), rows[row]
            weights[piece] += weight
            for k in range(chances.shape[1]):
                means[piece, k] += weight * chances[row, k]
        for k in range(chances.shape[1]):
            means[piece, k] /= weights[piece]
    return weights, means, lasts


@inner
def _box(starts: Points, ends: Points, first: int, last: int) -> tuple[complex, complex, float]:
    low, high, total = starts[first], starts[first], 0.0
    for i in range(first, last + 1):
        low, high, total = lower(low, ends[i]), higher(high, ends[i]), total + norm(ends[i] - starts[i])
    return low, high, total


@inner
def _pair_view(out: Vector, starts: Points, ends: Points, a: int, b: int, c: int, d: int) -> float:
    """Fill in the geometry of the segments from `a` to `b` with those from `c` to `d`, and give their gap."""
    low, high, one = _box(starts, ends, a, b)
    lows, highs, other = _box(starts, ends, c, d)
    common, both = lower(high, highs) - higher(low, lows), higher(high, highs) - lower(low, lows)
    if min(common.real, common.imag) < -NEAR:
        return math.inf
    least = math.inf
    for i in range(a, b + 1):
        for j in range(c, d + 1):
            least = min(least, apart(starts[i], ends[i], starts[j], ends[j]))
    heads, tails = norm(starts[a] - starts[c]), norm(ends[b] - ends[d])
    onward, back, at = norm(ends[b] - starts[c]), norm(starts[a] - ends[d]), 0
    shift, way = (lows + highs - low - high) * 0.5, unit(ends[b] - starts[a]).conjugate()
    for value in (math.sqrt(least), min(heads, tails, onward, back), min(heads + tails, onward + back), onward, one):
        at = put_log(out, at, value, 0.02)
    for value in (other, norm(high - low), norm(highs - lows), norm(both), norm(ends[b] - starts[a])):
        at = put_log(out, at, value, 0.02)
    for value in (norm(ends[d] - starts[c]), (shift * way).real, (shift * way).imag, norm(shift)):
        at = put_log(out, at, value, 0.02)
    at = put_log(out, put_log(out, at, min(both.real, both.imag), 0.02), min(abs(shift.real), abs(shift.imag)), 0.02)
    at = put(out, put(out, at, max(common.real, common.imag)), min(common.real, common.imag))
    at = put(out, at, abs((unit(ends[d] - starts[c]) * way).real))
    put(out, put(out, at, norm(high - low) / (norm(both) + 1e-3)), norm(highs - lows) / (norm(both) + 1e-3))
    return math.sqrt(least)


@kernel
def pair_views(
    starts: Points, ends: Points, strokes: Indexes, shapes: Indexes, firsts: Indexes, lasts: Indexes, traits: Rows
) -> tuple[Indexes, Rows]:
    """The pairs of pieces that are near each other, as `earlier * MOST_PIECES + later`, and a view of each."""
    count, width = len(firsts), traits.shape[1]
    pairs, found = np.empty(count * count // 2 + 1, np.int64), 0
    views = np.empty((len(pairs), PAIR_FEATURES + 2 * width), np.float32)
    for i in range(count):
        for j in range(i + 1, count):
            out, one, other = views[found], firsts[i], firsts[j]
            if _pair_view(out, starts, ends, one, lasts[i], other, lasts[j]) < NEAR:
                at = put(out, put(out, PAIR_FEATURES - 5, shapes[one] == shapes[other]), strokes[one] == strokes[other])
                at = put_log(out, put(out, at, other == lasts[i] + 1), strokes[other] - strokes[one], 0.5)
                at = put_log(out, at, j - i, 0.0)
                for k in range(width):
                    out[at + k], out[at + width + k] = traits[i, k], traits[j, k]
                pairs[found], found = i * MOST_PIECES + j, found + 1
    return pairs[:found], views[:found]
