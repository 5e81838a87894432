"""A session on the event loop: its lane, its timer and its log."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Iterator
from time import perf_counter

import msgspec

from pensrv import metrics
from pensrv.journal.base import Append, JournalError, Overtaken, Unreachable
from pensrv.profiles.store import StoredBook
from pensrv.sessions.diary import Diary, Shelf
from pensrv.sessions.document import Document
from pensrv.sessions.lane import Lane, finish
from pensrv.sessions.library import Library
from pensrv.sessions.peer import Peer
from pensrv.sessions.session import Session
from pensrv_protocol.codec import Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import ClientMessage, Ink, Ref
from pensrv_recognizer.board import Board

TICK_SECONDS, SLOW_TICK_SECONDS = 0.1, 1.0
CONFIRM_SECONDS = 0.25  # the longest that a newcomer makes the others wait for the journal

log = logging.getLogger(__name__)


class PatientDiary(Diary):
    """The examples that a session taught are stored before its own records, so `saved` vouches for both."""

    first: Callable[[], Awaitable[None]] | None = None

    def close(self) -> None:
        super().close()
        self.first = None

    async def _append(self, append: Append) -> None:
        if self.first:
            await self.first()
        await super()._append(append)


class Room:
    """Its jobs must run in `lane`, where they wait until the session has come from the journal."""

    def __init__(self, name: str, shelf: Shelf, new_board: Callable[[], Board], epoch: str, library: Library) -> None:
        self.name = name
        self.lane = Lane()
        self.diary = PatientDiary(shelf, name, self._report)
        self.diary.first = self._save_examples
        self.session = Session(new_board(), epoch, diary=self.diary, library=library, name=name)
        self.visitors = 0
        self.listeners: dict[Peer, Callable[[], None]] = {}  # each with how to hang up on it
        self._new_document: Callable[[], Document] = lambda: Document(new_board(), library)
        self._reports = Lane()  # apart, so that `saved` waits for no edit
        self._warming = False
        self._spare = library.spare
        self._ticking = False
        self._confirming = True
        self.lane.hold(self._load)

    def answer(self, peer: Peer, codec: Codec, data: bytes) -> Iterator[None]:
        """The job for one frame."""
        try:
            message = codec.decode_client(data)
        except Refused as why:
            about = codec.envelope(data)
            self.refuse(peer, why, about.stroke or about.ref, ink=about.type == "ink")
        else:
            yield from self.act(peer, message)

    def act(self, peer: Peer, message: ClientMessage) -> Iterator[None]:
        """The job for one message."""
        began, session = perf_counter(), self.session
        try:
            yield from session.handle(peer, message)
        except Exception as error:
            if not isinstance(error, Refused):
                log.exception("A message to session %s failed", self.name)
                error = Refused("internal", "the daemon failed on this message; its log says why")
                self.lane.hold(self._recover, urgent=True)
            ref = getattr(message, "stroke", None) or getattr(message, "ref", None)
            self.refuse(peer, error, ref, ink=isinstance(message, Ink))
        else:
            if isinstance(message, Ink) and message.end:
                metrics.pen_ups.observe(perf_counter() - began)
            if session.document.unread:
                self._warm()
            elif self.diary.wasteful(session.document):
                yield from self.diary.compact(session.document)
            if self.diary.crowded:
                self.lane.hold(self.diary.flush, urgent=True)
        metrics.messages.inc()
        self._keep_ticking()

    def refuse(self, peer: Peer, why: Refused, ref: Ref | None = None, ink: bool = False) -> None:
        if ink and isinstance(ref, str):
            self.session.live.cancel(peer, ref)
        peer.refuse(why, ref)
        metrics.errors.labels(why.code).inc()

    def catch_up(self, peer: Peer) -> Iterator[None]:
        """The job for a peer that has missed messages."""
        if peer in self.session.peers:
            peer.outbox.restart()
            try:
                yield from self.session.show(peer)
            except Refused as why:
                peer.refuse(why)

    def adapt(self) -> Iterator[None]:
        """The job for when the session's profile has changed."""
        try:
            yield from self.session.adapt()
        except Exception:
            log.exception("Session %s failed to follow its profile", self.name)
            self.lane.hold(self._recover, urgent=True)

    def close(self) -> Iterator[None]:
        """The last job."""
        self.session.peers.clear()
        self.diary.close()
        yield from self.session.release()

    async def warmed(self) -> None:
        if self._warming:
            await finish(self.session.reread())

    def confirm(self) -> None:
        """Before the next job, make sure that no other daemon has taken the session further."""
        if not self._confirming:
            self._confirming, alone = True, self.visitors == 1
            self.lane.hold(lambda: self._confirm(None if alone else CONFIRM_SECONDS))

    async def reload(self) -> None:
        """While holding the lane: take the session from the journal again, and show it to everyone."""
        Lane().run(self.session.release())
        self.session.epoch = secrets.token_hex(8)
        await self._load()
        for peer in self.session.peers:
            self.lane.run(self.catch_up(peer), urgent=True)

    async def _confirm(self, patience: float | None) -> None:
        try:
            if await asyncio.wait_for(self.diary.outdated(), patience):
                await self.reload()
        except Unreachable:
            self.diary.abandon()
        except TimeoutError, JournalError:  # the pens go on, and their next append tells
            pass
        finally:
            self._confirming = False

    async def _load(self) -> None:
        document, fault = self._new_document(), None
        try:
            await self.diary.read(document)
        except Exception as error:
            unforeseen = not isinstance(error, JournalError | msgspec.DecodeError)
            if not isinstance(error, Overtaken):
                log.error("Session %s cannot be read from the journal: %s", self.name, error, exc_info=unforeseen)
            document = self._new_document()
            fault = Refused("storage", f"the session cannot be read from the journal: {error}")
        self.session.adopt(document, fault)
        self._warming = self._confirming = False
        if document.canvas.lens.stale:
            self.lane.run(self.adapt())

    async def _save_examples(self) -> None:
        owed = self.session.canvas.lens.owed
        for book in list(owed):
            assert isinstance(book, StoredBook)
            try:
                await book.save()
            except Refused as why:
                raise JournalError(str(why)) from None
            if not book.unsaved:
                owed.discard(book)

    async def _recover(self) -> None:
        """A change that failed halfway is in memory but not in the log, and a later `saved` would vouch for it."""
        await self.diary.flush()
        if self.diary.trouble:
            self.session.fault = Refused("internal", "the session failed, and reopens once it is saved and idle")
        else:
            await self.reload()

    def _warm(self) -> None:
        """Read the ink beside the lane, so that the board is ready for the first pen-up and no `hello` waits.

        Sessions do this one at a time. One whose pen is waiting takes the work into its own lane, and so goes first.
        """
        if not self._warming:
            self._warming = True
            self._spare.run(self.session.reread())

    def _report(self, news: int | Refused) -> None:
        self._reports.run(self.session.report(news))

    def _keep_ticking(self) -> None:
        if self.session.live.drafts and not self._ticking:
            self._ticking = True
            seconds = TICK_SECONDS if self.session.live.followed else SLOW_TICK_SECONDS
            asyncio.get_running_loop().call_later(seconds, self.lane.run, self._tick())

    def _tick(self) -> Iterator[None]:
        self._ticking = False
        yield from self.session.live.tick()
        self._keep_ticking()
