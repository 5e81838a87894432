"""Whether a cluster keeps its word through faults, and how soon its pens draw again. It needs Linux."""

import asyncio
import logging
import os
import random
import secrets
import signal
import tempfile
from collections import defaultdict
from contextlib import AsyncExitStack, suppress
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from time import perf_counter

import click
import uvloop

from benchmarks import ink
from benchmarks.rig import FILE, SHARED, show
from pensrv.cluster.loopback import Loopback, healthy
from pensrv.cluster.members import Member
from pensrv_clients.client import Client, connect
from pensrv_drivers.sketches import read_sketches
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import Sketch, Stroke

PENS = 12  # so that each daemon has some
PAUSE_SECONDS = 0.25
TRY_SECONDS = 0.005
FAULTS = [
    ("daemon killed", "daemons", signal.SIGKILL),
    ("NATS server killed", "servers", signal.SIGKILL),
    ("daemon frozen", "daemons", signal.SIGSTOP),
    ("daemon killed", "daemons", signal.SIGKILL),
    ("NATS server frozen", "servers", signal.SIGSTOP),
    ("daemon killed", "daemons", signal.SIGKILL),
    ("daemon stopped", "daemons", signal.SIGTERM),
    ("NATS server killed", "servers", signal.SIGKILL),
    ("daemon frozen", "daemons", signal.SIGSTOP),
    ("HAProxy killed", "fronts", signal.SIGKILL),
]

type Times = tuple[float, float]


class Pen:
    """It draws in a session of its own, and nudges the first stroke, which shows an edit that is made twice."""

    def __init__(self, client: Client, strokes: list[Stroke]) -> None:
        self.client, self.strokes = client, strokes
        self.drawn = self.nudges = 0
        self.going = True

    async def draw(self) -> None:
        id, self.drawn = self.drawn, self.drawn + 1
        stroke = self.strokes[id]
        await self.client.draw(stroke.x, stroke.y, t=stroke.t, p=stroke.p, stroke=str(id))

    async def keep_drawing(self) -> None:
        for turn in count():
            await asyncio.sleep(PAUSE_SECONDS * random.uniform(0.5, 1.5))
            if not self.going:
                return
            if turn % 4:
                await self.draw()
            else:
                await self.client.transform(["0"], [1, 0, 0, 1, 1, 0])
                self.nudges += 1

    async def recovery(self, since: float) -> Times:
        """Seconds until a new stroke is answered, and until it is saved."""
        await self.draw()
        answered, mirror = perf_counter() - since, self.client.mirror
        epoch, rev = mirror.epoch, mirror.rev
        while mirror.epoch == epoch and mirror.saved < rev:
            await asyncio.sleep(TRY_SECONDS)
        if mirror.epoch != epoch:
            await self.flush()
        return answered, perf_counter() - since

    async def flush(self) -> None:
        while True:
            with suppress(Refused):  # a long election is reported
                return await self.client.flush()
            await asyncio.sleep(TRY_SECONDS)

    def audit(self, reader: Client) -> tuple[int, int]:
        """How many saved changes are lost, and how many doubled. Each takes one revision."""
        kept = reader.mirror.strokes
        lost = sum(str(id) not in kept or kept[str(id)].y != self.strokes[id].y for id in range(self.drawn))
        nudged = round(kept["0"].x[0] - self.strokes[0].x[0]) if "0" in kept else 0
        return lost + max(0, self.nudges - nudged), max(
            0, nudged - self.nudges, reader.mirror.rev - len(kept) - self.nudges
        )


async def strike(cluster: Loopback, pens: list[Pen], member: Member, how: signal.Signals) -> Times:
    """One fault and its repair. Returns the slowest pen's recovery."""
    began, alone = perf_counter(), member in cluster.fronts
    member.process.send_signal(how)
    if how == signal.SIGKILL:
        await asyncio.to_thread(member.process.wait)
    while how == signal.SIGTERM and await asyncio.to_thread(healthy, member.port):
        await asyncio.sleep(TRY_SECONDS)
    if alone:
        member.start()
    answered, saved = zip(*await asyncio.gather(*(pen.recovery(began) for pen in pens)))
    if how == signal.SIGSTOP:
        member.process.send_signal(signal.SIGCONT)
    await mend(cluster, [] if alone or how == signal.SIGSTOP else [member])
    return max(answered), max(saved)


async def mend(cluster: Loopback, ended: list[Member]) -> None:
    for member in ended:
        await asyncio.to_thread(member.process.wait)
        member.start()
    await asyncio.to_thread(cluster.wait_for, [*cluster.daemons, *cluster.fronts])
    await asyncio.sleep(1)  # for HAProxy to notice


async def measure(cluster: Loopback, token: str, boards: list[Sketch], faults: int, size: int) -> None:
    """Each round of faults has new sessions, as a takeover takes longer the more ink there is."""
    chance, strokes = random.Random(0), ink.tiled(boards, size + 200 * len(FAULTS))
    join = partial(connect, url=cluster.url, token=token, ink=True)
    times: dict[str, list[Times]] = defaultdict(list)
    tallies = []
    for done in range(0, faults, len(FAULTS)):
        names = [f"pen{done}-{number}" for number in range(PENS)]
        async with AsyncExitStack() as clients:
            pens = [Pen(await clients.enter_async_context(join(name)), strokes) for name in names]
            for _ in range(size):
                await asyncio.gather(*(pen.draw() for pen in pens))
            drawing = [asyncio.create_task(pen.keep_drawing()) for pen in pens]
            for fault, group, how in FAULTS[: faults - done]:
                for name in names:  # this takes a session back to its own daemon, if that has returned
                    async with join(name, ink=False):
                        pass
                await asyncio.gather(*(pen.recovery(0) for pen in pens))
                await asyncio.sleep(chance.uniform(0.5, 1))
                times[fault].append(await strike(cluster, pens, chance.choice(getattr(cluster, group)), how))
            for pen in pens:
                pen.going = False
            await asyncio.gather(*drawing)
            await asyncio.gather(*(pen.flush() for pen in pens))
        for daemon in cluster.daemons:  # so that only the journal can answer
            daemon.process.kill()
        await mend(cluster, cluster.daemons)
        for pen, name in zip(pens, names):
            async with join(name) as reader:
                tallies.append((*pen.audit(reader), pen.drawn, pen.nudges))
    lost, doubled, drawn, nudges = map(sum, zip(*tallies))
    show(f"{faults} faults", f"{lost} lost and {doubled} doubled, of {drawn:,} saved strokes and {nudges:,} edits")
    show("strokes in a session", f"from {size:,} to {drawn // len(tallies):,}")
    for fault, rows in times.items():
        figures = (f"median {median(column):.2f} s, worst {max(column):.2f} s" for column in zip(*rows))
        show(f"{fault} ({len(rows)}), the slowest pen", "drawing again: {}; saved again: {}".format(*figures))


@click.command()
@click.option(
    "--boards", type=FILE, default=SHARED and SHARED / "boards.jsonl.gz", help="A sketch file of whole pages."
)
@click.option("--faults", default=30, show_default=True, help="How many to cause, one after another.")
@click.option("--strokes", type=click.IntRange(1), default=1, show_default=True, help="In each session at the start.")
def main(boards: Path | None, faults: int, strokes: int) -> None:
    """Twelve pens draw on three daemons through the faults. Without --boards, the ink is $PENSRV_SHARED/ink/dev's."""
    if not boards:
        raise click.UsageError("give --boards, or set PENSRV_SHARED")
    logging.getLogger("pensrv.client").setLevel(logging.ERROR)
    token = secrets.token_hex()
    with tempfile.TemporaryDirectory() as folder, Loopback(Path(folder)) as cluster:
        env = {name: "" for name in os.environ if name.startswith("PENSRV_")}
        env |= {"PENSRV_CONFIG": os.devnull, "PENSRV_STATE_DIR": folder, "PENSRV_DEVICE": "none", "PENSRV_TOKEN": token}
        cluster.start(3, 0, env)
        uvloop.run(measure(cluster, token, list(read_sketches(boards)), faults, strokes))


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.cluster")
