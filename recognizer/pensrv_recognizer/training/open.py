"""Ideal open figures: lines and curves, arrows, repeating figures, scrawls and joined-up words."""

import numpy as np

from ..kernels.compiler import Points, Reals
from ..kernels.plane import extent, length, resample
from .closed import around
from .hand import Dice, Hand, at_indexes, smoothed, stretched, turned
from .paths import RAMP, TAU, arc, bowed, posed, sides


def line(hand: Hand) -> Points:
    z = bowed(0, 1, float(np.clip(hand.dice.gauss(0, 0.17), -0.45, 0.45)))
    if hand.dice.chance(0.06):
        passes = [z[::way] * hand.dice.uniform(0.93, 1) + hand.dice.offset(0.006) for way in (-1, 1)]
        return np.concatenate([z, *passes[: hand.dice.randint(1, 2)]])
    return z


def polyline(count: int, hand: Hand) -> Points:
    dice, count = hand.dice, count or hand.dice.randint(7, 14)
    while True:
        style, way, angle = dice.choice(("free", "square", "zigzag")), dice.sign(), dice.uniform(1.3, 2.7)
        z, heading = [0j], 1 + 0j
        for k in range(count):
            z.append(z[-1] + heading * (dice.spread(0.75, 1) if style == "zigzag" else dice.spread(0.28, 1)))
            bend = {"free": dice.uniform(0.6, 2.6), "square": TAU / 4, "zigzag": dice.gauss(angle, 0.08)}[style]
            heading *= turned(bend * (way * (-1) ** k if style == "zigzag" or count > 6 else dice.sign()))
        path = sides(z, hand)
        # Ends that meet would close it, and a short leg that folds back would be a barb.
        legs = np.abs(np.diff(z))
        barbed = count == 2 and legs.min() < 0.42 * legs.max() and abs(z[2]) < legs.max() * 0.9
        gap = min(np.abs(path[-16:] - z[0]).min(), np.abs(path[:16] - z[-1]).min())
        if not barbed and (count == 2 or gap > 0.25 * extent(path)):
            return path


def circular_arc(hand: Hand) -> Points:
    dice = hand.dice
    sweep = dice.choice((dice.uniform(0.75, 3.4), dice.uniform(0.75, 5.1)))
    return stretched(arc(0, turned(dice.gauss(-sweep / 2, 0.2)), 1, sweep), dice.spread(0.85, 1.45))


def curve(hand: Hand) -> Points:
    dice, style = hand.dice, hand.dice.random()
    if style < 0.5:  # a tilde or an S
        phase = np.linspace(dice.uniform(-0.9, 0.6), TAU + dice.uniform(-0.8, 1.3), 240)
        z = RAMP + 1j * np.sin(phase) * dice.spread(0.08, 0.4) * (1 + dice.gauss(0, 0.3) * (RAMP - 0.5))
        return np.asarray(z + z.imag * dice.gauss(0, 0.25) + np.sin(2 * phase) * dice.uniform(-0.07, 0.0))
    if style < 0.6:  # a bend that tightens
        return np.cumsum(np.exp(1j * dice.uniform(2, 4.2) * RAMP ** dice.uniform(2.2, 3)))
    if style < 0.7:  # a bell or an ogee
        return np.asarray(RAMP + 0.5j * dice.spread(0.25, 0.55) * np.cos(RAMP * dice.choice((0.5, 1, 1.1)) * TAU))
    bends = np.array([dice.uniform(4, 10) * (-1) ** k for k in range(dice.randint(2, 3))])
    bend = np.interp(RAMP, np.linspace(0.2, 0.8, len(bends)), bends)
    return np.cumsum(np.exp(1j * np.cumsum(bend) / 240))


def shaft(hand: Hand) -> Points:
    """A straight, curved or elbowed path of length 1."""
    dice, style = hand.dice, hand.dice.random()
    if style < 0.55:
        z = bowed(0, 1, dice.gauss(0, 0.12))
    elif style < 0.75:
        z = arc(0, 1, 1, dice.sign() * dice.uniform(0.5, 4))
    elif style < 0.8:
        z = np.asarray(RAMP + 1j * dice.uniform(0.1, 0.3) * np.cos(RAMP * dice.uniform(3, 6)))
    else:
        legs = np.cumprod([1j * dice.sign() for _ in range(dice.randint(2, 3))])
        z = sides(np.cumsum([0, *(leg * dice.spread(0.25, 1) for leg in legs)]), hand)
    return resample(z / length(z), 60)


def barbs(path: Points, size: float, hand: Hand) -> tuple[complex, complex, complex]:
    """One barb's end, the tip and the other barb's end, for a head at the end of a path."""
    dice, back = hand.dice, path[-4] - path[-1]
    back *= size / (abs(back) + 1e-9) * turned(dice.gauss(0, 0.12 * hand.slop))
    angle, way = dice.uniform(0.28, 0.9), dice.sign()
    left, right = (turned(dice.gauss(angle, 0.1) * s) * dice.spread(0.72, 1.3) for s in (way, -way))
    return path[-1] + back * left, path[-1], path[-1] + back * right


def headed(path: Points, size: float, hand: Hand) -> Points:
    """Go on from a shaft into its head, without lifting the pen."""
    dice = hand.dice
    left, tip, right = barbs(path, size, hand)
    again, base = tip + dice.offset(0.08 * size * (0.5 + hand.slop)), (left + right) / 2
    head = dice.choice(
        [
            *[[left, again, right]] * 5,
            [left, again, right, again],
            [left, right, again],
            [left, right, again],
            [left],
            [],
        ]
    )
    if not head:  # a triangle that stands on the shaft's end
        return np.concatenate([path, sides(np.array([base, left, tip, right, base]) + (tip - base), hand)])
    return np.concatenate([path, sides([tip, *head], hand)])


def arrow(hand: Hand) -> Points:
    path = shaft(hand)
    size = extent(path) * hand.dice.spread(0.07, 0.5)
    z = headed(path, size, hand)
    return headed(z[::-1], size, hand) if size < 0.25 and hand.dice.chance(0.12) else z


def long_arrow(hand: Hand) -> Points:
    """A connector across a page, in pixels, whose head is tiny beside it."""
    path = posed("arrow", shaft(hand), hand.dice) * hand.dice.spread(250, 900)
    return hand.draw(headed(resample(path, 200), hand.dice.spread(10, 24), hand), 0.04)


def filling(dice: Dice) -> Points:
    """Ink that fills a disc of radius 1."""
    turns = dice.uniform(3, 9)
    phase = np.linspace(0, TAU * turns, 240)
    if dice.chance(0.3):
        across = np.linspace(-0.95, 0.95, 240)
        return np.asarray((across + 1j * np.sqrt(1 - across**2) * np.sin(phase)) * dice.heading())
    radius = dice.choice((1 - RAMP, np.abs(np.cos(RAMP * dice.uniform(1.5, 5))))) * 0.85 + 0.15
    return np.asarray(radius * np.exp(1j * phase) + dice.drift(240, turns * 2, dice.uniform(0.1, 0.35)))


def nbc(hand: Hand) -> Points:
    dice = hand.dice
    tail = arc(0, dice.heading(), dice.uniform(4, 12), dice.gauss(0, 0.9))
    return np.concatenate([tail[::-1], filling(dice)])


def spiral(hand: Hand) -> Points:
    dice = hand.dice
    turns, hole = dice.spread(1.6, 6), dice.uniform(0.02, 0.3)
    radius = hole + (1 - hole) * RAMP ** dice.uniform(0.8, 1.5)
    z = radius * np.exp(1j * TAU * turns * RAMP) + dice.offset(0.25 / turns) * RAMP
    return stretched(z + dice.drift(240, turns * 3, 0.06 * hand.slop / turns), dice.spread(1, 1.5))


def _swings(hand: Hand, turns: float) -> tuple[Reals, Reals, Points]:
    """An uneven phase, an uneven size and a wandering axis, for a figure that repeats."""
    dice = hand.dice
    phase = TAU * (turns * RAMP + dice.random()) + dice.drift(240, turns, 0.5 * hand.slop).real
    size = np.exp(dice.drift(240, turns * 1.5, 0.2 * hand.slop).real)
    return phase, size, arc(0, 1, 1, dice.gauss(0, 0.3 * hand.slop), 240)


def helix(hand: Hand) -> Points:
    dice, turns = hand.dice, hand.dice.spread(2.4, 13)
    phase, size, axis = _swings(hand, turns)
    depth = dice.spread(0.2, 1.5)
    width = max(depth, 0.35) * dice.spread(0.8, 3.5)
    taper = 1 - dice.choice((0, dice.uniform(0.4, 0.9))) * RAMP
    loops = (depth * np.cos(phase) + width * 1j * turned(dice.gauss(0, 0.15)) * np.sin(phase)) * size * taper
    return np.asarray(axis * turns * (1 + taper) / (1 + taper[-1]) * taper[-1] ** 0.3 + loops)


def wave(hand: Hand) -> Points:
    dice, turns = hand.dice, hand.dice.spread(1.9, 9)
    phase, size, axis = _swings(hand, turns)
    rise = np.sin(phase) * size * dice.spread(0.07, 0.75)
    lean = np.sin(2 * phase) * dice.uniform(-0.06, 0.025) + np.cos(phase) * dice.gauss(0, 0.035)
    return np.asarray(axis * turns + rise * complex(dice.gauss(0, 0.25), 1) + lean)


def gull(hand: Hand) -> Points:
    dice = hand.dice
    sweep, lift = dice.uniform(1.1, 3.1), dice.uniform(-0.3, 0.6)
    tips = [turned(-dice.gauss(lift, 0.15)) * dice.spread(0.7, 1.4) for _ in range(2)]
    wings = [bowed(0, tip, sweep * dice.spread(0.72, 1.25), 30) for tip in tips]
    stem = [1j * dice.uniform(0, 0.3) * dice.chance(0.5)]  # many go down into the cusp and back up
    return np.concatenate([-wings[0][::-1].conj(), stem, wings[1]])


def infinity(hand: Hand) -> Points:
    dice, phase = hand.dice, TAU * (RAMP + 0.25)
    z = np.cos(phase) + 1j * np.sin(2 * phase) * dice.uniform(0.22, 0.65)
    z = z * (1 + np.clip(dice.gauss(0, 0.2), -0.45, 0.45) * z.real) + 1j * dice.gauss(0, 0.12) * z.real**2
    z = around(z + z.imag * dice.gauss(0, 0.3), hand, corner=dice.chance(0.5))
    z = z + dice.offset(0.12) * np.linspace(0, 1, len(z)) ** 5
    return z[: len(z) - dice.choice((0, dice.randint(0, 20)))]


def scrawl(hand: Hand) -> Points:
    """Ink that is no shape: a wandering pen, a tangle, or shading."""
    dice, style = hand.dice, hand.dice.random()
    if style < 0.45:
        knots = dice.uniform(7, 22)
        bend = dice.drift(240, knots, 3.2 * knots / 240).real
        return np.cumsum(np.exp(1j * np.cumsum(bend + np.sign(bend) * knots / 240)))
    if style < 0.85:
        count = dice.randint(8, 22)
        z = dice.noise(count, 1) + np.linspace(0, dice.uniform(0, 5), count)
        return smoothed(at_indexes(z, RAMP * (count - 1)), 240 / count * dice.uniform(0.25, 0.6))
    count = dice.randint(16, 40)
    z = np.linspace(0, dice.uniform(1.5, 5), count) + turned(dice.uniform(0.7, 1.6)) * (np.arange(count) % 2)
    return at_indexes(z + dice.noise(count, 0.1), RAMP * (count - 1))


def cursive(hand: Hand) -> Points:
    """A joined-up word, from coupled oscillations whose size and phase change with each letter."""
    dice, count = hand.dice, hand.dice.randint(5, 14)
    heights = [dice.choice((1, 1, 1, 1, 0.6, 2.2, -1.6)) * dice.spread(0.8, 1.2) for _ in range(count)]
    heights[dice.randrange(count)] = 2.2
    phase, pen, parts = np.linspace(0, TAU, 24), 0.0, []
    for height in heights:
        advance, curl = dice.uniform(0.6, 1.5), dice.choice((0.45, 0.25, 0.15, -0.15, -0.1))
        parts.append(pen + advance * phase / TAU + curl * np.sin(phase) - 0.5j * height * (1 - np.cos(phase)))
        pen += advance
    z = np.concatenate(parts)
    return stretched(z - z.imag * dice.uniform(-0.1, 0.5), dice.spread(0.9, 3.5))
