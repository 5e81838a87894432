"""What a session's board reads with: its configuration, and the domain and profile which that names."""

from collections.abc import Generator, Iterator, Sequence

from pensrv.profiles.book import Book, Lesson
from pensrv.sessions.library import Library
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Config
from pensrv_recognizer.board import Board
from pensrv_recognizer.symbols.domain import BLANK, Domain


class Lens:
    """A domain or profile that cannot be had stays chosen, and the session goes on without it."""

    def __init__(self, board: Board, library: Library) -> None:
        self.library = library
        self.config = Config()
        self.domain: Domain | None = None
        self.book: Book | None = None
        self.no_domain: Refused | None = None
        self.no_book: Refused | None = None
        self.learned = 0  # the digest of the examples that the board was last told of
        self.basis = ""  # stands for the model and the examples, as a fingerprint does for the recognizer
        self.owed: set[Book] = set()  # those that this session has changed, until they are saved
        self._board = board
        self._adapted: Book | None = None

    @property
    def missing(self) -> list[Refused]:
        return [why for why in (self.no_domain, self.no_book) if why]

    def focus(self) -> Iterator[None]:
        """Follow `config`. Giving the board its `domain` is left to the caller, who has the ink."""
        config = self.config
        self.domain = self.book = self.no_domain = self.no_book = None
        try:
            self.domain = (yield from self.library.domain(config.domain)) if config.domain else None
        except Refused as why:
            self.domain, self.no_domain = BLANK, why
        try:
            self.book = (yield from self.library.book(config.profile)) if config.profile else None
        except Refused as why:
            self.no_book = why
        self._board.limit(config.labels)
        self._board.tidy(config.tidy)
        self.adapt()

    @property
    def stale(self) -> bool:
        """Whether the profile has changed since `adapt`."""
        return self.learned != (self.book.digest if self.book else 0)

    def adapt(self) -> None:
        if self.stale or self.book is not self._adapted:
            self._board.adapt(self.book.profile if self.book else None)
        self._adapted, self.learned = self.book, self.book.digest if self.book else 0
        self.basis = (self.domain.digest if self.domain else "") + (f"+{self.learned:x}" if self.learned else "")

    def open(self, name: str) -> Generator[None, None, Book]:
        """The session's own profile needs no look at the journal. Raises `Refused`."""
        return self.book if self.book and self.book.name == name else (yield from self.library.book(name))

    def learn(self, lessons: Sequence[Lesson]) -> Generator[None, None, list[Lesson]]:
        """They are all for one profile. Returns those that had something to do. Raises `Refused`."""
        book = yield from self.open(lessons[0].profile)
        try:
            return (yield from book.learn(lessons))
        finally:
            self.owed.add(book)
