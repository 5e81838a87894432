"""One session's log in the journal, and what is still on its way there."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from pensrv import metrics
from pensrv.journal.base import Append, Journal, JournalError, Overtaken, Summary, Unreachable
from pensrv.sessions.document import Document
from pensrv.sessions.lane import finish, result_of
from pensrv.sessions.records import Item, Reader, merged, packed
from pensrv.sessions.storage import Restorer, all_items, shape_items
from pensrv_protocol.errors import Refused

BEAT_SECONDS = 0.05  # sessions append on a common beat, so that they share commits
RETRY_SECONDS = 1.0
CROWDED_BYTES = 8 * 2**20  # with this much unsaved, a session waits for the disk
MAX_UNSAVED_BYTES = 64 * 2**20  # in all sessions, while the disk fails
SLACK_BYTES = 4 * 2**20  # a log may be this much longer than twice its document
SHAPE_BYTES = 2_000

log = logging.getLogger(__name__)


@dataclass
class Shelf:
    """What all diaries share."""

    journal: Journal
    fingerprint: str  # of the recognizer
    unsaved: int = 0
    failing: int = 0
    shared: bool = False  # other daemons write the journal too
    on_abandoned: Callable[[Diary], None] = lambda diary: None


class Diary:
    """`report` is called after each append, with the revision that is now safe or with why it is not."""

    def __init__(self, shelf: Shelf, name: str, report: Callable[[int | Refused], None]) -> None:
        self.trouble: Refused | None = None
        self.unsaved = 0
        self.abandoned = False
        self.confirmed = time.monotonic()  # when the log was last known to end where this diary thinks
        self._shelf = shelf
        self.name = name
        self._report = report
        self._last = self._length = self._compact_length = 0
        self._records: list[bytes] = []
        self._compact: list[bytes] | None = None  # a whole log that says the same as the stored one and `_records`
        self._doubtful: tuple[Append, list[bytes]] | None = None  # it may have landed, so it is sent again unchanged
        self._summary = Summary(name, 0, 0, 0.0)
        self._writer: asyncio.Task[None] | None = None
        self._attempt = asyncio.Lock()
        self._read = False

    @property
    def crowded(self) -> bool:
        return self.unsaved > CROWDED_BYTES and not self.trouble

    @property
    def busy(self) -> bool:
        return self._writer is not None

    async def read(self, document: Document) -> None:
        """Fill a new document from the log. Raises `JournalError` or `msgspec.DecodeError`."""
        restorer = Restorer(document, self._shelf.fingerprint)
        async with self._attempt:
            self._last = self._length = self._compact_length = 0
            self._discard()
            self._read = True
            try:
                if self.abandoned:
                    raise Overtaken
                await self._shelf.journal.claim(self.name)
                async for last, record in self._shelf.journal.read(self.name):
                    self._last = last
                    self._length += len(record)
                    await finish(restorer.take(record))
            except Unreachable:
                self.abandon()  # a client that is hung up on tries again, and one that is refused does not
                raise
        await finish(restorer.finish())

    def check_room(self) -> None:
        if self._shelf.failing and self._shelf.unsaved > MAX_UNSAVED_BYTES:
            raise Refused("storage", "the journal cannot be written, and too much is waiting for it")

    def write(self, document: Document, items: Iterable[Item]) -> Iterator[None]:
        """Append the items of one whole change, soon."""
        if not self._length:
            items = chain([Reader(self._shelf.fingerprint)], items)
        records = yield from packed(items)
        size = sum(map(len, records))
        self._records += records
        self._length += size
        self._count(size)
        if self._compact is not None:
            self._compact += records
        self._start(document)

    def write_shapes(self, document: Document) -> Iterator[None]:
        return self.write(document, chain([Reader(self._shelf.fingerprint)], shape_items(document.shapes.values())))

    def wasteful(self, document: Document) -> bool:
        if self._length < SLACK_BYTES:
            return False
        needed = document.canvas.bytes + document.history.bytes + SHAPE_BYTES * len(document.canvas.entries)
        return self._length > 2 * max(needed, self._compact_length) + SLACK_BYTES

    def compact(self, document: Document) -> Iterator[None]:
        """Replace the log by a shorter one, if the disk has room for that."""
        self._compact = yield from packed(all_items(document, self._shelf.fingerprint))
        self._length = self._compact_length = sum(map(len, self._compact))
        self._start(document)

    async def copy(self, document: Document) -> None:
        """Store another session's document in this empty log. Raises `JournalError`."""
        records = await result_of(packed(all_items(document, self._shelf.fingerprint)))
        await self._append(Append(self._summarize(document), self._last, records))

    async def delete(self) -> None:
        """Raises `JournalError`."""
        async with self._attempt:
            await self._shelf.journal.delete(self.name)
            self._last = 0
            self._discard()

    async def flush(self) -> None:
        """Try now to append all that waits. If that fails, `trouble` says why."""
        async with self._attempt:
            if self._doubtful and (error := await self._try(*self._doubtful)):
                return self._failed(error, self._summary)
            records, compact, summary = self._records, self._compact, self._summary
            self._records, self._compact, error = [], None, None
            if compact:
                error = await self._try(Append(summary, self._last, compact, replace=True), records)
            if records and (not compact or (error and not self._doubtful)):  # there may be room for the changes alone
                error = await self._try(Append(summary, self._last, records := merged(records)), records)
            if error and (records or self._doubtful):
                self._records[:0] = [] if self._doubtful else records
                self._failed(error, summary)

    async def outdated(self) -> bool:
        """Whether another daemon has written the log. Raises `JournalError`."""
        async with self._attempt:
            asked = time.monotonic()
            if self._read and not self._doubtful and await self._shelf.journal.last(self.name) != self._last:
                return True
            self.confirmed = asked
            return False

    def abandon(self) -> None:
        """Leave the session to another daemon. Nothing more is stored or called saved, so clients send it again."""
        if not self.abandoned:
            self.abandoned = True
            self._discard()
            self._shelf.on_abandoned(self)

    def close(self) -> None:
        """Let go of whoever it reports to, so that neither has to wait for a full garbage collection."""
        self._report = lambda _: None

    def _discard(self) -> None:
        self._records, self._compact, self._doubtful = [], None, None
        self._count(-self.unsaved)
        self._set_trouble(None)

    def _start(self, document: Document) -> None:
        if self.abandoned:
            return self._discard()
        self._summary = self._summarize(document)
        self._writer = self._writer or asyncio.create_task(self._keep_writing(), name=f"diary {self.name}")

    async def _keep_writing(self) -> None:
        while self._records or self._compact or self._doubtful:
            await asyncio.sleep(RETRY_SECONDS if self.trouble else BEAT_SECONDS - time.monotonic() % BEAT_SECONDS)
            await self.flush()
        self._writer = None

    async def _try(self, append: Append, records: list[bytes]) -> JournalError | None:
        """Store an append that stands for these unsaved records. Returns why they must be tried again, if so."""
        try:
            await self._append(append)
        except JournalError as error:
            if isinstance(error, Overtaken):
                self.abandon()
            if self.abandoned:
                return None
            if isinstance(error, Unreachable):
                self._doubtful = append, records
            return error
        self._doubtful = None
        if not self.abandoned:
            self._stored(records, append.summary)
        return None

    async def _append(self, append: Append) -> None:
        asked = time.monotonic()
        with metrics.appends.time(), metrics.failures.count_exceptions():
            self._last = await self._shelf.journal.append(append)
        self.confirmed = asked

    def _stored(self, records: list[bytes], summary: Summary) -> None:
        self._count(-sum(map(len, records)))
        if self.trouble and self._shelf.failing == 1:
            log.warning("The journal can be written again")
        self._set_trouble(None)
        self._report(summary.rev)

    def _failed(self, error: JournalError, summary: Summary) -> None:
        if not self._shelf.failing:
            log.error("The journal cannot be written: %s. Changes wait in memory, and are not saved.", error)
        why = Refused("storage", f"changes up to revision {summary.rev} are not saved yet: {error}")
        news = str(why) != str(self.trouble)
        self._set_trouble(why)
        if news:
            self._report(why)

    def _set_trouble(self, trouble: Refused | None) -> None:
        self._shelf.failing += (trouble is not None) - (self.trouble is not None)
        self.trouble = trouble

    def _count(self, size: int) -> None:
        self.unsaved += size
        self._shelf.unsaved += size

    def _summarize(self, document: Document) -> Summary:
        return Summary(self.name, document.rev, len(document.canvas.entries), time.time())
