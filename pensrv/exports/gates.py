"""A logic diagram as gates, each with the net that it drives and those that it reads."""

from collections.abc import Iterator
from typing import NamedTuple

from pensrv.exports.bearings import View
from pensrv.exports.terminals import sides
from pensrv.exports.wiring import Contact, Net, Part, Wiring

SINGLE = ("not", "buf")
GATES = ("and", "or", "xor", "nand", "nor", "xnor", *SINGLE)


class Gate(NamedTuple):
    part: Part
    kind: str
    output: Net
    inputs: list[Net]


def _leaves(view: View, contact: Contact) -> bool:
    at = view.place(contact.lead)
    return at.real > 0.1 + 0.5 * abs(at.imag)


def _fit(part: Part, view: View) -> float:
    """A gate narrows towards its output and is the same on both sides. One net leaves it, and others come behind."""
    leads = [view.place(contact.lead) for contact in part.contacts]
    outputs = {part.wiring.nets.find(contact.net) for contact in part.contacts if _leaves(view, contact)}
    beside = sum(abs(at.imag) > abs(at.real) + 0.1 for at in leads)
    return view.pointing - 8 * view.lopsided + 0.2 * (1 - abs(len(outputs) - 1)) - 0.15 * beside


def facing(part: Part) -> View:
    """Most gates point right."""
    views = ((part.form.facing(way), bias) for way, bias in (part.ways | {1: 0.15}).items())
    return max(views, key=lambda each: _fit(part, each[0]) + each[1])[0]


def _brushes(part: Part, view: View, contact: Contact) -> bool:
    """Whether a corner of the gate only touches a wire that runs past, or the gate next to it."""
    if abs(view.place(contact.at).imag) < 0.85 * view.at.imag.max():
        return False
    if other := part.wiring.parts.get(contact.other):
        return other.label != "bubble"
    return all(abs(end - contact.at) > 0.3 * part.form.size for end in part.wiring.ends(contact.other))


def _gate(part: Part, bubbles: dict[str, Part]) -> Iterator[Gate]:
    """The gate, and an inverter for each bubble on it. Those leave `bubbles`."""
    view, nets = facing(part), part.wiring.nets
    contacts = [contact for contact in part.contacts if not _brushes(part, view, contact)]
    for contact in list(contacts):
        if bubble := bubbles.pop(contact.other, None):
            # A wire may be drawn through the bubble, up to the gate.
            beyond = [each for each in bubble.contacts if each.other != part.id]
            through = [
                each
                for each in contacts
                if each.other in part.wiring.wires
                and (
                    abs(part.wiring.cloud(each.other) - bubble.form.centre).min() < 0.35 * bubble.form.size
                    or any(each.other == other.other for other in beyond)
                )
                and abs(each.at - bubble.form.centre) < 1.2 * bubble.form.size
            ]
            contacts = [each for each in contacts if each not in through]
            outer = nets.merge(each.net for each in beyond + through)
            ends = (outer, contact.net) if _leaves(view, contact) else (contact.net, outer)
            yield Gate(bubble, "not", ends[0], [ends[1]])
    output = nets.merge(contact.net for contact in contacts if _leaves(view, contact))
    behind = sorted((each for each in contacts if not _leaves(view, each)), key=lambda each: view.place(each.lead).imag)
    inputs = [contact.net for contact in behind]
    if part.label in SINGLE:  # of those that touch it, the one on its axis
        offsets = [abs(view.place(contact.lead).imag) for contact in behind]
        inputs = [nets.merge(net for net, offset in zip(inputs, offsets) if offset < min(offsets) + 0.1)]
    yield Gate(part, part.label, output, inputs)


def gates(wiring: Wiring) -> list[Gate]:
    nets, bubbles = wiring.nets, {id: part for id, part in wiring.parts.items() if part.label == "bubble"}
    found = [gate for part in wiring.parts.values() if part.label in GATES for gate in _gate(part, bubbles)]
    lone = [(part, [nets.merge(each.net for each in side) for side in sides(part)[1:]]) for part in bubbles.values()]
    driven, read = {nets.find(gate.output) for gate in found}, {nets.find(net) for gate in found for net in gate.inputs}
    for part, ends in lone:  # a bubble on a wire inverts towards the side that nothing drives
        source, target = sorted(map(nets.find, ends), key=lambda net: (net not in driven, net in read))
        found.append(Gate(part, "not", target, [source]))
    return [gate._replace(output=nets.find(gate.output), inputs=_inputs(gate)) for gate in found]


def _inputs(gate: Gate) -> list[Net]:
    """A wire that was drawn twice counts once. A gate of two inputs has them tied together, or else unconnected."""
    inputs = list(map(gate.part.wiring.nets.find, gate.inputs))
    if len(distinct := list(dict.fromkeys(inputs))) > 1 or gate.kind in SINGLE:
        return distinct
    return [*inputs, object(), object()][:2]
