"""The whole of training: from labelled sketches to a model."""

import zlib
from collections.abc import Sequence

from pensrv_protocol.ink import Sketch

from ..model import Model, Network
from .boards import board_networks
from .hand import Dice
from .pages import pages
from .perceptron import fit
from .strokes import stroke_examples

STROKES, PAGE_STROKES = 600_000, 700_000  # examples in a full training
HELD_OUT = 12  # one sketch in this many is kept for calibration


def divided(sketches: Sequence[Sketch]) -> tuple[list[Sketch], list[Sketch]]:
    """The sketches to learn from, and those to calibrate on."""
    parts: tuple[list[Sketch], list[Sketch]] = [], []
    for index, sketch in enumerate(sketches):
        parts[zlib.crc32(str(sketch.id or index).encode()) % HELD_OUT == 0].append(sketch)
    return parts


def stroke_network(seen: Sequence[Sketch], unseen: Sequence[Sketch], seed: int, effort: float) -> Network:
    count = int(STROKES * effort) + 500
    # Calibration leans on real ink, since that is what users will draw.
    others = stroke_examples(unseen, int(10_000 * effort) + 200, Dice(f"other strokes {seed}"), generated=0.3)
    teacher = fit(
        "a first guess", stroke_examples(seen, count // 5, Dice(f"first {seed}")), others, (192, 96), 14, seed
    )
    examples = stroke_examples(seen, count, Dice(f"strokes {seed}"), generated=0.55, teacher=teacher)
    return fit("stroke", examples, others, (320, 128), 26, seed)


def page_networks(seen: Sequence[Sketch], unseen: Sequence[Sketch], seed: int, effort: float) -> Model:
    lessons = pages(seen, int(PAGE_STROKES * effort) + 500, Dice(f"pages {seed}"))
    return board_networks(lessons, pages(unseen, int(20_000 * effort) + 500, Dice(f"other pages {seed}")), seed)


def train(sketches: Sequence[Sketch], seed: int = 0, effort: float = 1.0) -> Model:
    """Learn from these sketches and from generated ink. `effort` scales the number of examples."""
    seen, unseen = divided(sketches)
    return {"stroke": stroke_network(seen, unseen, seed, effort)} | page_networks(seen, unseen, seed, effort)
