"""Live symbols: how soon they come, how steady they are, and whether their confidences are true."""

from collections import defaultdict
from statistics import median, quantiles

import uvloop
from msgspec.structs import replace

from benchmarks import ink
from benchmarks.rig import SHARED, ask, daemon, draw, echo_server, echo_trip, show
from pensrv_drivers.sketches import read_sketches
from pensrv_protocol.ink import Sketch
from pensrv_protocol.messages import Configure
from pensrv_recognizer.board import Board
from pensrv_recognizer.symbols.domain import SHIPPED, load
from pensrv_recognizer.symbols.scoring import Score
from pensrv_recognizer.training.composers import compose

FILES = {"circuit": "circuits", "logic": "logic", "flowchart": "flowcharts"}
FULL_BOARD = 2_000


async def speed(name: str, sketches: list[Sketch]) -> None:
    with daemon() as served:
        async with echo_server() as echo, served.session() as full:
            await ask(full, Configure(domain=name))
            await draw(full, ink.tiled(sketches, FULL_BOARD))
            on_new: list[float] = []
            on_full: list[float] = []
            for page, sketch in enumerate(sketches, 1):  # in turns, so that drift hits both alike
                strokes = ink.shifted(sketch.strokes, -page)
                async with served.session() as new:
                    await ask(new, Configure(domain=name))
                    on_new += await draw(new, strokes)
                if len(on_full) < FULL_BOARD / 2:
                    on_full += await draw(full, strokes, FULL_BOARD + len(on_full))
            trip = await echo_trip(echo)
    middle, tail = median(on_new) / trip, quantiles(on_new, n=100)[98] / trip
    show(f"{name}: pen-up to update", f"median {middle:.1f}, p99 {tail:.1f} echo trips of {trip * 1e6:.0f} µs")
    show(f"{name}: after {FULL_BOARD:,} strokes", f"{median(on_full) / median(on_new[: len(on_full)]):.2f}x")


def steadiness(name: str, sketches: list[Sketch]) -> None:
    """A symbol flickers if it was finished and read right, later read wrong, and in the end is right again."""
    domain, bins = load(SHIPPED / f"{name}.npz"), defaultdict[int, list[float]](list)
    loose, right_at_last, flickered = domain.vocabulary.loose, 0, 0
    for sketch in sketches:
        board, history = Board(), defaultdict[int, str](str)
        board.use(domain)
        for order, stroke in enumerate(sketch.strokes):
            board.put(str(order), stroke, order)
            for _ in board.settle():
                pass
            done = [each for each in sketch.objects if each.label and max(each.strokes, default=0) <= order]
            score = Score(loose)
            verdicts = score.add(replace(sketch, objects=done), board.symbols.values())
            for each, (label, answer) in zip([each for each in done if each.label not in loose], score.answers):
                history[id(each)] += "+" if label == answer else "-"
        right_at_last += sum(marks.endswith("+") for marks in history.values())
        flickered += sum(marks.endswith("+") and "+-" in marks for marks in history.values())
        for symbol, right in verdicts.items():
            confidence = board.symbols[symbol].interpretations[0].confidence
            bins[int(confidence * 10)].append(right - confidence)
    error = sum(abs(sum(gaps)) for gaps in bins.values()) / sum(map(len, bins.values()))
    show(f"{name}: symbols that flicker once finished", f"{flickered / right_at_last:.1%}")
    show(f"{name}: calibration error", f"{error:.1%}")


def main() -> None:
    for name, file in FILES.items():
        sketches = list(read_sketches(SHARED / f"{file}.jsonl.gz") if SHARED else compose(name, 20, seed=1))
        uvloop.run(speed(name, sketches))
        steadiness(name, sketches)


if __name__ == "__main__":
    main()
