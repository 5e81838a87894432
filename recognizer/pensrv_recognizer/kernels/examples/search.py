"""Finding the examples that a stroke may complete."""

import math

import numpy as np

from ..boxes import overlapping
from ..compiler import Indexes, IndexRows, PointRows, RealRows, Rows, Vector, inner, kernel
from ..layout import EARLIER, EDGE, JOINING, LATER, N_PAIRS, WORD
from ..plane import bounds, length, norm
from .clouds import CLOUD, GLANCE, GRID, fill, glance_at, unlikeness

SHORTLIST = 8  # examples that get a close look
MARGIN = 0.09  # how far below the best, at a glance, another may be
FARTHEST = 0.22  # the unlikeness beyond which nothing matches
RIVAL = 2.2  # nor does an example that is this many times as unlike as another
GAP, GAP_SHARE = 30.0, 0.2  # in pixels, and of their size: how far beyond their reach strokes look for one more
# Among earlier ink, only a closer match can win. These are logs of how much closer, and spare the work on the rest.
COMPANY, CLOSE, JOINED, WORDED, SHRUNK = 0.8, 0.2, 1.4, 2.2, 1.8
HOPELESS = 0.02
HIT = 6  # columns
TRACE = GRID * GRID + 1  # a glance, four bytes to a column; then the product with it that gets an example listed


@inner
def _glimpse(enough: float) -> float:
    """The least likeness at a glance of what may be this close."""
    return 0.92 - 0.62 * math.sqrt(enough)


@inner
def _shortlist(listed: Indexes, likeness: Vector, glance: Vector, glances: Rows, least: float) -> tuple[int, float]:
    """Write the likeliest examples, best first. Gives their number, and the likeness that a place needed."""
    count = 0
    for example in range(len(glances)):
        product = np.float32(0)
        for i in range(len(glance)):
            product += glance[i] * glances[example, i]
        if product > least:
            at, least = count, max(least, float(product) - MARGIN)
            while at and likeness[at - 1] < product:
                listed[at], likeness[at] = listed[at - 1], likeness[at - 1]
                at -= 1
            listed[at], likeness[at], count = example, product, min(count + 1, SHORTLIST)
    while count and likeness[count - 1] < least:
        count -= 1
    return count, least


@inner
def _outside(row: int, rows: Indexes) -> bool:
    outside = True
    for member in rows:
        outside &= member != row
    return outside


@kernel
def closeness(gap: float, size: float) -> float:
    """From 1 for other ink that touches strokes of this size in pixels, to 0. `gap` is as a pair keeps it: a log."""
    return math.exp((1.5 - math.exp(gap)) / (0.15 * size + 3))


@kernel
def clearance(rows: Indexes, edges: Rows, earlier: IndexRows, later: IndexRows) -> float:
    """The least gap, as a pair keeps it, between these strokes and any other that is near; infinite if none is."""
    gap = math.inf
    for row in rows:
        for k in range(-1, LATER):
            last = row if k < 0 else later[row, k]
            for slot in range(EARLIER if last >= 0 else 0):
                first = earlier[last, slot]
                if first >= 0 and (k < 0 or first == row) and _outside(first if k < 0 else last, rows):
                    gap = min(gap, edges[last, slot * EDGE + N_PAIRS])
    return gap


@inner
def _doubt(rows: Indexes, size: float, traits: Rows, edges: Rows, earlier: IndexRows) -> tuple[float, float]:
    """How much speaks against these strokes being a symbol by themselves; and, if they have company, how like text."""
    company = joined = worded = written = 0.0
    gap = math.inf
    for row in rows:
        written += traits[row, 0] / len(rows)
        for slot in range(EARLIER):
            if earlier[row, slot] >= 0 and _outside(earlier[row, slot], rows):
                link = 0.0
                for k in range(JOINING):
                    link += edges[row, slot * EDGE + k]
                company, joined, worded = 1.0, max(joined, link), max(worded, edges[row, slot * EDGE + WORD])
                gap = min(gap, edges[row, slot * EDGE + N_PAIRS])
    return COMPANY * company + (CLOSE + JOINED * joined + WORDED * worded) * closeness(gap, size), written * company


@kernel
def search(
    hits: RealRows,
    chain: Indexes,
    traces: IndexRows,
    px: float,
    points: PointRows,
    traits: Rows,
    edges: Rows,
    earlier: IndexRows,
    boxes: PointRows,
    blocks: PointRows,
    keys: Indexes,
    clouds: Rows,
    glances: Rows,
    extents: Vector,
) -> tuple[int, complex, complex]:
    """Match the stroke in `chain[0]`, then add the latest earlier stroke nearby, and so on until the chain is full.

    Writes a row for each hit: its number of strokes, their size in pixels and their length; the example, its
    unlikeness, and its likeness at a glance. Gives the number of hits, and the box where other ink would have mattered.
    Each set that is looked at leaves a trace, rounded so that it errs towards listing; the others' end in 0.
    """
    cloud, glance = np.empty(CLOUD, np.float32), np.empty(GLANCE, np.float32)
    lengths, sizes = np.empty(len(chain)), np.empty(len(chain))
    listed, likeness = np.empty(SHORTLIST + 1, np.int64), np.empty(SHORTLIST + 1, np.float32)
    low = high = near = far = points[chain[0], 0]
    found, reach = 0, 0.0
    for i in range(len(traces)):
        traces[i, TRACE - 1] = 0
    for count in range(1, len(chain) + 1):
        row = chain[count - 1]
        a, b = bounds(points[row])
        lengths[count - 1], sizes[count - 1] = length(points[row]), norm(b - a)
        low = complex(min(low.real, a.real), min(low.imag, a.imag))
        high = complex(max(high.real, b.real), max(high.imag, b.imag))
        size = norm(high - low)
        doubt, written = _doubt(chain[:count], size / px, traits, edges, earlier)
        best, allowed = FARTHEST, FARTHEST * math.exp(-doubt)
        if allowed > HOPELESS:
            ink = fill(cloud, points, chain[:count], lengths, sizes, size, px)
            glance_at(glance, cloud)
            shortlisted, least = _shortlist(listed, likeness, glance, glances, _glimpse(allowed))
            traces[count - 1, TRACE - 1] = int(250 * least)
            for i in range(TRACE - 1):
                packed = 0
                for k in range(4):
                    packed |= min(int(250 * glance[4 * i + k] + 0.999), 255) << 8 * k
                traces[count - 1, i] = packed
            for k in range(shortlisted):
                example = listed[k]
                enough = allowed * min(2 * (size / px + 5) / (extents[example] + 5), 1.0) ** (SHRUNK * written)
                if enough > HOPELESS and likeness[k] > _glimpse(enough):
                    enough = min(enough, RIVAL * best + 0.005)
                    gap = unlikeness(clouds[example], cloud, enough)
                    if gap < enough:
                        hits[found, 0], hits[found, 1], hits[found, 2] = count, size / px, ink
                        hits[found, 3], hits[found, 4], hits[found, 5] = example, gap, likeness[k]
                        found, best = found + 1, min(best, gap)
        if count == len(chain):
            break
        reach = max(reach, a.real - boxes[row, 0].real)
        margin = (reach + GAP * px + GAP_SHARE * size) * (1 + 1j)
        near, far = low - margin, high + margin
        chain[count] = -1
        for other in overlapping(boxes, blocks, keys, near, far, -(2**62), keys[chain[0]], count):
            if chain[count] < 0 and _outside(other, chain[:count]):
                chain[count] = other
        if chain[count] < 0:
            break
    return found, near, far
