"""A daemon under load, with its journal on: `python -m benchmarks.load`. Linux only."""

import gc
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from statistics import mean, median, quantiles
from time import perf_counter, process_time

import click
import uvloop

from benchmarks import ink
from benchmarks.abuse import ABUSES, abusing
from benchmarks.crowd import Actor, Crowd
from benchmarks.rig import Daemon, daemon, echo_server, echo_trip, show
from benchmarks.scripts import Move, Script, frame_of, script_of
from pensrv.server.daemon import allow_many_connections
from pensrv_protocol.messages import Clear, Redo, Undo

WARM_SECONDS = 3
BUSY_PENS = 4

seconds_option = click.option("--seconds", type=click.FloatRange(1, 600), default=15, show_default=True)
names = (f"load{number}" for number in count())


@dataclass
class Run:
    delays: list[list[float]]  # by client
    daemon_load: float  # in cores
    own_load: float

    @property
    def pooled(self) -> list[float]:
        return list(chain.from_iterable(self.delays))

    def __str__(self) -> str:
        return f"{len(self.pooled):,} updates; daemon {self.daemon_load:.0%} of a core, generator {self.own_load:.0%}"


def p99(delays: list[float]) -> float:
    return quantiles(delays, n=100, method="inclusive")[98]


def trip_seconds() -> float:
    async def measure() -> float:
        async with echo_server() as echo:
            return await echo_trip(echo)

    return uvloop.run(measure())


def moves_from(script: Script, first: int) -> Iterator[Move]:
    return chain.from_iterable(chain(script[first:], script[:first]))


def drive(served: Daemon, script: Script, seconds: float, sessions: int, pens: int = 1, subscribers: int = 0) -> Run:
    """So many sessions, each with so many pens and subscribers. All ask for the others' ink, as whiteboards do."""
    dice, marks = random.Random(0), list[tuple[float, float]]()

    def measure() -> Actor:
        for when in (begin, end):
            yield when
            marks.append((served.usage()[0], process_time()))

    with Crowd(served) as crowd:
        drawing = []
        for _ in range(sessions):
            name, due = next(names), dict[bytes, float]()
            drawing += [crowd.join(name, due, ink=True) for _ in range(pens + subscribers)][:pens]
        now = perf_counter()
        begin, end = now + WARM_SECONDS, now + WARM_SECONDS + seconds
        for number, pen in enumerate(drawing):
            crowd.add(pen.draw(moves_from(script, number * len(script) // len(drawing)), now + dice.random(), end))
        crowd.add(measure())
        crowd.run()
        delays = [[delay for due, delay in member.delays if due > begin] for member in crowd.members.values()]
    return Run(delays, *((after - before) / seconds for before, after in zip(*marks)))


@click.group()
@click.pass_context
def main(context: click.Context) -> None:
    """Each person sends 30 messages and 2 strokes a second, from the boards of $PENSRV_SHARED or generated ones."""
    allow_many_connections()
    context.obj = script_of(ink.boards())
    gc.disable()  # so that our pauses are not taken for the daemon's


@main.command()
@click.argument("counts", nargs=-1, type=click.IntRange(1, 2000))
@seconds_option
@click.pass_obj
def people(script: Script, counts: tuple[int, ...], seconds: float) -> None:
    """So many people draw at once, each in a session of their own."""
    for number in counts or (100, 200, 400):
        with daemon(pinned=True) as served:
            trip, run = trip_seconds(), drive(served, script, seconds, number)
        figures = f"median {median(run.pooled) / trip:.0f}, p99 {p99(run.pooled) / trip:.0f}"
        show(f"{number:,} people drawing", f"{figures} echo trips of {trip * 1e6:.0f} µs ({run})")


@main.command()
@click.argument("counts", nargs=-1, type=click.IntRange(1, 5000))
@seconds_option
@click.pass_obj
def subscribers(script: Script, counts: tuple[int, ...], seconds: float) -> None:
    """So many follow the live ink and the updates of a session in which four people draw."""
    for number in counts or (200, 1000):
        with daemon(pinned=True) as served:
            trip, run = trip_seconds(), drive(served, script, seconds, 1, BUSY_PENS, number)
        figures = f"median {median(run.pooled) / trip:.0f}, the worst one's p99 {max(map(p99, run.delays)) / trip:.0f}"
        show(f"{number:,} subscribers", f"{figures} echo trips of {trip * 1e6:.0f} µs ({run})")


@main.command()
@click.argument("kinds", nargs=-1, type=click.Choice(list(ABUSES)))
@click.option("--people", "number", type=click.IntRange(1, 2000), default=50, show_default=True)
@seconds_option
@click.pass_obj
def abuse(script: Script, kinds: tuple[str, ...], number: int, seconds: float) -> None:
    """People draw the same ink twice on a new daemon: undisturbed, and then beside an abusive client."""
    strokes = ink.tiled(ink.boards(), 2000)
    for kind in kinds or ABUSES:
        with daemon(pinned=True) as served:
            calm = p99(drive(served, script, seconds, number).pooled)
            with abusing(served, kind, strokes) as met:
                beside = p99(drive(served, script, seconds, number).pooled)
            memory = served.resident_mb
        answers = ", ".join(f"{times:,} {answer}" for answer, times in met.most_common())
        figures = f"{beside / calm:.2f}x ({calm * 1e3:.1f} to {beside * 1e3:.1f} ms; {memory:.0f} MB)"
        show(f"others' p99 beside {kind}", f"{figures}; it met {answers}")


@main.command()
@click.option("--minutes", type=click.FloatRange(0.1, 600), default=20, show_default=True)
@click.option("--warm-up", type=click.FloatRange(0, 60), default=5, show_default=True, help="Minutes before those.")
@click.option("--people", "number", type=click.IntRange(1, 2000), default=20, show_default=True)
@click.pass_obj
def soak(script: Script, minutes: float, warm_up: float, number: int) -> None:
    """People draw for a while, undo, redo, perhaps clear, and leave. One in three goes back to an earlier session."""
    dice, sizes = random.Random(0), list[float]()
    edits = [Move(0.3, frame_of(edit)) for edit in (Undo(), Redo(), Clear())]

    def person() -> Actor:
        past: list[tuple[str, int]] = []
        while (now := perf_counter()) < end:
            back = len(past) > 3 and dice.random() < 1 / 3
            name, first = past.pop(dice.randrange(len(past))) if back else (next(names), dice.randrange(len(script)))
            past = past[-6:] if back else [*past[-6:], (name, (first + 200) % len(script))]
            pen, watcher = crowd.join(name, {}), crowd.join(name, {}, ink=True)
            yield from pen.draw(moves_from(script, first), now, min(end, now + dice.uniform(10, 40)))
            crowd.part(watcher)
            yield from pen.draw(edits[: dice.choice((2, 3))], perf_counter(), end)
            yield perf_counter() + dice.random()
            crowd.part(pen)

    def weigh() -> Actor:
        for step in range(200):
            yield begin + (end - begin) * step / 200
            sizes.append(served.resident_mb)

    with daemon(pinned=True) as served, Crowd(served) as crowd:
        begin = perf_counter() + 60 * warm_up
        end = begin + 60 * minutes
        for actor in (weigh(), *(person() for _ in range(number))):
            crowd.add(actor)
        crowd.run()
    tenths = [mean(sizes[start : start + 20]) for start in range(0, 200, 20)]
    course = " ".join(f"{size:.1f}" for size in tenths)
    show(f"memory growth over {minutes:g} minutes", f"{tenths[-1] / tenths[0] - 1:+.1%} (by tenths, in MB: {course})")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.load")
