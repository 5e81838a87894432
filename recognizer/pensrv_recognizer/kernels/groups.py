"""Choosing the sets of strokes that are worth scoring as one shape, and describing them."""

import math

import numpy as np

from .compiler import Indexes, IndexRows, PointRows, Rows, Vector, kernel
from .features import cloud_features
from .layout import EARLIER, EDGE, JOINING, N_PAIRS, N_ROLES, OWN, SAMPLES
from .plane import TINY, distance, extent, length, norm, resample
from .vectors import put, put_log

GROUP_FEATURES = 210
LEAST_LINK = 0.015  # a weaker pair does not connect two strokes
MOST_SETS = 9
MARGIN = 11.0  # how far below the best set's log odds another may lie


@kernel
def likely_sets(edges: Rows, earlier: IndexRows, rows: Indexes) -> Indexes:
    """The connected sets that hold the first of these few rows and best agree with their pairs, as bit masks."""
    n = len(rows)
    odds, cuts, linked = np.zeros(n * n), np.zeros(n), np.zeros(n, np.int64)
    for i in range(n):
        for slot in range(EARLIER):
            for j in range(n):
                if earlier[rows[i], slot] == rows[j]:
                    chance = 0.0
                    for k in range(JOINING):
                        chance += edges[rows[i], slot * EDGE + k]
                    # A stroke that joins the set cuts all its pairs, and then mends those with the set.
                    cut = math.log(1.02 - chance)
                    odds[i * n + j] = odds[j * n + i] = math.log(chance + 0.02) - 2 * cut
                    cuts[i], cuts[j] = cuts[i] + cut, cuts[j] + cut
                    if chance >= LEAST_LINK:
                        linked[i], linked[j] = linked[i] | 1 << j, linked[j] | 1 << i
    scores, connected, best = np.zeros(1 << n), np.zeros(1 << n, np.bool_), cuts[0]
    connected[1], scores[1] = True, best
    for mask in range(3, 1 << n, 2):
        for i in range(1, n):
            rest = mask & ~(1 << i)
            if rest != mask and connected[rest] and linked[i] & rest:
                connected[mask], scores[mask] = True, scores[rest] + cuts[i]
                for j in range(n):
                    scores[mask] += odds[i * n + j] * (rest >> j & 1)
                best = max(best, scores[mask])
                break
    out, count = np.empty(MOST_SETS, np.int64), 0
    while count < len(out):
        found, most = 0, best - MARGIN
        for mask in range(3, 1 << n, 2):
            if connected[mask] and scores[mask] > most:
                found, most = mask, scores[mask]
        if not found:
            break
        out[count], connected[found], count = found, False, count + 1
    return out[:count]


@kernel
def group_features(
    points: PointRows, traits: Rows, edges: Rows, earlier: IndexRows, rows: Indexes, zoom: float
) -> Vector:
    """The group network's input."""
    n, out = len(rows), np.zeros(GROUP_FEATURES, np.float32)
    lengths, total, longest, second, shortest = np.empty(n), TINY, 0, -1, 0
    for i in range(n):
        lengths[i] = length(points[rows[i]])
        total += lengths[i]
        longest, shortest = (
            i if lengths[i] > lengths[longest] else longest,
            i if lengths[i] < lengths[shortest] else shortest,
        )
    cloud, count = np.empty(64 + 2 * n, np.complex128), 0
    for i in range(n):
        second = i if i != longest and (second < 0 or lengths[i] > lengths[second]) else second
        for z in resample(points[rows[i]], 2 + int(62 * lengths[i] / total)):
            cloud[count], count = z - points[rows[0], 0], count + 1
    size = extent(cloud[:count]) + TINY
    for i in range(count):
        cloud[i] *= 1 / size
    at = cloud_features(out, 0, cloud[:count])
    at = put(out, put_log(out, put_log(out, at, size * zoom, 3.0), total / size, 0.1), math.log(n))

    # For each stroke: how far its ends and middle are from the others' ink and ends, and its strongest pair.
    each = np.zeros((n, 5 + N_PAIRS), np.float32)
    pairs, weakest = 0, 1.0
    for i in range(n):
        z = points[rows[i]]
        start = end = middle = start_end = end_end = size
        for j in range(n):
            other = points[rows[j]]
            if j != i and (n < 10 or norm(other[13] - z[13]) < 2 * (lengths[i] + lengths[j])):
                start, end = min(start, distance(z[0], other)), min(end, distance(z[-1], other))
                middle = min(middle, distance(z[SAMPLES // 2], other))
                start_end = min(start_end, norm(z[0] - other[0]), norm(z[0] - other[-1]))
                end_end = min(end_end, norm(z[-1] - other[0]), norm(z[-1] - other[-1]))
            for slot in range(EARLIER):
                if earlier[rows[i], slot] == rows[j]:
                    joining, pairs = 0.0, pairs + 1
                    for k in range(N_PAIRS):
                        chance = edges[rows[i], slot * EDGE + k]
                        joining += chance * (k < JOINING)
                        out[at + k] += chance
                        each[i, 5 + k], each[j, 5 + k] = max(each[i, 5 + k], chance), max(each[j, 5 + k], chance)
                    weakest = min(weakest, joining)
        k = 0
        for gap in (min(start, end), max(start, end), middle, min(start_end, end_end), max(start_end, end_end)):
            k = put_log(each[i], k, gap / size, 0.01)
    for _ in range(N_PAIRS):
        at = put(out, at, out[at] / (pairs + TINY))
    at = put_log(out, at, weakest, 0.01)

    loosest, least = 0, math.inf
    for i in range(n):
        hold = 0.0
        for k in range(JOINING):
            hold += each[i, 5 + k]
        if hold < least:
            loosest, least = i, hold
    for k in range(5):
        out[at + 2 * k] = -9
        for i in range(n):
            out[at + 2 * k] = max(out[at + 2 * k], each[i, k])
            out[at + 2 * k + 1] += each[i, k] / n
    at += 10
    for k in range(N_ROLES):
        for i in range(n):
            out[at] += traits[rows[i], k] / n
        at += 1
    for i in (longest, second, shortest, loosest):
        at = put_log(out, at, lengths[i] / total, 0.02)
        for k in range(5 + JOINING):
            at = put(out, at, each[i, k])
        for k in range(OWN):
            if k < N_ROLES + 1 or k > N_ROLES + 4:
                at = put(out, at, traits[rows[i], k])
    return out[:at]
