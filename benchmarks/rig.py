"""The processes under measurement, and plain websocket clients of them."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter

import click
from websockets.asyncio.client import ClientConnection, connect

from pensrv_protocol.codec import JSON
from pensrv_protocol.ink import Stroke
from pensrv_protocol.messages import Hello, Ink, Message

PENSRV = [sys.executable, "-m", "pensrv"]
BIG_BOARD = 10_000
SHARED = Path(os.environ["PENSRV_SHARED"]) / "ink" / "dev" if os.environ.get("PENSRV_SHARED") else None
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def show(name: str, figure: str) -> None:
    print(f"{name:<48}{figure}", flush=True)


@dataclass
class Daemon:
    url: str
    token: str
    pid: int
    startup_seconds: float

    @property
    def address(self) -> tuple[str, int]:
        return "127.0.0.1", int(self.url.rpartition(":")[2])

    @property
    def resident_mb(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.pid)])) * 1024 / 1e6

    def usage(self) -> tuple[float, int]:
        """Its threads' seconds on a processor, and how often one was given a processor. Linux only."""
        threads = [(task / "schedstat").read_text().split() for task in Path(f"/proc/{self.pid}/task").iterdir()]
        return sum(int(thread[0]) for thread in threads) / 1e9, sum(int(thread[2]) for thread in threads)

    @asynccontextmanager
    async def session(self, name: str | None = None, ink: bool = False) -> AsyncIterator[ClientConnection]:
        async with connect(
            f"{self.url}/v1/sessions/{name or secrets.token_hex(8)}", proxy=None, max_queue=None
        ) as socket:
            await socket.send(JSON.encode(Hello(self.token, ink=ink)), text=True)
            while b'"more":true' in await socket.recv(decode=False):
                pass
            yield socket


@contextmanager
def daemon(
    compile_cache: Path | None = None,
    state_dir: Path | None = None,
    program: list[str] = PENSRV,
    device: str = "none",
    stdin: int | None = None,
    pinned: bool = False,
    mqtt: str = "",
) -> Iterator[Daemon]:
    """If `pinned`, all its threads share one core. That needs Linux."""
    token, began = secrets.token_hex(), perf_counter()
    env = os.environ | {"PENSRV_TOKEN": token} | ({"NUMBA_CACHE_DIR": str(compile_cache)} if compile_cache else {})
    command = [*program, "serve", "--host", "127.0.0.1", "--port", "0", "--device", device, "--mqtt", mqtt]
    if pinned:
        command[:0] = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(
            [*command, "--state-dir", state_dir or scratch], env=env, stdin=stdin, stderr=subprocess.PIPE, text=True
        ) as process,
    ):
        try:
            line = "no output"
            for line in process.stderr or ():
                if ready := re.search(r"ready at (ws://[^/]+)", line):
                    yield Daemon(ready[1], token, process.pid, perf_counter() - began)
                    return
            raise RuntimeError(f"the daemon did not start: {line}")
        finally:
            process.terminate()


@asynccontextmanager
async def echo_server() -> AsyncIterator[ClientConnection]:
    with subprocess.Popen([sys.executable, "-m", "benchmarks.echo"], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            port = int(process.stdout.readline())
            async with connect(f"ws://127.0.0.1:{port}", proxy=None, compression=None) as socket:
                yield socket
        finally:
            process.terminate()


async def echo_trip(socket: ClientConnection) -> float:
    """The median round trip of 64 bytes, in seconds."""
    trips = []
    for _ in range(2000):
        began = perf_counter()
        await socket.send("e" * 64)
        await socket.recv()
        trips.append(perf_counter() - began)
    return median(trips)


async def ask(socket: ClientConnection, message: Message) -> float:
    """Seconds from sending a message to having its whole answer."""
    frame = JSON.encode(message)
    began = perf_counter()
    await socket.send(frame, text=True)
    while b'"more":true' in (answer := await socket.recv(decode=False)) or answer.startswith(b'{"type":"saved"'):
        pass
    seconds = perf_counter() - began
    if answer.startswith(b'{"type":"error"'):
        raise RuntimeError(answer.decode())
    return seconds


async def draw(socket: ClientConnection, strokes: list[Stroke], first_id: int = 0) -> list[float]:
    """Each stroke goes whole in its pen-up, as JSON: the dearest way. Returns the seconds to each update."""
    inks = (Ink(str(id), s.x, s.y, s.t, s.p, end=True) for id, s in enumerate(strokes, first_id))
    return [await ask(socket, ink) for ink in inks]
