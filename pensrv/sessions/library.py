"""Where a session finds the domains and profiles that it names, and what it shares with the others."""

import asyncio
from collections.abc import Generator

from pensrv.domains import Domains
from pensrv.journal.base import JournalError
from pensrv.profiles.book import Book
from pensrv.profiles.store import Profiles
from pensrv.sessions.lane import Lane, awaited
from pensrv.sessions.memory import Memory
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import check_name
from pensrv_recognizer.symbols.domain import Domain


class Library:
    """For a session with no daemon. It reads models on the spot, and its profiles last as long as it does.

    Its methods are steps of a job, and raise `Refused`.
    """

    def __init__(self, domains: Domains | None = None) -> None:
        self.domains = domains or Domains()
        self.books: dict[str, Book] = {}
        self.memory = Memory()
        self.spare = Lane()  # for work that nobody waits for yet

    def domain(self, name: str) -> Generator[None, None, Domain]:
        yield
        return self.domains.get(name)

    def book(self, name: str) -> Generator[None, None, Book]:
        check_name(name, "a profile")
        yield
        return self.books.setdefault(name, Book(name))


class DaemonLibrary(Library):
    """Only the session that asks waits for the disk."""

    def __init__(self, domains: Domains, profiles: Profiles) -> None:
        super().__init__(domains)
        self._profiles = profiles

    def domain(self, name: str) -> Generator[None, None, Domain]:
        return awaited(asyncio.to_thread(self.domains.get, name))

    def book(self, name: str) -> Generator[None, None, Book]:
        try:
            return (yield from awaited(self._profiles.open(name)))
        except JournalError as error:
            raise Refused("storage", f"profile {name} cannot be read from the journal: {error}") from None
