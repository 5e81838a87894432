"""A generated page, and the things that can be drawn on it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..kernels.compiler import Points
from ..kernels.hull import hull
from ..kernels.plane import extent, length, resample
from .arrows import HEADS, Head, arrow_along
from .closed import corners_of, oval, rounded_box
from .hand import Dice, turned, warped
from .lettering import Ink, Writer, box_of, placed
from .paths import bowed, sides
from .things import Manner, Thing, outlined, speck, traced, whole, word


class Stock:
    """The real ink that pages borrow: writing, and shapes by kind and by whether they have several strokes."""

    def __init__(self, writer: Writer, things: Iterable[Thing]) -> None:
        self.writer = writer
        self.shapes: dict[tuple[str | None, bool], list[Thing]] = defaultdict(list)
        for thing in things:
            self.shapes[thing.kind, len(thing.strokes) > 1].append(thing)


class Page:
    """One writer's page, with habits that hold across it."""

    def __init__(self, stock: Stock, dice: Dice) -> None:
        self.stock, self.dice, self.things = stock, dice, list[Thing]()
        self.manner = Manner.random(dice)
        self.hand = self.manner.hand
        self.height = dice.spread(12, 44)  # of capital letters
        self.script = dice.randrange(1000)
        self.head, self.barb = self.any_head(), dice.spread(9, 30)
        self.dashes = dice.chance(0.08) * 0.15
        self.borrowing = dice.choice((0, 0.2, 0.6)) * dice.unrest
        self.wordy = dice.choice((0, 0.15, 0.6, 1, 1))

    def any_head(self) -> Head | None:
        return self.dice.weighted(HEADS)

    def steady(self, corners: list[complex] | Points, share: float) -> Points:
        """Straight sides, bowed by only a share of this hand's slop."""
        return sides(corners, replace(self.hand, slop=self.hand.slop * share))

    def _borrowed(self, kind: str) -> Thing | None:
        pool = self.stock.shapes.get((kind, self.dice.chance(0.8 if kind == "arrow" else self.manner.lifts * 0.7)))
        return self.dice.choice(pool) if pool and self.dice.chance(self.borrowing) else None

    def node(self, kind: str, centre: complex, size: complex) -> Points:
        """Draw a closed shape that fills a box, and give its outline."""
        dice = self.dice
        if kind in ("rectangle", "diamond", "circle", "ellipse") and (real := self._borrowed(kind)):
            ink = _filling(real.strokes, centre, size)
            self.things.append(Thing(kind, ink, list(real.roles)))
            return resample(np.append(ring := hull(np.concatenate(ink)), ring[0]), 80)
        thin = min(1, 1.5 * size.imag / size.real, 1.5 * size.real / size.imag)
        ring = warped(_filling([self._ring(kind, size)], 0, size)[0], dice, 0.6 * self.hand.slop * thin)
        ring = centre + ring * turned(dice.gauss(0, 0.025))
        self.things.append(outlined(kind, ring, self.manner, dice.chance(self.dashes)))
        return resample(ring, 80)

    def _ring(self, kind: str, size: complex) -> Points:
        dice = self.dice
        if kind in ("circle", "ellipse"):
            return oval(1, dice)
        if kind == "rectangle/rounded":
            return rounded_box(size.real / size.imag, 0.5 if dice.chance(0.65) else dice.uniform(0.15, 0.35))
        if kind == "polygon/4":
            lean = min(dice.spread(0.22, 1.1) * size.imag / size.real, 0.35)
            top, bottom = lean * dice.spread(0.75, 1.3), lean * dice.spread(0.75, 1.3)
            corners = np.array([top, 1, 1 - bottom + 1j, 1j] if dice.chance(0.8) else [top, 1 - bottom, 1 + 1j, 1j])
        elif kind == "diamond":
            corners = np.array([-1j, 1, 1j, -1]) + dice.noise(4, 0.1)
        else:
            corners = corners_of(kind, dice)
        corners = _filling([corners], 0, size)[0]
        corners = corners + dice.noise(len(corners), 0.025 * self.hand.slop * min(size.real, size.imag))
        return self.steady(np.append(corners, corners[0]), 0.6)

    def write(self, centre: complex, room: complex, most: int = 3) -> None:
        """Up to `most` lines of writing."""
        dice = self.dice
        height = min(self.height * dice.spread(0.8, 1.25), room.imag * 0.8)
        lines = dice.randint(1, int(np.clip(room.imag / height / 1.4, 1, most)))
        for row in range(lines):
            offset = 1j * height * dice.uniform(1.3, 1.5) * (row - (lines - 1) / 2) + dice.offset(0.12 * height)
            tilt = turned(dice.gauss(0, 0.035))
            for ink in self.stock.writer.line(room.real, height, self.hand, self.script):
                self.letter(placed(ink, tilt, centre + offset))

    def letter(self, ink: Ink) -> None:
        """Add a word, now and then with a stroke drawn twice or a speck."""
        dice, at = self.dice, self.dice.randrange(len(ink))
        if dice.chance(self.manner.messy / 2):
            ink.insert(at, ink[at][dice.randint(0, len(ink[at]) // 2) :] + dice.offset(1))
        if dice.chance(self.manner.specks * 2):
            ink.insert(at, speck(ink[at][0], dice))
        self.things.append(word(ink))

    def rule(self, start: complex, end: complex) -> None:
        dice = self.dice
        line = bowed(start + dice.offset(1.5), end + dice.offset(1.5), dice.gauss(0, 0.06))
        self.things.append(whole("line", self.hand.draw(line, 0.4)))

    def connect(self, path: Points, headless: float) -> None:
        dice, span = self.dice, length(path)
        straight, dashed = abs(path[-1] - path[0]) > 0.985 * span, dice.chance(self.dashes) and span > 70
        real = self._borrowed("arrow") if straight else None
        if dice.chance(headless):
            line = traced("line", path, self.manner, 0.1, dashed) if straight else None
            self.things.append(line or whole("curve", self.hand.draw(path, 0.4)))
        elif real and 0.3 < span / extent(np.concatenate(real.strokes)) < 1.8:
            self.things.append(Thing("arrow", _laid_along(real.strokes, path), list(real.roles)))
        else:
            size = min(self.barb * dice.spread(0.7, 1.4), span * 0.6)
            style = self.head if dice.chance(0.85) else self.any_head()
            self.things.append(arrow_along(path, size, style, self.manner, dashed))


def _filling(ink: Ink, centre: complex, size: complex) -> Ink:
    low, high = box_of(ink)
    x, y = size.real / ((high - low).real + 1e-9), size.imag / ((high - low).imag + 1e-9)
    return [centre + z.real * x + 1j * z.imag * y for z in placed(ink, 1, -(low + high) / 2)]


def _laid_along(arrow: Ink, path: Points) -> Ink:
    """A real arrow, whose head is taken to be its last ink, on a straight path."""
    ink = np.concatenate([resample(z, 20) for z in arrow])
    tail = ink[np.abs(ink - ink[-20 if len(arrow) > 1 else -4 :].mean()).argmax()]
    factor = (path[-1] - path[0]) / (ink[np.abs(ink - tail).argmax()] - tail)
    return placed(arrow, factor, path[0] - tail * factor)
