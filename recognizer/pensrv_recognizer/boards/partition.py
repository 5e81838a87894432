"""The best way to divide a few strokes among overlapping groups, and how sure it is."""

import math
from collections.abc import Sequence

MOST_STATES = 400


class _TooTangled(Exception):
    pass


def best_partition(count: int, groups: Sequence[tuple[int, float]]) -> list[tuple[int, float]]:
    """Choose disjoint groups, each a bit mask over `count` strokes and its gain, with the greatest total gain.

    Gives the mask of each chosen group and of each stroke left alone, with its probability: its share of all
    partitions, when each weighs the exponential of its total gain. The search is exact; where it would take too
    long, the weaker half of the groups is left out.
    """
    if not groups:
        return [(1 << i, 1.0) for i in range(count)]
    starting: dict[int, list[tuple[int, float]]] = {1 << i: [(1 << i, 0.0)] for i in range(count)}
    for mask, gain in groups:
        starting[mask & -mask].append((mask, gain))
    solved = {0: (0.0, 0.0, 0)}

    def solve(left: int) -> tuple[float, float, int]:
        """For these strokes: the best total, the log of all partitions' weight, and the best first piece."""
        if left not in solved:
            if len(solved) > MOST_STATES + 2 * count:
                raise _TooTangled
            options = [(gain, solve(left ^ mask), mask) for mask, gain in starting[left & -left] if mask & left == mask]
            best, piece = max([(gain + rest[0], mask) for gain, rest, mask in options])
            solved[left] = (
                best,
                best + math.log(sum([math.exp(gain + rest[1] - best) for gain, rest, _ in options])),
                piece,
            )
        return solved[left]

    everything = left = (1 << count) - 1
    gains, chosen = dict(groups), []
    try:
        while left:
            piece = solve(left)[2]
            chosen.append(
                (piece, math.exp(gains.get(piece, 0.0) + solve(everything ^ piece)[1] - solve(everything)[1]))
            )
            left ^= piece
    except _TooTangled:
        return best_partition(count, sorted(groups, key=lambda group: (-group[1], group[0]))[: len(groups) // 2])
    return chosen
