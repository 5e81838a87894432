"""Inference in hidden Markov chains, in linear time. Logarithms keep it stable at any length."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Indexes, Reals


class Chain(NamedTuple):
    """Chances, all above 0: of each first state, of each state after each, and of stopping in each."""

    first: Reals
    steps: Reals
    last: Reals

    def best_path(self, fits: Reals) -> Indexes:
        """The likeliest states (Viterbi). `fits` holds each observation's log likelihood in each state."""
        into, states = np.log(self.steps.T.copy()), np.arange(len(self.first))
        sources, scores = np.zeros(fits.shape, np.int64), np.log(self.first) + fits[0]
        for t in range(1, len(fits)):
            ways = into + scores
            sources[t] = ways.argmax(1)
            scores = ways[states, sources[t]] + fits[t]
        path = [int((scores + np.log(self.last)).argmax())]
        for t in range(len(fits) - 1, 0, -1):
            path.append(sources[t, path[-1]])
        return np.array(path[::-1])

    def passes(self, fits: Reals, lengths: Indexes) -> tuple[Reals, Reals]:
        """The forward and backward log messages of sequences laid end to end, each row up to a constant."""
        ends = np.cumsum(lengths)
        forward, backward = np.log(self.first) + fits, np.tile(np.log(self.last), (len(fits), 1))
        for t in range(1, lengths.max()):
            going = lengths > t
            ahead, behind = (ends - lengths)[going] + t, ends[going] - 1 - t
            forward[ahead] = np.log(scaled(forward[ahead - 1]) @ self.steps) + fits[ahead]
            backward[behind] = np.log(scaled(backward[behind + 1] + fits[behind + 1]) @ self.steps.T)
        return forward, backward


def scaled(logs: Reals) -> Reals:
    """Chances from their logarithms, scaled so that the greatest in each row is 1."""
    return np.asarray(np.exp(logs - logs.max(-1, keepdims=True)))


def shares(weights: Reals) -> Reals:
    return np.asarray(weights / weights.sum(-1, keepdims=True))
