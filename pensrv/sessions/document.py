"""All of a session that outlives its clients and the daemon."""

from collections import OrderedDict
from collections.abc import Generator, Iterator

from pensrv.sessions.batches import dismantle
from pensrv.sessions.canvas import Canvas
from pensrv.sessions.history import History
from pensrv.sessions.library import Library
from pensrv.sessions.memory import ID_BYTES, STROKE_BYTES
from pensrv_protocol.codec import MSGPACK
from pensrv_protocol.messages import Ref
from pensrv_protocol.results import Shape
from pensrv_recognizer.board import Board

MAX_REFS = 200_000


class Document:
    """One that comes from the journal is `unread`: its board is empty until `reread`.

    Meanwhile `remembered` holds the shapes and symbols that were stored with it, if this very recognizer made them,
    with the same domain and examples.
    """

    def __init__(self, board: Board, library: Library) -> None:
        self.rev = 0
        self.canvas = Canvas(board, library)
        self.history = History(self.canvas)
        self.refs: OrderedDict[Ref, None] = OrderedDict()
        self.unread = False
        self.remembered: tuple[dict[str, Shape], dict[str, Shape]] | None = None
        self._memory, self._weight = library.memory, 0
        self._released = False

    @property
    def blank(self) -> bool:
        """Whether it is just as a new one would be."""
        return not (self.rev or self.refs)

    @property
    def shapes(self) -> dict[str, Shape]:
        return self.canvas.board.shapes if self.remembered is None else self.remembered[0]

    @property
    def symbols(self) -> dict[str, Shape]:
        return self.canvas.board.symbols if self.remembered is None else self.remembered[1]

    def weigh(self) -> None:
        """Bring its share of the daemon's memory up to date."""
        canvas, before = self.canvas, self._weight
        ids = len(self.refs) + len(canvas.gone)
        self._weight = canvas.bytes + self.history.bytes + STROKE_BYTES * len(canvas.entries) + ID_BYTES * ids
        self._memory.used += self._weight - before

    def check_room(self) -> None:
        """Raises `Refused`."""
        self._memory.check(self._weight)

    def see(self, ref: Ref) -> None:
        self.refs[ref] = None
        if len(self.refs) > MAX_REFS:
            self.refs.popitem(last=False)

    def reread(self) -> Generator[None, None, bool]:
        """Put the ink on the board. Returns whether that gave the remembered shapes and symbols."""
        yield from self.canvas.fill_board()
        remembered, self.remembered, self.unread = self.remembered, None, False
        if remembered is None:
            return False
        for old, new in zip(remembered, (self.shapes, self.symbols)):
            if len(old) != len(new):
                return False
            while old:  # one at a time, since freeing them all at once would hold the event loop too
                id, shape = old.popitem()
                if MSGPACK.encode(shape) != MSGPACK.encode(new.get(id)):
                    return False
                yield
        return True

    def release(self) -> Iterator[None]:
        """Free the memory in small steps."""
        if self._released:
            return
        self._memory.used -= self._weight
        self._released = True
        yield from self.history.clear()
        for shapes in self.remembered or ():
            while shapes:
                shapes.popitem()
                yield
        yield from dismantle(self.canvas.board)
        for held in (self.canvas.entries, self.canvas.gone, self.refs):
            while held:
                held.popitem()
                yield
