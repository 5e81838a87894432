"""Prints each figure. Times are in echo trips, measured again beside each row, as a machine's pace drifts."""

import asyncio
import gc
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import click
import msgspec
import uvloop
from websockets.asyncio.client import ClientConnection

import pensrv
from benchmarks import ink
from benchmarks.rig import BIG_BOARD, FILE, PENSRV, SHARED, ask, daemon, draw, echo_server, echo_trip, show
from pensrv_drivers.sketches import read_sketches
from pensrv_protocol.ink import Sketch
from pensrv_protocol.messages import Clear, Configure, Erase, Hello, Undo


@dataclass
class Bench:
    echo: ClientConnection
    primitives: list[Sketch]
    boards: list[Sketch]

    async def report(self, name: str, seconds: list[float], worst: bool = False) -> None:
        trip = await echo_trip(self.echo)
        tail = f"worst {max(seconds) / trip:.1f}" if worst else f"p99 {quantiles(seconds, n=100)[98] / trip:.1f}"
        show(name, f"median {median(seconds) / trip:.2f}, {tail} echo trips of {trip * 1e6:.0f} µs")


async def library(bench: Bench) -> None:
    seconds = []
    for strokes in [msgspec.to_builtins(sketch.strokes) for sketch in bench.primitives] * 2:
        began = perf_counter()
        pensrv.recognize(strokes)
        seconds.append(perf_counter() - began)
    await bench.report("library call", seconds[len(bench.primitives) :])  # the first pass warms up


async def pen_up(bench: Bench) -> None:
    with daemon() as served:
        async with served.session() as socket:
            seconds = await draw(socket, ink.tiled(bench.primitives, len(bench.primitives)))
            await bench.report("pen-up to update, lone strokes", seconds)
            await bench.report("an edit with nothing to do", [await ask(socket, Erase([])) for _ in range(2000)])


async def boards(bench: Bench) -> None:
    seconds = []
    with daemon() as served:
        for sketch in bench.boards:
            async with served.session() as socket:
                seconds += await draw(socket, sketch.strokes)
    await bench.report("pen-up to update, replaying boards", seconds)


async def big_board(bench: Bench) -> None:
    with daemon() as served:
        idle = served.resident_mb
        async with served.session("big") as big, served.session() as new:
            await draw(big, ink.tiled(bench.boards, BIG_BOARD))
            show(f"memory for {BIG_BOARD:,} strokes", f"{served.resident_mb - idle:.1f} MB")
            probes = [
                stroke for n, sketch in enumerate(bench.boards[:5]) for stroke in ink.shifted(sketch.strokes, -1 - n)
            ]
            on_big: list[float] = []
            on_new: list[float] = []
            for id, stroke in enumerate(probes, BIG_BOARD):  # in turns, so that drift hits both alike
                for socket, seconds in [(big, on_big), (new, on_new)][:: 1 if id % 2 else -1]:
                    seconds += await draw(socket, [stroke], id)
            show(f"a pen-up after {BIG_BOARD:,} strokes", f"{median(on_big) / median(on_new):.2f}x one on a new board")
            edits = {"snapshot": Hello(ink=True), "clear": Clear(), "undo": Undo(), "configure": Configure(["line"])}
            for name, message in edits.items():
                working = asyncio.create_task(ask(big, message))
                waits = [await ask(new, Erase([]))]
                while not working.done():
                    waits.append(await ask(new, Erase([])))
                held = f"another session waited at most {max(waits) * 1e3:.1f} ms"
                show(f"{name} of that board", f"{working.result() * 1e3:.0f} ms; {held}")


async def hostile(bench: Bench) -> None:
    with daemon() as served:
        for name, strokes in ink.hostile():
            async with served.session() as socket:
                await bench.report(f"pen-up, {name}", await draw(socket, strokes), worst=True)


async def start(bench: Bench) -> None:
    starts = []
    for _ in range(3):
        with daemon() as served:
            starts.append(served.startup_seconds)
            resident = served.resident_mb
    show("start to ready", f"{median(starts):.2f} s")
    show("resident memory when idle", f"{resident:.0f} MB")
    importing = [sys.executable, "-c", "from pensrv import connect"]
    for name, command in (("pensrv --help", [*PENSRV, "--help"]), ("importing the client", importing)):
        seconds = []
        for _ in range(7):
            began = perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            seconds.append(perf_counter() - began)
        show(name, f"{median(seconds):.3f} s")


async def first_start(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as empty, daemon(compile_cache=Path(empty)) as served:
        show("start to ready, compiling", f"{served.startup_seconds:.1f} s")


ROWS = {
    row.__name__.replace("_", "-"): row for row in (library, pen_up, boards, big_board, hostile, start, first_start)
}


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--primitives", type=FILE, help="A sketch file of lone strokes.")
@click.option("--boards", "pages", type=FILE, help="A sketch file of whole pages.")
def main(rows: tuple[str, ...], primitives: Path | None, pages: Path | None) -> None:
    """Measure these rows, or all. Without the files, they come from $PENSRV_SHARED/ink/dev."""
    if SHARED:
        primitives, pages = primitives or SHARED / "primitives.jsonl.gz", pages or SHARED / "boards.jsonl.gz"
    if not primitives or not pages:
        raise click.UsageError("give --primitives and --boards, or set PENSRV_SHARED")
    sketches = list(read_sketches(primitives)), list(read_sketches(pages))
    gc.freeze()  # so that the test data does not slow the collections of the code under test

    async def run() -> None:
        async with echo_server() as echo:
            for row in rows or ROWS:
                await ROWS[row](Bench(echo, *sketches))

    uvloop.run(run())


main(prog_name="python -m benchmarks")
