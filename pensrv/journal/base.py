"""What the daemon needs of a store."""

from collections.abc import AsyncIterator
from typing import Protocol

from msgspec import Struct


class JournalError(OSError):
    """The message names the cause."""


class JournalBusy(JournalError):
    """Another process has the journal."""


class Overtaken(JournalError):
    """The log does not end where an append said, so nothing was stored. Read it again before the next."""

    def __init__(self, why: str = "the log was written by someone else") -> None:
        super().__init__(why)


class Summary(Struct, frozen=True):
    """What a list of sessions shows of each."""

    name: str
    rev: int
    strokes: int
    changed: float  # seconds since 1970


def kind_of(name: str) -> str:
    """No session's name has a dot."""
    return name.partition(".")[0] if "." in name else ""


class Append(Struct, frozen=True):
    """Records for the log of `summary.name`, which are stored all or not at all."""

    summary: Summary
    after: int  # the sequence number of the log's last record, or 0. If it is another: `Overtaken`.
    records: list[bytes]
    replace: bool = False  # these records make all before them needless


class Journal(Protocol):
    """Every method may raise `JournalError`, and none blocks the event loop."""

    async def append(self, append: Append) -> int:
        """Returns the sequence number of the last record, once they would all survive a power cut."""

    def read(self, name: str) -> AsyncIterator[tuple[int, bytes]]:
        """A log's records in order, each with its sequence number. A name that was never used has none."""

    async def delete(self, name: str) -> None: ...

    async def summaries(self, kind: str = "") -> list[Summary]:
        """The sessions, in order of name; or the logs of another kind, whose names are `KIND.REST`."""

    def close(self) -> None: ...
