"""The whole of a domain's training: from labelled sketches to a model, and how well it reads other writers."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from pensrv_protocol.ink import Sketch
from pensrv_protocol.results import Shape

from ...board import Board
from ...symbols.calibration import Calibration
from ...symbols.domain import Domain
from ...symbols.scoring import Score
from ...symbols.sheet import Method, Vocabulary
from . import combined, temporal
from .layout import on_pages
from .lessons import Lesson, vocabulary_of

LOOSE = ("wire", "text")
HELD_OUT = 4  # one writer in this many
MOST_SCORED = 150  # sketches

Fit = Callable[[Sequence[Lesson], Vocabulary, int, float, Callable[[float], object]], Method]
FITS: dict[str, Fit] = {"combined": combined.fit, "temporal": temporal.fit}


@dataclass(frozen=True)
class Trained:
    domain: Domain
    scores: dict[str, Score]  # by held-out writer, of a second model that did not see them; none if there is too little


def symbols_of(sketch: Sketch, domain: Domain) -> list[Shape]:
    """What a live session makes of a sketch."""
    board = Board()
    board.use(domain)
    for order, stroke in enumerate(sketch.strokes):
        board.put(str(order), stroke, order)
        for _ in board.settle():
            pass
    return list(board.symbols.values())


def _held_out(sketches: Sequence[Sketch]) -> dict[int, str]:
    """The places of some writers' sketches, with their writers; or of some sketches, if there is only one writer."""
    writers = sorted({str(each.writer or "") for each in sketches}, key=lambda name: zlib.crc32(name.encode()))
    if len(writers) < 2:
        return dict.fromkeys(range(HELD_OUT - 1, len(sketches), HELD_OUT), "other sketches")
    chosen = set(writers[::HELD_OUT])
    return {i: name or "unnamed" for i, each in enumerate(sketches) if (name := str(each.writer or "")) in chosen}


def _mixed(real: list[Lesson], composed: list[Lesson]) -> list[Lesson]:
    """Real ink, repeated until there is as much of it as of composed ink."""
    ours, theirs = (sum(len(each.points) for each in lessons) for lessons in (composed, real))
    return real * max(1, round(ours / (theirs or 1))) + composed


def _lessons(sketches: Sequence[Sketch]) -> list[Lesson]:
    return [Lesson.of(sketch) for sketch in sketches]


def _trial(
    method: str,
    lessons: list[Lesson],
    vocabulary: Vocabulary,
    seed: int,
    effort: float,
    unseen: list[tuple[str, Sketch]],
) -> tuple[dict[str, Score], tuple[Calibration, Calibration]]:
    with threadpool_limits(1):
        domain = Domain(vocabulary, FITS[method](lessons, vocabulary, seed, effort, lambda _: None))
    scores: dict[str, Score] = defaultdict(lambda: Score(vocabulary.loose))
    verdicts: tuple[list[tuple[float, bool]], ...] = [], []
    for writer, sketch in unseen:
        symbols = {symbol.id: symbol for symbol in symbols_of(sketch, domain)}
        for id, right in scores[writer].add(sketch, symbols.values()).items():
            best = symbols[id].interpretations[0]
            if best.label != "unknown":
                verdicts[best.label in vocabulary.loose].append((best.confidence, right))
    return dict(sorted(scores.items())), (Calibration.of(verdicts[0]), Calibration.of(verdicts[1]))


def train(
    sketches: Sequence[Sketch],
    method: str = "combined",
    loose: Collection[str] = LOOSE,
    composed: Sequence[Sketch] = (),
    seed: int = 0,
    effort: float = 1.0,
) -> Trained:
    """Learn from all the sketches, while another process learns without some writers, to score and calibrate on them.

    Raises ValueError if there is nothing to learn.
    """
    real = on_pages([each for each in sketches if each.strokes])
    everything, count = [*real, *composed], len(real)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool, threadpool_limits(1):
        half = len(everything) // 2
        others = pool.submit(_lessons, everything[half:])
        reading = tqdm(everything[:half], "reading", delay=2, leave=False, disable=None)
        lessons = [*map(Lesson.of, reading), *others.result()]
        vocabulary = vocabulary_of(lessons, loose)
        held = _held_out(everything[:count] or everything)
        seen = [[lessons[i] for i in part if i not in held] for part in (range(count), range(count, len(lessons)))]
        unseen = [(writer, everything[i]) for i, writer in held.items()][:: 1 + len(held) // MOST_SCORED]
        trial = None
        if unseen and any(label not in loose for part in seen for each in part for label in each.labels):
            trial = pool.submit(_trial, method, _mixed(*seen), vocabulary, seed, effort, unseen)
        with tqdm(desc="learning", total=1.0, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=None) as bar:
            learned = FITS[method](_mixed(lessons[:count], lessons[count:]), vocabulary, seed, effort, bar.update)
        scores, calibrations = trial.result() if trial else ({}, (Calibration(), Calibration()))
    return Trained(Domain(vocabulary, learned, calibrations=calibrations), scores)
