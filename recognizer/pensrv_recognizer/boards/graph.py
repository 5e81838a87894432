"""Which strokes are neighbours, how each pair relates, and what role each stroke plays."""

import math
from bisect import insort
from collections.abc import Sequence

import numpy as np

from ..kernels import relations
from ..kernels.compiler import Rows, Vector
from ..kernels.groups import LEAST_LINK
from ..kernels.layout import EARLIER, EDGE, JOINING, LATER, N_PAIRS, SAMPLES, TOUCHED
from ..kernels.plane import resample
from ..model import Network
from .index import Index
from .marks import Mark, by_order

CROWD = 64  # a stroke chooses its neighbours among this many of the latest strokes around it
HEAP = 16  # a stroke that touches this many of them completes no shape
BURIED = 9  # and one that touches this many joins none
SMALL = 100  # pixels; nor does a stroke this small with a whole crowd around it
SURE = 5.0  # log odds
LEAST_SPACE = 0.4
DOUBT = 0.93


class Graph:
    """A stroke pairs only with earlier strokes, so new ink never changes an old pair."""

    def __init__(self) -> None:
        self.index: Index[Mark] = Index()
        self.points = np.empty((8, SAMPLES), np.complex128)
        self.traits = np.empty((8, TOUCHED + 1), np.float32)
        self.edges = np.empty((8, EARLIER * EDGE), np.float32)
        self.earlier = np.empty((8, EARLIER), np.int32)
        self.later = np.empty((8, LATER), np.int32)

    def add(self, mark: Mark, roles: Vector) -> None:
        """Place a stroke, with the roles that it seems to have by itself. It has no pairs until `pair`."""
        row = self.index.vacancy()
        if row == len(self.points):
            for name in ("points", "traits", "edges", "earlier", "later"):
                old = getattr(self, name)
                setattr(self, name, np.empty((2 * row, old.shape[1]), old.dtype))
                getattr(self, name)[:row] = old
        self.points[row] = points = resample(mark.drawing.paths[0], SAMPLES)
        self.later[row] = -1
        mark.box = relations.describe(self.traits[row], points, roles, mark.drawing.zoom)
        mark.row = self.index.add(mark, mark.box, mark.order)

    def remove(self, mark: Mark) -> None:
        """Take a stroke out. It, and the strokes in `after`, must then be paired again."""
        self.index.remove(mark.row)
        mark.row = -1

    def after(self, mark: Mark) -> list[Mark]:
        """The later strokes whose pairs may depend on this one."""
        return self.index.find(mark.box, above=mark.order)

    def pair(self, mark: Mark, network: Network) -> None:
        """Replace a stroke's pairs with earlier strokes, or drop them if it has left."""
        self._disconnect(mark)
        if mark.row >= 0 and len(features := self.pair_features(mark)):
            self._connect(mark, features, network.each(features))

    def pair_features(self, mark: Mark) -> Rows:
        """Choose a stroke's earlier neighbours, and describe each pair."""
        near = self.index.rows(mark.box, below=mark.order, most=CROWD)
        mark.buried = len(near) == CROWD and mark.drawing.size * mark.drawing.zoom < SMALL
        return relations.pair_features(self.points, self.traits, self.earlier, mark.row, near, mark.drawing.zoom)

    def neighbours(self, mark: Mark) -> tuple[Mark, ...]:
        """The strokes that `pair_features` chose."""
        return tuple([self.index.things[row] for row in self.earlier[mark.row].tolist() if row >= 0])

    def gap(self, mark: Mark, slot: int) -> float:
        """How far a stroke is from one of its `earlier` ones: the log of 1.5 more than the pixels between them."""
        return self.edges.item(mark.row, slot * EDGE + N_PAIRS)

    def _connect(self, mark: Mark, features: Rows, chances: Rows) -> None:
        mark.earlier = self.neighbours(mark)
        touched = self.traits.item(mark.row, TOUCHED)
        mark.buried |= touched >= BURIED
        for other, (link, space) in zip(
            mark.earlier, relations.note_pairs(self.edges[mark.row], chances, features).tolist()
        ):
            if other.later and other.later[-1].order > mark.order:
                insort(other.later, mark, key=by_order)
                self._note_later(other)
            else:
                if len(other.later) < LATER:
                    self.later[other.row, len(other.later)] = mark.row
                other.later.append(mark)
            if not (mark.pin or other.pin):
                if link >= LEAST_LINK and touched < HEAP:
                    mark.links[other] = other.links[mark] = link
                if space >= LEAST_SPACE:
                    mark.spaces[other] = other.spaces[mark] = space

    def _disconnect(self, mark: Mark) -> None:
        for other in mark.earlier:
            other.later.remove(mark)
            self._note_later(other)
            for one, two in ((mark, other), (other, mark)):
                one.links.pop(two, None)
                one.spaces.pop(two, None)
        mark.earlier = ()

    def _note_later(self, mark: Mark) -> None:
        if mark.row >= 0:
            self.later[mark.row] = ([other.row for other in mark.later[:LATER]] + [-1] * LATER)[:LATER]

    def heads(self, marks: Sequence[Mark]) -> list[float]:
        """For each stroke of an arrow, by its pairs with the others: from 1 if it is head to -1 if it is shaft."""
        head, shaft = dict.fromkeys(marks, 0.0), dict.fromkeys(marks, 0.0)
        for mark in marks:
            for slot, other in enumerate(mark.earlier):
                if other in head:
                    _, shafts, on_shaft, on_head, heads = self.edges[
                        mark.row, slot * EDGE : slot * EDGE + JOINING
                    ].tolist()
                    for one, as_head, as_shaft in ((mark, on_shaft, on_head), (other, on_head, on_shaft)):
                        head[one], shaft[one] = max(head[one], as_head + heads), max(shaft[one], as_shaft + shafts)
        return [head[mark] - shaft[mark] for mark in marks]

    def role_features(self, marks: Sequence[Mark]) -> Rows:
        rows = np.array([mark.row for mark in marks], np.int64)
        return relations.role_features(self.points, self.traits, self.edges, self.earlier, self.later, rows)


def cast(mark: Mark, roles: list[float]) -> bool:
    """Give a stroke its role, and tell whether that changed.

    Roles move in coarse steps, so that a new neighbour seldom touches a reading that is settled.
    """
    before = mark.text, mark.part
    # Its chance of being text matters only if it ends up in no group, which counts against its being a part.
    parts = roles[-3] + roles[-2] + roles[-1]
    odds = _stepped(roles[0] / (1.000001 - DOUBT * (parts + roles[1])))
    mark.text = (1 / (1 + math.exp(-odds)) if odds > -SURE else 0.0) if mark.earlier or mark.later else None
    mark.part = _stepped(parts / (1.000001 - roles[1])) if mark.links else 0.0
    return before != (mark.text, mark.part)


def _stepped(chance: float) -> float:
    if 0.01 < chance < 0.99:
        return math.floor(2 * math.log(chance / (1 - chance))) / 2 + 0.25
    return SURE if chance > 0.5 else -SURE
