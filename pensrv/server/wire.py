"""Websocket framing over one transport, on the sans-I/O layer of the websockets library."""

import asyncio
import logging
import socket
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from struct import pack

from websockets.exceptions import PayloadTooBig
from websockets.frames import CloseCode, Frame, Opcode, apply_mask  # type: ignore[attr-defined]
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from pensrv_protocol.codec import JSON, MSGPACK, Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import MAX_CLIENT_BYTES

READ_AHEAD_BYTES = 2**16
MAX_UNSENT_BYTES = 2**22  # only a client that pings and never reads gets this far, as outboxes stop much earlier
CLOSE_SECONDS = 5

Event = Request | tuple[Codec, bytes] | Refused

_CODECS = {0x81: JSON, 0x82: MSGPACK}  # by the first byte of a final text or binary frame
_log = logging.getLogger(__name__)
_log.setLevel(logging.WARNING)  # its debug lines quote frames, and so tokens


class Wire:
    """Bytes go in by `feed`, and `next_event` gives the handshake request, then messages."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._protocol = ServerProtocol(max_size=MAX_CLIENT_BYTES, logger=_log)
        self._unparsed = bytearray()
        self._needed = 1  # bytes, before another look is worthwhile
        self._events: deque[Event] = deque()
        self._codec, self._fragments = JSON, bytearray()
        self._ended = False
        _probe_when_silent(transport.get_extra_info("socket"))

    @property
    def backlog(self) -> bool:
        """Whether `next_event` has something to work on."""
        return bool(self._events) or len(self._unparsed) >= self._needed

    @property
    def full(self) -> bool:
        return len(self._unparsed) >= max(self._needed, READ_AHEAD_BYTES)

    def feed(self, data: bytes) -> None:
        self._unparsed += data

    def next_event(self) -> Event | None:
        """It reads one frame at most, as one read may hold thousands."""
        if not self._events and len(self._unparsed) >= self._needed:
            self._needed = 1
            if self._protocol.state is not State.OPEN:
                self._parse(len(self._unparsed))  # uvicorn hands over the request by itself
            elif message := self._take_frame():
                return message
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
            self._transport.write(_framed(codec, data))

    def send_all(self, codec: Codec, messages: Sequence[bytes]) -> None:
        if not self._ended and not self._transport.is_closing():
            self._transport.write(b"".join([_framed(codec, data) for data in messages]))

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

    def release(self) -> None:
        """The parser and the protocol refer to each other, and would wait for a full garbage collection."""
        self._protocol.parser.close()
        self._protocol.parser_exc = None

    def _take_frame(self) -> Event | None:
        """Nearly every message is one plain frame, which is read here in a fifth of the library's time.

        Any other frame goes to the library, which also finds whatever is wrong with it.
        """
        data = self._unparsed
        size = data[1] & 0x7F if len(data) > 1 else 0
        start = 6 if size < 126 else 8 if size == 126 else 14
        if start > 6:
            size = int.from_bytes(data[2 : start - 4])
        end = start + size
        if len(data) >= start - 4 and (data[1] < 0x80 or size > MAX_CLIENT_BYTES):
            self._parse(len(data))
        elif len(data) < end:
            self._needed = start - 4 if len(data) < start - 4 else end
        elif (codec := _CODECS.get(data[0])) and self._protocol.current_size is None:
            payload = apply_mask(data[start:end], data[start - 4 : start])
            del data[:end]
            return codec, payload
        else:
            self._parse(end)
        return None

    def _parse(self, size: int) -> None:
        failed_before = self._protocol.parser_exc
        self._protocol.receive_data(self._unparsed[:size])
        del self._unparsed[:size]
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


def _framed(codec: Codec, data: bytes) -> bytes:
    kind, size = 0x81 if codec is JSON else 0x82, len(data)
    if size < 126:
        return pack("BB", kind, size) + data
    return (pack("!BBH", kind, 126, size) if size < 2**16 else pack("!BBQ", kind, 127, size)) + data


def _probe_when_silent(sock: socket.socket) -> None:
    """Let the kernel find peers that have vanished, within about a minute, without waking the daemon."""
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in (("TCP_KEEPIDLE", 30), ("TCP_KEEPINTVL", 10), ("TCP_KEEPCNT", 3)):
        if hasattr(socket, name):
            sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
