"""Snapshots and updates as frames that keep to the size limit."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from msgspec import Raw
from msgspec.structs import replace

from pensrv.sessions.canvas import Entry
from pensrv_protocol.codec import Codec
from pensrv_protocol.messages import MAX_SERVER_BYTES, Snapshot, Update
from pensrv_protocol.results import Shape

PAGE_BYTES = 2**17  # about a millisecond of encoding
FEW_SHAPES = 100


def snapshot_frames(whole: Snapshot, entries: list[Entry] | None, codec: Codec) -> Iterator[bytes]:
    """The pages of a snapshot that holds every shape, with these strokes if the subscriber asked for ink."""
    for page, (shapes, strokes, more) in enumerate(_pages(whole.shapes, entries or [], codec, PAGE_BYTES)):
        ink = None if entries is None else strokes
        yield codec.encode(replace(whole, shapes=shapes, strokes=ink, page=page, more=more))


def update_frame(update: Update, entries: list[Entry], codec: Codec) -> bytes | None:
    """The update with these strokes, or None if it would be too large."""
    if entries or len(update.shapes) > FEW_SHAPES:
        shapes, strokes, more = next(_pages(update.shapes, entries, codec, MAX_SERVER_BYTES))
        if more:
            return None
        update = replace(update, shapes=shapes, strokes=strokes or None)
    frame = codec.encode(update)
    return frame if len(frame) <= MAX_SERVER_BYTES else None


def _pages(
    shapes: Iterable[Shape], entries: list[Entry], codec: Codec, room: int
) -> Iterator[tuple[list[Any], list[Any], bool]]:
    """Encoded shapes and strokes in batches of up to `room` bytes, each with whether more follow."""
    entries.sort(key=lambda entry: entry.order)
    page: tuple[list[Raw], list[Raw]] = [], []
    size = 0
    for item in chain(shapes, (piece for entry in entries for piece in entry.stroke().pieces())):
        data = codec.encode(item)
        if size and size + len(data) > room:
            yield *page, True
            page, size = ([], []), 0
        page[0 if isinstance(item, Shape) else 1].append(Raw(data))
        size += len(data)
    yield *page, False
