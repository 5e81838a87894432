"""A pen for schematics, which may run on from a wire into a part and out again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...kernels.compiler import Points
from ...kernels.plane import extent, length, resample
from ..hand import Dice, Hand, smoothed, turned, warped
from ..paths import TAU, Corners, sides
from ..things import between, speck
from .draft import Line, Part, towards


@dataclass
class Figure:
    """A symbol's ideal strokes, and the points where wires meet it."""

    strokes: list[Points]
    pins: list[complex]


def through(*corners: complex) -> Points:
    """Straight sides, with a point at each corner."""
    return np.concatenate([np.linspace(complex(a), b, 8) for a, b in pairwise(corners)])


def ring(centre: complex, radius: float, dice: Dice, start: float | None = None) -> Points:
    """A quick circle, which may stay open or overlap itself."""
    start = dice.choice((dice.gauss(-1.4, 0.6), dice.uniform(0, TAU))) if start is None else start
    laps = max(1.04 + dice.gauss(0, 0.09), 0.85) + dice.chance(0.06 * dice.unrest) * dice.random()
    z = np.exp(1j * (start + TAU * (1 if dice.chance(0.3) else -1) * np.linspace(0, laps, 48)))
    z = z * np.linspace(1, 1 + dice.gauss(0, 0.1), 48)
    return np.asarray(centre + radius * (z + z.conj() * dice.offset(0.075)))


def in_pieces(sides: list[Points], lifts: float, dice: Dice) -> list[Points]:
    """A closed outline, begun at any corner, in either direction, with the pen lifted at some corners."""
    first = dice.choice((0, dice.randrange(len(sides))))
    sides = sides[first:] + sides[:first]
    if dice.chance(0.5):
        sides = [z[::-1] for z in (sides[0], *sides[:0:-1])]
    strokes = sides[:1]
    for z in sides[1:]:
        strokes += [z] if dice.chance(lifts) else [np.concatenate([strokes.pop(), z])]
    return strokes


def shading(corners: Corners, dice: Dice) -> Points:
    """Back and forth across a triangle."""
    left, tip, right = corners
    depths = np.linspace(0.05, 0.85, dice.randint(4, 10))
    return through(
        *(tip + ((left, right)[k % 2] - tip) * (1 - at) * dice.uniform(0.8, 1) for k, at in enumerate(depths))
    )


class Pen:
    """One writer's habits, and the ink so far. `size` is the breadth of a usual symbol, in pixels."""

    def __init__(self, dice: Dice, size: float) -> None:
        self.dice, self.size, self.lines = dice, size, list[Line]()
        hand = Hand.random(dice, dice.choice((dice.uniform(0.2, 1), dice.uniform(0.6, 1.6), dice.uniform(1, 2.2))))
        self.hand = replace(hand, step=dice.spread(1, 5), jitter=min(hand.jitter, size / 60), hooks=hand.hooks / 2)
        self.flow = dice.choice((0.1, 0.5, 0.8, 0.95))  # the chance that the pen stays down where it can
        self.miss = size * dice.spread(0.015, 0.08)
        self.messy = dice.choice((0, 0, 0.03, 0.12)) * dice.unrest
        self.rounding = dice.choice((0, 0, 0.05, 0.2))
        self._end: complex | None = None

    def draw(self, part: Part, path: Points, flow: float = 0.0, detail: float = 1.0) -> None:
        """`flow` is the chance of going on with the last stroke, if that ended where this path starts."""
        dice, path = self.dice, np.ascontiguousarray(path)
        if self._end is not None and abs(path[0] - self._end) < 0.06 * self.size and dice.chance(flow):
            z, (before, last) = replace(self.hand, hooks=0).draw(path, detail), self.lines[-1][-1]
            z = z + np.linspace(last[-1] - z[0], 0, len(z))
            if before is part or before.label == part.label == "wire":
                self.lines[-1][-1] = before, np.concatenate([last, z[1:]])
            else:
                self.lines[-1].append((part, z))
        else:
            miss = min(self.miss, 0.08 * extent(path))
            z = path + np.linspace(dice.offset(miss), dice.offset(miss), len(path))
            self.lines.append([(part, replace(self.hand, hooks=self.hand.hooks * (not flow)).draw(z, detail))])
        self._end = path[-1]

    def lift(self, lines: list[Line]) -> None:
        """Add finished ink, which no stroke runs on from."""
        self.lines += lines
        self._end = None

    def touch_up(self, part: Part, path: Points) -> None:
        dice = self.dice
        if dice.chance(self.messy):
            start = dice.choice((0, dice.uniform(0, 0.7)))
            again = between(resample(np.ascontiguousarray(path), 60), start, min(start + dice.uniform(0.25, 1), 1))
            self.draw(part, again[:: dice.sign()])
        if dice.chance(self.messy / 4):
            self.lift([[(part, speck(path[-1], dice))]])

    def wire(self, *corners: complex, flow: float | None = None) -> None:
        """Its ends fall short or overshoot, and the pen may lift at a corner."""
        dice, part = self.dice, Part("wire")
        points = [corners[0], *(b for a, b in pairwise(corners) if abs(a - b) > 1)]
        cuts = [k for k in range(1, len(points) - 1) if dice.chance(0.35 * (1 - self.flow))]
        for first, last in pairwise([0, *cuts, len(points) - 1] if len(points) > 1 else []):
            path = resample(sides(points[first : last + 1], replace(self.hand, slop=0.4 * self.hand.slop)), 60)
            path = smoothed(path, min(60 * self.rounding * self.size / length(path), 6))
            joins = (self.flow if flow is None else flow) * (first == 0)
            self.draw(part, path, joins or 1e-9, min(0.5, 0.6 * self.size / extent(path)))
            if dice.chance(0.3):
                self.touch_up(part, path)

    def dot(self, centre: complex) -> None:
        """A junction."""
        turns = np.linspace(0, 1, 50)
        coil = (1 - 0.8 * turns) * np.exp(1j * TAU * turns * self.dice.sign() * self.dice.uniform(2, 4.5))
        self.draw(
            Part("wire"), np.asarray(centre + coil * self.dice.heading() * self.size * self.dice.uniform(0.03, 0.1))
        )

    def posed(self, figure: Figure, origin: complex, factor: complex, mirrored: bool = False) -> Figure:
        """Skewed as a hand would, with its first pin at `origin`."""
        dice, z = self.dice, np.concatenate([*figure.strokes, np.array(figure.pins, complex)])
        z = warped(z.conj() if mirrored else z, dice, 1.3 * self.hand.slop)
        z = z * factor * turned(dice.gauss(0, 0.05))
        *strokes, pins = np.split(z - z[-len(figure.pins)] + origin, np.cumsum([len(z) for z in figure.strokes]))
        return Figure(strokes, pins.tolist())

    def strokes_of(self, part: Part, figure: Figure) -> Iterator[None]:
        """Draw a figure, pausing after each stroke, so that a wire may come between."""
        dice = self.dice
        for z in figure.strokes:
            ends = [any(abs(z[end] - pin) < 0.06 * self.size for pin in figure.pins) for end in (0, -1)]
            if not any(ends) and abs(run := z[-1] - z[0]) > 0.3 * extent(z.copy()):
                z = z if (run.real + 1.3 * run.imag > 0) == dice.chance(0.85) else z[::-1]
            detail = min(1, 2.5 * extent(z.copy()) / length(z.copy())) * (0.4 if part.label == "resistor" else 1)
            self.draw(part, z, self.flow * ends[0], detail)
            yield
        self.touch_up(part, dice.choice(figure.strokes))

    def near(self, pin: complex, source: complex) -> complex:
        """Where a wire from `source` really stops."""
        return pin + towards(pin - source) * self.dice.gauss(-0.2, 1.2) * self.miss
