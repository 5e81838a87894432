"""Profiles in the journal: for each a log `profile.NAME`, whose records each set or remove one example."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from weakref import WeakValueDictionary

import msgspec

from pensrv.journal.base import Append, Journal, Overtaken, Summary
from pensrv.profiles.book import Book
from pensrv.profiles.listing import KIND
from pensrv_protocol.codec import MSGPACK
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import check_name

FORMAT = 1  # the first value of each record; then come the example's id, and the example or nil
SLACK_RECORDS = 32  # a log may be this much longer than twice its profile
ATTEMPTS = 20  # each is lost only to another daemon's success
KEPT = 8  # profiles stay in memory though no session uses them

_decode_format = msgspec.msgpack.Decoder(tuple[msgspec.Raw, ...]).decode
_decode = msgspec.msgpack.Decoder(tuple[int, str, bytes | None]).decode


class StoredBook(Book):
    """Other daemons may write its log too. The methods raise `JournalError`, or `Refused` if the log is damaged."""

    def __init__(self, name: str, journal: Journal, changed: Callable[[str], object]) -> None:
        super().__init__(name, changed)
        self._journal = journal
        self._log = f"{KIND}.{name}"
        self._last = self._records = 0
        self._lock = asyncio.Lock()

    async def refresh(self) -> None:
        async with self._lock:
            if await self._journal.last(self._log) != self._last:
                await self._read()

    async def save(self, purge: bool = False) -> None:
        """Store all changes made so far. With `purge`, the log keeps nothing of the examples that are gone."""
        async with self._lock:
            for _ in range(ATTEMPTS - 1):
                try:
                    return await self._append(purge)
                except Overtaken:
                    await self._read()
            await self._append(purge)

    async def erase(self) -> None:
        async with self._lock:
            await self._journal.delete(self._log)
            self.unsaved.clear()
            await self._read()

    async def _append(self, purge: bool) -> None:
        if not self.unsaved and not purge:
            return
        changes = dict(self.unsaved)
        anew = purge or self._records > 2 * len(self.packed) + SLACK_RECORDS
        summary, records = Summary(self._log, 0, len(self.packed), time.time()), []
        for id, packed in ((self.packed | changes) or {"": None} if anew else changes).items():
            records.append(MSGPACK.encode((FORMAT, id, packed)))
            if not len(records) % 64:
                await asyncio.sleep(0)
        self._last = await self._journal.append(Append(summary, self._last, records, replace=anew))
        self._records = len(records) + (0 if anew else self._records)
        self.unsaved = {id: packed for id, packed in self.unsaved.items() if (id, packed) not in changes.items()}

    async def _read(self) -> None:
        """What is unsaved here wins over what the log says of the same example."""
        stored: dict[str, bytes | None] = dict.fromkeys(self.packed)
        last, records, digest = 0, 0, self.digest
        try:
            async for last, record in self._journal.read(self._log):  # noqa: B007
                id, packed = _parsed(record)
                stored[id], records = packed, records + 1
            for id, packed in stored.items():
                if id not in self.unsaved and self.packed.get(id) != packed:
                    self.restore(id, packed)
                    await asyncio.sleep(0)
        except (ValueError, msgspec.DecodeError) as error:
            raise Refused("storage", f"profile {self.name} cannot be read from the journal: {error}") from None
        self._last, self._records = last, records
        if self.digest != digest:
            self.changed(self.name)


def _parsed(record: bytes) -> tuple[str, bytes | None]:
    if [bytes(value) for value in _decode_format(record)[:1]] != [MSGPACK.encode(FORMAT)]:
        raise ValueError(f"this pensrv reads only profiles of format {FORMAT}")
    return _decode(record)[1:]


class Profiles:
    """All who use a profile share one book, so each sees the others' changes."""

    def __init__(self, journal: Journal, changed: Callable[[str], object] = lambda _: None) -> None:
        self.journal = journal
        self._changed = changed
        self._books: WeakValueDictionary[str, StoredBook] = WeakValueDictionary()
        self._recent: OrderedDict[str, StoredBook] = OrderedDict()

    def book(self, name: str) -> StoredBook:
        """As it is in memory, which may be stale. Raises `Refused`."""
        check_name(name, "a profile")
        book = self._books.get(name) or StoredBook(name, self.journal, self._changed)
        self._books[name] = self._recent[name] = book
        self._recent.move_to_end(name)
        if len(self._recent) > KEPT:
            self._recent.popitem(last=False)
        return book

    async def open(self, name: str) -> StoredBook:
        """As the journal has it now. A name that was never used gives an empty one."""
        book = self.book(name)
        await book.refresh()
        return book
