"""Putting the daemon together."""

import asyncio
import gc
import hashlib
import socket
import ssl
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

import uvicorn
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import pensrv_recognizer
from pensrv.domains import Domains
from pensrv.journal.base import Journal, JournalError
from pensrv.server.access import Access
from pensrv.server.connection import MAX_CONNECTIONS, Connection
from pensrv.server.http import NewBoard, make_app
from pensrv.sessions.hub import Hub
from pensrv_recognizer.model import SHIPPED

STOP_SECONDS = 3
HANG_UP_TURNS = 5  # of the event loop, within which uvicorn sees a hang-up that lies right behind a request

Service = Callable[[Hub], Coroutine[Any, Any, None]]


class Server(uvicorn.Server):
    """`run` or `serve` it on sockets from `bind`, after the recognizer's `warm_up`.

    Each service runs beside it from when it accepts connections, and is cancelled when it stops. A service may end
    sooner; if one raises, the server stops cleanly and raises that.
    """

    def __init__(
        self,
        access: Access,
        new_board: NewBoard,
        hub: Hub,
        services: Sequence[Service] = (),
        tls: ssl.SSLContext | None = None,
        routes: Sequence[BaseRoute] = (),
    ) -> None:
        websocket: Any = partial(Connection, hub, access)
        config = uvicorn.Config(
            _unless_given_up(make_app(access, new_board, hub, routes), hub),
            ws=websocket,
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            timeout_graceful_shutdown=2,
        )
        config.load()
        config.ssl = tls
        super().__init__(config)
        self.hub = hub
        self._services = services
        self._stopping = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._failure: BaseException | None = None

    def stop(self) -> None:
        """From any thread."""
        self.should_exit = True
        if self._loop:
            self._loop.call_soon_threadsafe(self._stopping.set)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self.stop()

    async def main_loop(self) -> None:
        """In place of uvicorn's, which wakes ten times a second to look at a flag."""
        self._loop = asyncio.get_running_loop()
        tasks = [asyncio.create_task(service(self.hub)) for service in self._services]
        for task in tasks:
            task.add_done_callback(self._service_ended)
        await asyncio.sleep(0)  # each service starts, so that each gets to clean up
        if not self.should_exit:
            await self._stopping.wait()
        await self._save()  # while clients can still hear of it
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=STOP_SECONDS)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        await self._save()
        self._loop = None
        if self._failure:
            raise self._failure
        if self.hub.shelf.unsaved:
            raise JournalError("stopped with changes that could not be saved")

    async def _save(self) -> None:
        await self.hub.flush(patience=STOP_SECONDS)

    def _service_ended(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            self._failure = task.exception()
            self.stop()


def _unless_given_up(app: ASGIApp, hub: Hub) -> ASGIApp:
    """A daemon that was frozen finds requests that HAProxy gave up long ago. They must not undo what came since."""

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        if not hub.shelf.shared or scope["method"] == "GET":
            return await app(scope, receive, send)
        for _ in range(HANG_UP_TURNS):
            await asyncio.sleep(0)
        first = [await receive()]

        async def again() -> Message:
            return first.pop() if first else await receive()

        if first[0]["type"] != "http.disconnect":
            await app(scope, again, send)

    return checked


def make_hub(new_board: NewBoard, journal: Journal, model: Path | None = None, state_folder: Path | None = None) -> Hub:
    """Shapes in the journal are served only by the very code and model that made them. The folder has more domains."""
    digest = hashlib.blake2b(digest_size=16)
    for path in (*sorted(Path(pensrv_recognizer.__file__).parent.rglob("*.py")), model or SHIPPED):
        digest.update(path.read_bytes())
    return Hub(partial(new_board, None), journal, digest.hexdigest(), Domains(state_folder))


def bind(host: str, port: int) -> socket.socket:
    """Claim the address without listening yet: a taken port shows at once, and nobody connects to a cold daemon."""
    family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    sock = socket.socket(family, kind, protocol)
    try:
        if not hasattr(socket, "SO_EXCLUSIVEADDRUSE"):  # on Windows, reuse would let two daemons share the port
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind(address)
    except OSError:
        sock.close()
        raise
    return sock


def keep_collections_short() -> None:
    """A full garbage collection walks every shape of every board while the pens wait, and boards leave few cycles."""
    gc.collect()
    gc.freeze()  # nor need it ever walk numba again
    gc.set_threshold(700, 1, 20_000)  # the younger ones come often, so that each takes about a millisecond


def allow_many_connections() -> None:
    """Many systems start a process with room for only 1,024 open files."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = MAX_CONNECTIONS + 200
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
