"""Logic gates, in the ways that people draw them. Each is 1 tall and faces +x."""

from dataclasses import dataclass

import numpy as np

from ...kernels.compiler import Points
from ..hand import Dice, smoothed
from ..paths import TAU, bowed
from .pen import Figure, in_pieces, ring, through

GATES = {"and": 2, "or": 2, "not": 1.8, "nand": 1.5, "nor": 1.5, "xor": 1.4, "xnor": 1.2}
TOP, BOTTOM = -0.5j, 0.5j


@dataclass(frozen=True)
class Style:
    """What holds across one writer's gates."""

    span: float
    bubble: float  # its radius
    lifts: float
    hollow: float  # how far an `or` gate's back turns, in radians
    boxy: float  # the chance that an `and` gate's top and bottom are straight strokes of their own
    crescent: float  # and that an `or` gate is two arcs, like a moon

    @classmethod
    def random(cls, dice: Dice) -> Style:
        span, bubble, lifts = dice.spread(0.55, 1.4), dice.spread(0.06, 0.21), dice.choice((0.1, 0.8, 1, 1))
        boxy, crescent = dice.choice((0, 0, 0.1, 0.9)), dice.choice((0, 0.1, 0.3, 0.9))
        return cls(span, bubble, lifts, dice.uniform(1, 2.3), boxy, crescent)


def _round_front(span: float, dice: Dice) -> Points:
    """From the bottom to the top: a D, with or without straight flanks."""
    angles, nose = np.linspace(np.pi / 2, -np.pi / 2, 31), min(span, dice.choice((0.5, dice.uniform(0.3, 1.2))))
    curve = span - nose + nose * np.abs(np.cos(angles)) ** dice.uniform(0.7, 1.15) + 0.5j * np.sin(angles)
    return np.concatenate([through(BOTTOM, curve[0]), curve, through(curve[-1], TOP)])


def _pointed_front(span: float, dice: Dice) -> Points:
    tip, sweep = complex(span, dice.gauss(0, 0.06)), dice.uniform(0.5, 1.4)
    flanks = [bowed(a, b, -sweep * np.exp(dice.gauss(0, 0.25)), 20) for a, b in ((BOTTOM, tip), (tip, TOP))]
    return smoothed(np.concatenate(flanks), dice.choice((0, dice.uniform(0, 4))))


def _boxy(back: Points, span: float, dice: Dice) -> tuple[list[Points], complex]:
    """An `and` gate in four strokes, and its output."""
    top, bottom = (side + span + dice.gauss(0, 0.06) for side in (TOP, BOTTOM))
    nose = bowed(top, bottom, dice.uniform(0.9, 3), 21)
    sides = [back, through(TOP, top), through(BOTTOM, bottom), nose]
    order = dice.choice(((0, 1, 2, 3), (0, 1, 2, 3), (0, 2, 1, 3), (0, 1, 3, 2), (1, 2, 3, 0), (1, 0, 2, 3)))
    return [sides[k] for k in order], complex(nose[10])


def bubble(pin: complex, side: int, radius: float, dice: Dice) -> tuple[Points, complex]:
    """A bubble on one side of a pin, which it may overlap or stand clear of, and the pin beyond it."""
    reach = dice.weighted({1 + dice.gauss(0, 0.3): 7, dice.uniform(0, 0.7): 1.5, dice.uniform(1.4, 2.6): 1.5})
    centre = pin + side * radius * reach + 1j * dice.gauss(0, 0.2 * radius)
    z, height = ring(0, radius, dice, dice.uniform(0, TAU)), dice.choice((1, dice.spread(0.6, 1.7)))
    return centre + z.real + 1j * height * z.imag, centre + side * radius


def gate(label: str, inputs: int, style: Style, dice: Dice) -> Figure:
    """Its pins are the output, and then the inputs from the top."""
    span, hollow = style.span * dice.spread(0.82, 1.2), style.hollow * dice.spread(0.8, 1.25)
    back = bowed(TOP, BOTTOM, hollow if "or" in label else dice.gauss(0, 0.13), 21)
    if label == "not":
        front = through(BOTTOM, complex(span, dice.gauss(0, 0.08)), TOP)
        front = smoothed(front, dice.chance(0.25) * dice.uniform(0.5, 1.5))
    elif "or" in label and dice.chance(style.crescent):
        front = bowed(BOTTOM, TOP, -dice.uniform(2.7, 3.5), 41)
        front = front.real * (back.real.max() + dice.uniform(0.2, 0.5)) / front.real.max() + 1j * front.imag
    else:
        pointed = "or" in label and dice.chance(0.8)
        span = max(span * 1.15, back.real.max() + 0.4) if "or" in label else span * 0.9
        front = (_pointed_front if pointed else _round_front)(span, dice)
    half = len(front) // 2
    flanks = [front[: half + 1], front[half:]] if dice.chance(0.15 if "and" in label else 0.4) else [front]
    strokes = in_pieces([back * (1 + abs(dice.gauss(0, 0.08))), *flanks], style.lifts, dice)
    output = complex(front[half])
    if "and" in label and dice.chance(style.boxy):
        strokes, output = _boxy(back, dice.spread(0.6, 1.9), dice)
    if label.startswith("x"):
        gap = dice.spread(0.08, 0.55)
        back = bowed(TOP, BOTTOM, hollow * dice.spread(0.7, 1.2), 21) * dice.uniform(0.8, 1.15) - gap
        strokes.insert(dice.choice((0, 0, 1, len(strokes), len(strokes))), back)
    if label in ("not", "nand", "nor", "xnor"):
        radius = style.bubble * dice.spread(0.8, 1.25) * (dice.spread(0.7, 2) if label == "not" else 1)
        loop, beyond = bubble(output, 1, min(radius, 0.4), dice)
        strokes.append(loop)
        if dice.chance(0.04) and abs(strokes[-2][-1] - output) < 0.1:
            strokes[-2:] = [np.concatenate(strokes[-2:])]
        output = beyond
    margin = dice.uniform(0.18, 0.34) if inputs < 3 else dice.uniform(0.1, 0.22)
    shares = np.linspace(margin, 1 - margin, inputs) if inputs > 1 else [0.5]
    depth = dice.choice((0, 0, dice.uniform(0, 0.3))) * label.startswith("x")
    return Figure(strokes, [output, *(complex(back[round(20 * share)]) + depth for share in shares)])
