"""The symbols of a board as its users see them, and what changed."""

from collections.abc import Iterator

from pensrv_protocol.results import Shape

from .sheet import Vocabulary
from .traces import Symbol


class Published:
    """A symbol that keeps its ink and its label stays the same object, and is only `reranked`."""

    def __init__(self) -> None:
        self.by_id: dict[str, Shape] = {}
        self._waiting: dict[Symbol, None] = {}
        self._before: dict[str, Shape | None] = {}

    def use(self, vocabulary: Vocabulary) -> None:
        """Call it while there are no symbols."""
        self._vocabulary = vocabulary

    def add(self, symbol: Symbol) -> None:
        self._waiting[symbol] = None

    def reranked(self, symbol: Symbol) -> None:
        self._waiting[symbol] = None

    def remove(self, symbol: Symbol) -> None:
        self._waiting.pop(symbol, None)
        self._note(symbol.id, None)

    def publish(self) -> Iterator[None]:
        waiting, self._waiting = self._waiting, {}
        for symbol in waiting:
            spans = symbol.spans
            strokes = list(dict.fromkeys(stroke for stroke, _, _ in spans))
            self._note(symbol.id, Shape(symbol.id, strokes, symbol.interpretations, spans=spans))
            yield

    def _note(self, id: str, shape: Shape | None) -> None:
        if self._before.setdefault(id, self.by_id.pop(id, None)) == shape:
            del self._before[id]
        if shape:
            self.by_id[id] = shape

    def changes(self) -> tuple[list[Shape], list[str]]:
        ids, self._before = sorted(self._before), {}
        return [self.by_id[id] for id in ids if id in self.by_id], [id for id in ids if id not in self.by_id]
