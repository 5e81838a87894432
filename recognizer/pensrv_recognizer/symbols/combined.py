"""The default method, which joins evidence from form and neighbourhood with drawing order."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from ..kernels.compiler import Indexes, Rows, Vector
from ..kernels.diagrams.choice import choose
from ..kernels.diagrams.pieces import PAIR_FEATURES
from ..kernels.diagrams.views import CANDIDATE_FEATURES, SEGMENT_FEATURES
from ..model import Network, arrays_of, network_from
from .calibration import logit
from .candidates import Pieces
from .evidence import EVIDENCE
from .sheet import Arrays, Guess, Sheet, Vocabulary

# How a candidate's gain weighs its pieces, its pairs, its segments' labels, its own label and its being a symbol.
W = {
    "ink": 1.2,
    "misfit": 0.5,
    "labels": 0.8,
    "form": 1.0,
    "none": 1.2,
    "each": -1.0,
    "stay": 0.3,
    "power": 0.5,
    "clip": 3.0,
    "base": 0.0,
    "cap": 7.5,
    "floor": 0.01,
    "lowclip": 3.5,
}
UNKNOWN = 0.1  # ink in no symbol is `unknown` if it is less likely than this to be loose


@dataclass(frozen=True, eq=False)
class Combined:
    name: ClassVar[str] = "combined"
    by_order: ClassVar[bool] = False

    vocabulary: Vocabulary
    segment: Network  # a segment's label
    moves: Rows  # the chance of each label after each, along a stroke
    pair: Network  # whether two pieces are in one symbol
    candidate: Network  # a set's label, and last that it is no whole symbol

    def read(self, sheet: Sheet) -> list[Guess]:
        pieces = Pieces.of(sheet, self.segment, self.moves, self.vocabulary.fixed)
        found, used = self._symbols(pieces) if len(pieces.firsts) else ([], 0)
        return found + self._rest(pieces, used)

    def _symbols(self, pieces: Pieces) -> tuple[list[Guess], int]:
        masks, misfits = pieces.candidates(self.pair)
        forms = self.candidate.each(pieces.views(masks))
        return self._choose(pieces, masks, misfits, forms)

    def _choose(self, pieces: Pieces, masks: Indexes, misfits: Vector, forms: Rows) -> tuple[list[Guess], int]:
        members = pieces.members(masks) * pieces.weights
        weights, formed = members.sum(1), pieces.formed
        ink = members @ np.log((formed + 1e-6) / (1.000001 - formed.clip(0, 1))).clip(-W["lowclip"], W["clip"])
        votes = np.log(members @ pieces.means / (members @ formed)[:, None] + W["floor"])
        logs = np.log(forms + 1e-5)
        scores = W["labels"] * votes + W["form"] * logs[:, :-1] - 99 * self.vocabulary.is_loose
        old = set(pieces.masks(pieces.sheet.symbols))
        stay = np.array([mask in old for mask in masks.tolist()])
        each = (
            scores.max(1)
            - W["none"] * np.maximum(logs[:, -1], -W["cap"])
            - W["misfit"] * misfits
            + W["stay"] * stay
            + W["base"]
        )
        gains = W["ink"] * ink + weights ** W["power"] * each + W["each"]
        order = (-gains).argsort(kind="stable")
        chosen, margins = choose(masks[order], gains[order].astype(float))
        found, used = [], 0
        for place in chosen.nonzero()[0].tolist():
            row = order.item(place)
            shares = np.zeros(scores.shape[1] + 1, np.float32)
            shares[:-1] = np.exp(scores[row] - scores[row].max())
            odds = 0.4 * margins.item(place) / weights.item(row) ** 0.5 + 0.4 * logit(1 - forms.item(row, -1)) + 0.5
            shares /= shares.sum() * (1 + math.exp(-odds))
            found.append(Guess((pieces.bits & masks[row]).nonzero()[0], shares))
            used |= masks.item(row)
        return found, used

    def _rest(self, pieces: Pieces, used: int) -> list[Guess]:
        """Runs of loose or unknown ink."""
        free = pieces.bits[pieces.rows] & used == 0
        rows, chances = pieces.rows[free], pieces.chances[free]
        if not len(rows):
            return []
        shares = np.empty((len(rows), chances.shape[1] + 1), np.float32)
        shares[:, :-1] = chances * self.vocabulary.is_loose
        shares[:, -1] = UNKNOWN * (chances @ self.vocabulary.fixed)
        keys = (pieces.sheet.strokes[rows] * len(pieces.bits) + rows - np.arange(len(rows))) * 999 + shares.argmax(1)
        starts = [0, *((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist()]
        sums = np.add.reduceat(shares, starts)
        sums /= sums.sum(1)[:, None]
        return [Guess(rows[first:after], run) for (first, after), run in zip(pairwise([*starts, len(rows)]), sums)]

    def arrays(self) -> Arrays:
        networks = {"segment": self.segment, "pair": self.pair, "candidate": self.candidate}
        return arrays_of(networks) | {"moves": self.moves}

    @classmethod
    def from_arrays(cls, arrays: Arrays, vocabulary: Vocabulary) -> Self:
        count = len(vocabulary.labels)
        segment = network_from(arrays, "segment", SEGMENT_FEATURES + EVIDENCE)
        pair = network_from(arrays, "pair", PAIR_FEATURES + 2 * (count + EVIDENCE))
        candidate = network_from(arrays, "candidate", CANDIDATE_FEATURES + EVIDENCE)
        moves = arrays["moves"].astype(np.float32, "C")
        if (
            [len(network.classes) for network in (segment, pair, candidate)] != [count, 2, count + 1]
            or moves.shape != (count, count)
            or not ((moves > 0) & (moves <= 1)).all()
        ):
            raise ValueError("its networks do not fit its labels")
        return cls(vocabulary, segment, moves, pair, candidate)
