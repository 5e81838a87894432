"""A log as a chain of messages on one subject, and which of those messages count.

Each append is one message, a commit, that names the subject's last message as the one it expects. A server should
refuse it if there is a later one. But a cluster of version 2.9.10 checks before it replicates, and so stores all the
commits that arrive together. The stream's order therefore decides: a commit counts only if it directly follows the
message that it expected. Its writer reads that back, and readers pass over the others.
"""

import asyncio
import time
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensrv.journal import jetstream
from pensrv.journal.base import FORMAT, JournalError, Overtaken, Summary, Unreachable
from pensrv.journal.jetstream import Stored, Stream

TRAIL = 32  # so many commits are read at once


class Unreadable(JournalError):
    """The subject holds something that this release did not write."""


class _Versioned(Struct, array_like=True):
    format: int


class Commit(_Versioned):
    id: bytes
    expected: int  # the subject's last message
    after: int  # its last commit that counts
    trail: list[int]  # `after` and some commits before it, latest first; none if the log starts here
    summary: Summary | None  # None marks a deleted log
    records: list[bytes | list[int]]  # each as it is, or as the messages that hold its parts


class Link(NamedTuple):
    seq: int
    commit: Commit

    @property
    def trail(self) -> list[int]:
        """For the commit that follows."""
        return [self.seq, *self.commit.trail[: TRAIL - 1]]


class End(NamedTuple):
    last: int  # the subject's last message
    tip: Link | None  # its last commit that counts


async def end_of(stream: Stream, subject: str) -> End:
    while latest := await stream.last(subject):
        last = _link(latest)
        seq, tip = last.commit.expected, None
        while seq < last.seq and (stored := await stream.first_after(subject, seq)):
            if (link := _link(stored)).commit.expected >= seq:
                tip = link
            seq = link.seq
        if not tip and (stored := await stream.at(last.commit.after)):
            tip = _link(stored)
        if tip:
            return End(seq, tip)
        if await stream.last(subject) == latest:  # or else a compaction explains it
            raise Unreadable("the log's last commit is missing")
    return End(0, None)


async def land(stream: Stream, subject: str, commit: Commit) -> Link:
    """Make a commit count, once however often it is sent. Raises `Overtaken` if another follows its `after`."""
    deadline = time.monotonic() + jetstream.PATIENCE_SECONDS
    while time.monotonic() < deadline:
        await stream.offer(subject, msgspec.msgpack.encode(commit), commit.expected)
        if (stored := await stream.first_after(subject, commit.expected)) and _link(stored).commit.id == commit.id:
            return _link(stored)
        last, tip = await end_of(stream, subject)
        if tip and tip.commit.id == commit.id:
            return tip
        if 0 < last < commit.expected:  # a new leader may not have applied all that it holds
            await asyncio.sleep(jetstream.PAUSE_SECONDS)
        elif (tip.seq if tip else 0) != commit.after:
            raise Overtaken
        elif last == commit.expected:  # it was lost on the way, or is still on it
            await asyncio.sleep(jetstream.PAUSE_SECONDS)
        else:
            commit = replace(commit, expected=last)
    raise Unreachable("NATS does not store messages")


async def chain_to(stream: Stream, tip: Link) -> list[Commit] | None:
    """The log's commits, oldest first; or None if some are gone."""
    commits = [tip.commit]
    while trail := commits[-1].trail:
        for stored in await asyncio.gather(*map(stream.at, trail)):
            if not stored:
                return None
            commits.append(_link(stored).commit)
    return commits[::-1]


def _link(stored: Stored) -> Link:
    try:
        if (version := msgspec.msgpack.decode(stored.data, type=_Versioned).format) > FORMAT:
            raise JournalError(f"the log has format {version}, and this pensrv reads up to {FORMAT}")
        return Link(stored.seq, msgspec.msgpack.decode(stored.data, type=Commit))
    except msgspec.DecodeError as error:
        raise Unreadable(f"message {stored.seq} is damaged: {error}") from None
