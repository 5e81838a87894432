"""The shapes of a board as its users see them, and what changed."""

from collections.abc import Iterator
from itertools import chain

from pensrv_protocol.results import Interpretation, Shape

from .links import Item, Linker, destination
from .marks import Mark


def shape_id(first_stroke: str) -> str:
    """A shape is named after its first stroke, so that it keeps its id while it grows."""
    return "s" + first_stroke


def _id(item: Item | None) -> str | None:
    return shape_id(item.marks[0].id) if item else None


class Shapes:
    def __init__(self) -> None:
        self.by_id: dict[str, Shape] = {}
        self._items: dict[Mark, Item] = {}
        self._linker = Linker()
        self._reranked: list[Item] = []
        self._before: dict[str, Shape | None] = {}  # each shape that has changed, as it was last reported

    def set(self, marks: tuple[Mark, ...], interpretations: list[Interpretation]) -> None:
        """Make these strokes one shape, in place of those they were in. Every stroke needs one before `publish`."""
        old, best = self._items.get(marks[0]), interpretations[0]
        if (
            old
            and old.row >= 0
            and old.marks == marks
            and (old.label, old.interpretations[0].path) == (best.label, best.path)
        ):
            if old.interpretations != interpretations:
                old.interpretations = interpretations
                self._reranked.append(old)
            return
        item = Item(marks, interpretations)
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

    def publish(self) -> Iterator[None]:
        reranked, self._reranked = self._reranked, []
        for item in chain(self._linker.settle(), reranked):
            if item.row >= 0:
                shape = Shape(shape_id(item.marks[0].id), [mark.id for mark in item.marks], item.interpretations)
                if len(item.joins) == 1:
                    shape.of = _id(item.joins[0])
                elif item.joins:
                    shape.from_, shape.to = _id(destination(item, 0)), _id(destination(item, 1))
                self._note(shape.id, shape)
            yield

    def _note(self, id: str, shape: Shape | None) -> None:
        if self._before.setdefault(id, self.by_id.pop(id, None)) == shape:
            del self._before[id]
        if shape:
            self.by_id[id] = shape

    def changes(self) -> tuple[list[Shape], list[str]]:
        ids, self._before = sorted(self._before), {}
        return [self.by_id[id] for id in ids if id in self.by_id], [id for id in ids if id not in self.by_id]
