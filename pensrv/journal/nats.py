"""The journal as a NATS JetStream stream, which the daemons of a cluster share."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Self
from urllib.parse import quote, unquote

import msgspec

from pensrv.journal.base import FORMAT, Append, JournalError, Overtaken, Summary, Unreachable, kind_of
from pensrv.journal.commits import TRAIL, Commit, End, Link, Unreadable, chain_to, end_of, land
from pensrv.journal.jetstream import Stream

INLINE_BYTES = 2**15  # of records in the commit itself, which is read back
PART_BYTES = 2**18  # a server takes messages of 1 MiB by default
MAX_TRAILS = 10_000


class NatsJournal:
    """Use it in `async with`.

    `watchers` are told the name of each log that another daemon claims, starts or deletes, or changes if it is no
    session's. That news comes quickly, but it can get lost.
    """

    def __init__(self, urls: Sequence[str], token: str | None = None) -> None:
        self.watchers: list[Callable[[str], None]] = []
        self.stream = Stream(self._hear)
        self._open = partial(self.stream.open, urls, token)
        self._key = secrets.token_bytes(16)
        self._trails: dict[str, list[int]] = {}  # they only make reading quicker

    async def __aenter__(self) -> Self:
        try:
            await self._open()
        except BaseException:
            await self.stream.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stream.close()

    async def append(self, append: Append) -> int:
        name, expected, after = append.summary.name, append.after, append.after
        end = End(0, None)
        if not after and (end := await self._end(name)).tip:
            expected, after = end.last, end.tip.seq
        records, id = await self._store_parts(append)
        if end.tip and end.tip.commit.summary:
            if end.tip.commit.id != id:
                raise Overtaken
            return end.tip.seq
        known = self._trails.get(name, [])
        trail = [] if append.replace or not append.after else known if known[:1] == [after] else [after]
        link = await self._land(name, Commit(FORMAT, id, expected, after, trail, append.summary, records))
        if kind_of(name) or not append.after:
            await self.stream.announce(name)
        if append.replace:
            with suppress(JournalError):  # the next compaction purges it too
                await self._purge(name, link)
        return link.seq

    async def read(self, name: str) -> AsyncIterator[tuple[int, bytes]]:
        """All is fetched before any is given out, so that a compaction meanwhile only means starting again."""
        tried = 0
        while tip := (await self._end(name)).tip:
            if tip.seq == tried:
                raise JournalError("messages of the log are missing from the stream")
            if (records := await self._records(tip)) is not None:
                while records:
                    yield tip.seq, records.pop()
                return
            tried = tip.seq

    async def last(self, name: str) -> int:
        tip = (await self._end(name)).tip
        return tip.seq if tip and tip.commit.summary else 0

    async def claim(self, name: str) -> None:
        """An empty commit makes the last writer's next one fail, and proves that no older end was read."""
        while (end := await self._end(name)).tip and (summary := end.tip.commit.summary):
            with suppress(Overtaken):
                commit = Commit(FORMAT, secrets.token_bytes(16), end.last, end.tip.seq, end.tip.trail, summary, [])
                await self._land(name, commit)
                break
        await self.stream.announce(name)

    async def delete(self, name: str) -> None:
        """A mark stays, or an append that came late would seem to be the log's first."""
        while True:
            try:
                last, tip = await self._end(name)
                after = tip.seq if tip else 0
            except Unreadable:
                damaged = await self.stream.last(_subject("log", name))
                last = after = damaged.seq if damaged else 0
            if not last:
                return
            with suppress(Overtaken):
                link = await self._land(name, Commit(FORMAT, secrets.token_bytes(16), last, after, [], None, []))
                await self.stream.announce(name)
                return await self._purge(name, link)

    async def summaries(self, kind: str = "") -> list[Summary]:
        names = (unquote(subject.rpartition(".")[2]) for subject in await self.stream.subjects("pensrv.log.*"))
        wanted = sorted({name for name in names if kind_of(name) == kind})
        found: list[Summary] = []
        for start in range(0, len(wanted), TRAIL):
            found += filter(None, await asyncio.gather(*map(self._summary, wanted[start : start + TRAIL])))
        return found

    async def _summary(self, name: str) -> Summary | None:
        try:
            tip = (await end_of(self.stream, _subject("log", name))).tip
        except Unreachable:
            raise
        except JournalError:  # it must not hide the others
            return Summary(name, 0, 0, 0.0)
        return tip.commit.summary if tip else None

    async def _end(self, name: str) -> End:
        if (end := await end_of(self.stream, _subject("log", name))).tip:
            self._remember(name, end.tip)
        return end

    async def _land(self, name: str, commit: Commit) -> Link:
        self._remember(name, link := await land(self.stream, _subject("log", name), commit))
        return link

    def _remember(self, name: str, tip: Link) -> None:
        self._trails.pop(name, None)
        self._trails[name] = tip.trail
        if len(self._trails) > MAX_TRAILS:
            del self._trails[next(iter(self._trails))]

    async def _store_parts(self, append: Append) -> tuple[list[bytes | list[int]], bytes]:
        """Parts mean nothing until a commit names them. Returns its records, and an id that a resend would share."""
        about = msgspec.msgpack.encode((append.summary, append.after, append.replace, [*map(len, append.records)]))
        digest = hashlib.blake2b(about, digest_size=16, key=self._key)
        publish = partial(self.stream.publish, _subject("part", append.summary.name))
        records: list[bytes | list[int]] = []
        room = INLINE_BYTES
        for record in append.records:
            digest.update(record)
            if len(record) <= room:
                room -= len(record)
                records.append(record)
            else:
                records.append(
                    [await publish(record[at : at + PART_BYTES]) for at in range(0, len(record), PART_BYTES)]
                )
        return records, digest.digest()

    async def _records(self, tip: Link) -> list[bytes] | None:
        """Latest first; or None if some are gone."""
        if (commits := await chain_to(self.stream, tip)) is None:
            return None
        records = []
        for record in (record for commit in commits for record in commit.records):
            if isinstance(record, list):
                parts = [part.data for seq in record if (part := await self.stream.at(seq))]
                if len(parts) < len(record):
                    return None
                record = b"".join(parts)
            records.append(record)
        return records[::-1]

    async def _purge(self, name: str, start: Link) -> None:
        parts = (seq for record in start.commit.records if isinstance(record, list) for seq in record)
        await self.stream.purge(_subject("log", name), start.seq)
        await self.stream.purge(_subject("part", name), min(parts, default=start.seq))

    def _hear(self, name: str) -> None:
        for watcher in self.watchers:
            watcher(name)


def _subject(role: str, name: str) -> str:
    """Dots, spaces and wildcards have meanings in a subject."""
    return f"pensrv.{role}.{quote(name, safe='').replace('.', '%2E')}"
