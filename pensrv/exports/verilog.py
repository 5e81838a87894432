"""A logic diagram as a module of structural Verilog."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from pensrv.exports.gates import gates
from pensrv.exports.page import Page
from pensrv.exports.paths import span
from pensrv.exports.printable import quoted
from pensrv.exports.wiring import Net, Wiring
from pensrv_protocol.errors import Refused

CLEAR = 0.3  # of a usual gate's size: a wire that ends so far from all that it joins leads out of the diagram


def write(page: Page) -> Iterator[str]:
    wiring = Wiring(page)
    if not (found := gates(wiring)):
        raise Refused("bad_message", f"{page.id} has no logic gates to write as Verilog; read it with the domain logic")
    ends = wiring.loose_ends(CLEAR * median(gate.part.form.size for gate in found))
    places = {net: gate.part.form.centre for gate in found for net in (*gate.inputs, gate.output)} | ends
    drivers, read = Counter(gate.output for gate in found), dict.fromkeys(net for gate in found for net in gate.inputs)
    inputs = _in_order([net for net in read if net not in drivers], places)
    outputs = _in_order([net for net in drivers if net in ends or net not in read] or list(drivers), places)
    names = {net: f"{stem}{n}" for stem, nets in (("in", inputs), ("out", outputs)) for n, net in enumerate(nets, 1)}
    yield f"module sketch_{re.sub('[^A-Za-z0-9]+', '_', str(page.id))[:64]} ({', '.join(names.values())});\n"
    for net, name in names.items():
        at = places[net]
        yield f"  {'output' if net in drivers else 'input'} {name};  // at {at.real:z.0f}, {at.imag:z.0f}\n"
    for number, net in enumerate([net for net in drivers if net not in names], 1):
        names[net] = f"net{number}"
        yield f"  wire net{number};\n"
    yield "\n"
    for number, (part, kind, output, sources) in enumerate(found, 1):
        pins = ", ".join(names[net] for net in (output, *sources))
        clash = f", one of {drivers[output]} that drive {names[output]}" if drivers[output] > 1 else ""
        yield f"  {kind} g{number} ({pins});  // {part.label} {quoted(part.id)}{clash}\n"
    written = {gate.part for gate in found}
    for part in wiring.parts.values():
        if part not in written:
            yield f"  // Left out: {quoted(part.label)} {quoted(part.id)}\n"
    yield "endmodule\n"


def _in_order(nets: list[Net], places: dict[Net, complex]) -> list[Net]:
    """From the top down, or from left to right if they stand in a row."""
    _, size = span(places[net] for net in nets)
    return sorted(nets, key=lambda net: places[net].real if size.real > 3 * size.imag else places[net].imag)
