"""A circuit as a SPICE netlist, with placeholder values."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pensrv.exports.cells import stacked
from pensrv.exports.page import Page
from pensrv.exports.printable import quoted
from pensrv.exports.splices import splice
from pensrv.exports.terminals import terminals
from pensrv.exports.wiring import Net, Nets, Part, Wiring
from pensrv_protocol.errors import Refused

GROUND = ("ground",)
# Each label's letter, and its value or model; a second is for the p-type.
ELEMENTS = {
    "resistor": ("R", "1k"),
    "capacitor": ("C", "1u"),
    "inductor": ("L", "1m"),
    "battery": ("V", "DC 9"),
    "voltage_source": ("V", "DC 5"),
    "ac_source": ("V", "DC 0 AC 1 SIN(0 1 1k)"),
    "current_source": ("I", "DC 1m"),
    "diode": ("D", "some_d"),
    "bjt": ("Q", "some_npn", "some_pnp"),
    "jfet": ("J", "some_njf", "some_pjf"),
}
# With some resistance, so that a junction that lies straight across a source still converges.
MODELS = {"D": "(RS=1)", "Q": "(RB=10 RC=1 RE=1)", "J": "(RD=1 RS=1)"}


class Element(NamedTuple):
    part: Part
    letter: str
    nets: list[Net]
    value: str


def elements(wiring: Wiring) -> list[Element]:
    """With no ground on the circuit, the negative terminal of its first source stands in."""
    two_ended = [label for label, (letter, *_) in ELEMENTS.items() if letter not in "QJ"]
    splice(wiring, [part for part in wiring.parts.values() if part.label in two_ended])
    found, nets = [], wiring.nets
    for part in stacked(wiring):
        if part.label == "ground":
            nets.merge([GROUND, *(contact.net for contact in part.contacts)])
        elif part.label in ELEMENTS:
            (letter, *values), (pins, p_type) = ELEMENTS[part.label], terminals(part)
            found.append(Element(part, letter, [nets.merge(each.net for each in pin) for pin in pins], values[p_type]))
    if found and not any(nets.find(net) == nets.find(GROUND) for element in found for net in element.nets):
        nets.merge([GROUND, next((each for each in found if each.letter == "V"), found[0]).nets[-1]])
    return [element._replace(nets=list(map(nets.find, element.nets))) for element in found]


def _unsolvable(found: list[Element]) -> set[Part]:
    """What closes a loop of voltage sources and inductors, and current sources with no sure path for their current."""
    joined, parts = Nets(), set()
    for letters in ("VL", "R", "I"):
        for part, letter, (one, *_, other), _ in found:
            if letter in letters:
                closed = joined.find(one) == joined.find(other)
                if letter != "R" and closed != (letter == "I"):
                    parts.add(part)
                joined.merge([one, other])
    return parts


def write(page: Page) -> Iterator[str]:
    wiring = Wiring(page)
    if not (found := elements(wiring)):
        raise Refused(
            "bad_message", f"{page.id} has no circuit symbols to write as SPICE; read it with the domain circuit"
        )
    yield f"pensrv circuit {quoted(page.id)}\n* The values and models are placeholders.\n"
    nodes, counts = {wiring.nets.find(GROUND): 0}, Counter[str]()
    unsolvable = _unsolvable(found)
    for part, letter, nets, value in found:
        counts[letter] += 1
        name, pins = f"{letter}{counts[letter]}", [str(nodes.setdefault(net, len(nodes))) for net in nets]
        if part in unsolvable and letter == "I":
            yield f"R{name} {pins[0]} {pins[1]} 1meg ; not drawn: a path for the current of {name}\n"
        elif part in unsolvable:
            outer, pins[0] = pins[0], f"{pins[0]}_{name}"
            yield f"R{name} {outer} {pins[0]} 1 ; not drawn: {name} is in a loop with no resistance\n"
        yield f"{name} {' '.join(pins)} {value} ; {part.label} {quoted(part.id)}\n"
    if len(nodes) == 1:
        yield "Rspare 1 0 1 ; not drawn: all is shorted to ground, and SPICE needs another node\n"
    for part in wiring.parts.values():
        if part.label not in (*ELEMENTS, "ground"):
            yield f"* Left out: {quoted(part.label)} {quoted(part.id)}\n"
    for model, letter in sorted({(each.value, each.letter) for each in found if each.letter in MODELS}):
        yield f".model {model} {model.removeprefix('some_').upper()}{MODELS[letter]}\n"
    yield "* A path to ground from every node, so that an unfinished circuit has an operating point too.\n"
    yield ".options rshunt=1e12\n.op\n.end\n"
