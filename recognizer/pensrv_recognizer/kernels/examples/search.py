"""Finding the examples that a stroke may complete."""

import numpy as np

from ..boxes import overlapping
from ..compiler import Indexes, PointRows, RealRows, Rows, Vector, inner, kernel
from ..plane import bounds, length, norm
from .clouds import CLOUD, GLANCE, fill, glance_at, unlikeness

SHORTLIST = 8  # examples that get a close look
LEAST_LIKENESS, MARGIN = 0.6, 0.12  # at a glance: to be on that list at all, and below the best
FARTHEST = 0.22  # the unlikeness beyond which nothing matches
RIVAL = 2.5  # nor does an example that is this many times as unlike as another
GAP, GAP_SHARE = 30.0, 0.2  # in pixels, and of their size: how far beyond their reach strokes look for one more


@inner
def _shortlist(listed: Indexes, likeness: Vector, glance: Vector, glances: Rows) -> int:
    """Write the likeliest examples, best first, and count them."""
    count = 0
    for example in range(len(glances)):
        product = np.float32(0)
        for i in range(len(glance)):
            product += glance[i] * glances[example, i]
        if product > LEAST_LIKENESS:
            at = count
            while at and likeness[at - 1] < product:
                listed[at], likeness[at] = listed[at - 1], likeness[at - 1]
                at -= 1
            listed[at], likeness[at], count = example, product, min(count + 1, SHORTLIST)
    while count and likeness[count - 1] < likeness[0] - MARGIN:
        count -= 1
    return count


@kernel
def search(
    hits: RealRows,
    chain: Indexes,
    points: PointRows,
    boxes: PointRows,
    blocks: PointRows,
    keys: Indexes,
    clouds: Rows,
    glances: Rows,
    px: float,
) -> tuple[int, complex, complex]:
    """Match the stroke in `chain[0]`, then that with the latest stroke near it, and so on until the chain is full.

    Writes a row for each hit: its number of strokes, their size, the example, and its unlikeness. Gives the number of
    hits, and the box within which other ink would have mattered.
    """
    cloud, glance = np.empty(CLOUD, np.float32), np.empty(GLANCE, np.float32)
    lengths, sizes = np.empty(len(chain)), np.empty(len(chain))
    listed, likeness = np.empty(SHORTLIST + 1, np.int64), np.empty(SHORTLIST + 1, np.float32)
    low = high = near = far = points[chain[0], 0]
    found, reach = 0, 0.0
    for count in range(1, len(chain) + 1):
        row = chain[count - 1]
        a, b = bounds(points[row])
        lengths[count - 1], sizes[count - 1] = length(points[row]), norm(b - a)
        low = complex(min(low.real, a.real), min(low.imag, a.imag))
        high = complex(max(high.real, b.real), max(high.imag, b.imag))
        size, best = norm(high - low), FARTHEST
        fill(cloud, points, chain[:count], lengths, sizes, size, px)
        glance_at(glance, cloud)
        for k in range(_shortlist(listed, likeness, glance, glances)):
            enough = min(FARTHEST, RIVAL * best)
            gap = unlikeness(clouds[listed[k]], cloud, enough)
            if gap < enough:
                hits[found, 0], hits[found, 1], hits[found, 2], hits[found, 3] = count, size, listed[k], gap
                found, best = found + 1, min(best, gap)
        if count == len(chain):
            break
        reach = max(reach, a.real - boxes[row, 0].real)
        margin = (reach + GAP * px + GAP_SHARE * size) * (1 + 1j)
        near, far = low - margin, high + margin
        before = overlapping(boxes, blocks, keys, near, far, -(2**62), keys[row], 1)
        if not len(before):
            break
        chain[count] = before[0]
    return found, near, far
