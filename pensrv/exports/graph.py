"""A page as nodes and edges: from its symbols in any domain, and from its shapes if it has none."""

from collections import Counter, defaultdict
from typing import NamedTuple

from pensrv.exports.page import Page
from pensrv.exports.wiring import Net, Wiring
from pensrv_protocol.results import Shape

POINT = ""  # the label of a node where wires meet, or where an arrow ends on nothing
CLOSED = ("triangle", "rectangle", "diamond", "polygon", "star", "circle", "ellipse")
OUTLINES = {
    **dict.fromkeys(("decision", "diamond"), "diamond"),
    **dict.fromkeys(("terminator", "ellipse"), "oval"),
    **dict.fromkeys(("connection", "circle"), "circle"),
    "data": "parallelogram",
    POINT: "point",
}


class Node(NamedTuple):
    name: str  # made here, so it is safe in any format
    outline: str
    caption: str


class Edge(NamedTuple):
    tail: str
    tip: str
    heads: int


class Graph:
    def __init__(self, page: Page) -> None:
        self.nodes: dict[object, Node] = {}
        self.edges: list[Edge] = []
        self.sideways = False  # whether it flows more to the right than down
        self._counts = Counter[str]()
        if page.reading.symbols:
            wiring = Wiring(page)
            for part in wiring.parts.values():
                self._add(part.id, part.label)
            self._link([symbol for symbol in page.reading.symbols if symbol.interpretations[0].label == "arrow"])
            self._wire(wiring)
            return
        lines = [shape for shape in page.reading.shapes if shape.from_ or shape.to]
        ends = {id for line in lines for id in (line.from_, line.to)} - {line.id for line in lines}
        for shape in page.reading.shapes:
            if (best := shape.interpretations[0]).label in CLOSED or best.taught or shape.id in ends:
                self._add(shape.id, best.label)
        self._link(lines)

    def _add(self, key: object, label: str) -> str:
        self._counts[label] += 1
        caption = label and f"{label} {self._counts[label]}"
        node = self.nodes[key] = Node(f"n{len(self.nodes) + 1}", OUTLINES.get(label, "box"), caption)
        return node.name

    def _link(self, lines: list[Shape]) -> None:
        flow = 0j
        for line in lines:
            if line.from_ in self.nodes or line.to in self.nodes:
                ends = (
                    self.nodes[id].name if id in self.nodes else self._add(object(), POINT)
                    for id in (line.from_, line.to)
                )
                geometry = line.interpretations[0].geometry or {}
                self.edges.append(Edge(next(ends), next(ends), geometry.get("heads", 0)))
                points = geometry.get("points", [(0, 0)])
                flow += complex(*points[-1]) - complex(*points[0])
        self.sideways = flow.real > abs(flow.imag)

    def _wire(self, wiring: Wiring) -> None:
        members = defaultdict[Net, dict[str, None]](dict)
        for id, part in wiring.parts.items():
            for contact in part.contacts:
                members[wiring.nets.find(contact.net)][self.nodes[id].name] = None
        for first, *rest in members.values():
            hub = first
            if len(rest) > 1:
                hub, rest = self._add(object(), POINT), [first, *rest]
            self.edges += [Edge(hub, other, 0) for other in rest]
