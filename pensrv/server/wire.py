"""Websocket framing over one transport, on the sans-I/O layer of the websockets library."""

import asyncio
import logging
import socket
from collections import deque
from contextlib import suppress

from websockets.exceptions import PayloadTooBig
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from pensrv_protocol.codec import JSON, MSGPACK, Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import MAX_CLIENT_BYTES

PARSE_BYTES = 2**13  # one read may hold thousands of tiny frames, too many to parse in one go
MAX_UNSENT_BYTES = 2**21  # only a client that pings and never reads gets this far, as outboxes stop much earlier
CLOSE_SECONDS = 5

Event = Request | tuple[Codec, bytes] | Refused

_log = logging.getLogger(__name__)
_log.setLevel(logging.WARNING)  # its debug lines quote frames, and so tokens


class Wire:
    """Bytes go in by `feed`, and `next_event` gives the handshake request, then messages."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._protocol = ServerProtocol(max_size=MAX_CLIENT_BYTES, logger=_log)
        self._unparsed = bytearray()
        self._events: deque[Event] = deque()
        self._codec, self._fragments = JSON, bytearray()
        self._ended = False
        _probe_when_silent(transport.get_extra_info("socket"))

    @property
    def backlog(self) -> bool:
        return bool(self._events or self._unparsed)

    def feed(self, data: bytes) -> None:
        self._unparsed += data

    def next_event(self) -> Event | None:
        if self._unparsed and not self._events:
            self._parse()
        return self._events.popleft() if self._events else None

    def put_back(self, event: Event) -> None:
        self._events.appendleft(event)

    def accept(self, request: Request) -> None:
        self._protocol.send_response(self._protocol.accept(request))

    def reject(self, status: int, why: Refused) -> None:
        self._protocol.send_response(self._protocol.reject(status, f"{why}\n"))
        self._drop_input()

    def send(self, codec: Codec, data: bytes) -> None:
        # The protocol would refuse once it has parsed a close frame, but the messages before that are owed answers.
        if not self._ended and not self._transport.is_closing():
            self._transport.write(Frame(Opcode.TEXT if codec is JSON else Opcode.BINARY, data).serialize(mask=False))

    def close(self, code: CloseCode) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.fail(code)
        self._drop_input()
        self.flush()

    def flush(self) -> None:
        """Write the protocol's own answers (handshake, pongs, close), once the messages before them are dealt with."""
        if self._events:
            return
        for data in self._protocol.data_to_send():
            if self._ended or self._transport.is_closing():
                return
            if not data:
                self._end()
            elif self._transport.get_write_buffer_size() > MAX_UNSENT_BYTES:
                self._transport.abort()
            else:
                self._transport.write(data)

    def _parse(self) -> None:
        failed_before = self._protocol.parser_exc
        self._protocol.receive_data(self._unparsed[:PARSE_BYTES])
        del self._unparsed[:PARSE_BYTES]
        for event in self._protocol.events_received():
            if isinstance(event, Request):
                self._events.append(event)
            elif isinstance(event, Frame) and event.opcode <= Opcode.BINARY:
                self._assemble(event)
        if not failed_before and isinstance(self._protocol.parser_exc, PayloadTooBig):
            self._events.append(Refused("too_large", f"a message may take up to {MAX_CLIENT_BYTES:,} bytes"))

    def _assemble(self, frame: Frame) -> None:
        if frame.opcode is not Opcode.CONT:
            self._codec = JSON if frame.opcode is Opcode.TEXT else MSGPACK
        self._fragments += frame.data
        if frame.fin:
            self._events.append((self._codec, bytes(self._fragments)))
            self._fragments.clear()

    def _drop_input(self) -> None:
        self._events.clear()
        self._unparsed.clear()

    def _end(self) -> None:
        """Close our half first. Closing both with input unread would reset the connection, and lose our last words."""
        self._ended = True
        if self._transport.can_write_eof():
            with suppress(OSError):  # the peer may be gone already
                self._transport.write_eof()
        else:
            self._transport.close()
        asyncio.get_running_loop().call_later(CLOSE_SECONDS, self._transport.abort)


def _probe_when_silent(sock: socket.socket) -> None:
    """Let the kernel find peers that have vanished, within about a minute, without waking the daemon."""
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in (("TCP_KEEPIDLE", 30), ("TCP_KEEPINTVL", 10), ("TCP_KEEPCNT", 3)):
        if hasattr(socket, name):
            sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
