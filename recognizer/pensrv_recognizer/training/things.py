"""Labelled things in several strokes: outlines in pieces, connectors with their heads, dashes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..kernels.compiler import Points
from ..kernels.fitting import simplified
from ..kernels.plane import extent, length, resample
from .figures import around, barbs, bowed, filling, headed, sides
from .hand import Dice, Hand, at_indexes, smoothed, turned

ROUND = ("circle", "ellipse", "rectangle/rounded")


@dataclass(eq=False)
class Thing:
    """A shape, a word, or (with no kind) strokes that belong to no larger shape."""

    kind: str | None
    strokes: list[Points]
    roles: list[str]
    vague: bool = False  # its source does not say whether some of its strokes make a shape


def whole(kind: str, z: Points) -> Thing:
    closed = kind.startswith(("triangle", "rectangle", "diamond", "polygon", "star", "circle", "ellipse"))
    role = kind if kind in ("arrow", "text") else "closed" if closed else "other" if kind == "unknown" else "open"
    return Thing(kind, [z], [role])


def word(strokes: list[Points]) -> Thing:
    return Thing("text", strokes, ["text"] * len(strokes))


def _between(path: Points, start: float, end: float) -> Points:
    """Part of an evenly sampled path, by shares of its length. A ring wraps around."""
    at = np.linspace(start, end, 8 + int(150 * abs(end - start)))
    ring = abs(path[0] - path[-1]) < 1e-6 * extent(path)
    return at_indexes(path, (at % 1 if ring else at.clip(0, 1)) * (len(path) - 1))


def _corners(path: Points) -> list[float]:
    """Where an evenly sampled path turns, by shares of its length."""
    corners = simplified(path, 0.025 * extent(path))[1:-1]
    return [float(np.abs(path - corner).argmin()) / (len(path) - 1) for corner in corners]


def _loosened(z: Points, slack: float, hand: Hand) -> Points:
    """A piece whose ends fall short, overshoot and miss, by about `slack` pixels."""
    dice, z = hand.dice, resample(z, 40)
    for _ in range(2):
        z, reach = z[::-1].copy(), dice.gauss(0, slack) * dice.choice((1, 1, 2))
        step = abs(z[-1] - z[-2]) + 1e-9
        z = (
            np.append(z, z[-1] + (z[-1] - z[-2]) * reach / step)
            if reach > 0
            else z[: len(z) - min(int(-reach / step), 7)]
        )
    z = z + np.linspace(dice.offset(0.6 * slack), dice.offset(0.6 * slack), len(z))
    natural = (z[-1] - z[0]).real + 1.3 * (z[-1] - z[0]).imag > 0  # most hands go down and to the right
    return hand.draw(z if natural == dice.chance(0.75) else z[::-1].copy(), 0.5)


def _dashes(path: Points, hand: Hand) -> list[Points]:
    count = int(np.clip(length(path) / hand.dice.spread(16, 60), 4 if abs(path[0] - path[-1]) > 1 else 10, 45))
    fill = hand.dice.uniform(0.45, 0.75)
    starts = [
        (k + hand.dice.gauss(0, 0.05)) / (count - 1 + fill + (abs(path[0] - path[-1]) < 1) * (1 - fill))
        for k in range(count)
    ]
    return [
        hand.draw(_between(path, at, at + fill * hand.dice.spread(0.85, 1.15) / count) + hand.dice.offset(0.7))
        for at in starts
    ]


def _touched_up(thing: Thing, path: Points, role: str, hand: Hand, messy: float) -> Thing:
    """Sometimes go over a part again, or leave a speck where the pen landed."""
    dice = hand.dice
    while dice.chance(messy) and len(thing.strokes) < 8:
        at = dice.randint(1, len(thing.strokes))
        if dice.chance(0.25):
            z = (
                thing.strokes[at - 1][dice.choice((0, -1))]
                + dice.offset(1.5)
                + np.cumsum(dice.noise(3, dice.spread(0.1, 1.2)))
            )
            at -= dice.chance(0.5)
        else:
            span = dice.choice((dice.spread(7, 30) / length(path), dice.uniform(0.05, 0.3), dice.uniform(0.1, 1)))
            start = dice.choice((dice.random(), dice.choice([0, *_corners(path)]) - span * dice.random()))
            start = start if abs(path[0] - path[-1]) < 1 else min(max(start, 0), 1 - span)
            z = _loosened(_between(path, start, start + span), dice.uniform(0.5, 2.2), hand)
            at = dice.choice((at, len(thing.strokes)))
        thing.roles = [role if old in ("closed", "open") else "shaft" if old == "arrow" else old for old in thing.roles]
        thing.strokes.insert(at, z)
        thing.roles.insert(at, role)
    return thing


def _pieces(path: Points, cuts: list[float], hand: Hand) -> list[Points]:
    dice = hand.dice
    slack = min(0.6 + 0.009 * extent(path), 0.08 * min(b - a for a, b in pairwise(cuts)) * length(path) + 0.5) * (
        0.3 + hand.slop
    )
    pieces = [_loosened(_between(path, a, b), slack, hand) for a, b in pairwise(cuts)]
    return dice.sample(pieces, len(pieces)) if dice.chance(0.4) else pieces


def outlined(kind: str, ring: Points, hand: Hand, lifts: float, messy: float, dashed: bool = False) -> Thing:
    """A closed outline, in pixels. `lifts` is the chance that the pen leaves the page at each corner."""
    dice, ring = hand.dice, resample(np.append(ring, ring[0]), 241)
    if dashed:
        dashes = _dashes(ring, hand)
        return Thing(kind, dashes, ["side"] * len(dashes))
    if kind in ROUND:
        cuts = [dice.random() for _ in range(dice.choice((2, 2, 2, 3, 4)))] if dice.chance(lifts * 0.6) else []
        if kind == "rectangle/rounded" and dice.chance(lifts):  # at the ends of its long sides
            corners = simplified(ring, 0.012 * extent(ring))
            longest = np.argsort(-np.abs(np.diff(corners)))[:2]
            cuts = [np.abs(ring - corners[k]).argmin() / 240 for k in (*longest, *(longest + 1)) if dice.chance(0.8)]
    else:
        cuts = [at for at in (0, *_corners(ring)) if dice.chance(lifts)] + [dice.random()] * dice.chance(0.12 * lifts)
    cuts = sorted(cuts)
    cuts = [a for a, b in pairwise([*cuts, *(at + 1 for at in cuts[:1])]) if b - a > 0.025]
    if len(cuts) < 2:
        thickness = min(np.ptp(ring.real), np.ptp(ring.imag)) / extent(ring)
        thing = whole(
            kind, hand.draw(around(ring[:: dice.sign()].copy(), hand, kind not in ROUND), min(1, 2 * thickness))
        )
    else:
        thing = Thing(kind, _pieces(ring, [*cuts, cuts[0] + 1], hand), ["side"] * len(cuts))
    return _touched_up(thing, ring, "side", hand, messy)


def traced(kind: str, path: Points, hand: Hand, lifts: float, messy: float, dashed: bool = False) -> Thing:
    """An open line, arc or curve, perhaps continued after the pen was lifted."""
    dice, path = hand.dice, resample(path, 241)
    cuts = sorted(dice.uniform(0.2, 0.8) for _ in range(dice.choice((1, 1, 2)))) if dice.chance(lifts) else []
    strokes = _dashes(path, hand) if dashed else _pieces(path, [0, *cuts, 1], hand) if cuts else [hand.draw(path)]
    thing = Thing(kind, strokes, ["side" if len(strokes) > 1 else "open"] * len(strokes))
    return _touched_up(thing, path, "side", hand, 0 if dashed else messy)


HEADS = (*["open"] * 9, *["joined"] * 4, "barbs", "barbs", "barbs", "closed", "closed", "filled", "loop", "barb")


def _head(path: Points, size: float, style: str, hand: Hand) -> list[Points]:
    dice = hand.dice
    left, tip, right = barbs(path, size, hand)
    way = tip - (left + right) / 2
    # A separate head often sits a little past the shaft's end, short of it or beside it.
    shift = way * dice.choice((dice.gauss(0.05, 0.12), dice.gauss(0.1, 0.2), dice.uniform(0, 0.9))) + dice.offset(
        0.07 * size
    )
    shift = way * dice.uniform(0.8, 1.1) if style in ("closed", "filled") and dice.chance(0.5) else shift
    if style == "loop":
        strokes = [
            smoothed(resample(sides([left, tip, right, left + dice.offset(0.25 * size)], hand), 40), dice.uniform(2, 5))
        ]
    elif style in ("barbs", "barb"):
        strokes = [
            bowed(end, tip + dice.offset(0.06 * size), dice.gauss(0, 0.4))[:: dice.sign()] for end in (left, right)
        ]
        strokes = strokes[: 1 + (style == "barbs")]
    elif style in ("closed", "filled"):
        corners = list(np.roll([left, tip, right], dice.randrange(3)))
        cuts = sorted({0, 3, *dice.sample((1, 2), dice.choice((0, 0, 1, 1, 2)))})
        strokes = [sides((corners * 2)[a : b + 1], hand) for a, b in pairwise(cuts)]
        if style == "filled":
            fill = filling(dice) * 0.27 * size + (left + tip + right) / 3
            strokes = [*strokes, fill] if dice.chance(0.6) else [*strokes[:-1], np.concatenate([strokes[-1], fill])]
    else:
        flare = dice.gauss(0, 0.45)
        v = np.concatenate([bowed(left, tip, dice.gauss(flare, 0.3)), bowed(tip, right, dice.gauss(flare, 0.3))])
        strokes = [smoothed(v, dice.spread(0.3, 5))] * (1 + dice.chance(0.04))
    return [hand.draw(z + shift + dice.offset(0.03 * size)) for z in strokes]


def arrow_along(
    path: Points, size: float, style: str, hand: Hand, lifts: float, messy: float, dashed: bool = False
) -> Thing:
    """An arrow from the path's start to its end, with barbs `size` pixels long."""
    dice, path = hand.dice, resample(path, 241)
    last = resample(_between(path, 1 - min(1.5 * size / length(path), 0.5), 1), 8)
    cuts = [at for at in _corners(path) if dice.chance(lifts)][:3] if dice.chance(0.7) else []
    cuts = [dice.uniform(0.3, 0.85)] if not cuts and dice.chance(0.05) else cuts
    if style == "joined" and not dashed:
        start = cuts[-1] if cuts else 0
        joined = np.concatenate([_between(path, start, 1)[:-1], headed(last, size, hand)[7:]])
        strokes = [
            *(_pieces(path, [0, *cuts], hand) if cuts else []),
            hand.draw(joined, min(0.25, 2 * size / extent(joined))),
        ]
        thing = Thing("arrow", strokes, ["shaft" if cuts else "arrow"] * len(strokes))
    else:
        shaft = (
            _dashes(path, hand)
            if dashed
            else _pieces(path, [0, *cuts, 1], hand)
            if cuts
            else [hand.draw(path[:: -1 if dice.chance(0.12) else 1].copy(), 0.4)]
        )
        last = last + min((z[end] - path[-1] for z in shaft for end in (0, -1)), key=abs)
        head = _head(last, size, style, hand)
        thing = Thing("arrow", shaft + head, ["shaft"] * len(shaft) + ["head"] * len(head))
        if dice.chance(0.06):
            thing = Thing("arrow", head + shaft, thing.roles[::-1])
        if dice.chance(0.07) and length(path) > 3 * size:
            head = _head(resample(_between(path, min(1.5 * size / length(path), 0.5), 0), 8), size, style, hand)
            thing = Thing("arrow", thing.strokes + head, thing.roles + ["head"] * len(head))
    return _touched_up(thing, path, "shaft", hand, 0 if dashed else messy / 2)


def nudged(z: Points, dice: Dice, angle: float) -> Points:
    """Turned a little about its middle."""
    return np.asarray((z - z.mean()) * turned(dice.gauss(0, angle)) + z.mean())
