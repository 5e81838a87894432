"""Generated diagrams: nodes on a loose grid, joined by connectors that often carry labels."""

from itertools import product

import numpy as np

from ..kernels.compiler import Points
from ..kernels.hull import encloses, hull
from ..kernels.plane import bounds, distance, extent, length, resample
from .figures import drawn
from .hand import Dice
from .lettering import box_of
from .page import Page
from .paths import bowed
from .things import Thing, whole

NODES = {
    **{"rectangle": 9, "diamond": 6, "polygon/4": 4, "ellipse": 2.5, "circle": 3, "rectangle/rounded": 2.5},
    **{"triangle": 0.7, "polygon/5": 0.3, "polygon/6": 0.5},
}
RARE = ("helix", "wave", "dot", "spiral", "star/crossed", "infinity", "gull", "curve", "arc", "polyline/many", "nbc")


def _size(kind: str, unit: complex, dice: Dice) -> complex:
    width, height = unit.real * dice.spread(0.75, 1.25), unit.imag * dice.spread(0.8, 1.2)
    if kind == "circle":
        return max(height * dice.uniform(0.35, 1.3), 17) * complex(dice.spread(0.88, 1.15), 1)
    if kind in ("ellipse", "rectangle/rounded", "polygon/4"):
        return complex(max(width, height * 1.4), height)
    width = height * dice.uniform(0.9, 1.4) if dice.chance(0.2) else width
    return complex(width, height * (1.35 if kind in ("diamond", "triangle") else 1))


def _node(page: Page, centre: complex, unit: complex) -> Points:
    dice, kind = page.dice, page.dice.weighted(NODES)
    size, start = _size(kind, unit, dice), len(page.things)
    ring = page.node(kind, centre, size)
    if dice.chance(page.wordy * (0.4 if kind == "circle" else 1)) and size.imag > 20:
        page.write(centre, size * (dice.uniform(0.7, 1) if kind == "rectangle" else dice.uniform(0.55, 0.85)))
        if page.script % 3 == 0:  # some write first, and draw the outline around it
            page.things.append(page.things.pop(start))
    return ring


def _route(page: Page, start: Points, end: Points, adjacent: bool, wires: list[Points]) -> Points:
    """A straight, curved or elbowed path from one outline to another, or into another connector."""
    dice, (a, b) = page.dice, (sum(bounds(ring)) / 2 for ring in (start, end))
    style, run = dice.random(), b - a
    if style < (0.88 if adjacent else 0.18):
        shift = dice.offset(4)
        path = bowed(a + shift, b + shift + dice.offset(4), dice.gauss(0, 0.1))
    elif style < (0.91 if adjacent else 0.28):
        path = bowed(a, b, dice.sign() * dice.uniform(0.8, 3.2))
    else:
        if wires and dice.chance(0.25):
            end = resample(dice.choice(wires), 5)[2:3]
            b, run = end[0], end[0] - a
        if min(abs(run.real), abs(run.imag)) > 40 and dice.chance(0.75):
            bends = [a + dice.choice((run.real, 1j * run.imag))]
        else:
            way = 1 if abs(run.real) < abs(run.imag) else 1j
            out = way * (dice.sign() * (extent(start) / 2 + dice.uniform(10, 90)) + max((run / way).real, 0))
            bends = [a + out, a + out + way * 1j * (run / way).imag]
            if dice.chance(0.3):  # it leaves by the far side
                stub = -way * 1j * np.sign((run / way).imag) * (extent(start) / 3 + dice.uniform(10, 30))
                bends = [a + stub, bends[0] + stub, bends[1]]
        path = page.steady([a, *(bend + dice.offset(2) for bend in bends), b], 0.3)
    path = resample(path, 200)
    first, last = (int(np.abs(path[:, None] - ring[None, ::2]).min(1).argmin()) for ring in (start, end))
    gap = dice.choice((2, 2, 5, 10)) / (length(path) / 200 + 1e-9)
    first, last = max(first + int(dice.gauss(0.4, 0.8) * gap), 0), last - int(dice.gauss(0.8, 0.8) * gap)
    return path[first : max(last, 0)].copy()


def _is_clear(path: Points, rings: list[Points], wires: list[Points]) -> bool:
    """Whether a connector is long enough, and runs neither through a node nor along another connector."""
    if len(path) < 2 or length(path) < 16:
        return False
    middle = resample(path, 12)[2:-2].tolist()
    through = any(encloses(outline, z) for outline in map(hull, rings) for z in middle)
    return not through and all(sum(distance(z, wire) < 7 for z in middle) < 2 for wire in wires)


def _label(page: Page, path: Points, rings: list[Points]) -> None:
    dice, z = page.dice, resample(path, 11)
    at = dice.randint(2, 6)
    way = (z[at + 1] - z[at]) / (abs(z[at + 1] - z[at]) + 1e-9)
    room = complex(page.height * dice.uniform(1.5, 3.5), page.height * 1.2)
    clear = (abs(way.imag) * room.real + abs(way.real) * room.imag) / 2 + dice.uniform(-3, 10)
    centre = z[at] + way * 1j * dice.sign() * clear
    if all(distance(centre, ring) > 0.5 * page.height for ring in rings):
        page.write(centre, room, 1)


def _beside(page: Page, ring: Points) -> None:
    """One of the rarer shapes, near other ink."""
    dice, kind, way = page.dice, page.dice.choice(RARE), page.dice.heading()
    z = drawn(kind, page.hand, dice.spread(4, 16) if kind == "dot" else dice.spread(60, 220))
    edge = ring[(ring / way).real.argmax()] + way * dice.uniform(8, 45)
    page.things.append(whole(kind, z - z[(z / way).real.argmin()] + edge))


def diagram(page: Page) -> None:
    dice = page.dice
    unit = complex(dice.uniform(3, 10), dice.uniform(1.7, 3.8)) * page.height
    pitch = unit * 1.2 + complex(dice.spread(28, 130), dice.spread(20, 100))
    scatter, headless = dice.choice((0, 0, 0.03, 0.18)), dice.choice((0, 0, 0, 0.05, 0.2, 0.7))
    rings: dict[complex, Points] = {}
    wires: list[Points] = []
    later: list[Thing] = []
    for y, x in product(range(dice.randint(2, 4)), range(dice.randint(1, 3))):
        if rings and dice.chance(0.2):
            continue
        start, cell = len(page.things), complex(x, y)
        spot = cell + dice.offset(scatter)
        ring = rings[cell] = _node(page, complex(spot.real * pitch.real, spot.imag * pitch.imag), unit)
        middle = len(page.things)
        for place, other in list(rings.items())[:-1]:
            if dice.chance({1j: 0.85, 1: 0.5}.get(cell - place, 0.5 / abs(cell - place))):
                first, second = (other, ring) if dice.chance(0.8) else (ring, other)
                path = _route(page, first, second, abs(cell - place) == 1, wires)
                if _is_clear(path, list(rings.values()), wires):
                    wires.append(path)
                    page.connect(path, headless)
                    if dice.chance(0.35 * page.wordy):
                        _label(page, path, list(rings.values()))
        # Connectors come before their node, after it, or at the very end.
        connectors, page.things[middle:] = page.things[middle:], []
        if page.script % 5 == 0:
            later += connectors
        else:
            at = dice.choice((start, start, middle))
            page.things[at:at] = connectors
    page.things += later
    if dice.chance(0.15):
        low, high = box_of(list(rings.values())[: dice.randint(1, len(rings))])
        kind = dice.choice(("rectangle", "rectangle", "rectangle/rounded"))
        page.node(kind, (low + high) / 2, high - low + dice.spread(25, 70) * (1 + 1j))
    for ring in rings.values():
        if dice.chance(0.04):
            _beside(page, ring)
