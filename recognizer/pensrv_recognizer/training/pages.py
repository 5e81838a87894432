"""Generated whiteboard pages: diagrams, tables, notes, and shapes that only touch."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import numpy as np

from ..kernels.compiler import Points
from ..kernels.hull import encloses, hull
from ..kernels.plane import bounds, distance, extent, length, resample
from .figures import CLOSED, FIGURES, bowed, corners_of, drawn, oval, posed, ring_of, rounded_box, shaft, sides
from .hand import Dice, Hand, turned, warped
from .lettering import Writer, box_of, placed, printed
from .things import HEADS, Thing, arrow_along, nudged, outlined, traced, whole, word

NODES = {
    **{"rectangle": 9, "diamond": 3.5, "polygon/4": 3.5, "ellipse": 3, "circle": 2.5, "rectangle/rounded": 2.5},
    **{"triangle": 1, "polygon/5": 0.4, "polygon/6": 0.6},
}
RARE = ("helix", "wave", "dot", "spiral", "star/crossed", "infinity", "gull", "curve", "arc", "polyline/many", "nbc")


class Stock:
    """The real ink that pages borrow: writing, and shapes by kind."""

    def __init__(self, writer: Writer, things: Iterable[Thing]) -> None:
        self.writer = writer
        self.shapes: dict[tuple[str | None, bool], list[Thing]] = defaultdict(list)
        for thing in things:
            self.shapes[thing.kind, len(thing.strokes) > 1].append(thing)


class Page:
    """One writer's page, with habits that hold across it."""

    def __init__(self, stock: Stock, dice: Dice) -> None:
        self.stock, self.dice, self.things = stock, dice, list[Thing]()
        self.hand = Hand.random(
            dice, dice.choice((dice.uniform(0.05, 1), dice.uniform(0.4, 1.3), dice.uniform(0.8, 2)))
        )
        self.lifts = dice.choice((0.1, 0.5, 0.7, 0.7, 1))
        self.messy = dice.choice((0, 0.04, 0.1, 0.25))
        self.height = dice.spread(12, 36)  # of capital letters
        self.script = dice.randrange(63)
        self.head, self.barb = dice.choice(HEADS), dice.spread(8, 26)
        self.dashes = dice.chance(0.1) * 0.15
        self.borrowing = dice.choice((0, 0.2, 0.7))
        self.wordy = dice.choice((0, 0.15, 0.6, 1))

    def _borrowed(self, kind: str) -> Thing | None:
        pool = self.stock.shapes.get((kind, self.dice.chance(0.8 if kind == "arrow" else self.lifts * 0.7)))
        return self.dice.choice(pool) if pool and self.dice.chance(self.borrowing) else None

    def node(self, kind: str, centre: complex, size: complex) -> Points:
        """Draw a closed shape that fills a box, and give its outline."""
        dice, hand = self.dice, self.hand
        if kind in ("rectangle", "diamond", "circle", "ellipse") and (real := self._borrowed(kind)):
            ink = _stretched_to(real.strokes, centre, size)
            self.things.append(Thing(kind, ink, list(real.roles)))
            return resample(np.append(ring := hull(np.concatenate(ink)), ring[0]), 80)
        if kind == "rectangle/rounded":
            ring = rounded_box(size.real / size.imag, 0.5 if dice.chance(0.65) else dice.uniform(0.15, 0.35))
        elif kind in ("circle", "ellipse"):
            ring = oval(1, dice)
        else:
            corners = corners_of(kind, dice) if kind != "diamond" else np.array([-1j, 1, 1j, -1])
            if kind == "polygon/4":
                lean = min(dice.uniform(0.3, 1.1) * size.imag / size.real, 0.35)
                corners = np.array([lean, 1, 1 - lean + 1j, 1j] if dice.chance(0.75) else [lean, 1 - lean, 1 + 1j, 1j])
            corners = _stretched_to([corners], 0, size)[0]
            corners = corners + dice.noise(len(corners), 0.03 * hand.slop * min(size.real, size.imag))
            ring = sides([*corners, corners[0]], Hand(dice, hand.slop * 0.6, 0, 0, False, 0))
        ring = nudged(
            warped(_stretched_to([ring], centre, size)[0], dice, 0.5 * hand.slop * min(1, size.imag / size.real * 1.5)),
            dice,
            0.025,
        )
        self.things.append(outlined(kind, ring, hand, self.lifts, self.messy, dice.chance(self.dashes)))
        return resample(ring, 80)

    def write(self, centre: complex, room: complex, most: int = 3) -> None:
        dice = self.dice
        height = min(self.height * dice.spread(0.85, 1.15), room.imag * 0.8)
        lines = dice.randint(1, int(np.clip(room.imag / height / 1.4, 1, most)))
        for row in range(lines):
            offset = (
                centre + 1j * height * dice.uniform(1.3, 1.5) * (row - (lines - 1) / 2) + dice.offset(0.12 * height)
            )
            tilt = turned(dice.gauss(0, 0.035))
            for ink in self.stock.writer.line(room.real, height, self.hand, self.script):
                self.things.append(word(placed(ink, tilt, offset)))

    def connect(self, path: Points, headless: float) -> None:
        dice, span = self.dice, length(path)
        straight = abs(path[-1] - path[0]) > 0.985 * span
        if dice.chance(headless):
            if straight:
                self.things.append(
                    traced("line", path, self.hand, 0.1, self.messy / 2, dice.chance(self.dashes) and span > 70)
                )
            else:
                self.things.append(whole("curve", self.hand.draw(path, 0.4)))
        elif (
            straight and (real := self._borrowed("arrow")) and 0.35 < span / extent(np.concatenate(real.strokes)) < 1.8
        ):
            self.things.append(Thing("arrow", placed(real.strokes, *_onto(real, path)), list(real.roles)))
        else:
            style = self.head if dice.chance(0.85) else dice.choice(HEADS)
            size = min(self.barb * dice.spread(0.7, 1.4), span * 0.6)
            dashed = dice.chance(self.dashes) and span > 70
            self.things.append(arrow_along(path, size, style, self.hand, self.lifts, self.messy, dashed))

    def diagram(self) -> None:
        """Nodes on a loose grid, joined by connectors that often carry labels."""
        dice = self.dice
        unit = complex(self.height * dice.uniform(3, 9), self.height * dice.uniform(1.7, 3.8))
        pitch = unit * 1.25 + complex(dice.spread(28, 130), dice.spread(22, 110))
        scatter, headless, kinds = dice.choice((0, 0, 0.03, 0.18)), dice.choice((0, 0, 0, 0.3, 0.8)), list(NODES)
        cells = [(x, y) for y, x in product(range(dice.randint(2, 4)), range(dice.randint(1, 3))) if dice.chance(0.85)]
        rings: dict[tuple[int, int], Points] = {}
        wires: list[Points] = []
        later = []
        for x, y in cells:
            kind = dice.choices(kinds, list(NODES.values()))[0]
            size = complex(unit.real * dice.spread(0.75, 1.25), unit.imag * dice.spread(0.8, 1.2))
            if kind == "circle" or (kind not in ("ellipse", "polygon/4", "rectangle/rounded") and dice.chance(0.2)):
                size = (
                    size.imag
                    * dice.uniform(0.45 if kind == "circle" else 0.9, 1.4)
                    * complex(dice.spread(0.92, 1.1), 1)
                )
            size = (
                complex(max(size.real, size.imag * 1.4), size.imag)
                if kind in ("ellipse", "rectangle/rounded")
                else size
            )
            size = complex(size.real, size.imag * 1.35) if kind in ("diamond", "triangle") else size
            centre = complex((x + dice.gauss(0, scatter)) * pitch.real, (y + dice.gauss(0, scatter)) * pitch.imag)
            start = len(self.things)
            ring = self.node(kind, centre, size)
            if dice.chance(self.wordy) and size.imag > 20:
                self.write(centre, size * (dice.uniform(0.7, 0.97) if kind == "rectangle" else dice.uniform(0.55, 0.8)))
                if self.script % 3 == 0:  # some write first, and draw the outline around it
                    self.things.append(self.things.pop(start))
            middle = len(self.things)
            for (u, v), other in rings.items():
                near = abs(u - x) + abs(v - y)
                if dice.chance({1: 0.75 if u == x else 0.5, 2: 0.22}.get(near, 0.08)):
                    path = self._route(*((other, ring) if dice.chance(0.8) else (ring, other)), near == 1, wires)
                    if length(path) > 14 and not any(_crosses(path, r) for r in (ring, *rings.values())):
                        wires.append(path)
                        self.connect(path, headless)
                        if dice.chance(0.35 * self.wordy):
                            self._label(path, [ring, *rings.values()])
            rings[x, y] = ring
            connectors, self.things[middle:] = self.things[middle:], []
            if self.script % 5 == 0:
                later += connectors
            else:
                at = dice.choice((start, start, middle))
                self.things[at:at] = connectors
        self.things += later
        if rings and dice.chance(0.2):
            low, high = box_of(list(rings.values())[: dice.randint(1, len(rings))])
            self.node(
                dice.choice(("rectangle", "rectangle", "rectangle/rounded")),
                (low + high) / 2,
                high - low + dice.spread(16, 70) * (1 + 1j),
            )
        for ring in rings.values():
            if dice.chance(0.04):
                self.beside(ring)

    def _route(self, start: Points, end: Points, adjacent: bool, wires: list[Points]) -> Points:
        dice, (a, b) = self.dice, (sum(bounds(ring)) / 2 for ring in (start, end))
        style = dice.random()
        if style < (0.9 if adjacent else 0.25):
            shift = dice.offset(4)
            path = bowed(a + shift, b + shift + dice.offset(4), dice.gauss(0, 0.1))
        elif style < (0.95 if adjacent else 0.42):
            path = bowed(a, b, dice.sign() * dice.uniform(0.8, 3.2))
        elif abs((b - a).real) > 40 and abs((b - a).imag) > 40:
            if wires and dice.chance(0.3):  # it runs into another connector
                b = complex(resample(dice.choice(wires), 5)[2])
                end = b + 0.1 * oval(1, dice)
            path = sides(
                [a, dice.choice((complex(a.real, b.imag), complex(b.real, a.imag))), b],
                Hand(dice, 0.25, 0, 0, False, 0),
            )
        else:
            out = dice.sign() * (extent(start) / 2 + dice.uniform(20, 90)) * (1 if abs((b - a).real) < 40 else 1j)
            path = sides([a, a + out, b + out, b], Hand(dice, 0.25, 0, 0, False, 0))
        path = resample(path, 200)
        first, last = (np.abs(path[:, None] - ring[None, ::2]).min(1).argmin() for ring in (start, end))
        step, gap = length(path) / 200 + 1e-9, dice.choice((2, 2, 5, 10))
        first, last = first + int(dice.gauss(0.4, 0.8) * gap / step), last - int(dice.gauss(0.8, 0.8) * gap / step)
        return path[max(first, 0) : max(last, first + 2, 2)].copy() if first < 198 else path[:2]

    def _label(self, path: Points, rings: list[Points]) -> None:
        dice, z = self.dice, resample(path, 11)
        at = dice.randint(2, 6)
        way = (z[at + 1] - z[at]) / (abs(z[at + 1] - z[at]) + 1e-9)
        room = complex(self.height * dice.uniform(1.5, 3.5), self.height * 1.2)
        clear = (abs(way.imag) * room.real + abs(way.real) * room.imag) / 2 + dice.uniform(-3, 10)
        centre = z[at] + way * 1j * dice.sign() * clear
        if all(distance(centre, ring) > 0.5 * self.height for ring in rings):
            self.write(centre, room, 1)

    def beside(self, ring: Points) -> None:
        """One of the rarer shapes, near other ink."""
        dice, kind = self.dice, self.dice.choice(RARE)
        z = drawn(kind, self.hand, dice.spread(4, 16) if kind == "dot" else dice.spread(60, 220))
        way, (low, high) = dice.heading(), bounds(ring)
        edge = ring[((ring - (low + high) / 2) / way).real.argmax()]
        self.things.append(whole(kind, z - z[(z / way).real.argmin()] + edge + way * dice.uniform(2, 40)))

    def table(self) -> None:
        dice = self.dice
        cell = complex(self.height * dice.uniform(1.6, 5), self.height * dice.uniform(1.4, 2.6))
        columns, rows, framed = dice.randint(1, 5), dice.randint(2, 5), dice.chance(0.5)
        size = complex(cell.real * columns, cell.imag * rows)
        if framed:
            self.node("rectangle", size / 2, size)
        rules = [(x * cell.real, x * cell.real + 1j * size.imag) for x in range(1, columns)]
        rules += [
            (1j * y * cell.imag, size.real + 1j * y * cell.imag)
            for y in range(1, rows if framed or dice.chance(0.5) else 2)
        ]
        for a, b in rules:
            self.things.append(
                whole("line", self.hand.draw(bowed(a + dice.offset(2), b + dice.offset(2), dice.gauss(0, 0.04)), 0.3))
            )
        digits = dice.chance(0.5)
        for y, x in product(range(rows), range(columns)):
            centre = complex((x + 0.5) * cell.real, (y + 0.5) * cell.imag)
            if digits:
                self.things.append(
                    word(
                        placed(
                            printed(dice.choice("0011X"), self.height * 0.8, self.hand),
                            1,
                            centre + self.height * (0.4j - 0.2),
                        )
                    )
                )
            elif dice.chance(self.wordy * 0.7):
                self.write(centre, cell * 0.85, 1)

    def notes(self) -> None:
        """Lines of writing, large or small, some underlined or ringed."""
        dice, y = self.dice, 0.0
        self.height = dice.spread(10, 75)
        for _ in range(dice.randint(1, 3)):
            start = len(self.things)
            self.write(1j * y, complex(self.height * dice.uniform(2, 14), self.height * 1.4), 1)
            low, high = box_of([z for thing in self.things[start:] for z in thing.strokes])
            if dice.chance(0.1) and (high - low).real > 3 * self.height:
                self.things.append(
                    whole(
                        "line", self.hand.draw(bowed(complex(low.real, high.imag + 3), high + 4j, dice.gauss(0, 0.05)))
                    )
                )
            elif dice.chance(0.08):
                self.node(
                    dice.choice(("ellipse", "rectangle")),
                    (low + high) / 2,
                    (high - low) * 1.2 + self.height * (1.5 + 0.6j),
                )
            y += (high - low).imag + self.height * dice.uniform(0.3, 1)

    def touching(self) -> None:
        """Shapes that meet, cross, nest or stand in a row, and stay separate."""
        dice, style = self.dice, self.dice.random()
        size = complex(dice.spread(40, 220), dice.spread(40, 160))
        if style < 0.3:
            steps = (size, size.real, 1j * size.imag, size.conjugate(), size * dice.uniform(0.3, 0.7))
            step = dice.choice(steps) * dice.choice((1, 1, dice.uniform(1.05, 1.4)))
            for k in range(dice.randint(2, 3)):
                self.node("rectangle", k * step + dice.offset(1), size)
        elif style < 0.42:  # a box, and more boxes that borrow a side of it
            self.node("rectangle", size / 2, size)
            for k in range(1, dice.randint(2, 3)):
                ends = np.array([0, size.real, size, 1j * size.imag]) + k * size.real + dice.noise(4, 1.5)
                self.things.append(whole("polyline/3", self.hand.draw(sides(ends, self.hand))))
        elif style < 0.55:
            kind = dice.choice(("rectangle", "circle", "diamond"))
            size = size.real * (1 + 1j) if kind == "circle" else size
            self.node(kind, 0, size * 1.3 + 10 + 10j)
            self.node(
                dice.choice((kind, "rectangle")) if kind != "circle" else kind,
                dice.offset(2),
                size * dice.uniform(0.4, 1),
            )
        elif style < 0.7:
            step = dice.choice((1, 1j, dice.heading())) * abs(size) * dice.uniform(0.7, 1.3)
            for k in range(dice.randint(2, 5)):
                kind = dice.choice([*NODES, *RARE, "line", "arrow"])
                z = drawn(
                    kind, self.hand, dice.spread(4, 16) if kind == "dot" else max(abs(size) * dice.spread(0.7, 1), 55)
                )
                self.things.append(whole(kind, z + k * step))
        else:
            self._crossing(abs(size))

    def _crossing(self, size: float) -> None:
        """A T, a cross, hatching, a grid, or a line through a ring."""
        dice, pose = self.dice, self.dice.choice((1, 1j, self.dice.heading())) * size
        count, lean = dice.randint(2, 7), turned(dice.choice((np.pi / 2, dice.uniform(0.7, 2.4))))
        gap = dice.uniform(0.06, 0.3)
        hatching = [(k * gap, k * gap + 1j) for k in range(count)]
        grid = [(k / count - 0.1j, k / count + 1.1j) for k in range(1, count)]
        lines = dice.choice(
            (
                [(0, 1), (at := dice.uniform(0.3, 0.7), at + 1j * dice.spread(0.5, 1.5))],
                [(-0.5, 0.5), (-lean / 2, lean / 2)],
                hatching,
                grid + [(a.conjugate() * 1j, b.conjugate() * 1j) for a, b in grid],
                [(-lean * dice.uniform(0.5, 0.9), lean * dice.uniform(0.5, 0.9))],
            )
        )
        if len(lines) == 1:
            self.node("circle", 0, size * (1 + 1j))
        for a, b in lines:
            self.things.append(
                whole(
                    "line",
                    self.hand.draw(
                        bowed(a * pose + dice.offset(1.5), b * pose + dice.offset(1.5), dice.gauss(0, 0.08))
                    ),
                )
            )

    def lone(self) -> None:
        """One shape in several strokes, at any size and angle."""
        dice, size = self.dice, self.dice.spread(45, 600)
        kind = dice.choice(
            (
                *CLOSED[:9],
                "rectangle",
                "triangle",
                "polygon/4",
                "polygon/8",
                "star/crossed",
                "line",
                "line",
                "arc",
                "curve",
                *["arrow"] * 6,
            )
        )
        dashed = dice.chance(0.1) and size > 110 and kind != "star/crossed"
        z = (
            ring_of(kind, self.hand)
            if kind in CLOSED
            else shaft(self.hand)
            if kind == "arrow"
            else bowed(0, 1, dice.gauss(0, 0.08))
            if kind == "line"
            else FIGURES[kind](self.hand)
        )
        z = posed(kind, warped(z, dice, self.hand.slop * 0.6), dice) * size / extent(z)
        if kind == "arrow":
            barb = max(size * dice.spread(0.06, 0.55 if not dashed else 0.15), 7)
            self.things.append(arrow_along(z, barb, dice.choice(HEADS), self.hand, self.lifts, self.messy, dashed))
        elif kind in CLOSED:
            self.things.append(outlined(kind, z, self.hand, max(self.lifts, 0.5), self.messy, dashed))
        else:
            self.things.append(traced(kind, z, self.hand, 0.9, self.messy, dashed))


def _stretched_to(ink: list[Points], centre: complex, size: complex) -> list[Points]:
    low, high = box_of(ink)
    x, y = size.real / ((high - low).real + 1e-9), size.imag / ((high - low).imag + 1e-9)
    return [centre + (z - (low + high) / 2).real * x + 1j * (z - (low + high) / 2).imag * y for z in ink]


def _onto(arrow: Thing, path: Points) -> tuple[complex, complex]:
    """The factor and offset that lay a real arrow along a straight path."""
    ink = np.concatenate([resample(z, 20) for z in arrow.strokes])
    tail = ink[np.abs(ink - ink[-20 if len(arrow.strokes) > 1 else -4 :].mean()).argmax()]
    factor = (path[-1] - path[0]) / (ink[np.abs(ink - tail).argmax()] - tail)
    return factor, path[0] - tail * factor


def _crosses(path: Points, ring: Points) -> bool:
    outline = hull(ring)
    return any(encloses(outline, z) for z in resample(path, 12)[2:-2].tolist())


SCENES = {Page.diagram: 18, Page.table: 1.5, Page.notes: 3, Page.touching: 8, Page.lone: 32}


def generated(stock: Stock, dice: Dice) -> list[Thing]:
    page = Page(stock, dice)
    dice.choices(list(SCENES), list(SCENES.values()))[0](page)
    return page.things
