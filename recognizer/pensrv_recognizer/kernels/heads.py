"""Finding the head at one end of an arrow's shaft."""

import math

import numpy as np

from .compiler import Points, inner, kernel
from .plane import TINY, length, moved, norm, off_segment, resample, turn, unit

Head = tuple[complex, complex, bool]  # the tip, one barb from there in the frame of the shaft, and whether it is closed


@inner
def _bend_cost(corners: Points, k: int) -> float:
    """Shafts curve freely, turn square corners now and then, and hardly ever fold back."""
    return 0.25 * (abs(turn(corners[k] - corners[k - 1], corners[k + 1] - corners[k])) / (math.pi / 2)) ** 4


@inner
def _head(shaft: Points, ink: Points) -> tuple[float, Head]:
    """The ideal head that this ink makes at the shaft's end, and how unlike a head the ink is."""
    end, size = shaft[-1], TINY
    for point in ink:
        size = max(size, norm(point - end))
    k = len(shaft) - 2
    while k and norm(shaft[k] - end) < 0.4 * size:
        k -= 1
    way = unit(end - shaft[k])
    z = moved(ink, end, way.conjugate())
    apex = z[0]
    for q in z:
        apex = q if q.real - 0.7 * abs(q.imag) > apex.real - 0.7 * abs(apex.imag) else apex
    left = right = 0j
    for point in z:
        q = point - apex
        left = q if q.imag > 0 and norm(q) + q.imag > norm(left) + left.imag else left
        right = q if q.imag < 0 and norm(q) - q.imag > norm(right) - right.imag else right
    long, short = (left, right) if norm(left) > norm(right) else (right, left)
    size, single = norm(long) + TINY, norm(short) < 0.3 * norm(long)
    off = inside = 0.0
    for point in z:
        q = point - apex
        barb = math.sqrt(min(off_segment(q, 0j, left), off_segment(q, 0j, right))) / size
        off += min(barb, math.sqrt(off_segment(q, left, right)) / size) / len(z)
        inside += (barb > 0.22) / len(z)
    spread = abs(turn(-1 + 0j, long))
    cost = 4 * off + 0.6 * (1 - norm(short) / size) + 0.5 * size / (length(shaft) + TINY)
    cost += 0.5 * min(abs(apex.imag) + max(-apex.real, 0.0), 3 * size) / size + 0.2 * max(apex.real / size - 1, 0.0)
    for angle in (spread, spread if single else abs(turn(-1 + 0j, short))):
        cost += max(angle - 1.0, 0.0) * 1.5 + max(0.2 - angle, 0.0) * 3
    barb_end = long if single else (left + right.conjugate()) * 0.5
    # A bend just before the head is more likely a part of it.
    while k and norm(shaft[k] - end) < 1.3 * size:
        k -= 1
    cost += 0.9 * abs(turn(way, end - shaft[k])) + 3 * max(size / (length(shaft) + TINY) - 0.9, 0.0)
    tip = end + way * apex if apex.real > 0.05 * size else end
    return cost, (tip, barb_end, inside > 0.12 and not single)


@kernel
def best_head(corners: Points, loose: Points) -> tuple[float, int, Head]:
    """Read the end of a path as a head, with the loose ink near that end.

    Gives the cost, which counts the bends of the shaft; the corner at which the shaft ends; and the head.
    """
    n, bends = len(corners), 0.0
    best = (math.inf, n - 1, (corners[-1], 0j, False))
    for cut in range(1, n):
        if cut >= n - 12 and (cut < n - 1 or len(loose)):
            drawn = resample(corners[cut:], 24)[: 24 if cut < n - 1 else 0]
            ink = np.empty(len(drawn) + len(loose), np.complex128)
            for i in range(len(ink)):
                ink[i] = drawn[i] if i < len(drawn) else loose[i - len(drawn)]
            cost, head = _head(corners[: cut + 1], ink)
            if cost + bends < best[0]:
                best = (cost + bends, cut, head)
        if cut < n - 1:
            bends += _bend_cost(corners, cut)
    return best


@kernel
def bend_costs(corners: Points) -> float:
    total = 0.0
    for k in range(1, len(corners) - 1):
        total += _bend_cost(corners, k)
    return total
