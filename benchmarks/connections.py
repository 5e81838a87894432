"""What it costs to keep symbols' connections right at a pen-up: `python -m benchmarks.connections`."""

from collections.abc import Callable
from itertools import pairwise
from random import Random
from statistics import median
from time import process_time

import numpy as np

from pensrv_protocol.ink import Stroke
from pensrv_protocol.results import Interpretation
from pensrv_recognizer.board import Board
from pensrv_recognizer.symbols.domain import BLANK
from pensrv_recognizer.symbols.published import Published
from pensrv_recognizer.symbols.traces import Symbol, Trace

STROKES, SAMPLE = 2_000, 100
ZIGZAG = np.array([0, 5 + 12j, 15 - 12j, 25 + 12j, 35 - 12j, 45 + 12j, 55 - 12j, 60])
WIRE = np.array([60, 100, 100 + 60j, 120 + 60j, 120])
CHANCE = Random(0)
PLACES: dict[str, Callable[[int], complex]] = {
    "in rows": lambda pair: complex(pair % 30 * 120, pair // 30 * 150),
    "in one heap": lambda _: complex(CHANCE.uniform(0, 30), CHANCE.uniform(0, 30)),
}


def symbol(board: Board, order: int, place: complex) -> Symbol:
    """Resistors and wires take turns."""
    corners, label = (WIRE, "wire") if order % 2 else (ZIGZAG, "resistor")
    ink = place + np.concatenate([np.linspace(a, b, 8) for a, b in pairwise(corners)])
    board.put(str(order), Stroke(ink.real.tolist(), ink.imag.tolist()), order)
    trace = Trace(board.marks[str(order)], BLANK.vocabulary.unit)
    return Symbol(((trace, 0, len(trace.owners)),), [Interpretation(label, 1)])


def costs(place: Callable[[int], complex]) -> list[float]:
    board, published, seconds = Board(), Published(), []
    published.use(BLANK.vocabulary)
    for each in [symbol(board, order, place(order // 2)) for order in range(STROKES + SAMPLE)]:
        began = process_time()
        published.add(each)
        list(published.publish())
        published.changes()
        seconds.append(process_time() - began)
    return seconds


if __name__ == "__main__":
    for name, place in PLACES.items():
        seconds = costs(place)
        new, full = median(seconds[:SAMPLE]), median(seconds[STROKES:])
        print(f"{name}: {1e6 * new:.0f} µs a symbol at first, {1e6 * full:.0f} after {STROKES:,} ({full / new:.2f}x)")
