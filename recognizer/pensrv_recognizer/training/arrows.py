"""Arrows in all the ways that people draw them."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..kernels.compiler import Points
from ..kernels.plane import extent, length, resample
from .hand import Hand, smoothed
from .open import barbs, filling, headed
from .paths import bowed, sides
from .things import Manner, Thing, between, corners_along, dashes, pieces, touched_up

Head = Callable[[complex, complex, complex, Hand], list[Points]]  # from one barb's end, the tip and the other's end


def _scribble(corners: list[complex], hand: Hand) -> Points:
    """Back and forth inside a triangle, mostly to its tip and away."""
    dice, (left, tip, right) = hand.dice, corners
    turns = [
        tip + (left + (right - left) * dice.random() - tip) * (dice.uniform(0.6, 1) if k % 2 else dice.uniform(0, 0.4))
        for k in range(dice.randint(3, 9))
    ]
    return sides(turns, hand) if dice.chance(0.7) else filling(dice) * 0.27 * abs(left - tip) + sum(corners) / 3


def vee(left: complex, tip: complex, right: complex, hand: Hand) -> list[Points]:
    dice, flare = hand.dice, hand.dice.gauss(0, 0.5)
    z = np.concatenate([bowed(left, tip, dice.gauss(flare, 0.35)), bowed(tip, right, dice.gauss(flare, 0.35))])
    return [smoothed(z, dice.spread(0.3, 6))]


def barb(left: complex, tip: complex, right: complex, hand: Hand) -> list[Points]:
    dice = hand.dice
    near = tip + (left - tip) * dice.choice((0, dice.uniform(-0.15, 0.35))) + dice.offset(0.07 * abs(left - tip))
    return [bowed(left, near, dice.gauss(0, 0.45))[:: dice.sign()].copy()]


def two_barbs(left: complex, tip: complex, right: complex, hand: Hand) -> list[Points]:
    return barb(left, tip, right, hand) + barb(right, tip, left, hand)


def retraced(left: complex, tip: complex, right: complex, hand: Hand) -> list[Points]:
    order = hand.dice.choice(([tip, left, tip, right], [left, tip, right, tip], [tip, left, tip, right, tip]))
    return [sides(order + hand.dice.noise(len(order), 0.09 * abs(left - tip)), hand)]


def loop(left: complex, tip: complex, right: complex, hand: Hand) -> list[Points]:
    dice = hand.dice
    end = left + (right - left) * dice.uniform(-0.2, 0.6) + dice.offset(0.15 * abs(left - tip))
    return [smoothed(resample(sides([left, tip, right, end], hand), 40), dice.uniform(2, 6))]


def triangle(left: complex, tip: complex, right: complex, hand: Hand) -> list[Points]:
    corners = list(np.roll([left, tip, right], hand.dice.randrange(3))) * 2
    cuts = sorted({0, 3, *hand.dice.sample((1, 2), hand.dice.choice((0, 0, 1, 1, 2)))})
    return [sides(corners[a : b + 1], hand) for a, b in pairwise(cuts)]


def filled(left: complex, tip: complex, right: complex, hand: Hand) -> list[Points]:
    *strokes, last = hand.dice.choice((triangle, triangle, vee))(left, tip, right, hand)
    fill = _scribble([left, tip, right], hand)
    return [*strokes, last, fill] if hand.dice.chance(0.5) else [*strokes, np.concatenate([last, fill])]


# None stands for a head that is drawn without lifting the pen from the shaft.
HEADS: dict[Head | None, float] = {
    vee: 9,
    None: 5,
    two_barbs: 4.5,
    retraced: 1.5,
    triangle: 2,
    filled: 3,
    loop: 1,
    barb: 0.5,
}
SOLID = (triangle, filled, loop)


def _head(neck: Points, size: float, style: Head, manner: Manner, again: bool = False) -> list[Points]:
    """Strokes at the end of the shaft's last stretch. `again` only touches up a head that is there."""
    hand, dice = manner.hand, manner.hand.dice
    left, tip, right = barbs(neck, size, hand)
    # A separate head often sits a little past the shaft's end, short of it or beside it.
    ahead = dice.choice((dice.gauss(0.05, 0.12), dice.gauss(0.1, 0.2), dice.uniform(0, 0.9) * (not again)))
    ahead = dice.uniform(0.8, 1.1) if style in SOLID and dice.chance(0.35) else ahead
    corners = [z + (tip - (left + right) / 2) * ahead + dice.offset(0.05 * size) for z in (left, tip, right)]
    strokes = [] if again else style(corners[0], corners[1], corners[2], hand)
    while (again and not strokes) or (dice.chance(manner.messy * 0.7) and len(strokes) < 4):
        left, tip, right = corners[:: dice.sign()]
        choices = (vee(left, tip, right, hand), *[barb(left, tip, right, hand)] * 3, [bowed(left, right, 0.1)])
        strokes += dice.choice((*choices, [_scribble(corners, hand)]))
    return [hand.draw(z + dice.offset(0.03 * size)) for z in strokes]


def _neck(path: Points, size: float) -> Points:
    return resample(between(path, 1 - min(1.2 * size / length(path), 0.5), 1), 8)


def arrow_along(path: Points, size: float, style: Head | None, manner: Manner, dashed: bool = False) -> Thing:
    """An arrow from the path's start to its end, with barbs `size` pixels long."""
    hand, dice, path = manner.hand, manner.hand.dice, resample(path, 241)
    size = min(size, 45, 0.3 * length(path)) if style in SOLID else size
    cuts = [at for at in corners_along(path) if dice.chance(manner.lifts)][:3]
    cuts = sorted([*cuts, dice.uniform(0.15, 0.85)]) if dice.chance(0.04 + manner.messy / 3) else cuts
    if style is None and not dashed:
        last = np.concatenate([between(path, max(cuts, default=0), 1), headed(_neck(path, size), size, hand)[7:]])
        shaft = [*pieces(path, [0, *cuts], manner), hand.draw(last, min(0.25, 2 * size / extent(last)))]
        head = _head(_neck(path, size), size, barb, manner, again=True) if dice.chance(manner.messy + 0.1) else []
    else:
        shaft = dashes(path, hand) if dashed else pieces(path, [0, *cuts, 1], manner)
        shaft = [hand.draw(path[:: -1 if dice.chance(0.12) else 1].copy(), 0.4)] if len(shaft) == 1 else shaft
        miss = min((z[end] - path[-1] for z in shaft for end in (0, -1)), key=abs)
        head = _head(_neck(path, size) + miss, size, style or vee, manner)
    if dice.chance(0.06) and length(path) > 3 * size:
        head += _head(_neck(path[::-1].copy(), size), size, style or vee, manner)
    # Now and then the head comes first, or before the shaft is complete.
    at = dice.randrange(len(shaft)) if dice.chance(0.05 if len(shaft) == 1 else 0.25) else len(shaft)
    roles = ["shaft"] * at + ["head"] * len(head) + ["shaft"] * (len(shaft) - at)
    thing = Thing("arrow", shaft[:at] + head + shaft[at:], roles if len(roles) > 1 else ["arrow"])
    tidier = Manner(hand, 0, manner.messy / 3, manner.specks, manner.slack)
    return thing if dashed else touched_up(thing, path, "shaft", tidier)
