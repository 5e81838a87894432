"""The journal's records. Each is a run of items, and each item is MessagePack behind its length in four bytes.

Stored journals must keep opening. So a tag keeps its meaning, here and in what the items hold, fields
are only added, last and with defaults, and a new kind of item raises the journal's format.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from pensrv.profiles.book import Lesson
from pensrv.sessions.steps import Entry, pack
from pensrv_protocol.messages import Config, Ref

RECORD_BYTES = 2**18

Deed = Literal["edit", "undo", "redo", "page"]


class _Item(Struct, array_like=True, gc=False):
    pass


class Placed(_Item, tag=1):
    """A stroke is now this, or off the board. It belongs to the next `Did`."""

    id: str
    entry: Entry | None


class Did(_Item, tag=2):
    """The end of a step. An undo or redo used up `spent` steps of its client's history; a new page ends all history.

    `basis` stands for the domain and the examples behind the shapes and symbols, up to the next step.
    """

    rev: int
    config: Config
    deed: Deed = "edit"
    client: str | None = None
    spent: int = 0
    basis: str = ""
    lessons: Sequence[Lesson] = ()


class Gone(_Item, tag=3):
    """A stroke that a resend must not bring back."""

    id: str
    entry: Entry


class Seen(_Item, tag=4):
    ref: Ref


class Past(_Item, tag=5):
    """A change that belongs to the next `Stacked`."""

    id: str
    before: Entry | None
    after: Entry | None


class Stacked(_Item, tag=6):
    """The end of a step in a client's history."""

    client: str
    undone: bool
    configs: tuple[Config, Config] | None
    lessons: Sequence[Lesson] = ()


class Reader(_Item, tag=7):
    """Which recognizer made the shapes that follow. Those before are void."""

    fingerprint: str


class Shown(_Item, tag=8):
    """A shape or symbol is now this, or gone. It stays packed, as most are replaced before the log ends."""

    id: str
    shape: bytes | None


Item = Placed | Did | Gone | Seen | Past | Stacked | Reader | Shown

_decode = msgspec.msgpack.Decoder(Item).decode


def packed(items: Iterable[Item]) -> Generator[None, None, list[bytes]]:
    records, record = [], bytearray()
    for item in items:
        data = pack(item)
        record += len(data).to_bytes(4)
        record += data
        if len(record) > RECORD_BYTES:
            records.append(bytes(record))
            record.clear()
        yield
    return [*records, bytes(record)]


def merged(records: list[bytes]) -> list[bytes]:
    """The same items in fewer records."""
    runs: list[list[bytes]] = [[]]
    size = 0
    for record in records:
        if size > RECORD_BYTES:
            runs.append([])
            size = 0
        runs[-1].append(record)
        size += len(record)
    return [b"".join(run) for run in runs]


def unpacked(record: bytes) -> Iterator[Item]:
    """Raises `msgspec.DecodeError`."""
    rest = memoryview(record)
    while rest:
        end = 4 + int.from_bytes(rest[:4])
        yield _decode(rest[4:end])
        rest = rest[end:]
