"""What each arrow and line joins, what each piece of text labels, and what each node lines up with."""

import cmath
from collections.abc import Iterator
from itertools import product

import numpy as np

from ..kernels.plane import bounds, length
from ..tidying import IN_LINE
from .index import FAR, Index
from .items import CONNECTORS, NODES, Item, Probe

CROWD = 10  # a probe looks at no more than this many shapes of a layer: the earliest
# In pixels: how much nearer than a node any other shape must be, to be joined in its place.
HANDICAP = {**dict.fromkeys(NODES, 0.0), "arrow": 14.0, "line": 14.0, "text": 45.0}
OTHER_HANDICAP = 25.0
UNJOINED = 110.0
ALIKE = 1.22  # the greatest ratio between the widths, or heights, of nodes that were meant to be equal


def _probes(item: Item) -> tuple[Probe, ...]:
    pixel = 1 / item.marks[-1].drawing.zoom
    if item.buried:
        return ()
    if item.label == "text" or item.label in NODES:
        low, high = item.box
        reach = (
            min(25 * pixel + 0.6 * (high - low).imag, 80 * pixel)
            if item.label == "text"
            else min(1.5 * item.size, 250 * pixel)
        )
        return (Probe((low + high) / 2, 0j, reach, (low - reach * (1 + 1j), high + reach * (1 + 1j))),)
    if item.label not in CONNECTORS or not (geometry := item.interpretations[0].geometry):
        return ()
    z = [complex(*point) for point in geometry["points"]]
    span = length(np.array(z))
    reach = (
        min(22 * pixel + 0.4 * span, 60 * pixel) if item.label == "arrow" else min(8 * pixel + 0.15 * span, 28 * pixel)
    )
    return tuple(
        Probe(end, cmath.rect(1, cmath.phase(end - inner)), reach, (end - reach * (1 + 1j), end + reach * (1 + 1j)))
        for end, inner in ((z[0], z[1]), (z[-1], z[-2]))
    )


def _labelled(text: Item, near: list[Item]) -> Item | None:
    """The smallest node around the text, unless that is a frame and a connector inside it runs by the text."""
    probe, half = text.probes[0], (text.box[1] - text.box[0]) / 2
    around = [item for item in near if item.label in NODES and item.size > 0.6 * text.size and item.holds(probe.at)]
    node = min(around, key=lambda item: item.size, default=None)
    wires = [
        (min(item.gap(probe.at + side) for side in (-half.real, 0, half.real)) - half.imag, index)
        for index, item in enumerate(near)
        if item.label in CONNECTORS and item.size > half.imag and (not node or _inside(item, node))
    ]
    gap, index = min(wires, default=(probe.reach, 0))
    return near[index] if gap < probe.reach else node


def _inside(connector: Item, node: Item) -> bool:
    return connector.label == "arrow" and all(node.holds(probe.at) for probe in connector.probes)


def _choices(connector: Item, probe: Probe, near: list[Item]) -> list[tuple[float, Item | None]]:
    """The few best things for one end to join, each with its cost in pixels."""
    zoom, found = connector.marks[-1].drawing.zoom, []
    for item in near:
        underlines = connector.label == "line" and item.label == "text"
        if item is not connector and not underlines and (gap := item.gap(probe.at)) < probe.reach:
            # An end that points at a shape is nearer to it than one that points away.
            cost = (gap + item.gap(probe.at + probe.way * gap) / 2) * zoom + HANDICAP.get(item.label, OTHER_HANDICAP)
            if item.label == "arrow" and item.probes:  # two arrows that share a node's port do not join each other
                cost += max(0.0, 18 - zoom * min(abs(end.at - probe.at) for end in item.probes))
            found.append((cost, item))
    found.sort(key=lambda choice: choice[0])
    return [*found[:3], (UNJOINED, None)]


def _joined(connector: Item, near: list[list[Item]]) -> tuple[Item | None, ...]:
    tail, tip = connector.probes
    loops = abs(tip.at - tail.at) < 0.8 * connector.size and connector.label == "arrow"
    pairs = product(*(_choices(connector, probe, items) for probe, items in zip(connector.probes, near)))
    (_, start), (_, end) = min(
        pairs, key=lambda p: p[0][0] + p[1][0] + (p[0][1] is p[1][1] is not None) * (25 if loops else 200)
    )
    return start, end


def _model(node: Item, near: list[Item]) -> Item | None:
    """The nearest earlier node of the same label and nearly the same size, in its row or its column."""
    size, found = node.box[1] - node.box[0], []
    for other in near:
        if other.label == node.label and other.marks[0].order < node.marks[0].order:
            theirs, off = other.box[1] - other.box[0], sum(other.box) / 2 - node.probes[0].at
            alike = all(
                a < ALIKE * b and b < ALIKE * a for a, b in ((size.real, theirs.real), (size.imag, theirs.imag))
            )
            in_column, in_row = abs(off.real) < IN_LINE * size.real, abs(off.imag) < IN_LINE * size.imag
            if alike and in_column != in_row:
                found.append((abs(off), other))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def _chosen(item: Item, near: list[list[Item]]) -> tuple[Item | None, ...]:
    if item.label in CONNECTORS:
        return _joined(item, near) if any(near) else (None, None)
    return ((_labelled if item.label == "text" else _model)(item, near[0]),)


class Layer:
    """Shapes of one sort, and the probes that look for them."""

    def __init__(self) -> None:
        self.items: Index[Item] = Index()  # keyed so that the earliest come first
        self.probes: Index[Item] = Index()  # keyed by the last place in drawing order that each has room for

    def near(self, probe: Probe, row: int) -> list[Item]:
        near = self.items.find(probe.box, most=CROWD)
        self.probes.rekey(row, near[-1].marks[0].order if len(near) == CROWD else FAR - 1)
        return near


class Linker:
    """Keeps each shape's `joins` right as shapes come and go."""

    def __init__(self) -> None:
        nodes, self._wires, self._others = Layer(), Layer(), Layer()
        self._homes = dict.fromkeys(NODES, nodes) | dict.fromkeys(CONNECTORS, self._wires)
        self._sought: dict[str, tuple[Layer, ...]] = dict.fromkeys(NODES, (nodes,)) | {"line": (nodes, self._others)}
        self._sought |= {"text": (nodes, self._wires), "arrow": (nodes, self._wires, self._others)}
        self._stale: dict[Item, None] = {}

    def add(self, item: Item) -> None:
        corners = [corner for mark in item.marks for corner in bounds(mark.drawing.paths[0])]
        item.box = (corners[0], corners[1]) if len(corners) == 2 else bounds(np.array(corners))
        item.row = self._disturbed(item).items.add(item, item.box, -item.marks[0].order)
        item.probes = _probes(item)
        for probe in item.probes:
            probe.rows = [layer.probes.add(item, probe.box, FAR - 1) for layer in self._sought[item.label]]
        self._stale[item] = None

    def remove(self, item: Item) -> None:
        self._disturbed(item).items.remove(item.row)
        item.row, item.joins = -1, ()
        for probe in item.probes:
            for layer, row in zip(self._sought[item.label], probe.rows):
                layer.probes.remove(row)

    def _disturbed(self, item: Item) -> Layer:
        """Note the probes that can see a shape come or go, and give its layer."""
        layer = self._homes.get(item.label, self._others)
        self._stale.update(dict.fromkeys(layer.probes.find(item.box, above=item.marks[0].order - 1)))
        return layer

    def settle(self) -> Iterator[Item]:
        """Join what was disturbed, and give each shape whose `from`, `to` or `of` may have changed."""
        stale, self._stale = self._stale, {}
        while stale:
            item, _ = stale.popitem()
            before = item.joins
            if item.row >= 0 and item.probes:
                item.joins = _chosen(item, [self._near(item, probe) for probe in item.probes])
            yield item
            if item.label == "arrow" and before != item.joins:
                yield from self.followers(item)

    def followers(self, item: Item) -> list[Item]:
        """The shapes that have chosen this node or connector."""
        return [other for other in self._homes[item.label].probes.find(item.box) if item in other.joins]

    def _near(self, item: Item, probe: Probe) -> list[Item]:
        return [other for layer, row in zip(self._sought[item.label], probe.rows) for other in layer.near(probe, row)]


def destination(item: Item, end: int) -> Item | None:
    """What an end joins. An arrow that runs into another arrow, or branches from one, shares that one's end."""
    target = item.joins[end]
    if target and item.label == target.label == "arrow" and target.joins and target.joins[end] is not item:
        return target.joins[end] or target
    return target
