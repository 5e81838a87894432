"""What the daemon needs of a store."""

from collections.abc import AsyncIterator
from typing import Protocol

from msgspec import Struct

FORMAT = 1  # of each store's layout, and of the records in it


class JournalError(OSError):
    """The message names the cause."""


class JournalBusy(JournalError):
    """Another process has the journal."""


class Overtaken(JournalError):
    """The log does not end where an append said, so nothing was stored. Read it again before the next."""

    def __init__(self, why: str = "the log was written by someone else") -> None:
        super().__init__(why)


class Unreachable(JournalError):
    """The store did not answer in time. An append may have landed, or may yet; sending the same one again is safe."""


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
        """Returns the sequence number of the last record, once all are safe. Numbers grow, and may skip."""

    def read(self, name: str) -> AsyncIterator[tuple[int, bytes]]:
        """A log's records in order, each with a number. The next append follows the last, or 0 if there is none."""

    async def last(self, name: str) -> int:
        """The number that the next append must follow, which tells whether a copy of the log is current."""

    async def claim(self, name: str) -> None:
        """Overtake any other daemon that has read this log, and tell it so."""

    async def delete(self, name: str) -> None: ...

    async def summaries(self, kind: str = "") -> list[Summary]:
        """The sessions, in order of name; or the logs of another kind, whose names are `KIND.REST`."""
