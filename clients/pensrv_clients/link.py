"""A websocket to one session that comes back by itself."""

import asyncio
import logging
import random
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import get_args

import msgspec
from msgspec.structs import replace
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException

from pensrv_clients.settings import BadSettings, Settings
from pensrv_protocol.codec import MSGPACK
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Error, Hello, ServerMessage

FIRST_WAIT_SECONDS = 0.05
LONGEST_WAIT_SECONDS = 2.0
KNOWN_TYPES = [kind.__struct_config__.tag for kind in get_args(ServerMessage)]

log = logging.getLogger("pensrv.client")
_frames_log = logging.getLogger("pensrv.client.frames")
_frames_log.setLevel(logging.WARNING)  # its debug lines quote frames, and so the token


class Link:
    """`receive` gets every message. Each new connection sends nothing until its owner calls `resume`."""

    def __init__(
        self, settings: Settings, session: str, hello: Hello, receive: Callable[[ServerMessage], None]
    ) -> None:
        self._settings = settings
        self._session = session
        self._hello = hello
        self._receive = receive
        self._sending = asyncio.Lock()
        self._backlog: deque[bytes] | None = None
        self._resuming: asyncio.Task[None] | None = None

    @property
    def _url(self) -> str:
        """Worked out each time, as a daemon may come back with TLS."""
        return f"{self._settings.daemon_url}/v1/sessions/{self._session}"

    async def open(self) -> None:
        """Connect once. Raises `ConnectionError` if that may work later, or else `Refused` or `BadSettings`."""
        local, tls = self._settings.local, self._settings.client_tls()
        try:
            socket = await connect(
                self._url, compression=None, proxy=None if local else True, ssl=tls, logger=_frames_log
            )
        except InvalidURI:
            raise BadSettings(f"{self._settings.url!r} is not a URL like ws://127.0.0.1:8765") from None
        except InvalidStatus as error:
            why = f"{self._url} answered {error.response.status_code}"
            if error.response.status_code >= 500:
                raise ConnectionError(why) from None
            raise Refused(
                "unauthorized", f"{why}: {bytes(error.response.body[:200]).decode(errors='replace')}"
            ) from None
        except (OSError, WebSocketException) as error:
            raise ConnectionError(f"no daemon answers at {self._settings.daemon_url}: {error}") from None
        try:
            await socket.send(MSGPACK.encode(replace(self._hello, token=self._settings.client_token())))
            first = MSGPACK.decode_server(await socket.recv(decode=False))
            if isinstance(first, Error):
                hint = "; set PENSRV_TOKEN, or name the daemon's state folder" if first.code == "unauthorized" else ""
                raise Refused(first.code, first.message + hint)
        except BaseException as error:
            socket.transport.abort()
            if isinstance(error, ConnectionClosed | msgspec.DecodeError):
                raise ConnectionError(f"{self._url} did not answer the hello: {error}") from None
            raise
        self._socket = socket
        self._receive(first)

    async def run(self) -> None:
        """Serve the open connection and its successors, until cancelled or refused."""
        while True:
            try:
                with suppress(ConnectionClosed):
                    await self._listen()
            finally:
                self._backlog = None
                self._socket.transport.close()
            log.warning("Lost the connection to %s; reconnecting", self._url)
            await self._reopen()

    def resume(self, unanswered: list[bytes]) -> None:
        """Send these frames, in place of any that have not gone out yet."""
        self._backlog = deque(unanswered)
        self._resuming = asyncio.create_task(self._write(), name="pensrv resend")

    async def send(self, frame: bytes) -> None:
        """Without a connection the frame is dropped, as the next `resume` brings it again."""
        if self._backlog is not None:
            self._backlog.append(frame)
            await self._write()

    async def _write(self) -> None:
        async with self._sending:
            with suppress(ConnectionClosed):  # `run` notices that too
                while self._backlog:
                    await self._socket.send(self._backlog.popleft())

    async def _listen(self) -> None:
        while True:
            frame = await self._socket.recv(decode=False)
            try:
                self._receive(MSGPACK.decode_server(frame))
            except msgspec.ValidationError:
                if MSGPACK.envelope(frame).type in KNOWN_TYPES:  # later daemons may add others
                    raise

    async def _reopen(self) -> None:
        wait = FIRST_WAIT_SECONDS
        while True:
            await asyncio.sleep(wait * random.uniform(0.5, 1))
            with suppress(ConnectionError):
                return await self.open()
            wait = min(2 * wait, LONGEST_WAIT_SECONDS)
