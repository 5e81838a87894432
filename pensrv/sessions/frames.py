"""Snapshots and updates as frames that keep to the size limit."""

from collections.abc import Generator, Iterator
from operator import attrgetter
from typing import Any

from msgspec import Raw
from msgspec.structs import replace

from pensrv.sessions.steps import Entry
from pensrv_protocol.codec import Codec
from pensrv_protocol.messages import MAX_SERVER_BYTES, Snapshot, Update

PAGE_BYTES = 2**17
FEW_SHAPES = 100

Page = list[list[Any]]  # encoded shapes, symbols and strokes


def snapshot_frames(whole: Snapshot, entries: list[Entry] | None, codec: Codec) -> Iterator[bytes]:
    """The pages of a snapshot that holds every shape and symbol, with these strokes if the subscriber asked for ink.

    Between them come empty frames, where the work may pause.
    """

    def frame(more: bool) -> bytes:
        ink = None if entries is None else page[2]
        return codec.encode(replace(whole, shapes=page[0], symbols=page[1], strokes=ink, page=number, more=more))

    page: Page = [[], [], []]
    number = size = 0
    for place, data in _encoded(whole, entries or [], codec):
        if size and size + len(data) > PAGE_BYTES:
            yield frame(more=True)
            page, number, size = [[], [], []], number + 1, 0
        page[place].append(data)
        size += len(data)
        yield b""
    yield frame(more=False)


def update_frame(update: Update, entries: list[Entry], codec: Codec) -> Generator[None, None, bytes | None]:
    """The update with these strokes, or None if it would be too large."""
    if entries or len(update.shapes) + len(update.symbols) > FEW_SHAPES:
        page: Page = [[], [], []]
        size = 0
        for place, data in _encoded(update, entries, codec):
            page[place].append(data)
            if (size := size + len(data)) > MAX_SERVER_BYTES:
                return None
            yield
        update = replace(update, shapes=page[0], symbols=page[1], strokes=page[2] or None)
    frame = codec.encode(update)
    return frame if len(frame) <= MAX_SERVER_BYTES else None


def _encoded(message: Snapshot | Update, entries: list[Entry], codec: Codec) -> Iterator[tuple[int, Raw]]:
    """Each shape, symbol and piece of a stroke, with its place in a page."""
    entries.sort(key=attrgetter("order"))
    pieces = (piece for entry in entries for piece in entry.stroke().pieces())
    for place, items in enumerate((message.shapes, message.symbols, pieces)):
        for item in items:
            yield place, Raw(codec.encode(item))
