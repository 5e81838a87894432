"""Choosing candidates that share no piece."""

import numpy as np

from ..compiler import Indexes, Reals, inner, kernel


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
