"""Weighing candidates, choosing those that share no piece, and gathering the ink that is left."""

import math

import numpy as np

from ..compiler import Indexes, Reals, Rows, Vector, inner, kernel
from .pieces import joined

# What counts in a candidate's gain, beside the log chance of its own label. They were set on writers held out.
INK, SURE = 1.2, 3.2  # its pieces' log odds of being in some symbol, and the most that one's count
VOTES = 0.7  # its segments' log chance of the label
WHOLE, SUREST = 2.0, 7.5  # that it is a whole symbol, and the most that this counts
MISFIT = 0.5
STAYING = 0.3  # for a symbol that is already on the board
COST = 1.3  # of each symbol


@kernel
def weigh(
    masks: Indexes, misfits: Vector, forms: Rows, old: Indexes, weights: Vector, means: Rows, fixed: Vector
) -> tuple[Reals, Reals, Rows]:
    """Each candidate's gain over leaving its ink loose, the root of its weight, and its labels' shares."""
    labels = len(fixed)
    gains, roots = np.empty(len(masks)), np.empty(len(masks))
    shares = np.zeros((len(masks), labels + 1), np.float32)
    for row in range(len(masks)):
        share, ink, weight, votes = shares[row], 0.0, 0.0, 1e-9
        for piece in range(len(weights)):
            if masks[row] >> piece & 1:
                formed = 1e-6
                for k in range(labels):
                    share[k] += weights[piece] * means[piece, k] * fixed[k]
                    formed += means[piece, k] * fixed[k]
                ink += weights[piece] * min(max(math.log(formed / max(1 - formed, 1e-6)), -SURE), SURE)
                weight, votes = weight + weights[piece], votes + weights[piece] * formed
        best, total = 1e-30, 0.0
        for k in range(labels):
            share[k] = (share[k] / votes + 0.01) ** VOTES * (forms[row, k] + 1e-5) * fixed[k]
            best, total = max(best, share[k]), total + share[k]
        for k in range(labels):
            share[k] /= total
        each = math.log(best) + WHOLE * min(-math.log(forms[row, labels] + 1e-9), SUREST) - MISFIT * misfits[row]
        for mask in old:
            each += STAYING * (mask == masks[row])
        roots[row] = math.sqrt(weight)
        gains[row] = INK * ink + roots[row] * each - COST
    return gains, roots, shares


@inner
def _filled(masks: Indexes, gains: Reals, chosen: Indexes, banned: int, forced: int) -> tuple[Indexes, float]:
    """Keep what fits beside the forced candidate, then add the best that still fit. -1 is no candidate."""
    after, used, total = np.zeros(len(masks), np.int64), 0, 0.0
    if forced >= 0:
        after[forced], used, total = 1, masks[forced], gains[forced]
    for wanted in (1, 0):
        for i in range(len(masks)):
            if chosen[i] == wanted and i != banned and gains[i] > 0 and not masks[i] & used:
                after[i], used, total = 1, used | masks[i], total + gains[i]
    return after, total


@kernel
def choose(masks: Indexes, gains: Reals) -> tuple[Indexes, Reals]:
    """Flags for the candidates with the greatest sum of gains, found by swaps; and the loss if each were banned.

    The gains fall.
    """
    chosen, best = _filled(masks, gains, np.zeros(len(masks), np.int64), -1, -1)
    for _ in range(3):
        for i in range(len(masks)):
            if gains[i] > 0:
                other, total = _filled(masks, gains, chosen, i if chosen[i] else -1, -1 if chosen[i] else i)
                if total > best + 1e-9:
                    chosen, best = other, total
    margins = np.zeros(len(masks))
    for i in range(len(masks)):
        if chosen[i]:
            margins[i] = best - _filled(masks, gains, chosen, i, -1)[1]
    return chosen, margins


@kernel
def leftovers(
    strokes: Indexes, rows: Indexes, bits: Indexes, used: int, chances: Rows, fixed: Vector, unknown: float
) -> tuple[Indexes, Indexes, Rows]:
    """The runs of open segments that are in no symbol: where each starts and ends, and its labels' shares.

    The last share is that of `unknown`, which gets this part of the chances of fixed labels.
    """
    labels, count, before = len(fixed), 0, -1
    firsts, afters = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    shares, own = np.zeros((len(rows), labels + 1), np.float32), np.empty(labels + 1, np.float32)
    for i in range(len(rows)):
        if bits[rows[i]] & used:
            before = -1
            continue
        own[labels], best = 1e-20, 0
        for k in range(labels):
            own[k] = chances[i, k] * (1 - fixed[k])
            own[labels] += chances[i, k] * fixed[k] * unknown
        for k in range(labels + 1):
            best = k if own[k] > own[best] else best
        if best != before or not joined(strokes, rows, i):
            firsts[count], count = rows[i], count + 1
        afters[count - 1], before = rows[i] + 1, best
        for k in range(labels + 1):
            shares[count - 1, k] += own[k]
    for run in range(count):
        total = 0.0
        for k in range(labels + 1):
            total += shares[run, k]
        for k in range(labels + 1):
            shares[run, k] /= total
    return firsts[:count], afters[:count], shares[:count]
