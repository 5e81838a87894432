"""Ideal single-stroke figures of every kind, at any size, in all the ways that people draw them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ..kernels.compiler import Points, Reals
from ..kernels.plane import extent, length, mean, resample
from .hand import Dice, Hand, at_indexes, smoothed, stretched, turned, warped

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
    z = np.exp(1j * TAU * RAMP)
    return stretched(z / (np.abs(z.real) ** (p := dice.uniform(1.9, 2.35)) + np.abs(z.imag) ** p) ** (1 / p), aspect)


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
            return (np.array([0, 1, 1 + 1j, 1j]) + np.array([0, 1, 1, 0]) * dice.uniform(0, 0.35)) * turned(TAU / 8)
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


CLOSED = (
    *("triangle", "rectangle", "rectangle/rounded", "diamond", "circle", "ellipse"),
    *(f"polygon/{count}" for count in (4, 5, 6, 7, 8, "concave")),
    *("star/crossed", "star/outline"),
)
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
