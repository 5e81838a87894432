"""Ideal closed outlines, and the ways that a pen goes around them."""

import numpy as np

from ..kernels.compiler import Points
from ..kernels.plane import extent, mean, resample
from .hand import Dice, Hand, at_indexes, stretched, turned
from .paths import RAMP, TAU, Corners, sides


def outline(corners: Corners, hand: Hand) -> Points:
    """A closed ring through slightly misplaced corners."""
    z = np.array(corners)
    z = z + hand.dice.noise(len(z), 0.02 * hand.slop * float(np.abs(z - np.roll(z, 1)).min() * extent(z)) ** 0.5)
    return sides([*z, z[0]], hand)


def around(ring: Points, hand: Hand, corner: bool = True) -> Points:
    """Travel a ring once or more, stopping short or overshooting. Its first point is a corner, if it has any."""
    dice = hand.dice
    start = dice.gauss(0, 0.008) if corner and dice.chance(0.75) else dice.random()
    laps = 1 + dice.uniform(-0.045, 0.07) * min(hand.slop, 1.2) + (0 if corner else dice.uniform(-0.04, 0.1))
    if dice.chance(0.12):
        laps = dice.uniform(1.1, 3.1)
    at = np.linspace(start, start + laps, int(160 * laps))
    z = at_indexes(resample(ring, 241), at % 1 * 240)
    thickness = min(np.ptp(z.real), np.ptp(z.imag))
    miss = dice.offset(0.035 * hand.slop * thickness) + dice.gauss(0, 0.035 * hand.slop) * (z - mean(z))
    z = z + miss * np.linspace(0, 1, len(z)) ** dice.choice((1, 4))
    if dice.chance(0.15):  # the pen runs on past the start instead of turning
        z = np.append(z, z[-1] + (z[-1] - z[-4]) * dice.uniform(0.5, 2.5) * turned(dice.gauss(0, 0.5)))
    return z


def oval(aspect: float, dice: Dice) -> Points:
    z, p = np.exp(1j * TAU * RAMP), dice.uniform(1.9, 2.35)
    radii = (np.abs(z.real) ** p + np.abs(z.imag) ** p) ** (1 / p)
    return stretched(np.asarray(z / radii), aspect)


def rounded_box(aspect: float, radius: float) -> Points:
    """A box of height 1 with round corners; a radius of 0.5 gives a pill."""
    x, y = aspect / 2 - radius, 0.5 - radius
    centres = (complex(x, y), complex(-x, y), complex(-x, -y), complex(x, -y))
    z = np.concatenate([c + radius * np.exp(1j * TAU / 4 * (k + RAMP[::20])) for k, c in enumerate(centres)])
    return np.asarray(np.append(z, z[0]))


def corners_of(kind: str, dice: Dice) -> Points:
    """The corners of an upright shape with straight sides."""
    z: Corners
    if kind == "triangle":
        z = [0, 1, complex(dice.choice((0.5, 0.5, 0, dice.uniform(-0.3, 1.2))), -dice.spread(0.3, 2))]
    elif kind == "rectangle":
        width = dice.choice((1, dice.spread(1, 3), dice.spread(1, 5), dice.spread(3, 20)))
        z = [0, width, width + 1j, 1j]
    elif kind == "diamond":
        if dice.chance(0.15):  # a box, not quite square, on its corner
            width = 1 + dice.uniform(0, 0.35)
            return np.asarray(np.array([0, width, width + 1j, 1j]) * turned(TAU / 8))
        width, kite = (
            dice.choice((1, dice.spread(0.4, 2.5), dice.spread(0.35, 4))),
            dice.choice((0, dice.gauss(0, 0.2))),
        )
        z = [-1j, width + kite * 1j, 1j, -width + kite * 1j]
    elif kind == "polygon/4":
        width, lean = dice.spread(1, 5), dice.uniform(0.33, 1.1)
        z = dice.choice(
            (
                [lean, width + lean, width + 1j, 1j],
                [lean, width + lean, width + 1j, 1j],
                [lean, width / 1.5 + lean, width / 1.5 + 2 * lean + 1j, 1j],
                [0, width / 2, width / 2 + lean + 0.3 + 1j, 1j],
            )
        )
    elif kind == "polygon/concave":
        a, b = dice.uniform(0.3, 0.65), dice.uniform(0.3, 0.65)
        block_arrow = [-0.2j, 1 - 0.2j, 1 - 0.55j, 1 + a, 1 + 0.55j, 1 + 0.2j, 0.2j]
        notch = [0, 1, 1 + 1j, 0.7 + 1j, 0.7 + b * 1j, 0.3 + b * 1j, 0.3 + 1j, 1j]
        chevron, dart = [0, 1, 1 + a + 0.5j, 1 + 1j, 1j, a + 0.5j], [0, 1 + 0.5j, 1j, a + 0.5j]
        z = dice.choice(([0, a, a + b * 1j, 1 + b * 1j, 1 + 1j, 1j], block_arrow, notch, chevron, dart))
        z = stretched(np.array(z), dice.spread(0.8, 1.8))
    else:
        count = int(kind[-1])
        uneven = [dice.gauss(k, dice.choice((0, 0.06, 0.1))) for k in range(count)]
        z = np.exp(1j * TAU / count * (np.array(uneven) + dice.choice((0, 0.5))))
        z = stretched(z, dice.choice((1, dice.spread(0.7, 1.5), dice.spread(0.7, 2))))
        if count in (5, 6) and dice.chance(0.25):  # a house, or a long hexagon
            width, roof = dice.spread(0.7, 2.5), dice.uniform(0.3, 0.7)
            z = [0, width, width + roof + 0.5j, width + 1j, 1j, -roof + 0.5j][:count]
    return np.roll(np.array(z, np.complex128), dice.randrange(len(z)))


def ring_of(kind: str, hand: Hand) -> Points:
    """The closed outline of an upright shape."""
    dice = hand.dice
    if kind == "circle":
        return oval(1 + abs(dice.gauss(0, 0.07)), dice)
    if kind == "ellipse":
        return oval(dice.choice((dice.spread(1.3, 2.5), dice.spread(1.4, 7))), dice)
    if kind == "rectangle/rounded":
        aspect = dice.spread(1, 5)
        return rounded_box(aspect, 0.5 if aspect > 2.2 and dice.chance(0.5) else dice.uniform(0.14, 0.18 + aspect / 16))
    if kind == "star/crossed":
        return outline(np.exp(1j * TAU * 0.4 * np.arange(5)) + dice.noise(5, 0.08 * hand.slop), hand)
    if kind == "star/outline":
        count, waist = dice.choice((10, 10, 10, 12, 8)), dice.uniform(0.33, 0.55)
        z = np.exp(1j * TAU / count * np.arange(count)) * np.tile([1, waist], count // 2)
        return outline(z + dice.noise(count, 0.05 * hand.slop), hand)
    return outline(corners_of(kind, dice), hand)


def closed(kind: str, hand: Hand) -> Points:
    return around(ring_of(kind, hand), hand, corner=kind not in ("circle", "ellipse", "rectangle/rounded"))


CLOSED = (
    *("triangle", "rectangle", "rectangle/rounded", "diamond", "circle", "ellipse"),
    *(f"polygon/{count}" for count in (4, 5, 6, 7, 8, "concave")),
    *("star/crossed", "star/outline"),
)
