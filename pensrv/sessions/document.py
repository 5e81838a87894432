"""All of a session that outlives its clients and the daemon."""

from collections import OrderedDict
from collections.abc import Generator, Iterator

from pensrv.sessions.canvas import Canvas
from pensrv.sessions.history import History
from pensrv_protocol.codec import MSGPACK
from pensrv_protocol.messages import Ref
from pensrv_protocol.results import Shape
from pensrv_recognizer.board import Board

MAX_REFS = 200_000


class Document:
    """One that comes from the journal is `unread`: its board is empty until `reread`.

    Meanwhile `remembered` holds the shapes that were stored with it, if this very recognizer made them.
    """

    def __init__(self, board: Board) -> None:
        self.rev = 0
        self.canvas = Canvas(board)
        self.history = History(self.canvas)
        self.refs: OrderedDict[Ref, None] = OrderedDict()
        self.unread = False
        self.remembered: dict[str, Shape] | None = None

    @property
    def blank(self) -> bool:
        """Whether it is just as a new one would be."""
        return not (self.rev or self.refs)

    @property
    def shapes(self) -> dict[str, Shape]:
        return self.canvas.board.shapes if self.remembered is None else self.remembered

    def see(self, ref: Ref) -> None:
        self.refs[ref] = None
        if len(self.refs) > MAX_REFS:
            self.refs.popitem(last=False)

    def reread(self) -> Generator[None, None, bool]:
        """Put the ink on the board. Returns whether that gave the remembered shapes."""
        yield from self.canvas.fill_board()
        shapes, remembered = self.canvas.board.shapes, self.remembered
        self.remembered, self.unread = None, False
        if remembered is None or len(remembered) != len(shapes):
            return False
        while remembered:  # one at a time, since freeing them all at once would hold the event loop too
            id, shape = remembered.popitem()
            if MSGPACK.encode(shape) != MSGPACK.encode(shapes.get(id)):
                return False
            yield
        return True

    def release(self) -> Iterator[None]:
        """Free the memory in small steps. A board's strokes refer to each other, so dropping it would free nothing."""
        yield from self.history.clear()
        while self.remembered:
            self.remembered.popitem()
            yield
        if not self.unread:
            yield from self.canvas.empty_board()
        while self.canvas.entries:
            self.canvas.entries.popitem()
            yield
