"""Analog circuits: parts along the meshes of a loose grid, or alone between two leads."""

from collections.abc import Callable
from itertools import product

from pensrv_protocol.ink import Sketch

from ..hand import Dice
from ..page import Stock
from .components import COMPONENTS, battery, capacitor, ground, resistor
from .draft import Part, interspersed, recorded, towards
from .pen import Figure, Pen

Component = Callable[[Dice], Figure]


def _flipped(figure: Figure) -> Figure:
    """The same part the other way round, drawn from its other end."""
    first, second, *others = (-pin.conjugate() for pin in figure.pins)
    strokes = [-z.conj() for z in figure.strokes]
    return Figure(strokes[::-1] if len(strokes) == 2 and len(strokes[0]) < 20 else strokes, [second, first, *others])


def _place(pen: Pen, component: Component, at: complex, way: complex, aside: complex) -> complex:
    """Draw a part that starts at the end of a wire, and give the pin where the next wire starts."""
    dice, figure = pen.dice, component(pen.dice)
    transistor = len(figure.pins) == 3
    if component not in (resistor, ground) and not transistor and dice.chance(0.5):
        figure = _flipped(figure)
    mirrored = (aside / way).imag < 0 if transistor else dice.chance(0.5)
    factor = way * pen.size * dice.spread(0.78, 1.3)
    # Each cell of a battery is a symbol of its own.
    for cell in range(dice.weighted({1: 5, 2: 4, 3: 1}) if component is battery and len(figure.strokes) < 3 else 1):
        start = at + factor * abs(figure.pins[1] - figure.pins[0]) * dice.spread(0.7, 1.5) if cell else at
        posed = pen.posed(figure, start, factor * dice.spread(0.85, 1.15), mirrored)
        gate = dice.choice((0, 1, 9, 9)) if transistor else -1
        if gate == 0:
            _gate_lead(pen, posed.pins[2], aside, inward=True)
        for count, _ in enumerate(pen.strokes_of(Part(component.__name__), posed), 1):
            if count == gate:
                _gate_lead(pen, posed.pins[2], aside, dice.chance(0.5))
        at = posed.pins[min(1, len(posed.pins) - 1)]
        if gate == 9:
            _gate_lead(pen, posed.pins[2], aside, dice.chance(0.5))
    return at


def _gate_lead(pen: Pen, pin: complex, way: complex, inward: bool) -> None:
    dice = pen.dice
    end = pin + way * pen.size * dice.uniform(0.7, 1.6)
    pen.wire(*(end, pin)[:: 1 if inward else -1], flow=0)
    if not inward and dice.chance(0.3):
        end = _place(pen, dice.choice((resistor, resistor, capacitor, battery)), end, way, 0)
        pen.wire(end, end + way * pen.size * dice.uniform(0.3, 0.8))


def _branch(pen: Pen, start: complex, end: complex, count: int, aside: complex) -> None:
    """Wire from one point to another, through up to `count` parts."""
    dice, way, at = pen.dice, towards(end - start), start
    for left in range(count, 0, -1):
        room = ((end - at) / way).real - 1.6 * pen.size * left
        if room < 0.2 * pen.size:
            continue
        entry = at + way * room / (left + 1) * dice.uniform(0.5, 1.5)
        component = dice.weighted(COMPONENTS)
        if at != start and dice.chance(0.3):  # it touches the part before it
            entry = at + way * pen.size * dice.uniform(0.02, 0.3)
        else:
            pen.wire(at, entry if component is resistor else pen.near(entry, at))
        at = _place(pen, component, entry, way, aside)
    pen.wire(at, end)


def _earth(pen: Pen, at: complex, way: complex) -> None:
    dice = pen.dice
    corners = [at, at + way * pen.size * dice.spread(0.35, 1.5)]
    if way != 1j and way != -1j and dice.chance(0.6):
        corners[-1] += way * pen.size * 0.9
        corners.append(corners[-1] + (way := 1j) * pen.size * dice.spread(0.35, 1.2))
    if dice.chance(0.15):  # it hangs straight from a part
        pen.wire(*corners)
        foot = _place(pen, dice.choice((resistor, resistor, battery, capacitor)), corners[-1], way, 0)
        corners[-2:] = foot, foot + way * pen.size * dice.uniform(0.2, 0.6)
        if dice.chance(0.5):
            pen.wire(*corners[-2:])
    else:
        pen.wire(*corners[:-1], pen.near(corners[-1], corners[-2]))
    _place(pen, ground, corners[-1], way, 0)


def _meshes(pen: Pen) -> None:
    dice = pen.dice
    columns, rows = dice.choice(((2, 2), (3, 2), (3, 2), (4, 2), (2, 3), (3, 3)))
    xs, ys = ([pen.size * dice.uniform(2.6, 5.5) for _ in range(n)] for n in (columns, rows))
    spots = {
        complex(x, y): complex(sum(xs[:x]), sum(ys[:y])) + dice.offset(0.12 * pen.size)
        for x, y in product(range(columns), range(rows))
    }
    middle = sum(spots.values()) / len(spots)
    edges = [(a, a + step) for a in spots for step in (1, 1j) if a + step in spots and dice.chance(0.96)]
    if dice.chance(0.1):
        edges.append(dice.choice(((0j, 1 + 1j), (1j, 1 + 0j))))
    busy, dots, at = dice.uniform(0.5, 0.9), dice.choice((0, 0, 0, 0.7)), dice.choice((0j, 1j))
    earths = dice.sample(list(spots), dice.choice((0, 1, 1, 2, 2)))
    while edges:
        onward = [edge for edge in edges if at in edge]
        edges.remove(edge := dice.choice(onward) if onward and dice.chance(0.85) else edges[0])
        first, at = edge[::-1] if edge[1] == at else edge
        start, end = spots[first], spots[at] + dice.offset(pen.miss / 4)
        aside = towards(end - start) * 1j
        aside *= 1 if (((start + end) / 2 - middle) / aside).real * dice.weighted({1: 3, -1: 1}) > 0 else -1
        _branch(pen, start, end, dice.chance(busy) * dice.choice((1, 1, 2)), aside)
        if dice.chance(dots / 2):
            pen.dot(end)
    for cell in earths:
        ways = [way for way in (1j, 1, -1) if cell + way not in spots] or [-1j] * (cell - 1j not in spots)
        if ways:
            along = (spots.get(cell + 1, spots[cell]) - spots[cell]) * dice.choice((0, 0, 0.12)) * (ways[0] == 1j)
            _earth(pen, spots[cell] + along, ways[0] if dice.chance(0.7) else dice.choice(ways))


def _samples(pen: Pen) -> None:
    dice = pen.dice
    for number in range(dice.randint(3, 6)):
        centre = complex(number % 3, number // 3) * 10 * pen.size
        way = dice.weighted({1 + 0j: 5, 1j: 4, -1 + 0j: 0.5, -1j: 0.5, dice.heading(): 1})
        reach = way * pen.size * dice.uniform(1.4, 4)
        if dice.chance(0.12):
            _earth(pen, centre, way)
        else:
            _branch(pen, centre - reach, centre + reach, 1, way * 1j * dice.sign())


def circuit(stock: Stock, dice: Dice) -> Sketch:
    pen = Pen(dice, dice.spread(30, 85))
    (_meshes if dice.chance(0.8) else _samples)(pen)
    return recorded(interspersed(pen.lines, dice), dice)
