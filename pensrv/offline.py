"""Reading files with no daemon, through the same boards and sessions that it uses."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import UNSET

from pensrv import oneshot
from pensrv.domains import Domains
from pensrv.exports.page import Page
from pensrv.profiles.book import Book, unpack
from pensrv.sessions.library import Library
from pensrv.sessions.outbox import Outbox
from pensrv.sessions.peer import Peer
from pensrv.sessions.session import Session
from pensrv_drivers.files import BadFile
from pensrv_drivers.sources import Recording, overruled, read_sources
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import Sketch
from pensrv_protocol.messages import Configure, Event, Put
from pensrv_recognizer.board import Board


@dataclass(frozen=True)
class Choices:
    """Each that is made overrules what a recording sets. The examples in a recording join those of `book`."""

    labels: Collection[str] | None = None
    tidy: bool = True
    domain: str | None = None  # one of `domains`
    book: Book | None = None
    domains: Domains = field(default_factory=Domains)


class Reader:
    def __init__(
        self, new_board: Callable[[Collection[str] | None], Board], choices: Choices, overrides: Overrides | None = None
    ) -> None:
        self.overrides = overrides
        self._new_board, self._choices = new_board, choices
        self._domain = choices.domains.get(choices.domain) if choices.domain else None

    def file(self, path: Path) -> Iterator[Page]:
        """Raises `BadFile`."""
        for source in read_sources(path, self.overrides):
            if isinstance(source, Recording):
                yield play(source, path, self._new_board(None), self._choices)
            else:
                yield self.sketch(source)

    def sketch(self, sketch: Sketch) -> Page:
        board = self._new_board(self._choices.labels)
        board.tidy(self._choices.tidy)
        board.use(self._domain)
        if self._choices.book:
            board.adapt(self._choices.book.profile)
        return Page(sketch.id, sketch.strokes, oneshot.read(board, sketch.strokes), sketch.objects)


def play(recording: Recording, path: Path, board: Board, choices: Choices) -> Page:
    """It teaches only a profile of its own, so one file never affects the next."""
    session = Session(board, epoch="", library=Library(choices.domains))
    nobody = Peer(Outbox(write=lambda _: None, overflowed=lambda: None))

    def act(event: Event, *place: str) -> None:
        try:
            for _step in session.handle(nobody, event):
                pass
        except Refused as why:
            raise BadFile(path, why, *place) from None

    first = Configure(domain=choices.domain or UNSET, profile=session.name if choices.book else UNSET)
    act(first)
    if choices.book:
        act(Put([], [unpack(packed) for packed in choices.book.packed.values()]))
    for number, (_, event) in enumerate(overruled(recording.events, first), 1):
        act(event, f"event {number}")
    act(Configure(UNSET if choices.labels is None else list(choices.labels), tidy=None if choices.tidy else False))
    entries = session.canvas.entries
    strokes = [entry.stroke() for entry in sorted(entries.values(), key=lambda entry: entry.order)]
    return Page(recording.id, strokes, oneshot.reading(board))
