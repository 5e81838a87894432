"""The stored form of studies and accounts: rows, in records of a bounded size.

A state is a struct whose fields are all dicts with text keys. A row is one entry of one of them.
"""

from collections.abc import Iterable, Iterator
from typing import Any, get_args

import msgspec
from msgspec import Struct

from pensrv.journal.base import JournalError

FORMAT = 1  # the first byte of each record
PIECE_BYTES = 2**16  # a record holds under two of these
ROW_BYTES = 200  # what a row costs besides its value, so that a quota also bounds the number of rows

Row = tuple[str, str, Any]  # a field, a key, and a value; None deletes


class Record(Struct, array_like=True):
    fresh: bool  # all records before it are needless
    pieces: list[tuple[str, str, bytes, bool]]  # a field, a key, part of a value, and whether more of it follows


_decode = msgspec.msgpack.Decoder(Record).decode
_encode = msgspec.msgpack.encode


def rows_of(state: Struct) -> Iterator[Row]:
    """As they are at this call, whatever changes later."""
    fields = {name: dict(getattr(state, name)) for name in state.__struct_fields__}
    return ((name, key, value) for name, rows in fields.items() for key, value in rows.items())


def pack(rows: Iterable[Row], fresh: bool = False) -> Iterator[bytes]:
    record, size = Record(fresh, []), 0
    for name, key, value in rows:
        data = _encode(value)
        for start in range(0, len(data), PIECE_BYTES):
            piece = data[start : start + PIECE_BYTES]
            record.pieces.append((name, key, piece, start + PIECE_BYTES < len(data)))
            if (size := size + len(piece) + ROW_BYTES) >= PIECE_BYTES:
                yield bytes([FORMAT]) + _encode(record)
                record, size = Record(False, []), 0
    yield bytes([FORMAT]) + _encode(record)


class Rows[S: Struct]:
    """A state, as built from records."""

    def __init__(self, kind: type[S], records: Iterable[bytes] = ()) -> None:
        self._kind = kind
        self._decoders = {
            field.name: msgspec.msgpack.Decoder(get_args(field.type)[1] | None).decode
            for field in msgspec.structs.fields(kind)
        }
        self._clear()
        for record in records:
            self.feed(record)

    def feed(self, data: bytes) -> None:
        if data[0] > FORMAT:
            raise JournalError(f"the studies have format {data[0]}, and this pensrv reads up to {FORMAT}")
        record = _decode(data[1:])
        if record.fresh:
            self._clear()
        self.logged += len(data)
        for name, key, piece, more in record.pieces:
            self._begun.append(piece)
            if not more:
                self._put(name, key, b"".join(self._begun))
                self._begun.clear()

    def size_of(self, name: str, key: str) -> int:
        return self._sizes[name].get(key, 0)

    def _put(self, name: str, key: str, data: bytes) -> None:
        self.size -= self._sizes[name].pop(key, 0)
        if (value := self._decoders[name](data)) is None:
            getattr(self.state, name).pop(key, None)
        else:
            getattr(self.state, name)[key] = value
            self._sizes[name][key] = len(data) + ROW_BYTES
            self.size += len(data) + ROW_BYTES

    def _clear(self) -> None:
        self.state = self._kind()
        self.size = 0  # of the rows
        self.logged = 0  # of the records, which also hold what was since replaced
        self._sizes: dict[str, dict[str, int]] = {name: {} for name in self._decoders}
        self._begun: list[bytes] = []
