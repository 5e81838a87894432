"""Training the temporal model. Labels give OBJ and END, so each class's chain is fitted alone, by EM."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...kernels.compiler import Indexes, Reals
from ...symbols.markov import Chain, scaled, shares
from ...symbols.sheet import Vocabulary
from ...symbols.temporal import MEASURES, MIXTURES, STATES, Temporal, component_fits, features
from .lessons import Lesson

ROUNDS = 20
PRIOR = 0.1  # added to every count, so that nothing is impossible
# Each Gaussian starts from this many imagined segments, with this share of the variance of all ink.
IMAGINED, BREADTH = 2.0, 0.3


class Pattern(NamedTuple):
    """One class's stroke-level model, with the fields that `Temporal` has for each label."""

    starts: Reals
    steps: Reals
    ends: Reals
    weights: Reals
    means: Reals
    whitenings: Reals
    turns: Reals


def _maximised(seen: Reals, lengths: Indexes, blame: Reals, moves: Reals, everything: Reals) -> Pattern:
    """`blame` shares each segment among the Gaussians of the states, and `moves` counts steps between states."""
    x, states, counts, lasts = seen[:, :MEASURES], blame.sum(2), blame.sum(0), np.cumsum(lengths) - 1
    usual = everything[:, :MEASURES]
    means = (np.tensordot(blame, x, (0, 0)) + PRIOR * usual.mean(0)) / (counts[..., None] + PRIOR)
    offsets = x - means[:, :, None]
    scatter = (offsets * blame.transpose(1, 2, 0)[..., None]).swapaxes(-1, -2) @ offsets
    spread = (scatter + np.diag(IMAGINED * BREADTH * usual.var(0) + 1e-3)) / (counts[..., None, None] + IMAGINED)
    return Pattern(
        shares(states[lasts + 1 - lengths].sum(0) + PRIOR),
        shares(moves + PRIOR),
        (states[lasts].sum(0) + PRIOR) / (states.sum(0) + 2 * PRIOR),
        shares(counts + PRIOR),
        means,
        np.linalg.inv(np.linalg.cholesky(spread + 1e-4 * np.eye(MEASURES))),
        (np.tensordot(blame, seen[:, MEASURES], (0, 0)) + 0.5) / (counts + 1),
    )


def _expected(seen: Reals, lengths: Indexes, pattern: Pattern) -> tuple[Reals, Reals]:
    parts = component_fits(seen, pattern.weights, pattern.means, pattern.whitenings, pattern.turns)
    fits = np.logaddexp.reduce(parts, -1)
    chain = Chain(pattern.starts, pattern.steps * (1 - pattern.ends[:, None]), pattern.ends)
    forward, backward = chain.passes(fits, lengths)
    going = np.delete(np.arange(len(seen)), np.cumsum(lengths) - 1)
    before, after = scaled(forward[going]), scaled((backward + fits)[going + 1])
    moves = chain.steps * (before.T @ (after / ((before @ chain.steps) * after).sum(1, keepdims=True)))
    return shares(scaled(forward + backward))[..., None] * shares(scaled(parts)), moves


def _pattern(runs: list[Reals], everything: Reals, chance: np.random.Generator, rounds: int) -> Pattern:
    seen, lengths = np.concatenate([everything[:0], *runs]), np.array([len(run) for run in runs], np.int64)
    # At first, states stand for how far an object has got, and their Gaussians differ by chance.
    progress = np.concatenate([[], *((np.arange(count) + 0.5) / count for count in lengths)])
    nearness = np.exp(-((STATES * progress[:, None] - np.arange(STATES) - 0.5) ** 2))
    blame = shares(nearness)[..., None] * chance.dirichlet([0.3] * MIXTURES, (len(seen), STATES))
    pattern = _maximised(seen, lengths, blame, np.ones((STATES, STATES)), everything)
    for _ in range(rounds if runs else 0):
        pattern = _maximised(seen, lengths, *_expected(seen, lengths, pattern), everything)
    return pattern


def fit(
    lessons: Sequence[Lesson],
    vocabulary: Vocabulary,
    seed: int = 0,
    effort: float = 1.0,
    advance: Callable[[float], object] = lambda _: None,
) -> Temporal:
    """An object that was interrupted counts as one object for each unbroken run. Unlabelled ink is left out."""
    count, sheets = len(vocabulary.labels), []
    runs: list[list[Reals]] = [[] for _ in range(count + 1)]  # the last is for no label
    follows = np.zeros((count + 1, count + 1))
    for lesson in lessons:
        sheet, owners, labels = lesson.cut(vocabulary)
        sheets.append(seen := features(sheet))
        firsts = np.flatnonzero(np.diff(owners, prepend=-2))
        for label, run in zip(labels[firsts], np.split(seen, firsts[1:])):
            runs[label].append(run)
        np.add.at(follows, (labels[firsts[:-1]], labels[firsts[1:]]), 1)
    everything, chance = np.concatenate(sheets), np.random.default_rng(seed)
    patterns = []
    for each in runs[:count]:
        patterns.append(_pattern(each, everything, chance, math.ceil(ROUNDS * effort)))
        advance(1 / count)
    # A live reading starts wherever its window does, so any object may come first.
    openings = shares(np.array([len(each) + PRIOR for each in runs[:count]]))
    return Temporal(vocabulary, openings, shares(follows[:count, :count] + PRIOR), *map(np.array, zip(*patterns)))


def baseline(model: Temporal) -> Temporal:
    """The paper's baseline: the same model without its object-level patterns."""
    uniform = shares(np.ones_like(model.successions))
    return replace(model, openings=uniform[0], successions=uniform)
