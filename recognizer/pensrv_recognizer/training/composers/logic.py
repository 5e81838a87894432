"""Logic diagrams: columns of gates, wired from named inputs or from rails."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pensrv_protocol.ink import Sketch

from ..hand import Dice
from ..lettering import box_of, placed
from ..page import Stock
from ..paths import bowed
from .draft import Part, interspersed, recorded
from .gates import GATES, Style, bubble, gate
from .pen import Figure, Pen, through
from .script import written

NAMES = (
    "A B C D A B C D E F G H P q R S T X Y Z a b c d x y z 0 1 2 3 0 1 O o S0 S1 A1 D0 Cin Cout CLK clk en out in SUM"
)
Step = Callable[[], object]


class Schematic:
    """It is laid out from left to right, and drawn facing `way`."""

    def __init__(self, stock: Stock, dice: Dice) -> None:
        self.stock, self.dice, self.pen = stock, dice, Pen(dice, dice.spread(22, 76))
        self.size, self.style = self.pen.size, Style.random(dice)
        self.way = dice.weighted({1 + 0j: 16, 1j: 2, -1 + 0j: 1, -1j: 1})
        self.height, self.script = max(self.size * dice.spread(0.24, 0.65), 10), dice.randrange(1000)
        self.wordy, self.dots = dice.choice((0, 0.8, 1, 1)), dice.choice((0, 0.3, 0.9))
        self.hops, self.slants = dice.choice((0, 0, 0, 0.4)), dice.choice((0, 0, 0.1, 0.6))
        self.bubbles, self.stubs = dice.choice((0, 0, 0.15, 0.45)), dice.choice((0, 0, 0.3, 0.9))
        self.inverters, self.variety = dice.choice((0, 0, 0.1, 0.4)), dice.choice((1.1, 1.2, 1.2, 1.5))
        self.sunk = dice.choice((0, 0, 0.7))  # how far, in radii, bubbles lie over a gate's back
        self.notes = dice.choice((0, 0, 0, 0.3, 0.7))  # the chance of each note in or beside a gate
        self.pen.flow /= 2

    def note(self, at: complex, text: str, height: float) -> None:
        ink, part = written(text, height, self.pen.hand, 0), Part("text")
        self.pen.lift([[(part, z)] for z in placed(ink, 1, at * self.way - sum(box_of(ink)) / 2)])

    def name(self, at: complex, side: complex) -> None:
        dice, hand = self.dice, self.pen.hand
        if not dice.chance(self.wordy):
            return
        if not side.imag and dice.chance(0.25):
            ink = self.stock.writer.word(self.height, hand, self.script)
        else:
            text = dice.choice(NAMES.split())[: 1 if side.imag else None]
            ink = written(text, self.height, hand, dice.choice((0, 0, 0.5)) * dice.unrest)
        low, high = box_of(ink)
        if dice.chance(0.12):
            ink.append(hand.draw(through(low, complex(high.real, low.imag)) - 0.25j * self.height))
        ink, side = placed(ink, 1, -(low + high) / 2), side * self.way
        clear = -(np.concatenate(ink) / side).real.min() + self.height * dice.uniform(0.1, 0.8)
        part = Part("text")
        self.pen.lift([[(part, z)] for z in placed(ink, 1, at * self.way + side * clear + dice.offset(2))])

    def wire(self, *corners: complex, flow: float | None = None) -> None:
        dice, turned = self.dice, [corner * self.way for corner in corners]
        turned[-1] = self.pen.near(turned[-1], turned[-2])
        self.pen.wire(*turned[:: -1 if dice.chance(0.15) else 1], flow=flow)

    def route(self, start: complex, end: complex) -> None:
        """Forwards with two bends or at a slant, or backwards round the gates."""
        dice, run = self.dice, end - start
        if dice.chance(self.stubs) and run.real > self.size:
            self.wire(stub := end - self.size * dice.uniform(0.25, 0.6), end, flow=0)
            run = (end := stub) - start
        if run.real < 0:
            out, lane = self.size * dice.uniform(0.3, 0.8), 1j * dice.sign() * self.size * dice.uniform(0.9, 1.5)
            lane += 1j * (max if lane.imag > 0 else min)(start.imag, end.imag)
            self.wire(start, start + out, start.real + out + lane, end.real - out + lane, end - out, end, flow=0.03)
        elif abs(run.imag) < 0.2 * self.size:
            self.wire(start, end, flow=0.03)
        else:
            at = dice.uniform(0.2, 0.8)
            slant = dice.chance(self.slants) * dice.uniform(0.3, 1) * min(at, 1 - at)
            self.wire(start, start + run.real * (at - slant), end - run.real * (1 - at - slant), end, flow=0.03)

    def tap(self, rail: float, rails: list[float], end: complex) -> None:
        """A wire from a rail, which may hop over the others."""
        dice, start, radius = self.dice, complex(rail, end.imag), 0.11 * self.size
        if (crossed := [complex(x, end.imag) for x in rails if x > rail]) and dice.chance(self.hops):
            hops = np.concatenate([bowed(at - radius, at + radius, 3) for at in crossed])
            path = np.concatenate([through(start, hops[0]), hops, through(hops[-1], end)])
            self.pen.draw(Part("wire"), path * self.way, detail=0.15)
        else:
            self.wire(start, end, flow=0)
        if dice.chance(self.dots):
            self.pen.dot(start * self.way)

    def inverter(self, output: complex, way: complex, size: float) -> tuple[Step, complex]:
        """How to draw a small `not` gate that faces `way`, and its input."""
        figure = self.pen.posed(gate("not", 1, self.style, self.dice), output * self.way, size * way * self.way)
        return lambda: list(self.pen.strokes_of(Part("not"), figure)), figure.pins[1] / self.way

    def gate(self, output: complex, label: str, room: float = np.inf) -> tuple[Step, complex, list[complex]]:
        """How to draw a gate that is at most `room` tall, with its output and its inputs."""
        dice, pen = self.dice, self.pen
        inputs = 1 if label == "not" else dice.weighted({2: 8, 3: 2, 4: 0.6})
        size = self.size * dice.spread(1 / self.variety, self.variety)
        size *= dice.spread(0.3, 1.25) if label == "not" else 0.7 + 0.15 * inputs
        size = min(size * (dice.uniform(1.4, 2) if dice.chance(0.1) else 1), room, 2.1 * self.size)
        figure = pen.posed(gate(label, inputs, self.style, dice), output * self.way, size * self.way)
        parts, pins = [(Part(label), figure)], [pin / self.way for pin in figure.pins[1:]]
        steps = list[Step]()
        for index, pin in enumerate(pins):
            if label != "not" and dice.chance(self.bubbles):
                radius = min(self.style.bubble * dice.spread(0.7, 1.1), 0.4 / inputs) * size
                loop, pins[index] = bubble(pin + self.sunk * radius, -1, radius, dice)
                parts.append((Part("bubble"), Figure([loop * self.way], [])))
            elif inputs == 2 and not steps and dice.chance(self.inverters):
                stub = dice.choice((0, dice.uniform(0.1, 0.5))) * size
                draw, pins[index] = self.inverter(pin - stub, 1, size * dice.uniform(0.3, 0.6))
                steps += (draw, partial(self.wire, pin - stub, pin, flow=0))  # with no stub, it draws no wire
        steps.insert(dice.choice((0, len(steps))), lambda: [list(pen.strokes_of(*part)) for part in parts])
        if label != "not" and size > 35 and dice.chance(self.notes):
            text = dice.choice((label.upper(), label[:3], *"1234"))
            middle = output + (np.mean(pins).real - output.real) * 0.52
            steps.append(partial(self.note, middle, text, size * min(0.4, 0.62 / len(text))))
        if dice.chance(self.notes):
            beside = output + size * complex(dice.uniform(0.3, 0.7), dice.sign() * dice.uniform(0.3, 0.5))
            steps.append(partial(self.note, beside, dice.choice("001"), min(self.height, 0.4 * size)))
        return lambda: [step() for step in steps], output, pins

    def lead(self, pin: complex, side: complex, start: float | None = None) -> None:
        """A wire with a free end, and its name."""
        dice = self.dice
        end = pin + side * self.size * dice.spread(0.35, 1.6) if start is None else complex(start, pin.imag)
        steps = [partial(self.name, end, side), partial(self.wire, *(end, pin)[:: -int(side.real)], flow=0.03)]
        for step in steps[:: 1 if side.real < 0 and dice.chance(0.5) else -1]:
            step()


def _network(sheet: Schematic) -> None:
    dice, size = sheet.dice, sheet.size
    counts = dice.choice(((2, 1), (2, 1), (3, 1), (2, 2), (1, 2, 1), (3, 2, 1), (2, 2, 1), (2, 1, 1), (4, 1), (1, 1)))
    pitch, rise = size * dice.uniform(2.9, 4.8), size * dice.uniform(1.2, 2.6)
    stacked = dice.chance(0.3)  # a sum of products
    if stacked:
        counts, sheet.bubbles = (dice.randint(2, 5), 1), dice.choice((0, 0.3, 0.5))
    rails = [-size * (3.2 + k * 0.55) for k in range(dice.choice((0, 0, 2, 3, 4)))][::-1]
    steps = list[tuple[str, Step]]()
    for rail in rails:
        top = complex(rail, -rise * counts[0] / 2 - size * dice.uniform(0.2, 0.6))
        if rail != rails[0] and dice.chance(2 * sheet.inverters):
            draw, pin = sheet.inverter(top, 1j, size * dice.uniform(0.3, 0.55))
            fork = pin - 1j * size * dice.uniform(0.2, 0.5)
            steps += [("", partial(sheet.wire, fork - 0.55 * size, fork, pin, flow=0)), ("", draw)]
        else:
            steps.append(("", partial(sheet.name, top, -1j)))
        steps.append(("", partial(sheet.wire, top, top.conjugate(), flow=0)))
    edge, wires_first = dice.choice((None, -size * dice.uniform(2.8, 3.8))), dice.choice((0.05, 0.5, 0.95))
    outputs, free = list[complex](), list[complex]()
    for column, count in enumerate(counts):
        sources, free = free, []
        for row in range(count):
            at = complex(column * pitch, (row - (count - 1) / 2) * rise) + dice.offset(0.15 * size)
            label = ("and", "or")[column] if stacked else dice.weighted(GATES)
            draw, output, pins = sheet.gate(at, label, rise / 1.15 if count > 1 else np.inf)
            wires = list[Step]()
            for pin in pins:
                if sources:
                    wires.append(partial(sheet.route, sources.pop(0), pin))
                elif column and dice.chance(0.5):
                    wires.append(partial(sheet.route, fork := dice.choice(outputs) + 0.3 * size, pin))
                    wires += [partial(sheet.pen.dot, fork * sheet.way)] * dice.chance(sheet.dots)
                elif rails and not column:
                    wires.append(partial(sheet.tap, dice.choice(rails), rails, pin))
                else:
                    wires.append(partial(sheet.lead, pin, -1, None if column else edge))
            split = len(wires) * dice.chance(wires_first)
            drawn = [("wire", wire) for wire in wires]
            steps += [*drawn[:split], ("gate", draw), *drawn[split:]]
            outputs.append(output)
            free.append(output)
        steps += [("wire", partial(sheet.lead, source, 1)) for source in sources]
    steps += [("wire", partial(sheet.lead, output, 1)) for output in free]
    if dice.chance(0.2):
        steps.sort(key=lambda step: step[0] != "gate")
    for _, step in steps:
        step()


def _samples(sheet: Schematic) -> None:
    dice = sheet.dice
    sheet.wordy *= 0.3
    for number in range(dice.randint(3, 7)):
        at = complex(number % 2 * 6.5, number // 2 * dice.uniform(2, 2.2)) * sheet.size
        draw, output, pins = sheet.gate(at, dice.weighted(GATES), 1.8 * sheet.size)
        steps: list[Step] = [partial(sheet.lead, pin, -1) for pin in pins]
        steps.insert(dice.choice((0, len(steps))), draw)
        for step in steps:
            step()
        sheet.lead(output, 1)


def logic(stock: Stock, dice: Dice) -> Sketch:
    sheet = Schematic(stock, dice)
    (_network if dice.chance(0.85) else _samples)(sheet)
    return recorded(interspersed(sheet.pen.lines, dice), dice)
