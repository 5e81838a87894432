"""The daemon's sessions by name. Transports talk to sessions through this."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Protocol

from pensrv.domains import Domains
from pensrv.journal.base import Journal, Overtaken
from pensrv.profiles.store import Profiles
from pensrv.sessions.diary import Diary, Shelf
from pensrv.sessions.library import DaemonLibrary
from pensrv.sessions.peer import Peer
from pensrv.sessions.room import Room
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import check_session_name
from pensrv_recognizer.board import Board

MAX_SESSIONS = 10_000
IDLE_SECONDS = 60
FRESH_SECONDS = 1.0  # feeds enter for each message, and trust a copy that was current so recently


class Observer(Protocol):
    """Is told of each session that comes into memory or leaves it."""

    def opened(self, room: Room) -> None: ...

    def closed(self, room: Room) -> None: ...


class Hub:
    """`fingerprint` stands for all that decides what the boards make of ink."""

    def __init__(
        self, new_board: Callable[[], Board], journal: Journal, fingerprint: str, domains: Domains | None = None
    ) -> None:
        self.shelf = Shelf(journal, fingerprint, on_abandoned=self._let_go)
        self.profiles = Profiles(journal, lambda name: asyncio.get_running_loop().call_soon(self._spread, name))
        self.library = DaemonLibrary(domains or Domains(), self.profiles)
        self.rooms: dict[str, Room] = {}
        self.observers: list[Observer] = []
        self.on_audience: list[Callable[[str, bool], None]] = []  # a session's first listener came, or its last went
        self._new_board = new_board
        self._epoch = secrets.token_hex(8)  # the last daemon may have sent revisions that it never saved
        self._timers: dict[Room, asyncio.TimerHandle] = {}

    def enter(self, name: str) -> Room:
        """Find, reopen or make a session, and keep it in memory until `leave`. Raises `Refused`."""
        if not (room := self.rooms.get(name)):
            check_session_name(name)
            if self._timers and (len(self.rooms) >= MAX_SESSIONS or self.library.memory.tight):
                self._expire(next(iter(self._timers)))
            self.library.memory.check()
            if len(self.rooms) >= MAX_SESSIONS:
                raise Refused("limit", f"the daemon holds up to {MAX_SESSIONS:,} sessions in memory")
            room = self.rooms[name] = Room(name, self.shelf, self._new_board, self._epoch, self.library)
            for observer in self.observers:
                observer.opened(room)
        elif timer := self._timers.pop(room, None):
            timer.cancel()
        room.visitors += 1
        if self.shelf.shared and not room.diary.busy and time.monotonic() - room.diary.confirmed > FRESH_SECONDS:
            room.confirm()
        return room

    def listen(self, room: Room, peer: Peer, hang_up: Callable[[], None] = lambda: None) -> None:
        """Count a peer that entered as someone who is watching. `hang_up` is called if the session moves away."""
        room.listeners[peer] = hang_up
        if self.shelf.shared:
            room.confirm()
        if len(room.listeners) == 1:
            self._tell_audience(room)

    def has_listener(self, name: str) -> bool:
        return name in self.rooms and bool(self.rooms[name].listeners)

    def leave(self, room: Room, peer: Peer | None = None) -> None:
        """Call it from the last job of whoever entered."""
        if peer:
            peer.outbox.close()
            room.session.leave(peer)
            if peer in room.listeners:
                del room.listeners[peer]
                if not room.listeners:
                    self._tell_audience(room)
        room.visitors -= 1
        if room.visitors:
            return
        if room.diary.abandoned:
            room.lane.run(room.close())
        elif room.session.document.blank:
            self._expire(room)
        else:
            self._wait_for_idle(room)

    async def visit[T](self, name: str, work: Callable[[Room], Awaitable[T]]) -> T:
        """Do some work while nothing else happens in the session. It runs to its end even if the caller gives up."""
        room = self.enter(name)
        if self.shelf.shared:
            room.confirm()

        async def then_leave() -> T:
            try:
                if room.diary.abandoned:
                    raise room.session.fault or Overtaken("the session has just moved to another daemon; try again")
                return await work(room)
            finally:
                self.leave(room)

        return await asyncio.shield(room.lane.hold(then_leave))

    def renew_epoch(self) -> None:
        """Call it when a name's revisions start again."""
        self._epoch = secrets.token_hex(8)

    async def flush(self, patience: float) -> None:
        """Give the sessions so many seconds for the work at hand, and try to save all that they have answered."""
        rooms = list(self.rooms.values())
        if rooms:
            await asyncio.wait([room.lane.hold(room.diary.flush) for room in rooms], timeout=patience)
            await asyncio.gather(*(room.diary.flush() for room in rooms))

    def _spread(self, profile: str) -> None:
        """Have every session on this profile follow it."""

        def adapt(room: Room) -> Iterator[None]:
            try:
                yield from room.adapt()
            finally:
                self.leave(room)

        for room in [room for room in self.rooms.values() if room.session.canvas.config.profile == profile]:
            asyncio.get_running_loop().call_soon(room.lane.run, adapt(self.enter(room.name)))

    def _tell_audience(self, room: Room) -> None:
        for callback in self.on_audience:
            asyncio.get_running_loop().call_soon(callback, room.name, bool(room.listeners))

    def _wait_for_idle(self, room: Room) -> None:
        self._timers[room] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._expire, room)

    def _expire(self, room: Room) -> None:
        if timer := self._timers.pop(room, None):
            timer.cancel()
        if room.diary.busy or room.session.live.drafts:
            self._wait_for_idle(room)
            return
        self._forget(room)
        room.lane.run(room.close())

    def _let_go(self, diary: Diary) -> None:
        """Another daemon has the session. Whoever enters from now on gets it from the journal."""
        room = self.rooms.get(diary.name)
        if not room or room.diary is not diary:
            return
        self._forget(room)
        for hang_up in list(room.listeners.values()):
            hang_up()
        if timer := self._timers.pop(room, None):
            timer.cancel()
            room.lane.run(room.close())

    def _forget(self, room: Room) -> None:
        del self.rooms[room.name]
        if self.shelf.shared:  # it may come back with revisions that another daemon made
            self.renew_epoch()
        for observer in self.observers:
            observer.closed(room)
