"""One websocket client of a session.

uvicorn hands this protocol each connection that asks for an upgrade. It takes the place of an ASGI handler so that
a pen-up is read, recognized and answered within one callback, with no queue or task in between.
"""

import asyncio
from collections.abc import Iterator
from functools import partial
from typing import Any, cast

from uvicorn.server import ServerState
from websockets.frames import CloseCode
from websockets.http11 import Request

from pensrv import metrics
from pensrv.server.access import Access
from pensrv.server.pace import Pace
from pensrv.server.wire import Wire
from pensrv.sessions.hub import Hub
from pensrv.sessions.lane import Lane
from pensrv.sessions.outbox import Outbox
from pensrv.sessions.peer import Peer
from pensrv.sessions.room import Room
from pensrv_protocol.codec import JSON, Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Error, Hello, check_session_name

PATH = "/v1/sessions/"
HELLO_SECONDS = 10
MAX_CONNECTIONS = 10_000


class Connection(asyncio.Protocol):
    def __init__(self, hub: Hub, access: Access, server_state: ServerState, **_: Any) -> None:
        self._hub = hub
        self._access = access
        self._all = cast(set[object], server_state.connections)
        self._name = ""
        self._seat: tuple[Room, Peer] | None = None
        self._lane = Lane(stranger=True)  # its own until the hello, so that it never queues in a session's
        self._busy = self._lost = False
        self._pace = Pace()
        self._pauses: set[str] = set()  # the reasons for back-pressure

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._wire = Wire(self._transport)
        cast(Any, transport.get_protocol()).parser = None  # uvicorn's, which it leaves in a cycle after an upgrade
        self._all.add(self)
        metrics.connections.inc()
        self._deadline = asyncio.get_running_loop().call_later(HELLO_SECONDS, self._lane.run, self._time_out())

    def data_received(self, data: bytes) -> None:
        self._wire.feed(data)
        seconds = self._pace.rest_after(len(data))
        if self._pace.alone and self._seat:  # a new connection cannot know yet
            self._lane.lend()
        self._start()
        if self._busy and self._wire.full:
            self._lane.give_way()
            self._pause("full")
        if seconds > 0 and "pace" not in self._pauses:
            self._pause("pace")
            asyncio.get_running_loop().call_later(seconds, self._resume, "pace")

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost = True
        metrics.connections.dec()
        self._deadline.cancel()
        self._start()

    def pause_writing(self) -> None:
        if self._seat:
            self._seat[1].outbox.pause()

    def resume_writing(self) -> None:
        if self._seat:
            self._seat[1].outbox.resume()

    def shutdown(self) -> None:
        """Called by uvicorn when the daemon stops."""
        self._wire.close(CloseCode.GOING_AWAY)
        self._transport.abort()

    def _start(self) -> None:
        if not self._busy:
            self._busy = True
            self._lane.run(self._turn())

    def _turn(self) -> Iterator[None]:
        """Deal with one message, then queue again behind the session's other clients."""
        if self._seat and self._seat[1].replaced:  # should it be alive after all, it comes back and sends all again
            self._wire.close(CloseCode.TRY_AGAIN_LATER)
        event = self._wire.next_event()
        if isinstance(event, tuple):
            if self._seat:
                yield from self._seat[0].answer(self._seat[1], *event)
            else:
                self._greet(*event)
        elif isinstance(event, Request):
            self._shake_hands(event)
        elif event:
            self._dismiss(self._seat[1].codec if self._seat else JSON, event)
        self._wire.flush()
        if self._wire.backlog:
            self._lane.run(self._turn())
            return
        if self._lost:
            yield from self._part()
            return
        self._busy = False
        if self._pauses:
            self._resume("full")

    def _time_out(self) -> Iterator[None]:
        """A job, so that it comes after a `hello` that is only waiting for its turn."""
        if not self._seat:
            self._dismiss(JSON, Refused("timeout", f"no `hello` came within {HELLO_SECONDS} s"))
        yield

    def _pause(self, why: str) -> None:
        if not self._pauses and not self._transport.is_closing():
            self._transport.pause_reading()
        self._pauses.add(why)

    def _resume(self, why: str) -> None:
        self._pauses.discard(why)
        if not self._pauses and not self._transport.is_closing():
            self._transport.resume_reading()

    def _part(self) -> Iterator[None]:
        self._all.discard(self)  # only now, so that a daemon that stops drops what is left of its input
        self._wire.release()
        if self._seat:
            room, peer = self._seat
            yield from room.session.live.drop(peer)
            self._access.tokens.users.pop(self._revoked, None)
            self._hub.leave(room, peer)

    def _shake_hands(self, request: Request) -> None:
        path = request.path.partition("?")[0]
        host, origin = (",".join(request.headers.get_all(name)) for name in ("Host", "Origin"))
        try:
            self._access.check_headers(host, origin if "Origin" in request.headers else None)
            if not path.startswith(PATH):
                raise Refused("not_found", f"sessions are at {PATH}NAME")
            self._name = path.removeprefix(PATH)
            check_session_name(self._name)
            if len(self._all) > MAX_CONNECTIONS:
                raise Refused("limit", f"the daemon holds up to {MAX_CONNECTIONS:,} connections")
        except Refused as why:
            self._wire.reject({"unauthorized": 403, "limit": 503}.get(why.code, 404), why)
        else:
            self._wire.accept(request)

    def _greet(self, codec: Codec, data: bytes) -> None:
        try:
            hello = codec.decode_client(data)
            if not isinstance(hello, Hello):
                raise Refused("bad_message", "the first message must be `hello`")
            grant = self._access.check_session(hello.token, self._name)
            room = self._hub.enter(self._name)
        except Refused as why:
            self._dismiss(codec, why)
            return
        self._deadline.cancel()
        write, write_all = partial(self._wire.send, codec), partial(self._wire.send_all, codec)
        peer = Peer(Outbox(write, lambda: room.lane.run(room.catch_up(peer)), write_all), codec)
        if grant:
            peer.guest, peer.listen_only = True, grant.listen_only
            self._access.tokens.users[self._revoked] = grant
        self._seat, self._lane = (room, peer), room.lane
        if "full" in self._pauses:
            self._lane.give_way()
        self._hub.listen(room, peer, partial(self._wire.close, CloseCode.SERVICE_RESTART))
        self._wire.put_back((codec, data))  # now for the session itself

    def _revoked(self) -> None:
        assert self._seat
        self._dismiss(self._seat[1].codec, Refused("unauthorized", "this token was revoked"))

    def _dismiss(self, codec: Codec, why: Refused) -> None:
        self._wire.send(codec, codec.encode(Error(why.code, str(why))))
        self._wire.close(CloseCode.POLICY_VIOLATION)
