"""The sets of pieces that may be one symbol.

`links` has the log odds that two pieces are in one, and 0 if they are no pair.
"""

import numpy as np

from ..compiler import Indexes, Rows, Vector, inner, kernel

LEVELS = (0.0, 0.5, 0.9)  # each tree holds the pieces that are at least this likely to be in some symbol
RUN = 7
ROOM = 1_000


@inner
def _add(masks: Indexes, count: int, mask: int) -> int:
    for i in range(count):
        if masks[i] == mask:
            return count
    masks[count] = mask
    return count + (mask != 0 and count < len(masks) - 1)


@inner
def _touches(links: Rows, piece: int, mask: int) -> bool:
    found = False
    for other in range(len(links)):
        found |= (mask >> other & 1) * links[piece, other] != 0
    return found


@inner
def _tree(masks: Indexes, count: int, links: Rows, formed: Vector, level: float) -> int:
    """Add each cluster of average linkage."""
    size = len(formed)
    clusters, sums, numbers = np.zeros(size, np.int64), links.copy(), np.zeros((size, size), np.float32)
    for i in range(size):
        clusters[i] = (formed[i] >= level) << i
        for j in range(size):
            numbers[i, j] = links[i, j] != 0
    while True:
        best, one, other = -5.0, -1, -1
        for i in range(size):
            for j in range(i * (clusters[i] != 0)):
                if clusters[j] and sums[i, j] > best * numbers[i, j]:
                    best, one, other = sums[i, j] / numbers[i, j], j, i
        if one < 0:
            return count
        clusters[one], clusters[other] = clusters[one] | clusters[other], 0
        count = _add(masks, count, clusters[one])
        for k in range(size):
            sums[one, k] = sums[k, one] = sums[one, k] + sums[other, k]
            numbers[one, k] = numbers[k, one] = numbers[one, k] + numbers[other, k]


@kernel
def misfit(mask: int, links: Rows) -> float:
    """How far the links speak against a set: the worst of those inside it, and of those that it cuts."""
    worst = total = 0.0
    for i in range(len(links)):
        if mask >> i & 1:
            for j in range(len(links)):
                against = max(-links[i, j] / 2 if mask >> j & 1 else links[i, j], 0.0)
                worst, total = max(worst, against * (1 + (mask >> j & 1))), total + against
    return worst + 0.15 * (total - worst)


@kernel
def propose(links: Rows, formed: Vector, groups: Indexes, most: int, limit: float) -> tuple[Indexes, Vector]:
    """Up to `most` masks with a misfit below `limit`, and their misfits.

    They come from merge trees, from runs in drawing order, and from the masks in `groups`; and from those that fit
    well, with one piece more or less.
    """
    masks, count = np.empty(ROOM, np.int64), 0
    for mask in groups:
        count = _add(masks, count, mask)
    for level in LEVELS:
        count = _tree(masks, count, links, formed, level)
    for first in range(len(formed)):
        mask, taken = 1 << first, 1
        count = _add(masks, count, mask)
        for piece in range(first + 1, len(formed)):
            if taken < RUN and formed[piece] > 0.3 and _touches(links, piece, mask):
                mask, taken = mask | 1 << piece, taken + 1
                count = _add(masks, count, mask)
    misfits, seeds, i = np.empty(ROOM, np.float32), count, 0
    while i < count:
        misfits[i] = misfit(masks[i], links)
        for piece in range(len(formed) * (i < seeds and misfits[i] < 1.5)):
            if _touches(links, piece, masks[i]):
                count = _add(masks, count, masks[i] ^ 1 << piece)
        i += 1
    kept, costs, found = np.empty(most + 1, np.int64), np.empty(most + 1, np.float32), 0
    for i in range(count):
        cost = 0.0 if i < len(groups) else misfits[i]
        if cost < limit:
            at = found
            while at and costs[at - 1] > cost:
                kept[at], costs[at], at = kept[at - 1], costs[at - 1], at - 1
            kept[at], costs[at], found = masks[i], cost, min(found + 1, most)
    for i in range(found):
        costs[i] = misfit(kept[i], links)
    return kept[:found], costs[:found]
