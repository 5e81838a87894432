"""Learning the default method. Every round has newly varied lessons."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...kernels.compiler import Indexes, Reals, Rows
from ...model import Network
from ...symbols.candidates import Pieces, views_of
from ...symbols.combined import Combined
from ...symbols.sheet import Vocabulary
from ..hand import Dice
from .grafts import Stock
from .learner import Batch, Learner
from .lessons import Lesson, Marked
from .mending import mended
from .variations import excerpt, redrawn, varied

SEGMENTS, PAIRS, CANDIDATES = 2_200_000, 300_000, 1_800_000  # examples that each network learns from, at an effort of 1
ENOUGH = 500  # symbols; fewer are learned sooner
HANDS = 4
RIGHT, WRONG = 0.9, 0.78  # a candidate's overlap with a true symbol, above which it is one and below which it is none


def _taught(lessons: Sequence[Lesson], vocabulary: Vocabulary, grafting: float, dice: Dice) -> Iterator[Marked]:
    stock = Stock(vocabulary, dice)
    while True:
        taught = varied(dice.choice(lessons), vocabulary, dice)
        yield stock.grafted(taught) if dice.chance(grafting) else taught


def _segments(taught: Marked, dice: Dice) -> Batch:
    sheet, _, labels = taught
    # Long segments hold more of the ink, and there are many short ones.
    wanted = dice.shares(len(labels)) < 0.3 + abs(sheet.ends - sheet.starts) * 1.5
    chosen = np.flatnonzero(wanted & (labels >= 0))
    return views_of(sheet, chosen), labels[chosen]


def _moves(lessons: Sequence[Lesson], vocabulary: Vocabulary) -> Rows:
    count = len(vocabulary.labels)
    counts = np.full((count, count), 0.5) + np.eye(count)
    for sheet, _, labels in (lesson.cut(vocabulary) for lesson in lessons):
        joined = (np.diff(sheet.strokes) == 0) & (labels[1:] >= 0) & (labels[:-1] >= 0)
        np.add.at(counts, (labels[:-1][joined], labels[1:][joined]), 1)
    counts += counts.T
    return np.asarray(counts / counts.sum(1)[:, None], np.float32)


def _overlaps(pieces: Pieces, owners: Indexes) -> tuple[Reals, Reals]:
    """The length of each object's ink in each piece, and in all. The last column is ink with no label."""
    lengths = abs(pieces.sheet.ends - pieces.sheet.starts) + 0.01
    inks = np.zeros((len(owners) + 1, owners.max() + 2))
    inks[np.arange(1, len(inks)), owners] = lengths
    inks = inks.cumsum(0)
    return inks[pieces.lasts + 1] - inks[pieces.firsts], inks[-1]


def _object_labels(taught: Marked, vocabulary: Vocabulary) -> Indexes:
    """Each object's place in the labels; past the last for a loose one, and -1 for ink with no label."""
    _, owners, labels = taught
    found = np.full(owners.max() + 2, -1)
    found[owners] = np.where((labels >= 0) & vocabulary.is_loose[labels], len(vocabulary.labels), labels)
    return found


def _pairs(pieces: Pieces, taught: Marked, vocabulary: Vocabulary) -> Batch:
    earlier, later, views = pieces.pairs()
    objects = _overlaps(pieces, taught[1])[0].argmax(1)
    labels = _object_labels(taught, vocabulary)[objects]
    known = (labels[earlier] >= 0) & (labels[later] >= 0)
    together = (objects[earlier] == objects[later]) & (labels[earlier] < len(vocabulary.labels))
    return views[known], together[known].astype(np.int64)


def _candidates(pieces: Pieces, taught: Marked, vocabulary: Vocabulary, pair: Network, dice: Dice) -> Batch:
    """The true symbols, the method's own proposals, and true symbols with a piece more or less."""
    inks, totals = _overlaps(pieces, taught[1])
    labels, none = _object_labels(taught, vocabulary), len(vocabulary.labels)
    objects = inks.argmax(1)
    owned = np.full(len(pieces.bits), -1)
    owned[pieces.firsts] = np.where(labels[objects] < none, objects, -1)
    true, proposed = pieces.masks(owned), pieces.candidates(pair)[0].tolist()
    near = [(mask, np.flatnonzero(pieces.members(np.array([mask]))[0]).tolist()) for mask in true]
    altered = [mask ^ 1 << min(max(dice.choice(own) + dice.randint(-2, 2), 0), len(objects) - 1) for mask, own in near]
    joined = [a | b for a, b in itertools.pairwise(true) if dice.chance(0.3)]
    some = dice.sample(proposed, min(len(proposed), len(true) + 1))
    masks = np.array(sorted({*true, *altered, *joined, *some} - {0}), np.int64)
    held = pieces.members(masks) @ inks
    overlaps = held / (held.sum(1)[:, None] + totals - held)
    answers = labels[overlaps.argmax(1)]
    right = overlaps.max(1) > WRONG + (RIGHT - WRONG) * dice.shares(len(masks))
    known = (answers >= 0) & (held[:, -1] < 0.3 * held.sum(1))
    # Finding the candidates is the slow part, so each is shown in several hands.
    hands = [replace(pieces, sheet=redrawn(pieces.sheet, dice)) for _ in range(HANDS - 1)]
    views = np.concatenate([each.views(masks[known]) for each in (pieces, *hands)])
    return views, np.tile(np.where(right, answers, none)[known], HANDS)


def fit(
    lessons: Sequence[Lesson], vocabulary: Vocabulary, seed: int, effort: float, advance: Callable[[float], object]
) -> Combined:
    """`advance` is told each share of the work that has been done."""
    dice, labels, moves = Dice(f"domain {seed}"), vocabulary.labels, _moves(lessons, vocabulary)
    plenty = min(sum(len(lesson.symbol_sizes(vocabulary.loose)) for lesson in lessons) / ENOUGH, 1)
    lessons = lessons if plenty == 1 else [mended(lesson, vocabulary) for lesson in lessons]
    taught = _taught(lessons, vocabulary, 0.85 - 0.5 * plenty, dice)
    members = 3 if plenty < 0.5 else 1  # with few examples, one network alone owes much to chance
    learner = Learner(effort * max(plenty, 0.3), 0.5 - 0.45 * plenty, 0.3 - 0.15 * plenty, members, seed, advance)

    segment = learner.fit((_segments(each, dice) for each in taught), labels, (192, 96), SEGMENTS, 0.4)
    excerpts = (excerpt(each, dice) for each in taught)
    pieces = ((Pieces.of(each.sheet, segment, moves, vocabulary.fixed), each) for each in excerpts)
    pair = learner.fit((_pairs(*each, vocabulary) for each in pieces), ("apart", "together"), (48, 24), PAIRS, 0.1)
    candidates = (_candidates(*each, vocabulary, pair, dice) for each in pieces)
    candidate = learner.fit(candidates, (*labels, ""), (192, 96), CANDIDATES, 0.5)
    return Combined(vocabulary, segment, moves, pair, candidate)
