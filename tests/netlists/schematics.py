"""Random diagrams whose nets are known, and whether an export has them. Run it for the figures in the docs."""

import re
from collections import defaultdict
from itertools import pairwise, product

from pencil import SYMBOLS, Pencil, arc

from pensrv.exports.formats import document
from pensrv_protocol.errors import Refused
from pensrv_recognizer.symbols.domain import BLANK, SHIPPED, load

TWO_ENDED = ("resistor",) * 4 + ("capacitor", "battery", "diode", "voltage_source", "current_source", "ac_source")
UNPOLED = ("resistor", "capacitor", "ac_source")
PITCH = 3.0


def hopping(a, b, crossings):
    way = (b - a) / abs(b - a)
    return [a, *(at + way * z for at in crossings for z in arc(0, 0.12, 3.14, 3.14)), b]


def circuit(pencil):
    """A grid whose edges are parts, wires or nothing. Gives each part's number, kind and nets; ground is net 0."""
    dice, parts = pencil.dice, []
    columns, rows = dice.randint(2, 4), dice.randint(2, 3)
    nets = {PITCH * complex(x, y): (x, y) for x, y in product(range(columns), range(rows))}
    edges = [(a, a + PITCH * way) for a in nets for way in (1, 1j) if a + PITCH * way in nets]
    wires = [edge for edge in edges[1:] if dice.chance(0.35)]

    def join(a, b):
        nets.update({node: nets[a] for node in nets if nets[node] == nets[b]})

    crossed = dice.choice([a for a in nets if a + PITCH * (1 + 1j) in nets]) if dice.chance(0.5) else None
    for a, b in edges:
        way, middle = (b - a) / PITCH, (a + b) / 2
        if (a, b) in wires:
            join(a, b)
        elif way == 1j and a.real and a - PITCH != crossed and dice.chance(0.3):
            name, flip = dice.choice(("bjt npn", "bjt pnp", "jfet njf")), dice.chance(0.3)
            number, (first, base, last) = pencil.symbol(name, middle, mirrored=flip)
            pencil.wire(a, last if flip else first), pencil.wire(first if flip else last, b)
            pencil.wire(base, middle - PITCH / 2, a - PITCH)
            parts.append((number, name, (b, a - PITCH, a) if flip else (a, a - PITCH, b)))
        else:
            a, b, way = (a, b, way) if dice.chance(0.5) else (b, a, -way)
            if (name := dice.choice(TWO_ENDED)) == "resistor" and dice.chance(0.6):
                # In one stroke with its leads, which are wires or its own.
                number, zigzag = pencil.new(name), [middle + way * z for z in SYMBOLS[name][0][0]]
                start, end = sorted(pencil.missing([a, b]), key=lambda z: abs(z - a))
                leads = [(pencil.new("wire"), [start, zigzag[0]]), (pencil.new("wire"), [zigzag[-1], end])]
                pencil.stroke(leads[0], (number, zigzag), leads[1])
            else:
                number, pins = pencil.symbol(name, middle, way)
                pencil.wire(a, pins[0]), pencil.wire(pins[1], b)
            parts.append((number, name, (a, b)))
    while wires:  # those in a row are one line, which others meet as a T
        a, b = wires.pop(0)
        while (onward := (b, b + PITCH)) in wires and a.imag == b.imag:
            b = wires.pop(wires.index(onward))[1]
        pencil.wire(a, b)
    if crossed is not None:
        a, b, c, d = (crossed + PITCH * z for z in (0, 1 + 1j, 1, 1j))
        style = dice.choice(("plain", "hop", "dot"))
        pencil.stroke((pencil.new("wire"), pencil.missing([a, b])))
        pencil.stroke((pencil.new("wire"), pencil.missing(hopping(c, d, [(a + b) / 2] * (style == "hop")))))
        join(a, b), join(c, d)
        if style == "dot":
            pencil.dot((a + b) / 2), join(a, c)
    foot = PITCH * complex(dice.randrange(columns), rows - 1)
    pencil.wire(foot, pencil.symbol("ground", foot + 0.9j, 1j)[1][0])
    return [(n, name, [0 if nets[z] == nets[foot] else nets[z] for z in nodes]) for n, name, nodes in parts]


def logic(pencil):
    """Each signal runs down a bus, which later gates tap. Gives each gate's number, kind and nets, output first."""
    dice, gates = pencil.dice, []
    buses = [complex(0.6 * i, 0) for i in range(dice.randint(2, 4))]  # where each starts
    lasts, inputs, starts = {}, len(buses), {}
    for row in range(dice.randint(2, 5)):
        name, at = (
            dice.choice(("and", "or", "xor", "nand", "nor", "not")),
            complex(buses[-1].real + 1.7, 1.2 + 1.5 * row),
        )
        number, (output, back) = pencil.symbol(name, at)
        sources = dice.sample(range(len(buses)), 1 if name == "not" else 2)
        for place, source in enumerate(list(sources)):
            pin = back + (0 if name == "not" else 0.4j * place - 0.2j)
            if name in ("and", "nand") and dice.chance(0.2):
                sources[place] = ("not", row, place)
                gates.append((pencil.symbol("bubble", pin - 0.1)[0], "not", [sources[place], source]))
                pin -= 0.19
            tap = lasts[source] = complex(buses[source].real, pin.imag)
            over = [complex(bus.real, pin.imag) for bus in buses[source + 1 :] if dice.chance(0.3)]
            pencil.wire(*hopping(tap, pin, over))
            if dice.chance(0.4):
                pencil.dot(tap)
        starts[len(buses)] = output
        gates.append((number, name, [len(buses), *sources]))
        buses.append(at + 1.3)
    for source, top in enumerate(buses):
        down = [lasts[source]] if source in lasts else []
        if down and dice.chance(0.5):  # on past its last tap, to between two rows
            down = [complex(top.real, 1.95 + 1.5 * round((down[0].imag - 1.2) / 1.5))]
        if source >= inputs or down:
            pencil.wire(*([starts[source]] if source >= inputs else []), top, *down)
    return gates


def flowchart(pencil):
    """A column of steps, with branches to the right and a way back. Gives the arrows' ends, and what words label."""
    dice, steps, arrows, words = pencil.dice, [], set(), {}
    names = ["terminator", *dice.choices(("process", "data", "decision"), k=dice.randint(2, 5)), "terminator"]
    for row, name in enumerate(names):
        steps.append(pencil.symbol(name, 2j * row))
        words[pencil.word(2j * row)] = steps[-1][0]
    for (a, above), (b, below) in pairwise(steps):
        pencil.arrow(above[2], below[0])
        arrows.add((a, b))
    for row, (number, pins) in enumerate(steps):
        if names[row] == "decision":
            side, side_pins = pencil.symbol("process", 3.5 + 2j * row)
            words[pencil.word(1.75 + 2j * row - 0.3j)] = pencil.arrow(pins[1], side_pins[3])
            arrows.add((number, side))
    source = dice.randrange(2, len(steps))
    target = dice.randrange(1, source)
    end = dice.choice((steps[target][1][3], 2j * target - 1j))  # the step itself, or the arrow that leads to it
    pencil.arrow(steps[source][1][3], -1.8 + 2j * source, -1.8 + 1j * end.imag, end)
    return arrows | {(steps[source][0], steps[target][0])}, words


def wired(parts):
    """What no naming of the nets changes: the parts' kinds, and the pins on each net."""
    pins = defaultdict(list)
    for number, name, nets in parts:
        for place, net in enumerate(nets):
            alike = name in UNPOLED or (name == "jfet njf" and place != 1) or (place and name in GATES)
            pins[net].append((number, -1 if alike else place))
    return sorted(part[:2] for part in parts), sorted(map(sorted, pins.values()))


def spice_parts(text, numbers):
    text = re.sub(r"_[VL]\d+", "", text)  # the inner node of a source that was given a resistance
    lines = re.findall(r'\b[RCVIDQJ]\d+ (\d+ \d+(?: \d+(?= some))?) (?:some_(\w{3})|[^;]*) ; (\w+) "(.*)"', text)
    return [(numbers[id], f"{label} {kind}".strip(), list(map(int, nets.split()))) for nets, kind, label, id in lines]


def verilog_parts(text, numbers):
    lines = re.findall(r'(\w+) g\d+ \((.*)\);  // \w+ "(.*)"', text)
    return [(numbers[id], kind, nets.split(", ")) for kind, nets, id in lines]


def right(kind, pencil, domain=BLANK):
    """Draw a diagram, and tell whether all its parts and connections come out."""
    truth = kind(pencil)
    numbers = pencil.numbers(page := pencil.page(domain))
    if kind is flowchart:
        arrows = [each for each in page.reading.symbols if each.interpretations[0].label == "arrow"]
        return {(numbers.get(each.from_), numbers.get(each.to)) for each in arrows} == truth[0]
    form, parse = ("spice", spice_parts) if kind is circuit else ("verilog", verilog_parts)
    try:
        return wired(parse("".join(document(page, form)), numbers)) == wired(truth)
    except Refused:
        return False


GATES = ("and", "or", "xor", "nand", "nor")

if __name__ == "__main__":
    for kind, size in ((circuit, 75), (logic, 45), (flowchart, 100)):
        model, seeds = load(SHIPPED / f"{kind.__name__}.npz"), range(1000, 1200)
        given = sum(right(kind, Pencil(seed, turned=kind is not flowchart)) for seed in seeds)
        found = sum(right(kind, Pencil(seed, size), model) for seed in seeds)
        print(f"{kind.__name__}: {given / len(seeds):.1%} with the symbols given, {found / len(seeds):.1%} recognized")
