"""The best way to divide a few strokes among overlapping groups, and how sure it is."""

import math
from collections.abc import Sequence

MOST_STEPS = 400

Step = tuple[int, int, float]  # the strokes left, the piece that takes the first of them, and its gain


def _steps(count: int, groups: Sequence[tuple[int, float]]) -> list[Step] | None:
    """Every way to go on, each after all those that lead to it; None if there are too many."""
    starting = [[(1 << i, 0.0)] for i in range(count)]
    for mask, gain in groups:
        starting[(mask & -mask).bit_length() - 1].append((mask, gain))
    steps: list[Step] = []
    waiting: dict[int, dict[int, None]] = {1: {(1 << count) - 1: None}}  # by their first stroke
    for first, pieces in enumerate(starting):
        for left in waiting.get(1 << first, ()):
            for mask, gain in pieces:
                if mask & left == mask:
                    steps.append((left, mask, gain))
                    waiting.setdefault((rest := left ^ mask) & -rest, {})[rest] = None
            if len(steps) > MOST_STEPS + count:
                return None
    return steps


def best_partition(count: int, groups: Sequence[tuple[int, float]]) -> list[tuple[int, float]]:
    """Choose disjoint groups, each a bit mask over `count` strokes and its gain, with the greatest total gain.

    Gives the mask of each chosen group and of each stroke left alone, with its probability: its share of all
    partitions, when each weighs the exponential of its total gain. The search is exact; where it would take too
    long, only the strongest third of the groups takes part.
    """
    while (steps := _steps(count, groups)) is None:
        groups = sorted(groups, key=lambda group: (-group[1], group[0]))[: len(groups) // 3]
    best, after = {0: (0.0, 0)}, {0: 1.0}
    for left, mask, gain in reversed(steps):
        option = gain + best[left ^ mask][0], mask
        best[left] = max(best.get(left, option), option)
        after[left] = after.get(left, 0.0) + math.exp(gain) * after[left ^ mask]
    left = (1 << count) - 1
    before = {left: 1 / after[left]}
    shares: dict[int, float] = {}
    for start, mask, gain in steps:
        weight = before[start] * math.exp(gain)
        before[start ^ mask] = before.get(start ^ mask, 0.0) + weight
        shares[mask] = shares.get(mask, 0.0) + weight * after[start ^ mask]
    chosen = []
    while left:
        chosen.append((mask := best[left][1], shares[mask]))
        left ^= mask
    return chosen
