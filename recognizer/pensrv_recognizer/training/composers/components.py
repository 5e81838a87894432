"""The symbols of circuits, in the ways that people draw them.

Each is about 1 broad. Current enters at the first pin and leaves along +x by the second; a transistor has a third.
"""

from collections.abc import Callable

import numpy as np

from ...kernels.compiler import Points
from ..hand import Dice, smoothed, turned
from ..paths import TAU, bowed
from .pen import Figure, in_pieces, ring, shading, through


def _bar(x: float, breadth: float, dice: Dice) -> Points:
    half = 0.5j * breadth * turned(dice.gauss(0, 0.06))
    centre = complex(x, dice.gauss(0, 0.05))
    start, end = (centre - half, centre + half)[:: dice.sign()]
    if breadth < 0.4 and dice.chance(0.3 * dice.unrest):  # so short that it curls into a tick
        return bowed(start, end, dice.sign() * dice.uniform(0.8, 3))
    if dice.chance(0.09 * dice.unrest):  # there and back
        return through(start, end, end + (start - end) * dice.uniform(0.25, 1) + dice.gauss(0, 0.04))
    return through(centre - half, centre + half)


def _hurried(bars: list[Points], chance: float, dice: Dice) -> list[Points]:
    """A pen that is too quick to lift joins a bar to the next, in a Z."""
    strokes = bars[:1]
    for bar in bars[1:]:
        strokes.append(np.concatenate([strokes.pop(), bar]) if dice.chance(chance * dice.unrest) else bar)
    return strokes


def _head(tip: complex, way: complex, size: float, dice: Dice) -> list[Points]:
    left, right = (
        tip - way * size * dice.spread(0.75, 1.3) * turned(side * dice.uniform(0.4, 0.9)) for side in (1, -1)
    )
    styles = (
        *[[through(left, tip, right)]] * 5,
        [through(left, tip), through(right, tip)],
        [through(tip, left), through(tip, right)],
        [through(tip, left, tip, right)],
        [through(left, tip, right, left)],
        [np.concatenate([through(left, tip, right, left), shading((left, tip, right), dice)])],
    )
    return dice.choice(styles)


def _signs(plus: complex, minus: complex, size: float, dice: Dice) -> list[Points]:
    """A minus sign may lie along the wire or across it, as the page is turned."""
    way = dice.choice((1, 1j))
    ways = (turned(dice.gauss(0, 0.15)) * size / 2 * dice.spread(0.75, 1.3) * each for each in (way, way * 1j, way))
    first, second, dash = (through(at - half, at + half) for at, half in zip((plus, plus, minus), ways))
    cross = [np.concatenate([first, second])] if dice.chance(0.1 * dice.unrest) else [first, second]
    return [*cross, dash] if dice.chance(0.8) else [dash, *cross]


def resistor(dice: Dice) -> Figure:
    count, span, height = dice.randint(4, 11), dice.uniform(0.8, 1.9), dice.uniform(0.17, 0.42)
    if dice.chance(0.05):
        corners = np.array([-0.2j, 0.2j, 1.2 + 0.2j, 1.2 - 0.2j, -0.2j]) * dice.spread(0.8, 1.3)
        box = in_pieces([through(*corners[k : k + 2]) for k in range(4)], dice.random(), dice)
        return Figure(box, [0, corners[2].real])
    lean, shift, fade = dice.gauss(0, 0.25), dice.choice((0, 0, dice.uniform(-0.9, 0.9))), dice.gauss(0, 0.3)
    peaks = []
    for k in range(count):
        y = height * ((-1) ** k * np.exp(dice.gauss(fade * (k / count - 0.5), 0.18)) + shift)
        peaks.append(complex(span * (k + 0.5 + dice.gauss(0, 0.15)) / count + lean * y, y))
    z = smoothed(through(0, *peaks, span), dice.choice((0, dice.uniform(0.5, 2.6))))
    if dice.chance(0.09):  # the pen loops or arches where it should turn
        turns = np.linspace(0, 1, 12 * count)
        swing = np.exp(1j * TAU * (count // 2) * turns) - 1
        loop = dice.sign() * dice.uniform(0.6, 1.9) * span / (TAU * (count // 2))
        z = span * turns + loop * swing.real + 1j * height * swing.imag * (1 + fade * (turns - 0.5))
    cut = 8 * dice.randint(2, count - 1)
    again = z[dice.choice((0, cut // 2)) : dice.choice((cut, None))] * dice.spread(0.9, 1.1) + dice.offset(0.06)
    ways = ([z], [z[:cut], z[cut:]], [z, again], [np.concatenate([z, again[::-1]])])
    return Figure(dice.choices(ways, (88, 3, 6 * dice.unrest, 3 * dice.unrest))[0], [0, span])


def capacitor(dice: Dice) -> Figure:
    gap, breadth = dice.spread(0.14, 0.5), dice.spread(0.8, 1.4)
    plates = [_bar(0, breadth, dice), _bar(gap, breadth * np.exp(dice.gauss(0, 0.09)), dice)]
    if dice.chance(0.15):
        plate = bowed(gap - 0.5j * breadth, gap + 0.5j * breadth, -dice.uniform(0.8, 2))
        plates[1] = plate + gap - plate.real.min()
    return Figure(_hurried(plates, 0.06, dice), [0, gap])


def battery(dice: Dice) -> Figure:
    gap, breadth = dice.spread(0.14, 0.45), dice.spread(0.75, 1.6)
    plates = [_bar(0, breadth, dice), _bar(gap, breadth * dice.uniform(0.1, 0.64), dice)]
    if dice.chance(0.06):
        plates[1] = np.concatenate([plates[1], plates[1][::-1] + 0.03, plates[1] + 0.05])
    plates, side = _hurried(plates, 0.04, dice), 1j * dice.sign() * dice.uniform(0.35, 0.7)
    return Figure(plates + (_signs(side - 0.3, side + gap + 0.3, 0.25, dice) if dice.chance(0.06) else []), [0, gap])


def ground(dice: Dice) -> Figure:
    breadth, gap = dice.spread(0.75, 1.5), dice.spread(0.13, 0.42)
    if dice.chance(0.1):
        a, b, tip = -0.4j * breadth, 0.4j * breadth, dice.uniform(0.45, 0.8) * breadth
        return Figure(in_pieces([through(a, b), through(b, tip), through(tip, a)], dice.random(), dice), [0])
    count, last = dice.weighted({3: 7, 4: 2.5, 5: 0.5}), dice.uniform(0.06, 0.42)
    widths = np.geomspace(1, last, count) if dice.chance(0.4) else np.linspace(1, last, count)
    bars = [
        _bar(gap * (k + dice.gauss(0, 0.12) * bool(k)), breadth * width * np.exp(dice.gauss(0, 0.12)), dice)
        for k, width in enumerate(widths)
    ]
    return Figure(_hurried(bars, dice.choice((0, 0, 0.1, 0.4)), dice), [0])


def diode(dice: Dice) -> Figure:
    half, span = dice.uniform(0.35, 0.65), dice.uniform(0.45, 1.05)
    a, b, tip = (z + dice.offset(0.05) for z in (-1j * half, 1j * half, span))
    strokes = in_pieces([through(a, b), through(b, tip), through(tip, a)], dice.choice((0, 0.5, 0.5, 1)), dice)
    strokes += [shading((a, tip, b), dice)] if dice.chance(0.1) else []
    end = span + dice.gauss(0.01, 0.06)
    bar = _bar(end, 2 * half * dice.uniform(0.75, 1.3), dice)
    strokes.insert(dice.weighted({len(strokes): 8, 0: 1, 1: 1}), bar)
    return Figure(strokes, [0, end])


def _source(marks: list[Points], dice: Dice) -> Figure:
    outline = [ring(0, 0.55, dice, dice.choice((np.pi, dice.uniform(0, TAU))))]
    if dice.chance(0.07):
        outline = [outline[0][:25], outline[0][:23:-1]]
    return Figure(outline + marks if dice.chance(0.92) else marks + outline, [-0.55, 0.55])


def voltage_source(dice: Dice) -> Figure:
    if dice.chance(0.35):
        x = dice.uniform(0.18, 0.3)
        return _source(_signs(-x + dice.offset(0.04), x + dice.offset(0.04), dice.uniform(0.2, 0.36), dice), dice)
    at = complex(dice.uniform(0.5, 1), dice.sign() * dice.uniform(0.4, 0.9))
    if dice.chance(0.2):  # close by the leads
        at = complex(dice.uniform(0.75, 1.15), dice.gauss(0, 0.25))
    plus, minus = -at.conjugate() + dice.offset(0.1), at + dice.offset(0.12)
    return _source(_signs(plus, minus, dice.uniform(0.22, 0.5), dice), dice)


def current_source(dice: Dice) -> Figure:
    tip, centre = dice.uniform(0.22, 0.43) * turned(dice.gauss(0, 0.1)), dice.offset(0.05)
    shaft, head = through(-tip, tip), _head(tip * (1 + dice.gauss(0.05, 0.12)), 1, dice.uniform(0.17, 0.36), dice)
    arrow = [np.concatenate([shaft, *head])] if dice.chance(0.2) else [shaft, *head]
    return _source([z + centre for z in arrow], dice)


def ac_source(dice: Dice) -> Figure:
    x = np.linspace(-1, 1, 40)
    wave = x * dice.uniform(0.22, 0.45) + 1j * np.sin(x * np.pi * dice.uniform(0.8, 1.3)) * dice.uniform(0.08, 0.26)
    return _source([wave * dice.choice((1, 1j)) * turned(dice.gauss(0, 0.2)) + dice.offset(0.05)], dice)


def _transistor(spread: float, flare: float, depth: float, dice: Dice) -> tuple[Points, Points, Points]:
    """The bar, the leg that comes in, and the leg that goes out."""
    half = max(spread + 0.08, dice.uniform(0.45, 0.8))
    feet = [complex(side * spread + dice.gauss(0, 0.04), 0) for side in (-1, 1)]
    tops = [foot + complex(side * flare, -depth) + dice.offset(0.06) for side, foot in zip((-1, 1), feet)]
    return through(-half, half), through(tops[0], feet[0]), through(feet[1], tops[1])


def _assembled(bar: Points, inward: Points, outward: Points, head: list[Points], dice: Dice) -> Figure:
    pins = [inward[0], outward[-1], dice.gauss(0, 0.05) + 0j]
    orders = (
        [bar, inward[::-1], outward, *head],
        [bar, inward[::-1], outward, *head],
        [bar, outward, *head, inward[::-1]],
        [bar, inward, outward, *head],
        [inward, bar, outward, *head],
        [inward, bar, *head, outward],
        [*head, bar, inward[::-1], outward],
    )
    strokes = dice.choice(orders)
    if dice.chance(0.13):
        strokes.insert(dice.choice((0, len(strokes), len(strokes))), ring(-0.25j, dice.uniform(0.8, 1), dice))
    return Figure(strokes, pins)


def bjt(dice: Dice) -> Figure:
    bar, inward, outward = _transistor(
        dice.uniform(0.03, 0.35), dice.uniform(0.2, 0.65), dice.uniform(0.45, 0.95), dice
    )
    leg = dice.choice((outward, outward, inward))
    way = (leg[-1] - leg[0]) / abs(leg[-1] - leg[0])
    head = _head(leg[dice.choice((7, 7, 6, 5, 4))], way, dice.uniform(0.18, 0.4), dice)
    return _assembled(bar, inward, outward, head if dice.chance(0.95) else [], dice)


def jfet(dice: Dice) -> Figure:
    bar, inward, outward = _transistor(dice.uniform(0.2, 0.5), dice.gauss(0, 0.04), dice.uniform(0.4, 0.9), dice)
    size = dice.uniform(0.2, 0.42)
    tip, way = (dice.uniform(0, 0.15) * 1j, -1j) if dice.chance(0.8) else ((size + dice.uniform(0.05, 0.3)) * 1j, 1j)
    return _assembled(bar, inward, outward, _head(tip, way, size, dice) if dice.chance(0.8) else [], dice)


COMPONENTS: dict[Callable[[Dice], Figure], float] = {
    **{resistor: 3, capacitor: 1.5, battery: 1.6, diode: 1.3},
    **{voltage_source: 1, current_source: 1, ac_source: 0.9, bjt: 1.2, jfet: 1},
}
