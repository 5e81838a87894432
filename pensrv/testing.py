"""A pytest plugin. With `pytest_plugins = ["pensrv.testing"]`, a test can ask for the `pensrv_daemon` fixture."""

import asyncio
import secrets
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import pytest

from pensrv.replay import replay
from pensrv.server.access import Access
from pensrv.server.daemon import bind, make_server
from pensrv_clients.client import Client, connect
from pensrv_drivers.files import BadFile
from pensrv_drivers.sources import events_of, read_sources
from pensrv_protocol.results import Reading
from pensrv_recognizer.board import Board, warm_up


class Daemon:
    """The real daemon, in a thread of this process, on a free loopback port."""

    def __init__(self) -> None:
        warm_up()
        self.token = secrets.token_urlsafe()
        self._socket = bind("127.0.0.1", 0)
        self._socket.listen()  # so that clients can connect before the thread is up
        self.url = f"ws://127.0.0.1:{self._socket.getsockname()[1]}"
        self._server = make_server(Access(self.token), Board)
        self._loop = asyncio.new_event_loop()
        serving = self._server.serve([self._socket])
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[serving], daemon=True)
        self._thread.start()

    def connect(self, session: str, **options: Any) -> Client:
        """Like `pensrv.connect`, to this daemon."""
        return connect(session, url=self.url, token=self.token, **options)

    def replay(self, path: str | Path, session: str | None = None) -> dict[str, Any]:
        """Play a recording or a file of one sketch flat out, and return the session's `{"shapes", "symbols"}`.

        It returns when the last event has been answered. Without a name, the session is a new one.
        """
        playing = self._replay(Path(path), session or secrets.token_hex(8))
        result: dict[str, Any] = msgspec.to_builtins(asyncio.run_coroutine_threadsafe(playing, self._loop).result())
        return result

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._loop.close()

    async def _replay(self, path: Path, session: str) -> Reading:
        reading = Reading([], [])
        async with self.connect(session) as client:
            for number, source in enumerate(read_sources(path)):
                if number:
                    raise BadFile(path, "expected a recording or a single sketch")
                reading = await replay(client, events_of(source))
        return reading


@pytest.fixture
def pensrv_daemon() -> Iterator[Daemon]:
    daemon = Daemon()
    yield daemon
    daemon.stop()
