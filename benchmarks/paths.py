"""Each feature through each interface, on a usual board and on one ten times its size: `python -m benchmarks.paths`."""

import gc
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from time import perf_counter

import aiomqtt
import click
import msgspec
import uvloop
from websockets.asyncio.client import connect

import pensrv
from benchmarks import ink
from benchmarks.rig import PENSRV, Daemon, daemon, show
from pensrv_protocol import messages as m
from pensrv_protocol.codec import JSON, MSGPACK, Codec
from pensrv_protocol.ink import Sketch, Stroke

USUAL = 100  # strokes
TRIES = 3  # the quickest counts

Times = dict[str, float]
Ask = Callable[[list[m.ClientMessage]], Awaitable[None]]  # sends them flat out, and waits for every answer


@dataclass
class Place:
    served: Daemon
    broker_port: int
    folder: Path


class Head(msgspec.Struct):
    type: str
    more: bool = False
    message: str = ""


def asking(codec: Codec, send: Callable[[bytes], Awaitable[None]], receive: Callable[[], Awaitable[bytes]]) -> Ask:
    decode = (msgspec.json if codec is JSON else msgspec.msgpack).Decoder(Head).decode

    async def ask(messages: list[m.ClientMessage]) -> None:
        for message in messages:
            await send(codec.encode(message))
        for _ in messages:
            while (head := decode(await receive())).type not in ("update", "snapshot") or head.more:
                if head.type == "error":
                    raise RuntimeError(head.message)

    return ask


@asynccontextmanager
async def websocket(codec: Codec, place: Place, name: str) -> AsyncIterator[Ask]:
    async with connect(f"{place.served.url}/v1/sessions/{name}", proxy=None, max_queue=None) as link:
        yield asking(codec, partial(link.send, text=codec is JSON), lambda: link.recv(decode=False))


@asynccontextmanager
async def mqtt(place: Place, name: str) -> AsyncIterator[Ask]:
    async def receive() -> bytes:
        return bytes((await anext(client.messages)).payload)

    topic, at_once = f"pensrv/v1/sessions/{name}", [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
    async with aiomqtt.Client("127.0.0.1", place.broker_port, socket_options=at_once) as client:
        await client.subscribe([("pensrv/v1/status", 1), (f"{topic}/out", 1)])
        while await receive() != b"online":
            pass
        yield asking(JSON, partial(client.publish, f"{topic}/in", qos=1), receive)


@asynccontextmanager
async def python_client(place: Place, name: str) -> AsyncIterator[Ask]:
    async def ask(messages: list[m.ClientMessage]) -> None:
        for message in messages:
            if isinstance(message, m.Hello):
                async with join():
                    pass
            elif message is messages[-1] and not isinstance(message, m.Cancel):
                await client.request(message)
            else:
                await client.send(message)

    join = partial(pensrv.connect, name, url=place.served.url, token=place.served.token, ink=True)
    async with join() as client:
        yield ask


async def live(
    interface: Callable[[Place, str], AbstractAsyncContextManager[Ask]], place: Place, strokes: list[Stroke]
) -> Times:
    ids, hello, times = list(map(str, range(len(strokes)))), m.Hello(place.served.token, ink=True), {}
    features: dict[str, list[m.ClientMessage]] = {
        "draw": [m.Ink(id, each.x, each.y, each.t, each.p, end=True) for id, each in zip(ids, strokes)],
        "snapshot": [hello],
        "move all": [m.Transform(ids, (1, 0, 0, 1, 5, 5))],
        "correct a tenth": [m.Correct([id], "text") for id in ids[::10]],
        "undo those": [m.Undo() for _ in ids[::10]],
        "limit labels": [m.Configure(["line", "circle"])],
        "clear": [m.Clear()],
        "undo the clear": [m.Undo()],
        "choose a domain": [m.Configure(None, "flowchart")],
    }
    async with interface(place, secrets.token_hex(8)) as ask:
        await ask([hello])
        for name, messages in features.items():
            began = perf_counter()
            await ask(messages)
            times[name] = perf_counter() - began
    return times


def timed(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


async def library(place: Place, strokes: list[Stroke]) -> Times:
    recognize = partial(pensrv.recognize, msgspec.to_builtins(strokes))
    return {"recognize": timed(recognize), "with a domain": timed(partial(recognize, domain="flowchart"))}


async def http(place: Place, strokes: list[Stroke]) -> Times:
    def post(**more: str) -> None:
        link, headers = HTTPConnection(*place.served.address), {"Authorization": f"Bearer {place.served.token}"}
        link.request("POST", "/v1/recognize", JSON.encode({"strokes": strokes, **more}), headers)
        with link.getresponse() as response:
            if (body := response.read()) and response.status != 200:
                raise RuntimeError(body)

    return {"recognize": timed(post), "with a domain": timed(partial(post, domain="flowchart"))}


async def commands(place: Place, strokes: list[Stroke]) -> Times:
    """Each includes the program's start."""
    path, name = place.folder / "sketch.jsonl", secrets.token_hex(8)
    path.write_bytes(JSON.encode(Sketch(strokes)))
    env = os.environ | {"PENSRV_URL": place.served.url, "PENSRV_TOKEN": place.served.token}
    lines = {
        "recognize": f"recognize {path} --format jsonl",
        "replay --fast": f"replay {path} --fast --session {name}",
        "sessions export": f"sessions export {name}",
    }
    run = partial(subprocess.run, env=env, check=True, capture_output=True)
    state = ["--state-dir", str(place.folder)]
    return {name: timed(partial(run, [*PENSRV, *line.split(), *state])) for name, line in lines.items()}


INTERFACES: dict[str, Callable[[Place, list[Stroke]], Awaitable[Times]]] = {
    "library": library,
    "http": http,
    "commands": commands,
    "json": partial(live, partial(websocket, JSON)),
    "msgpack": partial(live, partial(websocket, MSGPACK)),
    "client": partial(live, python_client),
    "mqtt": partial(live, mqtt),
}


@contextmanager
def mosquitto(folder: Path) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = folder / "mosquitto.conf"
    config.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\nmax_queued_messages 0\n")
    program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
    with subprocess.Popen([program, "-c", config], stderr=subprocess.DEVNULL) as process:
        try:
            yield port
        finally:
            process.terminate()


@click.command()
@click.argument("interfaces", nargs=-1, type=click.Choice(list(INTERFACES)))
def main(interfaces: tuple[str, ...]) -> None:
    """Time these interfaces, or all. Work that grows as the board does takes 10x; more is a gap."""
    small, large = (ink.tiled(ink.boards(), size) for size in (USUAL, 10 * USUAL))
    recognize = partial(pensrv.recognize, msgspec.to_builtins(large))
    recognize()
    gc.freeze()

    async def quickest(interface: str, strokes: list[Stroke]) -> Times:
        tries = [await INTERFACES[interface](place, strokes) for _ in range(TRIES)]
        return {name: min(times[name] for times in tries) for name in tries[0]}

    show("", f"{USUAL} strokes, {10 * USUAL:,} strokes, their ratio; the large one in library calls")
    with tempfile.TemporaryDirectory() as folder, mosquitto(Path(folder)) as port:
        for interface in interfaces or INTERFACES:
            with daemon(mqtt=f"mqtt://127.0.0.1:{port}" if interface == "mqtt" else "") as served:
                place, unit = Place(served, port, Path(folder)), min(timed(recognize) for _ in range(TRIES))
                few, many = (uvloop.run(quickest(interface, strokes)) for strokes in (small, large))
            for name, seconds in many.items():
                times = f"{few[name] * 1e3:7.1f} ms {seconds * 1e3:7.1f} ms"
                show(f"{interface}: {name}", f"{times} {seconds / few[name]:5.1f}x {seconds / unit:6.2f}")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.paths")
