"""Snapshots and updates as frames that keep to the size limit."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw
from msgspec.structs import replace

from pensrv.sessions.steps import Entry
from pensrv_protocol.codec import Codec
from pensrv_protocol.messages import MAX_SERVER_BYTES, Snapshot, Update

PAGE_BYTES = 2**17  # about a millisecond of encoding
FEW_SHAPES = 100


def snapshot_frames(whole: Snapshot, entries: list[Entry] | None, codec: Codec) -> Iterator[bytes]:
    """The pages of a snapshot that holds every shape and symbol, with these strokes if the subscriber asked for ink."""
    for page, ((shapes, symbols, strokes), more) in enumerate(_pages(whole, entries or [], codec, PAGE_BYTES)):
        ink = None if entries is None else strokes
        yield codec.encode(replace(whole, shapes=shapes, symbols=symbols, strokes=ink, page=page, more=more))


def update_frame(update: Update, entries: list[Entry], codec: Codec) -> bytes | None:
    """The update with these strokes, or None if it would be too large."""
    if entries or len(update.shapes) + len(update.symbols) > FEW_SHAPES:
        (shapes, symbols, strokes), more = next(_pages(update, entries, codec, MAX_SERVER_BYTES))
        if more:
            return None
        update = replace(update, shapes=shapes, symbols=symbols, strokes=strokes or None)
    frame = codec.encode(update)
    return frame if len(frame) <= MAX_SERVER_BYTES else None


def _pages(
    message: Snapshot | Update, entries: list[Entry], codec: Codec, room: int
) -> Iterator[tuple[list[list[Any]], bool]]:
    """Encoded shapes, symbols and strokes in batches of up to `room` bytes, each with whether more follow."""
    entries.sort(key=lambda entry: entry.order)
    pieces = (piece for entry in entries for piece in entry.stroke().pieces())
    page: list[list[Raw]] = [[], [], []]
    size = 0
    for place, items in enumerate((message.shapes, message.symbols, pieces)):
        for item in items:
            data = codec.encode(item)
            if size and size + len(data) > room:
                yield page, True
                page, size = [[], [], []], 0
            page[place].append(Raw(data))
            size += len(data)
    yield page, False
