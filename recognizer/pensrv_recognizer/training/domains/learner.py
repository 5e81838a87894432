"""Fitting a perceptron with scikit-learn to examples that are made as it goes."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ...kernels.compiler import Indexes, Rows
from ...model import Network
from ..perceptron import exported

ROUNDS = 40
REUSE = 3  # making an example is slower than learning from it, so each serves in this many rounds
LEAST = 8  # what a batch counts for, so that a round ends even if there is next to nothing to learn

Batch = tuple[Rows, Indexes]  # features, and the places of their classes


def _gathered(batches: Iterator[Batch], count: int, classes: int) -> Batch:
    fresh = []
    while count > 0:
        fresh.append(next(batches))
        count -= max(len(fresh[-1][1]), LEAST)
    blank = np.zeros((classes, fresh[0][0].shape[1]), np.float32), np.arange(classes)  # each class needs its output
    x, y = map(np.concatenate, zip(blank, *fresh))
    return x, y


@dataclass(frozen=True)
class Learner:
    effort: float
    decay: float  # of the weights
    dropout: float  # of the inputs, at first
    members: int  # networks that learn side by side, and are then one
    seed: int
    advance: Callable[[float], object]

    def fit(
        self, batches: Iterator[Batch], classes: tuple[str, ...], hidden: Sequence[int], count: int, share: float
    ) -> Network:
        """Learn from `count` examples times the effort, which is this `share` of the whole work."""
        random, recent = np.random.default_rng(self.seed), deque[Batch](maxlen=REUSE)
        mlps = [MLPClassifier(hidden, alpha=self.decay, max_iter=1, warm_start=True) for _ in range(self.members)]
        for done in range(ROUNDS):
            x, y = _gathered(batches, max(int(count * self.effort / ROUNDS / REUSE), 256), len(classes))
            if not done:
                mean, scale = x.mean(0), x.std(0) + np.float32(0.1)
            recent.append(((x - mean) / scale, y))
            x, y = map(np.concatenate, zip(*recent))
            left = 1 - done / ROUNDS
            for member, mlp in enumerate(mlps):
                kept = random.integers(256, size=x.shape, dtype=np.uint8) >= 256 * self.dropout * min(1, 0.2 + 2 * left)
                mlp.set_params(learning_rate_init=0.003 * left**1.5, batch_size=min(256, len(x)))
                with (
                    warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
                    config_context(assume_finite=True),
                ):
                    mlp.set_params(random_state=self.seed + done + ROUNDS * member).fit(x * kept, y)
            self.advance(share / ROUNDS)
        return exported(_merged(mlps), classes, mean, scale)


def _merged(mlps: list[MLPClassifier]) -> MLPClassifier:
    """One wider network, whose logits are the mean of theirs."""
    first, *inner, last = zip(*(mlp.coefs_ for mlp in mlps))
    *biases, final = zip(*(mlp.intercepts_ for mlp in mlps))
    whole = MLPClassifier()
    whole.coefs_ = [np.hstack(first), *(block_diag(*layer) for layer in inner), np.vstack(last) / len(mlps)]
    whole.intercepts_ = [*map(np.concatenate, biases), np.mean(final, 0)]
    return whole
