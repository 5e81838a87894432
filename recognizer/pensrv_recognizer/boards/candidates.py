"""The sets of strokes that may be one shape. Each is proposed, and scored once, by its last stroke."""

import heapq
import math
from collections.abc import Iterable

from typing import TypeVar

import numpy as np

from ..kernels.compiler import Vector
from ..kernels.groups import group_features, likely_sets
from ..model import Network
from .graph import Graph
from .marks import MOST_STROKES, Group, Mark, by_order
from .partition import best_partition

POOL = 9  # all sets of this many linked strokes are weighed
STRONG = 0.4  # past the pool, as with dashes, the whole chain of links this strong is proposed
FORM, ROLE, EAGER, BIAS = 1.2, 0.6, 3.0, 0.0  # a group's gain weighs its own form against its strokes' roles
LEAST_VALID = 0.01

T = TypeVar("T")


def linked(mark: Mark) -> tuple[list[Mark], list[Mark]]:
    """The strokes up to this one that links lead to, strongest link first; and those that strong links reach."""
    found: dict[Mark, None] = {}
    chain: list[Mark] = []
    frontier = [(-1.0, -mark.order, mark)]
    while frontier and len(found) < MOST_STROKES:
        weakness, _, next_ = heapq.heappop(frontier)
        if next_ in found:
            continue
        if -weakness >= STRONG and len(chain) == len(found):
            chain.append(next_)
        elif len(found) >= POOL:
            break
        found[next_] = None
        for other, link in next_.links.items():
            if other.order < mark.order and other not in found:
                heapq.heappush(frontier, (-link, -other.order, other))
    return list(found), chain


def proposals(graph: Graph, pool: list[Mark], chain: list[Mark]) -> list[tuple[tuple[Mark, ...], float]]:
    """Sets that hold the pool's first stroke, each with how far its log odds lie behind the best one's."""
    found = likely_sets(graph.edges, graph.earlier, np.array([mark.row for mark in pool[:POOL]])).tolist()
    sets = [
        ([mark for i, mark in enumerate(pool[:POOL]) if int(mask) >> i & 1], behind)
        for mask, behind in zip(found[::2], found[1::2])
    ]
    if len(chain) > POOL:
        sets = [(chain, 0.0), *sets[:2]] if len(chain) < MOST_STROKES else []
    return [(tuple(sorted(members, key=by_order)), behind) for members, behind in sets]


def features_of(graph: Graph, marks: tuple[Mark, ...], behind: float) -> Vector:
    rows, zoom = np.array([mark.row for mark in marks]), marks[-1].drawing.zoom
    return group_features(graph.points, graph.traits, graph.edges, graph.earlier, rows, behind, zoom)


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

    def score(self, marks: tuple[Mark, ...], behind: float) -> Vector:
        return self._network(features_of(self._graph, marks, behind))

    def reweigh(self, mark: Mark) -> list[Mark]:
        """Bring the gains of a stroke's groups up to date. Gives the strokes of those that changed."""
        changed: list[Mark] = []
        for group in self._holding.get(mark, ()):
            gain = FORM * math.log(group.valid) + ROLE * sum([m.part + EAGER for m in group.marks]) + BIAS
            if gain != group.gain:
                group.gain = gain
                changed += group.marks
        return changed

    def rivals(self, mark: Mark, level: float) -> list[Mark]:
        """The strokes that share with this one a group whose gain is above the level."""
        return [other for group in self._holding.get(mark, ()) if group.gain > level for other in group.marks]

    def choose(self, tangle: tuple[Mark, ...], level: float) -> list[tuple[Group | Mark, float]]:
        """The groups and lone strokes of the best partition, each with the chance that it is right."""
        if len(tangle) == 1:
            return [(tangle[0], 1.0)]
        bits = {mark: 1 << i for i, mark in enumerate(tangle)}
        pieces: dict[int, Group | Mark] = {bit: mark for mark, bit in bits.items()}
        gains = []
        for group in (group for mark in tangle if mark in self._proposed for group in self._proposed[mark][1]):
            if group.gain > level:
                mask = sum([bits[mark] for mark in group.marks])
                pieces[mask] = group
                gains.append((mask, group.gain))
        return [(pieces[mask], min(round(sure, 3), 1.0)) for mask, sure in best_partition(len(tangle), gains)]

    def _propose(self, mark: Mark) -> list[Group]:
        pool, chain = linked(mark)
        if len(pool) < 2:
            return []
        groups = []
        for marks, behind in proposals(self._graph, pool, chain):
            chances = self.score(marks, behind)
            if (valid := 1 - chances.item(0)) > LEAST_VALID:
                groups.append(Group(marks, chances, valid))
                for member in marks:
                    self._holding.setdefault(member, {})[groups[-1]] = None
        for other in pool:
            self._readers.setdefault(other, {})[mark] = None
        self._proposed[mark] = pool, groups
        return groups


def _discard(table: dict[Mark, dict[T, None]], mark: Mark, entry: T) -> None:
    del table[mark][entry]
    if not table[mark]:
        del table[mark]
