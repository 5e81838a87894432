"""The daemon's sessions by name, each run in its own lane. Transports talk to sessions through this."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Iterator

from pensrv.sessions.lane import Lane
from pensrv.sessions.peer import Peer
from pensrv.sessions.session import Session
from pensrv_protocol.codec import Codec
from pensrv_protocol.errors import Refused
from pensrv_recognizer.board import Board

MAX_SESSIONS = 10_000
TICK_SECONDS = 0.1

log = logging.getLogger(__name__)


class Room:
    """A session on the event loop. Its jobs must run in `lane`."""

    def __init__(self, name: str, session: Session) -> None:
        self.name = name
        self.session = session
        self.lane = Lane()
        self.visitors = 0
        self._ticking = False

    def answer(self, peer: Peer, codec: Codec, data: bytes) -> Iterator[None]:
        """The job for one frame."""
        try:
            yield from self.session.handle(peer, codec.decode_client(data))
        except Exception as error:
            if not isinstance(error, Refused):
                log.exception("A message to session %s failed", self.name)
                error = Refused("internal", "the daemon failed on this message; its log says why")
            about = codec.envelope(data)
            if about.type == "ink" and about.stroke:
                self.session.live.cancel(peer, about.stroke)
            peer.refuse(error, about.stroke or about.ref)
        self._keep_ticking()

    def catch_up(self, peer: Peer) -> Iterator[None]:
        """The job for a peer whose outbox overflowed."""
        if peer in self.session.peers:
            peer.outbox.restart()
            self.session.send_snapshot(peer)
        yield

    def _keep_ticking(self) -> None:
        if self.session.live.drafts and not self._ticking:
            self._ticking = True
            asyncio.get_running_loop().call_later(TICK_SECONDS, self.lane.run, self._tick())

    def _tick(self) -> Iterator[None]:
        self._ticking = False
        yield from self.session.live.tick()
        self._keep_ticking()


class Hub:
    def __init__(self, new_board: Callable[[], Board]) -> None:
        self._new_board = new_board
        self._epoch = secrets.token_hex(8)  # sessions live in memory, so a new daemon has lost every revision
        self._rooms: dict[str, Room] = {}

    def enter(self, name: str) -> Room:
        """Find or make a session, and keep it until `leave`. Raises `Refused`."""
        if name not in self._rooms:
            if len(self._rooms) >= MAX_SESSIONS:
                raise Refused("limit", f"the daemon holds up to {MAX_SESSIONS:,} sessions")
            self._rooms[name] = Room(name, Session(self._new_board(), self._epoch))
        self._rooms[name].visitors += 1
        return self._rooms[name]

    def leave(self, room: Room, peer: Peer) -> None:
        """Call it from the last job of a peer that entered."""
        peer.outbox.close()
        room.session.leave(peer)
        room.visitors -= 1
        if not room.visitors and room.session.blank:
            del self._rooms[room.name]
