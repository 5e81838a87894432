"""Flowcharts: a main line of steps, with branches, loops and writing."""

from dataclasses import dataclass, replace

import numpy as np

from pensrv_protocol.ink import Sketch

from ...kernels.compiler import Points
from ...kernels.hull import encloses, hull
from ...kernels.plane import distance, length, resample
from ..hand import Dice, smoothed, turned
from ..lettering import Ink, box_of, placed
from ..page import Page, Stock
from ..paths import bowed
from ..things import between
from .draft import Line, Part, interspersed, recorded, towards
from .script import written

KINDS = {"process": "rectangle", "decision": "diamond", "data": "polygon/4", "connection": "circle"}
ANSWERS = ("yes no", "Yes No", "YES NO", "Y N", "then else", "true false", "T F", "1 0", "oui non")
PHRASES = {
    "terminator": "start|Start|START|begin|Begin|end|End|END|stop|Stop|done|exit|return",
    "connection": "A|B|1|2|x",
    "data": "read n|Input x|print s|Output|get a,b|show f(x)|Enter N|write T[i]|load|save file",
    "decision": "i<n|x>0?|a==b|ok?|n=0|done?|A>B|k<=10|valid|more?|t[j]<m|empty ?",
    "process": "i=i+1|s=0|x=x*2|sum=a+b|i++|T[k]=1|swap|call f(x)|n=n-1|wait|r=a/b|update|D=b^2-4ac|try again",
}


@dataclass(eq=False)
class Node:
    part: Part
    centre: complex
    size: complex
    ring: Points
    outline: list[Line]
    writing: list[Line]

    def reach(self, way: complex) -> float:
        return abs(way.real) * self.size.real / 2 + abs(way.imag) * self.size.imag / 2


class Chart:
    def __init__(self, stock: Stock, dice: Dice) -> None:
        self.page, self.dice = Page(stock, dice), dice
        page = self.page
        page.height, page.dashes, page.barb = dice.spread(13, 42), 0, dice.spread(9, 30)
        page.script = dice.choice((page.script, 8 * page.script + dice.randrange(4)))
        page.wordy = dice.weighted({0: 1.3, 0.6: 1, 1: 7})
        page.manner = replace(page.manner, messy=page.manner.messy * dice.choice((0.3, 1)))
        self.unit = complex(dice.uniform(4, 9), dice.uniform(1.7, 3.2)) * page.height
        self.gap, self.miss = dice.uniform(1.2, 4) * page.height + 10, dice.choice((2, 2, 5, 10))
        self.joins, self.own_words = dice.choice((0, 0.3, 0.6, 0.9)) * dice.unrest, dice.choice((0.1, 0.5, 0.9))
        self.answers, self.rounded = dice.choice(ANSWERS).split(), dice.choice((0.05, 0.5, 0.95))
        self.nodes, self.paths = list[Node](), dict[Part, Points]()
        self.steps = list[tuple[str, list[Line]]]()  # in the order of the flow, each with its sort

    def _taken(self, part: Part) -> list[Line]:
        things, self.page.things = self.page.things, []
        return [[(part, z)] for thing in things for z in thing.strokes]

    def _size(self, label: str) -> complex:
        dice = self.dice
        width, height = self.unit.real * dice.spread(0.65, 1.45), self.unit.imag * dice.spread(0.8, 1.25)
        if label == "connection":
            return max(height * dice.uniform(0.4, 1.05), 18) * complex(dice.spread(0.7, 1.35), 1)
        if label == "terminator":
            return complex(max(width * 0.75, height * dice.uniform(1.35, 2)), height)
        if label == "decision":
            height *= dice.uniform(1.1, 1.8)
            return complex(dice.choice((width * 1.1, height * dice.uniform(0.7, 1.5))), height)
        if label == "data":
            return complex(max(width * 1.2, 1.7 * height), height)
        width = height * dice.uniform(1, 1.8) if dice.chance(0.15) else width
        return complex(width, height * dice.weighted({1: 6, 1.5: 1.5, 2.2: 0.5}))

    def _words(self, text: str, centre: complex, room: complex) -> Ink:
        ink = written(text, min(self.page.height * self.dice.spread(0.7, 1.2), room.imag), self.page.hand, self.joins)
        low, high = box_of(ink)
        squeeze = min(1, room.real / ((high - low).real + 1e-9))
        ink = [z.real * squeeze + 1j * z.imag * squeeze**0.4 for z in ink]
        return placed(ink, turned(self.dice.gauss(0, 0.04)), centre + self.dice.offset(0.1 * self.page.height))

    def _write_in(self, label: str, centre: complex, size: complex) -> None:
        dice, page = self.dice, self.page
        room = size * dice.uniform(*{"process": (0.7, 1), "data": (0.65, 0.9)}.get(label, (0.55, 0.85)))
        if label != "connection" and not dice.chance(self.own_words):
            return page.write(centre, room, 3 if label == "process" else 2)
        rows = dice.randint(1, max(1, int(room.imag / page.height / 1.3))) if label != "terminator" else 1
        for row in range(rows):
            at = centre + 1.3j * page.height * (row - (rows - 1) / 2)
            page.letter(self._words(dice.choice(PHRASES[label].split("|")), at, room))

    def node(self, label: str, beside: Node | None, way: complex) -> Node | None:
        """Draw the next step, unless other ink is in its place."""
        dice, page, part, size = self.dice, self.page, Part(label), self._size(label)
        node = Node(part, 0, size, np.empty(0, complex), [], [])
        if beside:
            apart = beside.reach(way) + node.reach(way) + self.gap * dice.spread(0.65, 1.7) * (1 + 0.4 * abs(way.real))
            node.centre = beside.centre + way * apart + way * 1j * dice.gauss(0, 0.2 * page.height)
        for z in [*(other.ring for other in self.nodes), *self.paths.values()]:
            away = z - node.centre
            if ((abs(away.real) < size.real / 2 + 6) & (abs(away.imag) < size.imag / 2 + 6)).any():
                return None
        kind = KINDS.get(label) or ("rectangle/rounded" if dice.chance(self.rounded) else "ellipse")
        node.ring = page.node(kind, node.centre, size)
        node.outline = self._taken(part)
        if dice.chance(page.wordy * (0.15 if label == "connection" else 1)):
            self._write_in(label, node.centre, size)
            node.writing = self._taken(Part("text"))
        self.nodes.append(node)
        return node

    def show(self, node: Node) -> None:
        steps = [("node", node.outline), ("text", node.writing)]
        self.steps += steps[:: -1 if self.page.script % 5 == 0 else 1]

    def _port(self, node: Node, way: complex) -> complex:
        """Where an arrow meets a side, or the corner of a decision."""
        z = (node.ring - node.centre) / way
        if node.part.label == "decision":
            at = z.real.argmax()
        else:
            aside = self.dice.gauss(0, 0.15 * node.reach(way * 1j) ** 0.8)
            at = (np.abs(z.imag - aside) + 1e6 * (z.real < 0)).argmin()
        return complex(node.ring[at])

    def arrow(self, source: Node, out: complex, target: Node | Part, into: complex, answer: int | None = None) -> bool:
        """Leave by the side that faces `out`, and arrive travelling `into` a node or another arrow."""
        dice, page = self.dice, self.page
        start = self._port(source, out) + out * dice.gauss(0.3, 0.8) * self.miss
        end = self._port(target, -into) if isinstance(target, Node) else dice.choice(self.paths[target][8:22].tolist())
        end -= into * dice.gauss(0.8, 0.8) * self.miss
        run = (end - start) / out
        if into == out:
            jog = abs(run.imag) > 25 and dice.chance(0.7)
            bends = [start + out * run.real / 2, end - out * run.real / 2] if jog else []
            end -= out * 1j * run.imag * (not jog and isinstance(target, Node) and abs(run.imag) < 12) * dice.random()
        elif into == -out:
            clear = max(((node.centre - start) / out).real + node.reach(out) for node in self.nodes)
            far = max(dice.choice((clear, 0)), run.real, 0) + self.gap * dice.uniform(0.5, 2)
            bends = [start + out * far, end + out * (far - run.real)]
        else:
            bends = [start + out * run.real] if dice.chance(0.85) else []
            if run.real < 10 or ((end - start) / into).real < 10:
                return False
        path = resample(page.steady([start, *(bend + dice.offset(3) for bend in bends), end], 0.35), 80)
        if bends and dice.chance(0.2):
            path = smoothed(path, dice.spread(1, 14))
        elif not bends and into != out and dice.chance(0.5):
            path = bowed(start, end, 2 * float(np.angle(towards(end - start) / out)) * dice.uniform(0.4, 1), 80)
        if not self._is_clear(path):
            return False
        part = Part("arrow", source.part, target.part if isinstance(target, Node) else target)
        self.paths[part] = resample(path, 40)
        page.connect(path, 0.25 if isinstance(target, Part) else 0.01)
        self.steps.append(("arrow", self._taken(part)))
        if source.part.label == "decision" and answer is not None and dice.chance(page.wordy * 0.9):
            self._answer(self.answers[answer], path)
        return True

    def _is_clear(self, path: Points) -> bool:
        if length(path) < 16:
            return False
        middle = resample(path, 2 + int(length(path) / 12))[2:-2].tolist()
        through = any(encloses(outline, z) for outline in (hull(node.ring) for node in self.nodes) for z in middle)
        return not through and all(sum(distance(z, other) < 7 for z in middle) < 3 for other in self.paths.values())

    def _answer(self, text: str, path: Points) -> None:
        dice, height = self.dice, self.page.height
        at = min(dice.uniform(0.3, 0.55), dice.uniform(1.2, 4) * height / length(path))
        near = between(path, at, at + 0.02)
        side = towards(near[-1] - near[0]) * 1j
        side *= -1 if (side.real - side.imag < 0) == dice.chance(0.8) else 1
        ink = self._words(text, 0, complex(3 * height, 0.9 * height))
        clear = -(np.concatenate(ink) / side).real.min() + dice.uniform(-3, 12)
        self.page.letter(placed(ink, 1, near[0] + side * clear))
        self.steps.append(("text", self._taken(Part("text"))))

    def follow(self, source: Node, label: str, way: complex, answer: int) -> Node | None:
        """An arrow and the step that it leads to, in either order."""
        if node := self.node(label, source, way):
            first = self.dice.chance(0.8 if self.page.script % 4 == 1 else 0.1)
            if first:
                self.show(node)
            self.arrow(source, way, node, way, answer)
            if not first:
                self.show(node)
        return node

    def rejoin(self, source: Node, ways: list[complex], answer: int | None) -> None:
        """Lead on to any other step or arrow that can be reached."""
        dice = self.dice
        for _ in range(14):
            target: Node | Part = dice.choice([node for node in self.nodes if node is not source])
            if self.paths and dice.chance(0.35):
                target = dice.choice(list(self.paths))
            out, into = dice.choice(ways), 1j ** dice.randrange(4)
            if isinstance(target, Node):
                ahead = ((target.centre - source.centre) / out).real > source.reach(out) + target.reach(out)
            else:
                along = towards(self.paths[target][22] - self.paths[target][8])
                ahead, into = False, dice.sign() * (1 if abs(along.imag) > 0.7 else 1j)
                if target.source is source.part:
                    continue
            if (into != out or ahead) and self.arrow(source, out, target, into, answer):
                return

    def lines(self) -> list[Line]:
        """Some writers leave all the writing, or all the arrows, until the end."""
        later = self.dice.weighted({(): 7, ("text",): 1.5, ("arrow",): 1, ("arrow", "text"): 0.5})
        return [line for _, lines in sorted(self.steps, key=lambda step: step[0] in later) for line in lines]


def flowchart(stock: Stock, dice: Dice) -> Sketch:
    chart = Chart(stock, dice)
    way, cap = dice.weighted({1j: 7, 1 + 0j: 2.5}), "connection" if dice.chance(0.35) else "terminator"
    steps = {"process": 3, "decision": 3, "data": 2.5, "connection": 0.25, "terminator": 0.1}
    last = chart.node(cap if dice.chance(0.7) else dice.weighted(steps), None, way)
    assert last
    chart.show(last)
    count, loose_ends = dice.randint(2, 4 if chart.page.wordy else 7), list[tuple[Node, list[complex], int | None]]()
    for number in range(count):
        way = (1j if way.real else dice.sign()) if dice.chance(0.12) else way
        label = cap if number == count - 1 and dice.chance(0.6) else dice.weighted(steps)
        if not (node := chart.follow(last, label, way, answer := dice.randrange(2))):
            break
        if last.part.label == "decision":
            side = way * 1j * dice.sign()
            branch = dice.chance(0.55) and chart.follow(last, dice.weighted(steps | {cap: 1.5}), side, 1 - answer)
            loose_ends.append((branch, [way, -way, side], None) if branch else (last, [side], 1 - answer))
        elif dice.chance(0.12):
            loose_ends.append((last, [way * 1j, way * -1j], None))
        last = node
        if loose_ends and dice.chance(0.4):
            chart.rejoin(*loose_ends.pop())
    for loose_end in loose_ends:
        chart.rejoin(*loose_end)
    return recorded(interspersed(chart.lines(), dice), dice)
