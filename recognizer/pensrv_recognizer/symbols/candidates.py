"""A sheet's open segments, labelled one by one and gathered into pieces."""

from dataclasses import dataclass

import numpy as np

from ..kernels.compiler import Indexes, Rows, Vector
from ..kernels.diagrams.pieces import MOST_PIECES, describe_pieces, pair_views, smoothed
from ..kernels.diagrams.proposals import propose
from ..kernels.diagrams.views import candidate_views, segment_views
from ..model import Network
from .sheet import Sheet

POWER = 0.6
BREAK = 0.03  # a piece ends where the label is this likely to change
FORMED = 0.01  # one that is less likely than this to be in a symbol is loose ink
MOST, LIMIT = 40, 6.0  # candidates, and their misfit


def views_of(sheet: Sheet, chosen: Indexes) -> Rows:
    return segment_views(sheet.starts, sheet.ends, sheet.strokes, sheet.evidence, chosen)


@dataclass(slots=True)
class Pieces:
    """Only the pieces that may be in a symbol of fixed form."""

    sheet: Sheet
    rows: Indexes  # the open segments
    chances: Rows  # of each one's labels
    bits: Indexes  # for each of the sheet's segments: its piece's bit, or 0
    firsts: Indexes  # each piece's first segment
    lasts: Indexes
    weights: Vector
    formed: Vector  # the chance that it is in a symbol of fixed form
    means: Rows  # of its segments' own chances

    @classmethod
    def of(cls, sheet: Sheet, network: Network, moves: Rows, fixed: Vector) -> Pieces:
        """`fixed` is 1 for each label of fixed form, and 0 for a loose one."""
        rows = sheet.open.nonzero()[0]
        own = network.each(views_of(sheet, rows))
        chances, breaks = smoothed(own, sheet.strokes, rows, moves, POWER)
        starts = (breaks > BREAK).nonzero()[0]
        weights, means, lasts = describe_pieces(sheet.starts, sheet.ends, rows, starts, own)
        formed = means @ fixed
        kept = (formed > FORMED).nonzero()[0]
        if len(kept) > MOST_PIECES:
            kept = np.sort((formed * weights).argsort(kind="stable")[-MOST_PIECES:])
        firsts, lasts, bits = rows[starts[kept]], lasts[kept], np.zeros(len(sheet.open), np.int64)
        for piece, (first, last) in enumerate(zip(firsts.tolist(), lasts.tolist())):
            bits[first : last + 1] = 1 << piece
        return cls(sheet, rows, chances, bits, firsts, lasts, weights[kept], formed[kept], means[kept])

    def pairs(self) -> tuple[Indexes, Indexes, Rows]:
        """The earlier and the later piece of each near pair, and its view."""
        sheet = self.sheet
        traits = np.concatenate((self.means, sheet.evidence[self.firsts]), axis=1)
        pairs, views = pair_views(
            sheet.starts, sheet.ends, sheet.strokes, sheet.shapes, self.firsts, self.lasts, traits
        )
        return pairs // MOST_PIECES, pairs % MOST_PIECES, views

    def masks(self, numbers: Indexes) -> list[int]:
        """The pieces that share each number that is not negative. `numbers` has one for each segment."""
        found: dict[int, int] = {}
        for piece, number in enumerate(numbers[self.firsts].tolist()):
            if number >= 0:
                found[number] = found.get(number, 0) | 1 << piece
        return list(found.values())

    def candidates(self, network: Network) -> tuple[Indexes, Vector]:
        """Masks, and how far the pairs speak against each."""
        earlier, later, views = self.pairs()
        links = np.zeros((len(self.firsts), len(self.firsts)), np.float32)
        apart, together = np.log(network.each(views) + np.float32(1e-4)).T
        links[earlier, later] = links[later, earlier] = together - apart
        groups = np.array([*{*self.masks(self.sheet.shapes), *self.masks(self.sheet.symbols)}], np.int64)
        return propose(links, self.formed, groups, MOST, LIMIT)

    def views(self, masks: Indexes) -> Rows:
        sheet = self.sheet
        return candidate_views(sheet.starts, sheet.ends, sheet.strokes, sheet.shapes, sheet.evidence, self.bits, masks)

    def members(self, masks: Indexes) -> Rows:
        """A row for each mask, with 1 for each piece that it holds."""
        return (masks[:, None] >> np.arange(len(self.firsts)) & 1).astype(np.float32)
