"""A battery of several cells may be read as a symbol for each, with no wires between them."""

from collections import defaultdict

import numpy as np

from pensrv.exports.bearings import Form
from pensrv.exports.terminals import sides
from pensrv.exports.wiring import Net, Nets, Part, Wiring

GAP = 0.9  # of a cell's size: from its middle to that of the next


def stacked(wiring: Wiring) -> list[Part]:
    """The parts, with one battery in place of each row of cells."""
    cells = [part for part in wiring.parts.values() if part.label == "battery" and _open(part)]
    centres, rows = np.array([cell.form.centre for cell in cells]), Nets()
    for cell in cells:
        rows.merge(cells[i] for i in np.flatnonzero(abs(centres - cell.form.centre) < GAP * cell.form.size)[:4])
    by_row = defaultdict[Net, list[Part]](list)
    for part in wiring.parts.values():
        by_row[rows.find(part)].append(part)
    return [_battery(row) if len(row) > 1 else row[0] for row in by_row.values()]


def _open(cell: Part) -> bool:
    """Whether one side meets nothing but other cells."""
    parts = cell.wiring.parts
    return any(all(c.other in parts and parts[c.other].label == "battery" for c in side) for side in sides(cell)[1:])


def _battery(row: list[Part]) -> Part:
    whole, ids = Part(row[0].id, "battery", row[0].wiring), {cell.id for cell in row}
    whole.form = Form([run for cell in row for run in cell.form.runs])
    whole.contacts = [contact for cell in row for contact in cell.contacts if contact.other not in ids]
    return whole
