"""The shapes of a board as its users see them, and what changed."""

import heapq
from collections.abc import Iterator

from pensrv_protocol.results import Interpretation, Shape

from ..tidying import tidied
from .items import CONNECTORS, NODES, Item
from .ledger import Ledger
from .links import Linker, destination
from .marks import Mark


def shape_id(first_stroke: str) -> str:
    """A shape is named after its first stroke, so that it keeps its id while it grows."""
    return "s" + first_stroke


def _id(item: Item | None) -> str | None:
    return shape_id(item.marks[0].id) if item else None


def _turn(item: Item) -> tuple[bool, int]:
    return item.label not in NODES, item.marks[0].order


def _retidy(item: Item, on: bool) -> None:
    """Ink that is drawn near a shape has it looked at again, and seldom changes what its tidy form rests on."""
    best = item.interpretations[0]
    nodes = [other.geometry if other and other.label in NODES else None for other in item.joins]
    basis = (best.geometry, nodes) if on and item.label != "text" else None
    if basis != item.basis:
        item.basis, item.tidy = basis, tidied(best, item.marks[0].drawing, nodes) if basis else None


def _shape(item: Item) -> Shape:
    shape = Shape(shape_id(item.marks[0].id), [mark.id for mark in item.marks], item.interpretations, tidy=item.tidy)
    if item.joins and item.label == "text":
        shape.of = _id(item.joins[0])
    elif item.joins and item.label in CONNECTORS:
        shape.from_, shape.to = _id(destination(item, 0)), _id(destination(item, 1))
    return shape


class Shapes(Ledger):
    def __init__(self) -> None:
        super().__init__()
        self._items: dict[Mark, Item] = {}
        self._linker = Linker()
        self._tidying = True
        self._reranked: list[Item] = []

    def set(self, marks: tuple[Mark, ...], interpretations: list[Interpretation]) -> None:
        """Make these strokes one shape, in place of those they were in. Every stroke needs one before `publish`."""
        old, best = self._items.get(marks[0]), interpretations[0]
        buried = all(mark.buried for mark in marks)
        if (
            old
            and old.row >= 0
            and (old.marks, old.buried) == (marks, buried)
            and (old.label, old.interpretations[0].path) == (best.label, best.path)
        ):
            if old.interpretations != interpretations:
                old.interpretations = interpretations
                self._reranked.append(old)
            return
        item = Item(marks, interpretations, buried)
        for mark in marks:
            self.drop(mark)
            self._items[mark] = item
        self._linker.add(item)

    def drop(self, mark: Mark) -> None:
        """End the shape that a stroke is in."""
        item = self._items.pop(mark, None)
        if item and item.row >= 0:
            self._linker.remove(item)
            self._note(shape_id(item.marks[0].id), None)

    def tidy(self, on: bool) -> None:
        if on != self._tidying:
            self._tidying = on
            self._reranked += self._items.values()

    def publish(self) -> Iterator[None]:
        """Link, then tidy. A node follows an earlier node and a connector follows nodes, so those go first."""
        waiting, self._reranked = dict.fromkeys(self._reranked), []
        for item in self._linker.settle():
            waiting[item] = None
            yield
        queue = [(_turn(item), item) for item in waiting if item.row >= 0]
        heapq.heapify(queue)
        while queue:
            _, item = heapq.heappop(queue)
            before = item.tidy
            _retidy(item, self._tidying)
            for other in self._linker.followers(item) if item.label in NODES and item.tidy != before else ():
                if other not in waiting:
                    waiting[other] = None
                    heapq.heappush(queue, (_turn(other), other))
            shape = _shape(item)
            self._note(shape.id, shape)
            yield
