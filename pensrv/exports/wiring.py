"""A page's symbols as parts, and the nets that their wires make."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pensrv.exports.bearings import Form, Points, spaced, unit
from pensrv.exports.page import Page
from pensrv_protocol.results import Shape

Net = Hashable
NEAR = 0.3  # of a part's size: the ink this near to a contact tells which way it leaves


class Nets:
    """Disjoint sets. Any key is a net of its own until it is merged."""

    def __init__(self) -> None:
        self._above: dict[Net, Net] = {}

    def find(self, net: Net) -> Net:
        while (above := self._above.get(net, net)) != net:
            self._above[net] = self._above.get(above, above)
            net = above
        return net

    def merge(self, nets: Iterable[Net]) -> Net:
        """Given none, this makes a new one: an unconnected pin."""
        first, *rest = [self.find(net) for net in nets] or [object()]
        self._above.update(dict.fromkeys(rest, first))
        return first


class Contact(NamedTuple):
    other: str  # the id of the symbol that is met
    net: Net
    at: complex
    lead: complex  # a point a little way out along what is met


@dataclass(eq=False)
class Part:
    id: str
    label: str
    wiring: Wiring

    @cached_property
    def form(self) -> Form:
        return Form(self.wiring.runs(self.id))

    @cached_property
    def contacts(self) -> list[Contact]:
        found = []
        for other, x, y in (self.wiring.symbols[self.id].interpretations[0].geometry or {}).get("contacts", ()):
            if other in self.wiring.parts or other in self.wiring.wires:
                at, ink = complex(x, y), self.wiring.cloud(other)
                near = ink[abs(ink - at) < NEAR * self.form.size]
                net = frozenset((self.id, other)) if other in self.wiring.parts else other
                found.append(Contact(other, net, at, complex(near.mean()) if len(near) else at))
        return found

    @property
    def ways(self) -> dict[complex, float]:
        """The directions that it may face, each with a bias: nearly all parts are upright."""
        slanted = [unit(contact.lead - self.form.centre) for contact in self.contacts[:8]]
        return dict.fromkeys(slanted, -0.2) | dict.fromkeys((1, 1j, -1j, -1), 0.0)


class Wiring:
    def __init__(self, page: Page) -> None:
        self._strokes, self._clouds = page.by_id(), dict[str, Points]()
        self.symbols = {symbol.id: symbol for symbol in page.reading.symbols}
        self.parts: dict[str, Part] = {}
        self.wires: dict[str, Shape] = {}  # with their junction dots
        self.captions = defaultdict[str, list[str]](list)  # the text that labels each symbol
        for id, symbol in self.symbols.items():
            best = symbol.interpretations[0]
            if "box" in (best.geometry or ()):
                self.parts[id] = Part(id, best.label, self)
            elif symbol.of:
                self.captions[symbol.of].append(id)
            elif symbol.connects and best.label != "arrow":
                self.wires[id] = symbol
        self.nets = Nets()
        for id, wire in self.wires.items():
            self.nets.merge([id, *(other for other in wire.connects or () if other in self.wires)])

    def runs(self, id: str) -> list[Points]:
        """A symbol's ink. A span holds the step that leads to its first point."""
        spans = (
            (self._strokes[name], max(first - 1, 0), last + 1) for name, first, last in self.symbols[id].spans or ()
        )
        return [np.array(ink.x[start:stop]) + 1j * np.array(ink.y[start:stop]) for ink, start, stop in spans]

    def cloud(self, id: str) -> Points:
        if id not in self._clouds:
            self._clouds[id] = np.concatenate(spaced(self.runs(id), 400))
        return self._clouds[id]

    def ends(self, wire: str) -> list[complex]:
        points = (self.wires[wire].interpretations[0].geometry or {}).get("points", ())
        return [complex(*point) for point in (*points[:1], *points[-1:])]

    def loose_ends(self, clear: float) -> dict[Net, complex]:
        """For each net that has any, the upper left end of a wire that is at least `clear` of all that it joins."""
        found: dict[Net, complex] = {}
        for id, wire in self.wires.items():
            for end in self.ends(id):
                if all(abs(self.cloud(other) - end).min() > clear for other in wire.connects or ()):
                    net = self.nets.find(id)
                    found[net] = min(end, found.get(net, end), key=lambda z: z.real + z.imag)
        return found
