"""What durable sessions cost, and whether they keep their word. It needs Linux."""

import asyncio
import gc
import os
import random
import re
import signal
import sys
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import click
import uvloop
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from benchmarks import ink
from benchmarks.rig import BIG_BOARD, FILE, SHARED, Daemon, ask, daemon, draw, show
from pensrv_clients.mirror import Mirror
from pensrv_drivers.sketches import read_sketches
from pensrv_protocol.codec import JSON
from pensrv_protocol.ink import Sketch, Stroke
from pensrv_protocol.messages import Erase, Error, Hello, Ink

IDLE_SECONDS = 10


async def latency(boards: list[Sketch], **_: object) -> None:
    """Two daemons take the same strokes in turns, so that drift hits both alike.

    A turn is many strokes long, or what one daemon does after its answer would be billed to the other.
    """
    with daemon() as on, daemon(program=[sys.executable, "-m", "benchmarks.forgetful"]) as off:
        for pace, pause, count, turn in (("flat out", 0.0, 8000, 400), ("50 a second", 0.02, 600, 10)):
            seconds: tuple[list[float], list[float]] = [], []
            strokes = ink.tiled(boards, count)
            async with on.session() as first, off.session() as second:
                for start in range(0, count, turn):
                    for socket, times in list(zip((first, second), seconds))[:: 1 if start // turn % 2 else -1]:
                        for id in range(start, start + turn):
                            times += await draw(socket, [strokes[id]], id)
                            await asyncio.sleep(pause)
            (mid, tail), (mid_off, tail_off) = ((median(times), quantiles(times, n=100)[98]) for times in seconds)
            show(f"pen-up, journal on / off, {pace}", f"median {mid / mid_off:.2f}x, p99 {tail / tail_off:.2f}x")


async def reopen(boards: list[Sketch], **_: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with daemon(state_dir=Path(folder)) as served:
            async with served.session("big") as big:
                await draw(big, ink.tiled(boards, BIG_BOARD))
                await asyncio.sleep(1)
            os.kill(served.pid, signal.SIGKILL)
        show(
            f"journal of {BIG_BOARD:,} strokes", f"{sum(p.stat().st_size for p in Path(folder).iterdir()) / 1e6:.0f} MB"
        )
        for with_ink in (False, True):
            with daemon(state_dir=Path(folder)) as served:
                async with served.session() as other:
                    opening = asyncio.create_task(_open_and_draw(served, with_ink))
                    waits: list[float] = []
                    while not opening.done():
                        waits += await draw(
                            other, [Stroke([300.0 * len(waits), 300.0 * len(waits) + 90], [0, 0])], len(waits)
                        )
                        await asyncio.sleep(0.01)
            shown, drawn = opening.result()
            show(
                f"reopening it, {'with' if with_ink else 'without'} ink",
                f"snapshot {shown:.2f} s, first update {drawn:.2f} s",
            )
            show(
                "  another session's pen meanwhile",
                f"median {median(waits) * 1e3:.1f} ms, worst {max(waits) * 1e3:.1f} ms",
            )


async def _open_and_draw(served: Daemon, with_ink: bool) -> tuple[float, float]:
    began = perf_counter()
    async with served.session("big", with_ink) as big:
        shown = perf_counter() - began
        await ask(big, Ink(f"probe {with_ink}", [0, 90], [0, 0], end=True))
        return shown, perf_counter() - began


async def idle(boards: list[Sketch], **_: object) -> None:
    with daemon() as served:
        async with served.session() as socket:
            await draw(socket, boards[0].strokes)
            await asyncio.sleep(1)
            before = _activity(served.pid)
            await asyncio.sleep(IDLE_SECONDS)
            wakes, nanoseconds = (now - then for now, then in zip(_activity(served.pid), before))
            await ask(socket, Erase([]))
    show(
        f"idle for {IDLE_SECONDS} s, with a client",
        f"{wakes} wake-ups, {nanoseconds / 1e7 / IDLE_SECONDS:.3f}% of a core",
    )


def _activity(pid: int) -> tuple[int, int]:
    """How often any thread has gone to sleep, and for how many nanoseconds they have run."""
    threads = list(Path(f"/proc/{pid}/task").iterdir())
    switches = (re.findall(r"ctxt_switches:\s*(\d+)", (thread / "status").read_text()) for thread in threads)
    ran = (int((thread / "schedstat").read_text().split()[0]) for thread in threads)
    return sum(int(number) for numbers in switches for number in numbers), sum(ran)


async def kills(boards: list[Sketch], lives: int, state_dir: Path | None) -> None:
    """Each daemon checks the session of the one before it, then draws a new one until it is killed."""
    chance, strokes = random.Random(0), ink.tiled(boards, 5000)
    promised = [0] * (lives + 1)
    lost = refusals = 0
    with tempfile.TemporaryDirectory(dir=state_dir) as folder:
        for life in range(lives + 1):
            with daemon(state_dir=Path(folder)) as served:
                for earlier in range(life)[-1 if life < lives else 0 :]:  # the last checks them all again
                    lost += await _missing(served, str(earlier), strokes[: promised[earlier]])
                if life < lives:
                    async with served.session(str(life)) as socket:
                        asyncio.get_running_loop().call_later(
                            chance.uniform(0, 0.25), os.kill, served.pid, signal.SIGKILL
                        )
                        promised[life], refused = await _draw_until_killed(socket, strokes)
                        refusals += refused
    show(f"{lives} kills", f"{lost} of {sum(promised):,} saved strokes lost; the disk was full in {refusals} lives")


async def _draw_until_killed(socket: ClientConnection, strokes: list[Stroke]) -> tuple[int, bool]:
    mirror, refused = Mirror(), False
    with suppress(ConnectionClosed):
        await socket.send(JSON.encode(Hello()), text=True)
        for id, s in enumerate(strokes):
            await socket.send(JSON.encode(Ink(str(id), s.x, s.y, s.t, s.p, end=True)), text=True)
            while mirror.rev <= id:
                refused |= isinstance(mirror.apply(JSON.decode_server(await socket.recv(decode=False))), Error)
        await socket.wait_closed()
    return mirror.saved, refused


async def _missing(served: Daemon, name: str, strokes: list[Stroke]) -> int:
    mirror = Mirror()
    async with served.session(name) as socket:
        await socket.send(JSON.encode(Hello(ink=True)), text=True)
        while not mirror.epoch:
            mirror.apply(JSON.decode_server(await socket.recv(decode=False)))
    kept = {id: (s.x, s.y, s.t, s.p) for id, s in mirror.strokes.items()}
    return sum(kept.get(str(id)) != (s.x, s.y, s.t, s.p) for id, s in enumerate(strokes))


ROWS: dict[str, Callable[..., Awaitable[None]]] = {row.__name__: row for row in (latency, reopen, idle, kills)}


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)))
@click.option(
    "--boards", type=FILE, default=SHARED and SHARED / "boards.jsonl.gz", help="A sketch file of whole pages."
)
@click.option("--kills", "lives", default=200, show_default=True, help="How many daemons to kill.")
@click.option("--disk", type=click.Path(file_okay=False, path_type=Path), help="Where they write: try a tiny tmpfs.")
def main(rows: tuple[str, ...], boards: Path | None, lives: int, disk: Path | None) -> None:
    """Measure these rows, or all. Without --boards, the ink comes from $PENSRV_SHARED/ink/dev."""
    if not boards:
        raise click.UsageError("give --boards, or set PENSRV_SHARED")
    sketches = list(read_sketches(boards))
    gc.freeze()  # so that the client's pauses are not taken for the daemon's

    async def run() -> None:
        for row in rows or ROWS:
            await ROWS[row](sketches, lives=lives, state_dir=disk)

    uvloop.run(run())


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.journal")
