"""Putting one lesson's symbols in the places of another's, so that a few examples are seen in many surroundings."""

from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

from ...kernels.compiler import Points, Reals
from ...kernels.plane import bounds
from ...symbols.sheet import Vocabulary
from ..hand import Dice
from .lessons import Marked

KEPT = 40  # of each label
LEADS = 0.15  # units of the ink around a symbol that go with it


class Site(NamedTuple):
    middle: complex
    half: complex  # of its box
    way: complex  # 1 or 1j: the axis along which other ink meets it


def _site(ink: Marked, owner: int) -> Site:
    sheet, own = ink.sheet, ink.owners == owner
    low, high = bounds(np.concatenate([sheet.starts[own], sheet.ends[own]]))
    middle, half = (low + high) / 2, (high - low) / 2 + 0.01 + 0.01j
    first, last = _inside(sheet.starts - middle, sheet.ends - middle, half + LEADS * (1 + 1j))
    leads = (sheet.ends - sheet.starts) * (last - first) * ~own
    return Site(middle, half, 1 if abs(leads.real).sum() > abs(leads.imag).sum() else 1j)


def _inside(starts: Points, ends: Points, half: complex) -> tuple[Reals, Reals]:
    """The shares of each segment between which it lies in a box about the origin; equal if it does not."""
    first, last = np.zeros(len(starts)), np.ones(len(starts))
    for at, to, reach in ((starts.real, ends.real, half.real), (starts.imag, ends.imag, half.imag)):
        one, other = (-reach - at) / (to - at + 1e-12), (reach - at) / (to - at + 1e-12)
        first, last = np.maximum(first, np.minimum(one, other)), np.minimum(last, np.maximum(one, other))
    first = np.minimum(first, 1)
    return first, np.maximum(first, last)


def _trimmed(ink: Marked, first: Reals, last: Reals) -> Marked:
    starts, runs = ink.sheet.starts, ink.sheet.ends - ink.sheet.starts
    return ink._replace(sheet=ink.sheet._replace(starts=starts + runs * first, ends=starts + runs * last))


class Stock:
    """The symbols that were seen lately, each in its own frame and with its leads."""

    def __init__(self, vocabulary: Vocabulary, dice: Dice) -> None:
        self._dice, self._fixed = dice, np.append(~vocabulary.is_loose, False)
        self._kept: dict[int, deque[tuple[Marked, complex]]] = defaultdict(lambda: deque(maxlen=KEPT))

    def _symbols(self, ink: Marked) -> list[int]:
        return sorted(set(ink.owners[self._fixed[ink.labels]].tolist()))

    def _take(self, ink: Marked) -> None:
        for owner in self._dice.sample(symbols := self._symbols(ink), min(len(symbols), 1)):
            site, sheet = _site(ink, owner), ink.sheet
            starts, ends = (sheet.starts - site.middle) / site.way, (sheet.ends - site.middle) / site.way
            half = site.half if site.way == 1 else complex(site.half.imag, site.half.real)
            first, last = _inside(starts, ends, half + complex(1, LEADS))
            near = np.subtract(*_inside(starts, ends, half + LEADS * (1 + 1j))) < 0
            kept = (ink.owners == owner) | (near & ~self._fixed[ink.labels])
            moved = ink._replace(sheet=sheet._replace(starts=starts, ends=ends))
            self._kept[int(ink.labels[ink.owners == owner][0])].append((_trimmed(moved, first, last).at(kept), half))

    def grafted(self, ink: Marked) -> Marked:
        """Each label is as likely as any other to be put in."""
        self._take(ink)
        for owner in self._dice.sample(symbols := self._symbols(ink), min(len(symbols), 3)):
            ink = self._replaced(ink, owner, *self._dice.choice(self._dice.choice(list(self._kept.values()))))
        return ink

    def _replaced(self, host: Marked, owner: int, graft: Marked, half: complex) -> Marked:
        site, sheet = _site(host, owner), host.sheet
        scale = (abs(site.half) / abs(half)) ** 0.8 * self._dice.spread(0.8, 1.15)
        room = complex(max(half.real * scale, abs((site.half / site.way).real)) + LEADS / 3, half.imag * scale)
        first, last = _inside((sheet.starts - site.middle) / site.way, (sheet.ends - site.middle) / site.way, room)
        met, own = first < last, host.owners == owner
        if (met & ~own & self._fixed[host.labels]).any():
            return host
        # Of a segment that enters the room, the longer part outside it stays.
        before = first > 1 - last
        host = _trimmed(host, np.where(met & ~before, last, 0), np.where(met & before, first, 1))
        stays = ~own & ((first > 0) | (last < 1))
        first, last = _inside(graft.sheet.starts, graft.sheet.ends, room / scale + 1e-6 + LEADS * 1j)
        graft, turn = _trimmed(graft, first, last).at(first < last), site.way * scale
        new = graft.sheet._replace(
            starts=site.middle + graft.sheet.starts * turn,
            ends=site.middle + graft.sheet.ends * turn,
            strokes=graft.sheet.strokes + sheet.strokes.max() + 1,
            shapes=graft.sheet.shapes + sheet.shapes.max() + 1,
        )
        owners = np.where(graft.owners < 0, -1, np.unique(graft.owners, return_inverse=True)[1] + host.owners.max() + 1)
        earlier = np.arange(len(own)) < own.argmax()
        return Marked.joined([host.at(stays & earlier), Marked(new, owners, graft.labels), host.at(stays & ~earlier)])
