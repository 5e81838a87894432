"""What a generated page shows: a diagram, a table, notes, shapes that only touch, or one shape in several strokes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from ..kernels.plane import extent
from .arrows import arrow_along
from .closed import CLOSED, ring_of
from .diagrams import NODES, RARE, diagram
from .figures import FIGURES, drawn
from .hand import Dice, kneaded, turned, warped
from .lettering import box_of, placed
from .open import filling, shaft
from .page import Page, Stock
from .paths import bowed, posed
from .things import Thing, outlined, overtraced, speck, traced, whole


def table(page: Page) -> None:
    """Ruled or not, of words or of single signs, filled by rows or by columns."""
    dice, signs = page.dice, page.dice.chance(0.7 * page.dice.unrest)
    cell = complex(dice.spread(1.2 if signs else 2.5, 5), dice.uniform(1.2, 2.6)) * page.height
    columns, rows = dice.randint(1, 5), dice.randint(2, 7 if signs else 4)
    size, ruled = complex(cell.real * columns, cell.imag * rows), dice.choice((0, 0.3, 1))
    if ruled == 1 and dice.chance(0.6):
        page.node("rectangle", size / 2, size)
    for x in (x * cell.real for x in range(1, columns) if dice.chance(ruled)):
        page.rule(x, x + 1j * size.imag)
    for y in (1j * y * cell.imag for y in range(1, rows) if dice.chance(ruled * (3 if y == 1 else ruled))):
        page.rule(y, y + size.real)
    cells = [complex((x + 0.5) * cell.real, (y + 0.5) * cell.imag) for y, x in product(range(rows), range(columns))]
    ink = page.stock.writer.sign(page.height * 0.8, page.hand)
    for centre in sorted(cells, key=lambda z: z.real) if dice.chance(0.5) else cells:
        if signs:  # which often come in runs
            ink = (
                [kneaded(z, dice, 3) for z in ink]
                if dice.chance(0.5)
                else page.stock.writer.sign(page.height * 0.8, page.hand)
            )
            page.letter(placed(ink, 1, centre + dice.offset(0.13 * page.height) - sum(box_of(ink)) / 2))
        elif dice.chance(page.wordy * 0.7):
            page.write(centre, cell * 0.85, 1)


def notes(page: Page) -> None:
    """Lines of writing, large or small, some underlined or ringed."""
    dice, y = page.dice, 0.0
    height = page.height = dice.spread(10, 80)
    for _ in range(dice.randint(1, 3)):
        start = len(page.things)
        page.write(1j * y, complex(dice.uniform(2, 14), 1.4) * height, 1)
        low, high = box_of([z for thing in page.things[start:] for z in thing.strokes])
        if dice.chance(0.1) and (high - low).real > 3 * height:
            page.rule(complex(low.real, high.imag + 4), high + 5j)
        elif dice.chance(0.08):
            page.node(
                dice.choice(("ellipse", "rectangle")), (low + high) / 2, (high - low) * 1.2 + height * (1.5 + 0.6j)
            )
        y += (high - low).imag + height * dice.uniform(0.3, 1)


def _box(dice: Dice) -> complex:
    return complex(dice.spread(40, 220), dice.spread(40, 160))


def stacked(page: Page) -> None:
    """Boxes that share a corner or a side, overlap, or nearly touch."""
    dice, size = page.dice, _box(page.dice)
    step = dice.choice((size, size.real, 1j * size.imag, size.conjugate(), size * dice.uniform(0.3, 0.7)))
    step *= dice.choice((1, 1, dice.uniform(1.05, 1.4)))
    for k in range(dice.randint(2, 3)):
        page.node("rectangle", k * step + dice.offset(1), size)


def annexed(page: Page) -> None:
    """A box, and more boxes that borrow a side of it."""
    dice, size = page.dice, _box(page.dice)
    page.node("rectangle", size / 2, size)
    x, y = size.real, 1j * size.imag
    out, along = dice.choice(((x, y), (y, x)))
    for k in range(1, dice.randint(2, 3)):
        corners = np.array([0, out, size, along]) + k * out + dice.noise(4, 1.5)
        page.things.append(whole("polyline/3", page.hand.draw(page.steady(corners[:: dice.sign()], 1))))


def lattice(page: Page) -> None:
    """Squared paper drawn one short side at a time, ruled lines, or close hatching."""
    dice, cell = page.dice, page.dice.spread(25, 70)
    if dice.chance(0.3):
        for y, x, side in product(range(dice.randint(2, 4)), range(dice.randint(3, 5)), (1, 1j)):
            page.rule(complex(x, y) * cell, (complex(x, y) + side) * cell)
    elif dice.chance(0.4):
        reach = dice.choice((1, 1j)) * dice.spread(400, 1400)
        for k in range(dice.randint(4, 12)):
            page.rule(k * cell * 0.6j * reach / abs(reach), k * cell * 0.6j * reach / abs(reach) + reach)
    else:
        run, gap = dice.heading() * cell * dice.uniform(1.5, 5), dice.spread(5, 14) * turned(dice.uniform(0.7, 2.4))
        for k in range(dice.randint(8, 22)):
            page.rule(k * gap * run / abs(run), k * gap * run / abs(run) + run)


def nested(page: Page) -> None:
    dice, kind = page.dice, page.dice.choice(("rectangle", "rectangle", "circle", "circle", "diamond"))
    size = _box(dice).real * (1 + 1j) if kind == "circle" else _box(dice)
    page.node(kind, 0, size * 1.12 + 16 + 16j)
    page.node(kind, dice.offset(2), size * dice.uniform(0.35, 1))


def overlapping(page: Page) -> None:
    """Two rings that cross or touch, as in a Venn diagram."""
    dice, size = page.dice, page.dice.spread(50, 300)
    step = dice.choice((1, 1j, dice.heading())) * size * dice.uniform(0.3, 1.05)
    for k in range(2):
        page.node("circle", k * step, size * dice.choice((1, dice.spread(0.7, 1))) * (1 + 1j))


def pointed_at(page: Page) -> None:
    """A ring no larger than a letter, at either end of an arrow."""
    dice = page.dice
    size, way = dice.spread(13, 40), dice.choice((1, 1j, dice.heading()))
    path = bowed(way * (size / 2 + dice.uniform(0, 8)), way * dice.spread(70, 250), dice.gauss(0, 0.1))
    page.connect(path[:: -1 if dice.chance(0.8) else 1].copy(), 0)
    page.node("circle", 0, size * (1 + 1j))
    page.things = page.things[:: dice.sign()]


def row(page: Page) -> None:
    dice, size = page.dice, abs(_box(page.dice))
    step = dice.choice((1, 1j, dice.heading())) * size * dice.uniform(0.7, 1.3)
    for k in range(dice.randint(2, 5)):
        kind = dice.choice([*NODES, *RARE, "line", "arrow"])
        z = drawn(kind, page.hand, dice.spread(4, 16) if kind == "dot" else max(size * dice.spread(0.7, 1), 60))
        page.things.append(whole(kind, z + k * step))


def crossing(page: Page) -> None:
    """A T, a cross, hatching, a grid, or a line through a ring."""
    dice, size = page.dice, max(abs(_box(page.dice)), 80)
    count, gap, foot = dice.randint(2, 7), dice.uniform(0.06, 0.3), dice.uniform(0.3, 0.7)
    lean = turned(dice.choice((np.pi / 2, dice.uniform(0.7, 2.4))))
    bars = [(k / count - 0.1j, k / count + 1.1j) for k in range(1, count)]
    figures: tuple[Sequence[tuple[complex, complex]], ...] = (
        [(0, 1), (foot, foot + 1j * dice.spread(0.5, 1.5))],
        [(-0.5, 0.5), (-lean / 2, lean / 2)],
        [(k * gap, k * gap + 1j) for k in range(count)],
        [(k * gap, k * gap + 1j * reach) for reach in [dice.uniform(2, 6)] for k in range(count)],
        bars + [(a.conjugate() * 1j, b.conjugate() * 1j) for a, b in bars],
        [(-lean * dice.uniform(0.5, 0.9), lean * dice.uniform(0.5, 0.9))],
    )
    lines = dice.choice(figures)
    if len(lines) == 1:
        page.node("circle", 0, size * (1 + 1j))
    pose = dice.choice((1, 1j, dice.heading())) * size
    for start, end in lines:
        page.rule(start * pose, end * pose)


LONE = {
    **{"arrow": 7, "line": 4.5, "arc": 1.3, "curve": 0.6, "star/crossed": 0.6, "triangle": 2, "rectangle": 2},
    **{"rectangle/rounded": 0.7, "diamond": 1, "circle": 1, "ellipse": 1},
    **{"polygon/4": 2, "polygon/5": 1, "polygon/6": 1, "polygon/8": 0.4},
}


def lone(page: Page) -> None:
    """One shape in several strokes, at any size and angle."""
    dice, hand, manner = page.dice, page.hand, page.manner
    kind, size = dice.weighted(LONE), dice.spread(45, 600)
    dashed = dice.chance(0.25 if kind == "line" else 0.11) and size > 110 and kind != "star/crossed"
    if kind in CLOSED:
        z = ring_of(kind, hand)
    else:
        z = (
            shaft(hand)
            if kind == "arrow"
            else bowed(0, 1, dice.gauss(0, 0.08))
            if kind == "line"
            else FIGURES[kind](hand)
        )
    z = posed(kind, warped(z, dice, hand.slop * 0.6), dice) * size / extent(z)
    if kind == "arrow":
        barb = max(size * dice.spread(0.06, 0.15 if dashed else 0.55), 7)
        page.things.append(arrow_along(z, barb, page.any_head(), manner, dashed))
    elif kind in CLOSED:
        page.things.append(outlined(kind, z, replace(manner, lifts=max(manner.lifts, 0.5)), dashed))
    else:
        page.things.append(traced(kind, z, manner, 0.9, dashed))


def twice(page: Page) -> None:
    """A shape that was gone over again, or an elbow that was touched up."""
    dice, hand = page.dice, page.hand
    name = dice.choice(
        ("line", "line", "line", "arc", "curve", "arrow", "polyline/2", "polyline/3", "circle", "rectangle")
    )
    kind = "polyline/many" if name.startswith("polyline") else name
    z = (
        ring_of(name, hand)
        if name in CLOSED
        else bowed(0, 1, dice.gauss(0, 0.08))
        if name == "line"
        else FIGURES[name](hand)
    )
    z = posed(name, z, dice) * dice.spread(70, 500) / extent(z)
    page.things.append(overtraced(kind, z, replace(hand, slop=hand.slop / 2)))


def dotted(page: Page) -> None:
    """A dot inside a closed shape, or dots that lines join."""
    dice = page.dice
    if dice.chance(0.8):
        size = dice.spread(30, 250)
        page.node(dice.choice(("circle", "circle", "rectangle")), 0, size * (1 + 1j))
        z = speck(0, dice) if dice.chance(0.6) else filling(dice) * dice.uniform(1, 6)
        page.things.insert(dice.chance(0.8), whole("dot", z + dice.offset(0.06 * size)))
        return
    spots = np.cumsum([dice.choice((1, 1j, dice.heading())) * dice.spread(60, 250) for _ in range(dice.randint(2, 4))])
    radius = dice.uniform(2, 7)
    page.things += [whole("dot", filling(dice) * radius + spot + dice.offset(1.5)) for spot in spots]
    for start, end in pairwise(spots):
        page.rule(start, end)


SCENES = {
    diagram: 27,
    table: 3.5,
    notes: 6,
    stacked: 2,
    annexed: 1,
    nested: 3,
    overlapping: 1.5,
    pointed_at: 2,
    lattice: 0.9,
    row: 1.5,
    crossing: 2.5,
    lone: 31,
    twice: 6,
    dotted: 5,
}


def generated(stock: Stock, dice: Dice) -> list[Thing]:
    page = Page(stock, dice)
    dice.weighted(SCENES)(page)
    return page.things
