"""The default method, which joins evidence from form and neighbourhood with drawing order."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..kernels.compiler import Rows
from ..kernels.diagrams.choice import choose, leftovers, weigh
from ..kernels.diagrams.pieces import PAIR_FEATURES
from ..kernels.diagrams.views import CANDIDATE_FEATURES, SEGMENT_FEATURES
from ..model import Network, arrays_of, network_from
from .calibration import logit
from .candidates import Pieces
from .evidence import EVIDENCE
from .sheet import Arrays, Guess, Sheet, Vocabulary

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
        fixed = self.vocabulary.fixed
        pieces = Pieces.of(sheet, self.segment, self.moves, fixed)
        found, used = self._symbols(pieces) if len(pieces.firsts) else ([], 0)
        firsts, afters, shares = leftovers(
            sheet.strokes, pieces.rows, pieces.bits, used, pieces.chances, fixed, UNKNOWN
        )
        return found + [Guess(range(*run), each) for *run, each in zip(firsts.tolist(), afters.tolist(), shares)]

    def _symbols(self, pieces: Pieces) -> tuple[list[Guess], int]:
        """The symbols of fixed form, and the mask of their pieces."""
        masks, misfits = pieces.candidates(self.pair)
        forms, old = self.candidate.each(pieces.views(masks)), np.array(pieces.masks(pieces.sheet.symbols), np.int64)
        gains, roots, shares = weigh(masks, misfits, forms, old, pieces.weights, pieces.means, self.vocabulary.fixed)
        order = (-gains).argsort(kind="stable")
        chosen, margins = choose(masks[order], gains[order])
        found, used = [], 0
        for place in chosen.nonzero()[0].tolist():
            row = order.item(place)
            # The log odds that it is grouped rightly: by its lead over other groupings, and by its form.
            odds = 0.4 * (margins.item(place) / roots.item(row) + logit(1 - forms.item(row, -1))) + 0.5
            segments = (pieces.bits & masks.item(row)).nonzero()[0].tolist()
            found.append(Guess(segments, shares[row] / (1 + math.exp(-odds))))
            used |= masks.item(row)
        return found, used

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
