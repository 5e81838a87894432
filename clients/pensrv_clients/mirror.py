"""A client's copy of a session."""

from msgspec.structs import replace

from pensrv_protocol.messages import Cancel, Config, Ink, Saved, ServerMessage, Snapshot, StoredStroke, Update
from pensrv_protocol.results import Shape


class Mirror:
    """`strokes` is complete only for a client that asked for ink."""

    def __init__(self) -> None:
        self.epoch = ""
        self.rev = self.saved = 0
        self.config = Config()
        self.listen_only = False
        self.shapes: dict[str, Shape] = {}
        self.symbols: dict[str, Shape] = {}
        self.strokes: dict[str, StoredStroke] = {}
        self._open: dict[str, StoredStroke] = {}
        self._pages: list[Snapshot] = []

    def apply(self, message: ServerMessage) -> ServerMessage | None:
        """Take in a message, and return it. A snapshot's pages are held back, then returned as one."""
        if isinstance(message, Update):
            self._update(message)
        elif isinstance(message, Saved):
            if message.epoch == self.epoch:
                self.saved = max(self.saved, message.rev)
        elif isinstance(message, Ink):
            self._ink(message)
        elif isinstance(message, Cancel):
            self._open.pop(message.stroke, None)
        elif isinstance(message, Snapshot):
            self._pages[message.page :] = [message]
            if message.more:
                return None
            pages, self._pages = self._pages, []
            self.epoch, self.rev, self.saved, self.config = message.epoch, message.rev, message.saved, message.config
            self.listen_only = message.listen_only
            self.shapes = {shape.id: shape for page in pages for shape in page.shapes}
            self.symbols = {symbol.id: symbol for page in pages for symbol in page.symbols}
            self.strokes, self._open = _joined([piece for page in pages for piece in page.strokes or ()]), {}
            return replace(self.snapshot(ink=message.strokes is not None), ref=message.ref)
        return message

    def snapshot(self, ink: bool) -> Snapshot:
        shapes, strokes = list(self.shapes.values()), list(self.strokes.values()) if ink else None
        return Snapshot(
            self.epoch,
            self.rev,
            self.saved,
            self.config,
            shapes,
            list(self.symbols.values()),
            page=0,
            more=False,
            strokes=strokes,
            listen_only=self.listen_only,
        )

    def add_own(self, inks: list[Ink]) -> None:
        """The daemon does not send a client its own ink. Call this just before the update that answers it."""
        for ink in inks:
            self._ink(ink)

    def _update(self, update: Update) -> None:
        self.rev = update.rev
        self.config = update.config or self.config
        for id in update.removed:
            self.shapes.pop(id, None)
            self.symbols.pop(id, None)
        for id in update.erased:
            self.strokes.pop(id, None)
        self.shapes.update((shape.id, shape) for shape in update.shapes)
        self.symbols.update((symbol.id, symbol) for symbol in update.symbols)
        if update.strokes:
            whole = _joined(update.strokes)
            self.strokes.update(whole)
            update.strokes = list(whole.values())

    def _ink(self, ink: Ink) -> None:
        if not ink.at:
            self._open[ink.stroke] = StoredStroke([], [], id=ink.stroke)
        if stroke := self._open.get(ink.stroke):
            stroke.extend(ink, skip=len(stroke.x) - (ink.at or 0))
            if ink.end:
                self.strokes[stroke.id] = self._open.pop(stroke.id)


def _joined(pieces: list[StoredStroke]) -> dict[str, StoredStroke]:
    strokes: dict[str, StoredStroke] = {}
    for piece in pieces:
        if piece.at:
            strokes[piece.id].extend(piece)
        else:
            strokes[piece.id] = piece
    return strokes
