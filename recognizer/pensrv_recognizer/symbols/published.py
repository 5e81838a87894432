"""The symbols of a board as its users see them, and what changed."""

from collections.abc import Iterator

from pensrv_protocol.results import Interpretation, Shape

from ..boards.ledger import Ledger
from .network import Network, contacts, destination
from .pieces import Piece, Role
from .sheet import Vocabulary
from .traces import Symbol


def _shape(piece: Piece) -> Shape:
    symbol, geometry = piece.symbol, piece.geometry
    spans, (best, *others) = symbol.spans, symbol.interpretations
    strokes = list(dict.fromkeys([span[0] for span in spans]))
    shape = Shape(piece.id, strokes, symbol.interpretations, spans=spans, corrected=symbol.pinned)
    if piece.role is Role.TEXT:
        shape.of = next((other.id for other in piece.probes[0].joins), None)
    elif met := contacts(piece):
        shape.connects = sorted({other.id for other, _ in met})
        if geometry and piece.role is Role.PART:
            point = symbol.runs[0][0].mark.drawing.point
            geometry = geometry | {"contacts": sorted({(other.id, *point(at)) for other, at in met})}
        elif piece.role is Role.ARROW:
            tail, tip = destination(piece, 0), destination(piece, 1)
            shape.from_, shape.to = tail.id if tail else None, tip.id if tip else None
    if geometry:
        shape.interpretations = [Interpretation(best.label, best.confidence, geometry, piece.path), *others]
    return shape


class Published(Ledger):
    """A symbol that keeps its ink and its label stays the same object, and is only `reranked`."""

    def __init__(self) -> None:
        super().__init__()
        self._pieces: dict[Symbol, Piece] = {}
        self._network = Network()
        self._waiting: dict[Symbol, None] = {}

    def use(self, vocabulary: Vocabulary) -> None:
        """Call it while there are no symbols."""
        self._vocabulary = vocabulary

    def add(self, symbol: Symbol) -> None:
        self._waiting[symbol] = None

    def reranked(self, symbol: Symbol) -> None:
        self._waiting[symbol] = None

    def remove(self, symbol: Symbol) -> None:
        self._waiting.pop(symbol, None)
        if piece := self._pieces.pop(symbol, None):
            self._network.remove(piece)
            self._note(piece.id, None)

    def publish(self) -> Iterator[None]:
        waiting, self._waiting = self._waiting, {}
        changed: dict[Piece, None] = {}
        for symbol in waiting:
            if symbol not in self._pieces:
                self._pieces[symbol] = Piece(symbol, self._vocabulary)
                self._network.add(self._pieces[symbol])
            changed[self._pieces[symbol]] = None
            yield
        yield from self._network.settle(changed)
        for piece in changed:
            if self._pieces.get(piece.symbol) is piece:
                self._note(piece.id, _shape(piece))
            yield
