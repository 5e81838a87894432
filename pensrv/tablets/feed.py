"""The tablets' seat in a session: ink, erasing and new pages, in the order in which they happened."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterator

from pensrv.journal.base import JournalError
from pensrv.sessions import shelving
from pensrv.sessions.hub import Hub
from pensrv.sessions.outbox import Outbox
from pensrv.sessions.peer import Peer
from pensrv.sessions.room import Room
from pensrv_clients.settings import Settings
from pensrv_drivers.tablets.eraser import crossed
from pensrv_drivers.tablets.trails import Action, Click, Rub
from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Erase, Error, Hello, Ink

CLIENT = "tablet"  # a client with this id shares the tablets' undo history
MAX_WAITING = 20_000  # 100 s of drawing, while the session is busy with something else

log = logging.getLogger(__name__)


class Feed:
    """It is in the session only while it has work or an open stroke, so that an idle one can leave memory."""

    def __init__(self, hub: Hub, session: str, settings: Settings) -> None:
        self.session = session
        self._hub, self._settings = hub, settings
        self._seat: tuple[Room, Peer] | None = None
        self._waiting: deque[Action] = deque()
        self._working = False
        self._open: set[str] = set()
        self._last_ink = time.monotonic()
        self._last_complaint = self._last_page = ""
        self._pages_that_second = 0
        self._turning: asyncio.Task[None] | None = None

    @property
    def wanted(self) -> bool:
        """A tablet is also a pointer in other programs, so nothing is taken from it behind its user's back."""
        return self._settings.always_read or self._hub.has_listener(self.session)

    @property
    def crowded(self) -> bool:
        return len(self._waiting) > MAX_WAITING

    def send(self, actions: list[Action]) -> None:
        """Never waits for the session."""
        self._waiting += actions
        if self._waiting and not self._working:
            try:
                self._seat = room, peer = self._seat or self._sit()
            except Refused as why:
                self._waiting.clear()
                self._complain(str(why))
                return
            self._working = True
            room.lane.run(self._work(room, peer))

    def _sit(self) -> tuple[Room, Peer]:
        return self._hub.enter(self.session), Peer(Outbox(self._hear, lambda: None), JSON, Hello(client=CLIENT))

    def _work(self, room: Room, peer: Peer) -> Iterator[None]:
        while self._waiting:
            if self._wants_new_page(self._waiting[0]):
                self._turning = asyncio.create_task(self._turn_page(room, peer), name="pensrv new page")
                return
            action = self._waiting.popleft()
            if isinstance(action, Rub):
                yield from self._erase(room, peer, action)
            elif not isinstance(action, Click):
                (self._open.add if isinstance(action, Ink) and not action.end else self._open.discard)(action.stroke)
                yield from room.act(peer, action)
            yield
        self._working = False
        if not self._open:
            self._seat = None
            self._hub.leave(room, peer)

    def _erase(self, room: Room, peer: Peer, rub: Rub) -> Iterator[None]:
        erased = []
        for id in crossed(rub, ((id, entry.stroke()) for id, entry in room.session.canvas.entries.items())):
            if id:
                erased.append(id)
            yield
        if erased:
            yield from room.act(peer, Erase(erased))

    def _wants_new_page(self, action: Action) -> bool:
        """A pause turns the page only when drawing resumes, so that the board can be looked at until then."""
        if isinstance(action, Click):
            return action.button == self._settings.page_button
        if not isinstance(action, Ink) or self._settings.page_idle is None:
            return False
        before, self._last_ink = self._last_ink, time.monotonic()
        return not self._open and self._last_ink - before > self._settings.page_idle

    async def _turn_page(self, room: Room, peer: Peer) -> None:
        if isinstance(self._waiting[0], Click):
            self._waiting.popleft()
        name = self._page_name()
        try:
            if await shelving.archive(self._hub, self.session, name):
                log.info("Session %s has a new page. The last one is session %s.", self.session, name)
        except (Refused, JournalError) as why:
            log.error("Session %s keeps its page, which could not be archived: %s", self.session, why)
        finally:
            self._last_ink = time.monotonic()
            room.lane.run(self._work(room, peer))

    def _page_name(self) -> str:
        name = f"{self.session[:44]}-{time.strftime('%Y%m%d-%H%M%S')}"
        self._pages_that_second = self._pages_that_second + 1 if name == self._last_page else 1
        self._last_page = name
        return name if self._pages_that_second == 1 else f"{name}-{self._pages_that_second}"

    def _hear(self, frame: bytes) -> None:
        """Having said no `hello`, it is sent only answers to its own messages."""
        if isinstance(message := JSON.decode_server(frame), Error):
            self._complain(message.message)

    def _complain(self, why: str) -> None:
        if why != self._last_complaint:
            log.warning("Session %s refused a tablet's ink: %s", self.session, why)
        self._last_complaint = why
