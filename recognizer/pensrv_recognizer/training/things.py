"""Labelled things in one stroke or several: outlines in pieces, continued lines, dashes and touch-ups."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..kernels.compiler import Points
from ..kernels.fitting import simplified
from ..kernels.plane import extent, length, resample
from .closed import CLOSED, around
from .hand import Dice, Hand, at_indexes

ROUND = ("circle", "ellipse", "rectangle/rounded")


@dataclass(eq=False)
class Thing:
    """A shape, a word, or (with no kind) strokes that belong to no larger shape."""

    kind: str | None
    strokes: list[Points]
    roles: list[str]
    vague: bool = False  # its source does not say whether some of its strokes make a shape


@dataclass(frozen=True)
class Manner:
    """How a writer builds shapes out of strokes."""

    hand: Hand
    lifts: float  # the chance that the pen leaves the page at a corner
    messy: float  # the chance of each further touch-up
    specks: float  # the chance that the pen leaves a speck beside a stroke
    slack: float  # 1 where pieces meet as they usually do

    @classmethod
    def random(cls, dice: Dice) -> Manner:
        slop = dice.choice((dice.uniform(0.05, 1), dice.uniform(0.4, 1.3), dice.uniform(0.8, 2)))
        lifts, messy = dice.choice((0.1, 0.5, 0.7, 0.7, 1)), dice.choice((0, 0.04, 0.1, 0.25))
        return cls(Hand.random(dice, slop), lifts, messy, dice.choice((0, 0.015, 0.07)), dice.spread(0.4, 3))


def whole(kind: str, z: Points) -> Thing:
    return Thing(kind, [z], [{"arrow": "arrow", "unknown": "other"}.get(kind, "closed" if kind in CLOSED else "open")])


def word(strokes: list[Points]) -> Thing:
    return Thing("text", strokes, ["text"] * len(strokes))


def _is_ring(path: Points) -> bool:
    return bool(abs(path[0] - path[-1]) < 1e-6 * extent(path))


def between(path: Points, start: float, end: float) -> Points:
    """Part of an evenly sampled path, by shares of its length. A ring wraps around."""
    at = np.linspace(start, end, 8 + int(150 * abs(end - start)))
    return at_indexes(path, (at % 1 if _is_ring(path) else at.clip(0, 1)) * (len(path) - 1))


def _shares(path: Points, points: Points) -> list[float]:
    return [float(np.abs(path - point).argmin()) / (len(path) - 1) for point in points]


def corners_along(path: Points) -> list[float]:
    """Where an evenly sampled path turns, by shares of its length."""
    return _shares(path, simplified(path, 0.02 * extent(path))[1:-1])


def _loosened(z: Points, slack: float, hand: Hand) -> Points:
    """A piece whose ends fall short, overshoot and miss, by about `slack` pixels."""
    dice, z = hand.dice, resample(z, 40)
    for _ in range(2):
        z = z[::-1].copy()
        steps = (
            (dice.gauss(-0.3, 1) + (1 - dice.unrest) * dice.choice((0, 0, 1, -1)))
            * slack
            * dice.choice((1, 1, 2))
            / (abs(z[-1] - z[-2]) + 1e-9)
        )
        z = np.append(z, z[-1] + (z[-1] - z[-2]) * min(steps, 9)) if steps > 0 else z[: len(z) - min(int(-steps), 7)]
    z = z + np.linspace(dice.offset(0.5 * slack), dice.offset(0.5 * slack), len(z))
    natural = (z[-1] - z[0]).real + 1.3 * (z[-1] - z[0]).imag > 0  # most hands go down and to the right
    return hand.draw(z if natural == dice.chance(0.75) else z[::-1].copy(), 0.5)


def pieces(path: Points, cuts: list[float], manner: Manner) -> list[Points]:
    """The path from each cut to the next, often out of order."""
    dice, found = manner.hand.dice, []
    for start, end in pairwise(cuts):
        slack = manner.slack * min(0.8 + 0.008 * extent(path), 0.05 * (end - start) * length(path) + 0.6)
        found.append(_loosened(between(path, start, end), slack, manner.hand))
    return dice.sample(found, len(found)) if dice.chance(0.4) else found


def dashes(path: Points, hand: Hand) -> list[Points]:
    dice, ring = hand.dice, _is_ring(path)
    count = int(np.clip(length(path) / dice.spread(16, 60), 10 if ring else 4, 45))
    fill = dice.uniform(0.45, 0.75)
    period = 1 / (count if ring else count - 1 + fill)
    starts = [(k + dice.gauss(0, 0.05)) * period for k in range(count)]
    return [
        hand.draw(between(path, at, at + fill * dice.spread(0.85, 1.15) * period)) + dice.offset(0.7) for at in starts
    ]


def speck(near: complex, dice: Dice) -> Points:
    return near + dice.offset(dice.spread(0.7, 3.5)) + np.cumsum(dice.noise(dice.randint(1, 4), dice.spread(0.05, 1.5)))


def touched_up(thing: Thing, path: Points, role: str, manner: Manner) -> Thing:
    """Sometimes go over a part of the path again, or leave a speck where the pen landed or lifted."""
    dice, added = manner.hand.dice, []
    for index, z in enumerate(thing.strokes):
        if dice.chance(manner.specks):
            after = dice.chance(0.4)
            added.append((index + after, speck(z[-after], dice)))
    while dice.chance(manner.messy) and len(thing.strokes) + len(added) < 8:
        span = dice.choice((dice.spread(7, 30) / length(path), dice.uniform(0.05, 0.3), dice.uniform(0.1, 1)))
        start = dice.choice((dice.random(), dice.choice([0, *corners_along(path)]) - span * dice.random()))
        start = start if _is_ring(path) else min(max(start, 0), 1 - span)
        z = _loosened(between(path, start, start + span), dice.uniform(0.5, 3), manner.hand)
        added.append((dice.choice((dice.randint(1, len(thing.strokes)), len(thing.strokes))), z))
    for index, z in sorted(added, key=lambda entry: -entry[0]):
        thing.roles = [role if old in ("closed", "open", "arrow") else old for old in thing.roles]
        thing.strokes.insert(index, z)
        thing.roles.insert(index, role)
    return thing


def _lifts(kind: str, ring: Points, manner: Manner) -> list[float]:
    """Where the pen leaves a closed outline."""
    dice = manner.hand.dice
    if kind == "rectangle/rounded" and dice.chance(manner.lifts):  # at the ends of its long sides
        corners = simplified(ring, 0.012 * extent(ring))
        longest = np.argsort(-np.abs(np.diff(corners)))[:2]
        cuts = [at for at in _shares(ring, corners[[*longest, *(longest + 1)]]) if dice.chance(0.8)]
    elif kind in ROUND:
        cuts = [dice.random() for _ in range(dice.choice((2, 2, 2, 3, 4)) * dice.chance(manner.lifts * 0.5))]
    else:
        cuts = [at for at in (0, *corners_along(ring)) if dice.chance(manner.lifts)]
        cuts += [dice.random() for _ in range(2) if dice.chance(0.1 * manner.lifts + manner.messy / 2)]
    cuts.sort()
    return [a for a, b in pairwise([*cuts, *(at + 1 for at in cuts[:1])]) if b - a > 0.02]


def outlined(kind: str, ring: Points, manner: Manner, dashed: bool = False) -> Thing:
    """A closed outline, given in pixels."""
    hand, ring = manner.hand, resample(np.append(ring, ring[0]), 241)
    cuts = _lifts(kind, ring, manner)
    if dashed or len(cuts) > 1:
        strokes = dashes(ring, hand) if dashed else pieces(ring, [*cuts, cuts[0] + 1], manner)
        thing = Thing(kind, strokes, ["side"] * len(strokes))
    else:
        thickness = min(np.ptp(ring.real), np.ptp(ring.imag)) / extent(ring)
        lap = around(ring[:: hand.dice.sign()].copy(), hand, kind not in ROUND)
        thing = whole(kind, hand.draw(lap, min(1, 2 * thickness)))
    return thing if dashed else touched_up(thing, ring, "side", manner)


def overtraced(kind: str, path: Points, hand: Hand) -> Thing:
    """A whole shape, drawn two or three times over in either direction."""
    dice, passes = hand.dice, []
    for _ in range(dice.choice((2, 2, 3))):
        start, end = dice.static(2, dice.spread(0.2, 2))
        miss = np.linspace(start, end, 200)
        passes.append(hand.draw((resample(path, 200) + miss)[:: 1 if dice.chance(0.7) else -1].copy(), 0.25))
    return Thing(kind, passes, ["shaft" if kind == "arrow" else "side"] * len(passes))


def traced(kind: str, path: Points, manner: Manner, lifts: float, dashed: bool = False) -> Thing:
    """An open line, arc or curve. `lifts` is the chance that it is continued after the pen was lifted."""
    hand, dice, path = manner.hand, manner.hand.dice, resample(path, 241)
    if dashed:
        return Thing(kind, strokes := dashes(path, hand), ["side"] * len(strokes))
    if not dice.chance(lifts):
        return touched_up(whole(kind, hand.draw(path)), path, "side", manner)
    strokes = pieces(path, [0, *sorted(dice.uniform(0.2, 0.8) for _ in range(dice.choice((1, 1, 2)))), 1], manner)
    return touched_up(Thing(kind, strokes, ["side"] * len(strokes)), path, "side", manner)
