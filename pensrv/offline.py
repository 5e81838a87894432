"""Reading files with no daemon, through the same boards and sessions that it uses."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain
from pathlib import Path

from msgspec import UNSET

from pensrv import oneshot
from pensrv.exports.page import Page
from pensrv.sessions.outbox import Outbox
from pensrv.sessions.peer import Peer
from pensrv.sessions.session import Session
from pensrv_drivers.files import BadFile
from pensrv_drivers.sources import Recording, read_sources
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Configure
from pensrv_protocol.results import Reading
from pensrv_recognizer.board import Board


def read_file(
    path: Path,
    new_board: Callable[[Collection[str] | None], Board],
    labels: Collection[str] | None,
    overrides: Overrides | None = None,
    tidy: bool = True,
) -> Iterator[Page]:
    """Raises `BadFile`. `labels`, if given, and `tidy`, if false, each overrule what a recording sets."""
    wanted = Configure(UNSET if labels is None else list(labels), tidy=None if tidy else False)
    for source in read_sources(path, overrides):
        if isinstance(source, Recording):
            yield _play(source, path, Session(new_board(None), epoch=""), wanted)
        else:
            board = new_board(labels)
            board.tidy(tidy)
            yield Page(source.id, source.strokes, oneshot.read(board, source.strokes), source.objects)


def _play(recording: Recording, path: Path, session: Session, wanted: Configure) -> Page:
    nobody = Peer(Outbox(write=lambda _: None, overflowed=lambda: None))
    events = chain((event for _, event in recording.events), [wanted])  # last, so that it wins
    for number, event in enumerate(events, 1):
        try:
            for _step in session.handle(nobody, event):
                pass
        except Refused as why:
            raise BadFile(path, why, f"event {number}") from None
    entries = session.canvas.entries
    shapes = sorted(session.canvas.board.shapes.values(), key=lambda shape: entries[shape.strokes[0]].order)
    strokes = [entry.stroke() for entry in sorted(entries.values(), key=lambda entry: entry.order)]
    return Page(recording.id, strokes, Reading(shapes, []))
