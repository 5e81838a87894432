"""A sloppy hand that knows which symbol each of its points belongs to, and the symbols that it can draw."""

import cmath
from itertools import pairwise

import numpy as np

from pensrv import oneshot
from pensrv.exports.page import Page
from pensrv_protocol.ink import Stroke
from pensrv_recognizer.board import Board, Claim
from pensrv_recognizer.symbols.domain import BLANK
from pensrv_recognizer.training.hand import Dice, Hand


def arc(centre, radius, start=0.0, sweep=6.4):
    return [centre + cmath.rect(radius, start + sweep * i / 20) for i in range(21)]


def bow(a, b, bulge):
    return [a + (b - a) * (t + 4j * bulge * t * (1 - t)) for t in np.linspace(0, 1, 12)]


def head(tip, way, size=0.2):
    return [tip - way * cmath.rect(size, 0.6), tip, tip - way * cmath.rect(size, -0.6)]


def bar(x, half):
    return [x - half * 1j, x + half * 1j]


RING, LEG = arc(0, 0.45), cmath.rect(1, 0.64)
LEGS = [bar(-0.45, 0.45), [-0.45 - 0.15j, -0.5j], [-0.45 + 0.15j, 0.5j]]
CHANNEL = [bar(-0.45, 0.5), [-0.45 - 0.3j, -0.3j], [-0.45 + 0.3j, 0.3j]]
AND = [bar(-0.4, 0.45), [-0.4 - 0.45j, *arc(-0.05, 0.45, -1.57, 3.14), -0.4 + 0.45j]]
OR = [bow(-0.5 - 0.45j, -0.5 + 0.45j, -0.16), bow(-0.5 - 0.45j, 0.45, -0.16), bow(-0.5 + 0.45j, 0.45, 0.16)]
# Each symbol's strokes, and its pins in the order of SPICE or Verilog. A gate's inputs are 0.2 to each side of its pin.
SYMBOLS = {
    "resistor": ([[-0.6, *(x + 0.22j * (-1) ** i for i, x in enumerate(np.linspace(-0.5, 0.5, 7))), 0.6]], (-0.6, 0.6)),
    "capacitor": ([bar(-0.12, 0.4), bar(0.12, 0.4)], (-0.12, 0.12)),
    "battery": ([bar(-0.12, 0.5), bar(0.12, 0.2)], (-0.12, 0.12)),
    "diode": ([[-0.3 - 0.35j, -0.3 + 0.35j, 0.3, -0.3 - 0.35j], bar(0.3, 0.35)], (-0.3, 0.3)),
    "voltage_source": ([RING, [-0.32, -0.08], bar(-0.2, 0.12), bar(0.2, 0.12)], (-0.45, 0.45)),
    "current_source": ([RING, [-0.25, 0.25], head(0.25, 1)], (-0.45, 0.45)),
    "ac_source": ([RING, [x + 0.13j * np.sin(11 * x) for x in np.linspace(-0.28, 0.28, 15)]], (-0.45, 0.45)),
    "ground": ([bar(0, 0.4), bar(0.16, 0.25), bar(0.32, 0.1)], (0,)),
    "bjt npn": ([*LEGS, head(-0.04 + 0.47j, LEG)], (-0.5j, -0.45, 0.5j)),
    "bjt pnp": ([*LEGS, head(-0.33 + 0.24j, -LEG)], (-0.5j, -0.45, 0.5j)),
    "jfet njf": ([*CHANNEL, head(-0.47, 1, 0.25)], (-0.3j, -0.45, 0.3j)),
    "and": (AND, (0.4, -0.4)),
    "nand": ([*AND, arc(0.5, 0.1)], (0.6, -0.4)),
    "or": (OR, (0.45, -0.39)),
    "nor": ([*OR, arc(0.55, 0.1)], (0.65, -0.39)),
    "xor": ([bow(-0.65 - 0.45j, -0.65 + 0.45j, -0.16), *OR], (0.45, -0.54)),
    "not": ([[-0.3 - 0.3j, -0.3 + 0.3j, 0.25, -0.3 - 0.3j], arc(0.35, 0.1)], (0.45, -0.3)),
    "bubble": ([arc(0, 0.09)], ()),
    "process": ([[-1 - 0.4j, 1 - 0.4j, 1 + 0.4j, -1 + 0.4j, -1 - 0.4j]], (-0.4j, 1, 0.4j, -1)),
    "data": ([[-0.85 - 0.4j, 1.15 - 0.4j, 0.85 + 0.4j, -1.15 + 0.4j, -0.85 - 0.4j]], (-0.4j, 1, 0.4j, -1)),
    "decision": ([[-0.55j, 1, 0.55j, -1, -0.55j]], (-0.55j, 1, 0.55j, -1)),
    "terminator": ([[z.real + 0.38j * z.imag for z in arc(0, 1)]], (-0.38j, 1, 0.38j, -1)),
}


class Pencil:
    """It draws in units of about one symbol. `slop` scales the wobble, and how far wires miss their marks."""

    def __init__(self, seed, size=60, slop=1.0, turned=False, zoom=1.0):
        self.dice = dice = Dice(seed)
        self.slop, self.zoom = slop, zoom
        self.hand = Hand(dice, slop, dice.uniform(2, 5), 0.3 * slop, False, 0)
        self.scale = size * dice.spread(0.75, 1.4) * (dice.choice((1, 1j, -1, -1j)) if turned else 1)
        self.strokes, self.claims, self.labels = [], [], []

    def new(self, label):
        self.labels.append(label)
        return len(self.labels) - 1

    def stroke(self, *runs):
        """One stroke, from runs that are each the number of a symbol and its ideal path."""
        points, claims = [], []
        for symbol, ideal in runs:
            ideal = np.array(ideal, complex) * self.scale
            # The wobble of a long line is that of a symbol, as the eye steers it.
            ink = self.hand.draw(ideal, min(1, (abs(self.scale) / abs(ideal - ideal[0]).max()) ** 1.3))
            claims.append(Claim(str(symbol), self.labels[symbol], len(points), len(points) + len(ink) - 1))
            points += (ink / self.zoom).tolist()
        self.strokes.append(Stroke([z.real for z in points], [z.imag for z in points], zoom=self.zoom))
        self.claims.append(tuple(claims))

    def symbol(self, name, at, way=1, mirrored=False):
        """Gives its number, and where its pins are."""
        paths, pins = SYMBOLS[name]
        number = self.new(name.split()[0])
        for path in paths:
            self.stroke((number, [at + way * (z.conjugate() if mirrored else z) for z in path]))
        return number, [at + way * (z.conjugate() if mirrored else z) for z in pins]

    def missing(self, path):
        """Each end stops short or overshoots, and is a little to one side."""
        for _ in range(2):
            way = (path[-1] - path[-2]) / abs(path[-1] - path[-2])
            miss = complex(self.dice.uniform(-0.12, 0.08), self.dice.uniform(-0.04, 0.04)) * self.slop
            path = [*path[:-1], path[-1] + way * miss][::-1]
        return path[:: self.dice.sign()]

    def wire(self, *path):
        """In one stroke, or one for each straight piece."""
        apart = len(path) < 6 and self.dice.chance(0.3)
        for piece in pairwise(path) if apart else [path]:
            self.stroke((self.new("wire"), self.missing(list(piece))))

    def dot(self, at):
        at += self.dice.offset(0.015 * self.slop)
        self.stroke((self.new("wire"), [at + cmath.rect(0.08 - 0.002 * i, 0.7 * i) for i in range(30)]))

    def arrow(self, *path):
        number, way = self.new("arrow"), (path[-1] - path[-2]) / abs(path[-1] - path[-2])
        shaft = sorted([shaft := self.missing(list(path)), shaft[::-1]], key=lambda each: abs(each[0] - path[0]))[0]
        self.stroke((number, shaft))
        self.stroke((number, head(shaft[-1], way)))
        return number

    def word(self, at):
        number = self.new("text")
        self.stroke((number, [at - 0.3 + 0.012 * i + cmath.rect(0.1, -0.6 * i) for i in range(50)]))
        return number

    def board(self, domain=BLANK):
        """With the blank domain, the true symbols are given as corrections."""
        board = Board()
        board.use(domain)
        for order, stroke in enumerate(self.strokes):
            board.put(str(order), stroke, order, claims=self.claims[order] if domain is BLANK else ())
            list(board.settle())
        return board

    def page(self, domain=BLANK):
        return Page("drawn", self.strokes, oneshot.reading(self.board(domain)))

    def numbers(self, page):
        """For each symbol that was found, the number of the one that has the middle of its longest span."""
        found = {}
        for symbol in page.reading.symbols:
            stroke, first, last = max(symbol.spans, key=lambda span: span[2] - span[1])
            found[symbol.id] = next(int(c.key) for c in self.claims[int(stroke)] if c.last >= (first + last) // 2)
        return found
