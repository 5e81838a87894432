"""Every kind of single stroke, at a plausible size, as a device reports it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..kernels.compiler import Points
from ..kernels.plane import extent, mean
from .closed import CLOSED, closed
from .hand import Dice, Hand, warped
from .open import (
    arrow,
    circular_arc,
    cursive,
    curve,
    filling,
    gull,
    helix,
    infinity,
    line,
    nbc,
    polyline,
    scrawl,
    spiral,
    wave,
)
from .paths import posed

FIGURES: dict[str, Callable[[Hand], Points]] = {
    **{kind: partial(closed, kind) for kind in CLOSED},
    **{f"polyline/{count or 'many'}": partial(polyline, count) for count in (2, 3, 4, 5, 6, 0)},
    **{figure.__name__: figure for figure in (line, curve, arrow, nbc, spiral, helix, wave, gull, infinity)},
    **{"arc": circular_arc, "dot": lambda hand: filling(hand.dice), "unknown": scrawl, "text": cursive},
}
# The size of a figure's finest part, where that is well below the whole.
DETAIL = {
    **dict.fromkeys(("arrow", "nbc", "helix", "wave", "text", "polyline/many", "spiral"), 0.25),
    **dict.fromkeys(("polygon/7", "polygon/8", "polygon/concave", "star/outline", "polyline/6", "polyline/5"), 0.4),
}
# How much more sloppily people draw the figures that they know cannot be mistaken.
CARELESS = {
    **dict.fromkeys(("line", "arc", "circle", "ellipse", "rectangle", "diamond", "curve", "polyline/2"), 1.7),
    **dict.fromkeys(("triangle", "infinity", "helix", "wave", "gull", "spiral", "star/crossed", "dot"), 2.2),
}


def size_for(kind: str, dice: Dice) -> float:
    """A plausible diagonal, in pixels."""
    if kind == "dot":
        return dice.spread(5, 40)
    small = {"line": 13, "circle": 18, "ellipse": 22, "arc": 18, "polyline/2": 16}.get(
        kind, 28 / DETAIL.get(kind, 1) ** 0.4
    )
    return dice.spread(small, 80) if dice.chance(0.22) else dice.spread(70, 700)


def drawn(kind: str, hand: Hand, size: float | None = None) -> Points:
    """One stroke of this kind, as a device reports it."""
    dice = hand.dice
    hand = replace(hand, slop=hand.slop * dice.uniform(1, CARELESS.get(kind, 1)))
    z = FIGURES[kind](hand)
    thickness = min(np.ptp(z.real), np.ptp(z.imag)) / extent(z) if kind in CLOSED else 1
    detail = min(DETAIL.get(kind, 1), 2.2 * thickness)
    z = posed(kind, warped(z, dice, hand.slop * min(1, 2 * thickness)), dice)
    size = size or (dice.spread(40, 350) if kind == "text" else size_for(kind, dice) / min(1, 3 * thickness) ** 0.5)
    return hand.draw((z - mean(z)) * size / extent(z), detail)
