"""Sezgin and Davis's multiscale model of temporal patterns (2007), which reads symbols from drawing order alone."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..kernels.compiler import Flags, Indexes, Reals
from .markov import Chain, scaled, shares
from .sheet import Arrays, Guess, Sheet, Vocabulary

STATES, MIXTURES, MEASURES = 6, 3, 4
SEAM = np.exp(0.2j)  # angles wrap round just off the leftward direction, where few lines point


def features(sheet: Sheet) -> Reals:
    """Each segment's length, length against the one before, angle, change of angle, and the side that it turns to."""
    sides = sheet.ends - sheet.starts
    lengths = np.abs(sides) + 1e-3
    ways = np.exp(1j * np.angle(sides))
    crosses = np.append(0, (ways[:-1].conj() * ways[1:]).imag)
    ratios = np.append(1, lengths[1:] / lengths[:-1])
    return np.column_stack([lengths, ratios, np.angle(sides / SEAM), abs(crosses), crosses >= 0])


def component_fits(seen: Reals, weights: Reals, means: Reals, whitenings: Reals, turns: Reals) -> Reals:
    """The log likelihood of each row of features under each weighted Gaussian, whatever the shape of `weights`."""
    matrices, centres = whitenings.reshape(-1, MEASURES, MEASURES), means.reshape(-1, MEASURES)
    white = seen[:, :MEASURES] @ matrices.reshape(-1, MEASURES).T - np.einsum("kij,kj->ki", matrices, centres).ravel()
    white = white.reshape(len(seen), -1, MEASURES)
    heights = np.log(weights.ravel()) + np.log(matrices.diagonal(0, 1, 2)).sum(1) - MEASURES * np.log(2 * np.pi) / 2
    sides = np.log([1 - turns.ravel(), turns.ravel()])[seen[:, MEASURES].astype(int)]
    return np.asarray(heights + sides - np.einsum("tki,tki->tk", white, white) / 2).reshape(len(seen), *weights.shape)


@dataclass(frozen=True, eq=False)
class Temporal:
    """In the paper's terms a label is OBJ, a state is STR, and a mixture is M. Each array starts with the label."""

    name: ClassVar[str] = "temporal"
    by_order: ClassVar[bool] = True

    vocabulary: Vocabulary
    openings: Reals  # the chance that a sketch starts with it
    successions: Reals  # and of each label after it: the object-level patterns
    starts: Reals  # the chance that an object starts in each state
    steps: Reals  # and of each state after each, if the object goes on
    ends: Reals  # and that it ends in each state: END
    weights: Reals  # of each state's Gaussians
    means: Reals
    whitenings: Reals  # the inverses of the covariances' Cholesky factors
    turns: Reals  # each Gaussian's chance of a turn to the positive side

    @cached_property
    def _moves(self) -> tuple[Reals, Reals]:
        """Between all states of all labels: the chance of going on with an object, and of starting another."""
        count = self.starts.size
        going = np.einsum("as,ast,ab->asbt", 1 - self.ends, self.steps, np.eye(len(self.starts)))
        starting = np.einsum("as,ab,bt->asbt", self.ends, self.successions, self.starts)
        return going.reshape(count, count), starting.reshape(count, count)

    def decode(self, seen: Reals) -> tuple[Indexes, Flags, Reals]:
        """The likeliest values of OBJ and END, and each segment's posterior over the labels."""
        parts = component_fits(seen, self.weights, self.means, self.whitenings, self.turns)
        fits = np.logaddexp.reduce(parts, -1).reshape(len(seen), -1)
        going, starting = self._moves
        # The last object may be unfinished, as it is while someone draws.
        chain = Chain((self.openings[:, None] * self.starts).ravel(), going + starting, np.ones(len(going)))
        path = chain._replace(steps=np.maximum(going, starting)).best_path(fits)
        posterior = shares(scaled(np.add(*chain.passes(fits, np.array([len(fits)])))))
        ended = np.append((starting > going)[path[:-1], path[1:]], True)
        return path // STATES, ended, posterior.reshape(len(seen), -1, STATES).sum(2)

    def read(self, sheet: Sheet) -> list[Guess]:
        if not sheet.open.any():
            return []
        _, ended, posterior = self.decode(features(sheet))
        objects = np.cumsum(ended) - ended
        opened = np.flatnonzero(sheet.open)
        totals = np.add.reduceat(posterior, np.flatnonzero(np.append(True, ended[:-1])))
        labels = totals.argmax(1)[objects]
        # Loose ink is parted where its stroke or its label ends, and not where its object does.
        one, other = opened[:-1], opened[1:]
        same_run = (other == one + 1) & (sheet.strokes[one] == sheet.strokes[other]) & (labels[one] == labels[other])
        joined = np.where(self.vocabulary.is_loose[labels[one]], same_run, objects[one] == objects[other])
        chances = np.pad(shares(totals), ((0, 0), (0, 1))).astype(np.float32)[objects]
        return [
            Guess(group.tolist(), chances[group].mean(0)) for group in np.split(opened, np.flatnonzero(~joined) + 1)
        ]

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    @classmethod
    def from_arrays(cls, arrays: Arrays, vocabulary: Vocabulary) -> Self:
        count = len(vocabulary.labels)
        states, gaussians = (count, STATES), (count, STATES, MIXTURES)
        chances = {"openings": (count,), "successions": (count, count), "starts": states, "steps": (*states, STATES)}
        chances |= {"ends": states, "weights": gaussians, "turns": gaussians}
        shapes = chances | {"means": (*gaussians, MEASURES), "whitenings": (*gaussians, MEASURES, MEASURES)}
        found = {name: np.asarray(arrays[name], np.float64) for name in shapes}
        for name, values in found.items():
            sound = values.shape == shapes[name] and (abs(values) < 1e6).all()
            if sound and name in chances:
                sound = (values > 1e-30).all() and (values < 1 if name in ("ends", "turns") else values <= 1).all()
            if not sound or (name == "whitenings" and (values.diagonal(0, -2, -1) <= 0).any()):
                raise ValueError(f"its {name} are damaged")
        return cls(vocabulary, **found)
