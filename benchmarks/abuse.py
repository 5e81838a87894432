"""Mocks of one abusive client, for the daemon that the benchmark has started. Each runs in a process of its own."""

import asyncio
import math
import multiprocessing
import re
import socket
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, count, cycle, repeat
from multiprocessing.connection import Connection

import uvloop
from msgspec.structs import replace

from benchmarks.crowd import greeting
from benchmarks.rig import Daemon
from benchmarks.scripts import frame_of, framed
from pensrv_protocol.codec import JSON
from pensrv_protocol.ink import MAX_POINTS, Stroke
from pensrv_protocol.messages import Clear, Configure, Hello, Ink, Transform, Undo

MANY = 200
ANSWER = re.compile(rb'\{"type":"(?:error","code":")?(\w+)"')


class Abuser:
    def __init__(self, served: Daemon, strokes: list[Stroke]) -> None:
        self.served, self.strokes = served, strokes
        self.inks = [JSON.encode(Ink("@", each.x, each.y, each.t, each.p, end=True)) for each in strokes]
        self.met: Counter[str] = Counter()  # the daemon's answers by kind, and how often it stopped reading
        self._ids = count()

    def drawn(self, inks: Iterable[bytes]) -> Iterator[bytes]:
        return (framed(ink.replace(b"@", b"a%d" % next(self._ids), 1)) for ink in inks)

    async def pour(self, session: str, frames: Iterable[bytes], read: bool = True) -> None:
        """Send them as fast as the daemon takes them. It ends at the first answer after the last."""
        reader, writer = await asyncio.open_connection(*self.served.address)
        with closing(writer):
            # Filling megabytes of buffers would take the processor from the daemon, and not test it.
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**16)
            request, hello = greeting(self.served, session, ink=True)
            writer.write(request)
            await reader.readuntil(b"\r\n\r\n")
            writer.write(hello)
            self.met["connection"] += 1
            async with asyncio.TaskGroup() as group:
                reading = group.create_task(self._read(reader if read else asyncio.StreamReader()))
                for frame in frames:
                    writer.write(frame)
                    if writer.transport.get_write_buffer_size():
                        self.met["back-pressure"] += 1
                        await writer.drain()
                    await asyncio.sleep(0)
                reading.cancel()
            await reader.read(1)

    async def _read(self, reader: asyncio.StreamReader) -> None:
        while data := await reader.read(2**20):
            self.met.update(kind.decode() for kind in ANSWER.findall(data))

    async def post(self, body: bytes) -> None:
        head = f"Host: 127.0.0.1\r\nAuthorization: Bearer {self.served.token}\r\nContent-Length: {len(body)}"
        reader, writer = await asyncio.open_connection(*self.served.address)
        with closing(writer):
            writer.write(f"POST /v1/recognize HTTP/1.1\r\n{head}\r\nConnection: close\r\n\r\n".encode() + body)
            self.met[f"status {(await reader.read()).split(maxsplit=2)[1].decode()}"] += 1


async def flood(abuser: Abuser) -> None:
    await abuser.pour("abuse", abuser.drawn(cycle(abuser.inks)))


async def huge_strokes(abuser: Abuser) -> None:
    steps = range(MAX_POINTS)
    x, y = ([round(900 * math.sin(step * pace), 4) for step in steps] for pace in (0.031, 0.017))
    ink = Ink("@", x, y, [1.8e12 + step for step in steps], [0.123456] * MAX_POINTS, end=True)
    await abuser.pour("abuse", abuser.drawn(repeat(JSON.encode(ink))))


async def open_strokes(abuser: Abuser) -> None:
    unfinished = (ink.replace(b',"end":true', b"") for ink in cycle(abuser.inks))
    await abuser.pour("abuse", abuser.drawn(unfinished))


async def many_sessions(abuser: Abuser) -> None:
    """It floods each."""
    await asyncio.gather(*(abuser.pour(f"abuse{n}", abuser.drawn(cycle(abuser.inks))) for n in range(MANY)))


async def many_connections(abuser: Abuser) -> None:
    """Each opens a new session, draws a stroke and leaves."""
    names = count()

    async def come_and_go() -> None:
        while True:
            with suppress(ConnectionError, asyncio.IncompleteReadError):
                await abuser.pour(f"abuse{next(names)}", abuser.drawn(abuser.inks[:1]))

    await asyncio.gather(*(come_and_go() for _ in range(MANY)))


async def never_reading(abuser: Abuser) -> None:
    """It draws, and keeps asking for the whole board."""
    again = frame_of(Hello(ink=True))
    await abuser.pour("abuse", (frame + again for frame in abuser.drawn(cycle(abuser.inks))), read=False)


async def heavy_edits(abuser: Abuser) -> None:
    ids = [f"a{number}" for number in range(len(abuser.inks))]
    edits = Transform(ids, (1, 0, 0, 1, 5, 5)), Clear(), Undo(), Configure(["line"]), Undo()
    await abuser.pour("abuse", chain(abuser.drawn(abuser.inks), cycle(map(frame_of, edits))))


async def posts(abuser: Abuser) -> None:
    """Twenty at a time, of one stroke and of a thousand."""

    async def keep_posting(strokes: list[Stroke]) -> None:
        body = JSON.encode({"strokes": [replace(stroke, meta=None) for stroke in strokes]})
        while True:
            await abuser.post(body)

    await asyncio.gather(*(keep_posting(abuser.strokes[:size]) for size in (1, 1000) * 10))


Abuse = Callable[[Abuser], Awaitable[None]]
ABUSES: dict[str, Abuse] = {
    each.__name__.replace("_", "-"): each
    for each in (flood, huge_strokes, open_strokes, many_sessions, many_connections, never_reading, heavy_edits, posts)
}


@contextmanager
def abusing(served: Daemon, name: str, strokes: list[Stroke]) -> Iterator[Counter[str]]:
    """Afterwards, the counter holds what the abuser met."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_abuse, args=(served, name, strokes, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        met: Counter[str] = ours.recv()
        yield met
        ours.send(None)
        met.update(ours.recv())
    finally:
        process.kill()
        process.join()


def _abuse(served: Daemon, name: str, strokes: list[Stroke], pipe: Connection) -> None:
    def report() -> None:
        pipe.recv()
        pipe.send(abuser.met)

    async def run() -> None:
        pipe.send(abuser.met)
        asyncio.get_running_loop().add_reader(pipe.fileno(), report)
        await ABUSES[name](abuser)

    abuser = Abuser(served, strokes)
    uvloop.run(run())
