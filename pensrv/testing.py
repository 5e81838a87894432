"""A pytest plugin. With `pytest_plugins = ["pensrv.testing"]`, a test can ask for the `pensrv_daemon` fixture."""

import asyncio
import secrets
import tempfile
import threading
from collections.abc import Coroutine, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import pytest

from pensrv.journal.sqlite import SqliteJournal
from pensrv.replay import replay
from pensrv.server.access import Access
from pensrv.server.daemon import Server, Service, bind, make_hub
from pensrv.server.tokens import Tokens
from pensrv_clients.client import Client, connect
from pensrv_drivers.files import BadFile
from pensrv_drivers.sources import events_of, overruled, read_sources
from pensrv_protocol.messages import Configure
from pensrv_protocol.results import Reading
from pensrv_recognizer.board import Board, warm_up


class Daemon:
    """The real daemon, in a thread of this process, on a free loopback port. Its state is temporary by default."""

    def __init__(self, state_dir: Path | None = None, services: Sequence[Service] = ()) -> None:
        warm_up()
        self._scratch = tempfile.TemporaryDirectory(prefix="pensrv-")
        folder = state_dir or Path(self._scratch.name)
        self._journal = SqliteJournal(folder)
        self.hub = make_hub(Board, self._journal, state_folder=folder)
        self.token = secrets.token_urlsafe()
        self._socket = bind("127.0.0.1", 0)
        self._socket.listen()  # so that clients can connect before the thread is up
        self.url = f"ws://127.0.0.1:{self._socket.getsockname()[1]}"
        self._server = Server(Access(self.token, Tokens(folder)), Board, self.hub, services)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def connect(self, session: str, **options: Any) -> Client:
        """Like `pensrv.connect`, to this daemon."""
        return connect(session, url=self.url, token=self.token, **options)

    def replay(self, path: str | Path, session: str | None = None, domain: str | None = None) -> dict[str, Any]:
        """Play a recording or a file of one sketch flat out, and return the session's `{"shapes", "symbols"}`.

        It returns when the last event has been answered. Without a name, the session is a new one. `domain` overrules
        a recording's own.
        """
        reading = self.call(self._replay(Path(path), session or secrets.token_hex(8), domain))
        result: dict[str, Any] = msgspec.to_builtins(reading)
        return result

    def call[T](self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the daemon's own event loop, where it may use `hub`."""
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def stop(self) -> None:
        self._server.stop()
        self._thread.join()
        self._journal.close()
        self._scratch.cleanup()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._server.serve([self._socket]))

    async def _replay(self, path: Path, session: str, domain: str | None) -> Reading:
        reading, chosen = Reading([], []), Configure(domain=msgspec.UNSET if domain is None else domain)
        async with self.connect(session) as client:
            if domain is not None:
                await client.request(chosen)
            for number, source in enumerate(read_sources(path)):
                if number:
                    raise BadFile(path, "expected a recording or a single sketch")
                reading = await replay(client, overruled(events_of(source), chosen))
        return reading


@pytest.fixture
def pensrv_daemon() -> Iterator[Daemon]:
    daemon = Daemon()
    yield daemon
    daemon.stop()
