"""The pieces that ideal figures are built from, and the poses that they are drawn in."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..kernels.compiler import Points
from .hand import Dice, Hand, turned

TAU = 2 * np.pi
RAMP = np.linspace(0, 1, 240)
Corners = Sequence[complex] | Points


def arc(start: complex, heading: complex, size: float, sweep: float, count: int = 40) -> Points:
    """An arc of length `size` that leaves `start` along `heading`."""
    sweep = sweep or 1e-6
    return np.asarray(start + heading * size * (np.exp(1j * np.linspace(0, sweep, count)) - 1) / (1j * sweep))


def bowed(a: complex, b: complex, sweep: float, count: int = 16) -> Points:
    z = arc(0, 1, 1, sweep, count)
    return np.asarray(a + z / z[-1] * (b - a))


def sides(corners: Corners, hand: Hand) -> Points:
    """Join corners with lines that bow a little, often all the same way."""
    lean = hand.dice.gauss(0, 0.09)
    return np.concatenate([bowed(a, b, hand.slop * hand.dice.gauss(lean, 0.1)) for a, b in pairwise(corners)])


def posed(kind: str, z: Points, dice: Dice) -> Points:
    """Mirror, reverse and turn a figure in any way that keeps its kind."""
    if kind == "text":
        return z * turned(dice.gauss(0, 0.07))
    z = (z.conj() if dice.chance(0.5) else z)[:: dice.sign()] * 1j ** dice.randrange(4)
    if kind == "diamond" or dice.chance(0.35):
        return z * turned(dice.gauss(0, 0.05))
    if kind.startswith(("rectangle", "polygon/4")):
        # Unless it is long, it becomes a diamond as it nears standing on a corner.
        wide, tall = np.ptp(z.real), np.ptp(z.imag)
        if max(wide, tall) < (1.7 if kind != "polygon/4" else 3) * min(wide, tall):
            return z * turned(dice.uniform(-1, 1) * (0.52 if kind != "polygon/4" else 0.2))
    return z * dice.heading()
