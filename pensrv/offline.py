"""Reading files with no daemon, through the same boards and sessions that it uses."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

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
) -> Iterator[Page]:
    """Raises `BadFile`. `labels`, if given, overrules any limit that a recording sets."""
    for source in read_sources(path, overrides):
        if isinstance(source, Recording):
            yield _play(source, path, Session(new_board(labels), epoch=""), keep_labels=labels is not None)
        else:
            yield Page(source.id, source.strokes, oneshot.read(new_board(labels), source.strokes), source.objects)


def _play(recording: Recording, path: Path, session: Session, keep_labels: bool) -> Page:
    nobody = Peer(Outbox(write=lambda _: None, overflowed=lambda: None))
    for number, (_, event) in enumerate(recording.events, 1):
        if keep_labels and isinstance(event, Configure):
            continue
        try:
            for _step in session.handle(nobody, event):
                pass
        except Refused as why:
            raise BadFile(path, why, f"event {number}") from None
    entries = session.canvas.entries
    shapes = sorted(session.canvas.board.shapes.values(), key=lambda shape: entries[shape.strokes[0]].order)
    strokes = [entry.stroke() for entry in sorted(entries.values(), key=lambda entry: entry.order)]
    return Page(recording.id, strokes, Reading(shapes, []))
