"""The sets of strokes that may be one shape. Each is proposed, and scored once, by its last stroke."""

import heapq
import math
from collections.abc import Iterable

import numpy as np

from ..kernels.compiler import Vector
from ..kernels.groups import group_features, likely_sets
from ..model import Network
from .graph import Graph
from .marks import MOST_STROKES, Group, Mark, by_order
from .partition import best_partition

POOL = 11  # all sets of this many linked strokes are weighed
CHAIN_LEVELS = (0.3, 0.8)
MOST_GROUPS = 5  # that one stroke proposes
# A group's gain weighs its own form against its strokes' roles.
FORM, ROLE, EAGER, WRITTEN = 1.1, 0.6, 3.5, 4.5
PRICE = 1.0  # of each group, so that one long shape beats its two halves
MANY = 12
LEAST_VALID = 0.01
OUTSIDE = -1 << 128  # makes any mask negative


def linked(mark: Mark) -> tuple[list[Mark], list[list[Mark]]]:
    """The strokes up to this one that links lead to, strongest link first; and the long chains among them.

    A chain, as of dashes, is all that links of some strength reach, if that outnumbers the pool.
    """
    found: dict[Mark, None] = {}
    chains: list[list[Mark]] = []
    frontier, levels = [(-1.0, -mark.order, mark)], list(CHAIN_LEVELS)
    ink = spread = 0.0
    while frontier:
        weakness, _, reached = heapq.heappop(frontier)
        if reached in found:
            continue
        while levels and -weakness < levels[-1]:
            levels.pop()
            chains += [list(found)] * (len(found) > max([POOL, *map(len, chains)]))
        ink, spread = ink + reached.drawing.size, max(spread, abs(reached.box[0] - mark.box[0]))
        # Hatching and grids hold far more ink than any outline of their size.
        if len(found) >= POOL and (not levels or len(found) == MOST_STROKES or ink > 3.4 * spread):
            return list(found), chains
        found[reached] = None
        for other, link in reached.links.items():
            if other.order < mark.order and other not in found:
                heapq.heappush(frontier, (-link, -other.order, other))
    return [*found], chains + [[*found]] * (bool(levels) and len(found) > max([POOL, *map(len, chains)]))


def proposals(graph: Graph, pool: list[Mark], chains: list[list[Mark]]) -> list[tuple[Mark, ...]]:
    """The sets that are worth scoring. Each holds the pool's first stroke."""
    masks = likely_sets(graph.edges, graph.earlier, np.array([mark.row for mark in pool[:POOL]])).tolist()
    sets = [[mark for i, mark in enumerate(pool[:POOL]) if mask >> i & 1] for mask in masks[: 2 if chains else None]]
    return [tuple(sorted(members, key=by_order)) for members in chains + sets]


def features_of(graph: Graph, marks: tuple[Mark, ...]) -> Vector:
    rows, zoom = np.array([mark.row for mark in marks]), marks[-1].drawing.zoom
    return group_features(graph.points, graph.traits, graph.edges, graph.earlier, rows, zoom)


def reweigh(group: Group) -> bool:
    """Bring a group's gain up to date with its strokes' roles, and tell whether it changed."""
    parts = written = weights = 0.0
    for mark in group.marks:
        weight = mark.drawing.size**2 + 1e-30  # a head may look like a letter, so the large strokes count
        parts, written, weights = parts + mark.part, written + weight * (mark.text or 0), weights + weight
    # So many strokes hardly ever make a clear shape by accident, however like letters each is: they are dashes.
    if len(group.marks) >= MANY and group.valid > 0.8:
        parts = sum([max(mark.part, 0) for mark in group.marks])
    before = group.gain
    group.gain = (
        FORM * math.log(group.valid) - PRICE + ROLE * (parts + len(group.marks) * (EAGER - WRITTEN * written / weights))
    )
    return group.gain != before


class Candidates:
    """The scored groups, by the strokes in them."""

    def __init__(self, graph: Graph, network: Network) -> None:
        self._graph, self._network = graph, network
        self._holding: dict[Mark, dict[Group, None]] = {}
        self._proposed: dict[Mark, tuple[list[Mark], list[Group]]] = {}  # with the strokes whose links were read
        self._readers: dict[Mark, dict[Mark, None]] = {}

    def readers(self, marks: Iterable[Mark], since: int) -> list[Mark]:
        """The strokes, from this place in drawing order on, whose proposals rest on these strokes' links."""
        return [reader for mark in marks for reader in self._readers.get(mark, ()) if reader.order >= since]

    def renew(self, mark: Mark) -> list[Mark]:
        """Replace a stroke's proposals, or drop them if it has left. Gives the strokes whose groups changed."""
        pool, old = self._proposed.pop(mark, ([], []))
        for other in pool:
            _discard(self._readers, other, mark)
        for group in old:
            for member in group.marks:
                _discard(self._holding, member, group)
        new = self._propose(mark) if mark.row >= 0 and mark.links else []
        return [member for group in old + new for member in group.marks]

    def score(self, marks: tuple[Mark, ...]) -> Vector:
        return self._network(features_of(self._graph, marks))

    def holding(self, marks: Iterable[Mark]) -> set[Group]:
        return {group for mark in marks for group in self._holding.get(mark, ())}

    def rivals(self, mark: Mark, level: float, seen: set[object]) -> list[Mark]:
        """The strokes that share with this one a group whose gain is above the level, and that is not yet `seen`."""
        groups = [group for group in self._holding.get(mark, ()) if group.gain > level and group not in seen]
        seen.update(groups)
        return [other for group in groups for other in group.marks]

    def choose(self, tangle: tuple[Mark, ...], level: float) -> list[tuple[Group | Mark, float]]:
        """The groups and lone strokes of the best partition, each with the chance that it is right.

        Of a part of a tangle, only the groups that lie wholly in it count.
        """
        if len(tangle) == 1:
            return [(tangle[0], 1.0)]
        bits = {mark: 1 << i for i, mark in enumerate(tangle)}
        pieces: dict[int, Group | Mark] = {bit: mark for mark, bit in bits.items()}
        gains = []
        for group in (group for mark in tangle if mark in self._proposed for group in self._proposed[mark][1]):
            if group.gain > level and (mask := sum([bits.get(mark, OUTSIDE) for mark in group.marks])) > 0:
                pieces[mask] = group
                gains.append((mask, group.gain))
        return [(pieces[mask], min(round(sure, 2), 1.0)) for mask, sure in best_partition(len(tangle), gains)]

    def _propose(self, mark: Mark) -> list[Group]:
        pool, chains = linked(mark)
        if len(pool) < 2:
            return []
        scored = [(marks, self.score(marks)) for marks in proposals(self._graph, pool, chains)]
        groups = [
            Group(marks, chances, valid) for marks, chances in scored if (valid := 1 - chances.item(0)) > LEAST_VALID
        ]
        groups = sorted(groups, key=lambda group: -FORM * math.log(group.valid) - ROLE * len(group.marks))[:MOST_GROUPS]
        for group in groups:
            for member in group.marks:
                self._holding.setdefault(member, {})[group] = None
        for other in pool:
            self._readers.setdefault(other, {})[mark] = None
        self._proposed[mark] = pool, groups
        return groups


def _discard[T](table: dict[Mark, dict[T, None]], mark: Mark, entry: T) -> None:
    del table[mark][entry]
    if not table[mark]:
        del table[mark]
