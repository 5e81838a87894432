"""A page as InkML: the ink as it was drawn, and a labelled group for each symbol, or else each shape."""

import math
from collections.abc import Iterator
from typing import cast

from pensrv.exports.page import Page
from pensrv.exports.paths import decimal
from pensrv.exports.printable import xml_text
from pensrv_drivers.formats.strokes import PIXELS
from pensrv_protocol.ink import Pen, Stroke

POINT = PIXELS["pt"]  # InkML has no pixels, and these convert without a remainder
CHANNELS = {"X": 'units="pt"', "Y": 'units="pt"', "T": 'units="ms"', "F": 'min="0" max="1"'}


def write(page: Page) -> Iterator[str]:
    strokes = page.by_id()
    pens = {pen: number for number, pen in enumerate(dict.fromkeys(Pen.of(each.meta) for each in page.strokes))}
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<ink xmlns="http://www.w3.org/2003/InkML">\n<definitions>\n'
    yield from map(_context, sorted({"".join(_columns(stroke)) for stroke in page.strokes}))
    yield from (f'<brush xml:id="pen{number}">{"".join(_properties(pen))}</brush>\n' for pen, number in pens.items())
    yield f'</definitions>\n<annotation type="description">{xml_text(page.id)}</annotation>\n'
    numbers = {id: number for number, id in enumerate(strokes)}
    for number, stroke in enumerate(page.strokes):
        columns = _columns(stroke)
        text = ",".join(" ".join(map(decimal, point)) for point in zip(*columns.values()))
        references = f'contextRef="#{"".join(columns)}" brushRef="#pen{pens[Pen.of(stroke.meta)]}"'
        yield f'<trace xml:id="t{number}" {references}>{text}</trace>\n'
    for shape in page.reading.symbols or page.reading.shapes:
        label = f'<annotation type="truth">{xml_text(shape.interpretations[0].label)}</annotation>'
        spans = shape.spans or [(id, 0, len(strokes[id].x) - 1) for id in shape.strokes]
        views = "".join(_view(numbers[id], first, last, len(strokes[id].x)) for id, first, last in spans)
        yield f"<traceGroup>{label}{views}</traceGroup>\n"
    yield "</ink>\n"


def _view(number: int, first: int, last: int, count: int) -> str:
    part = f' from="{first + 1}" to="{last + 1}"' if last - first + 1 < count else ""
    return f'<traceView traceDataRef="#t{number}"{part}/>'


def _columns(stroke: Stroke) -> dict[str, list[float]]:
    """Times and pressures go in only where every point has them: few programs read intermittent channels."""
    columns = {"X": [x / POINT for x in stroke.x], "Y": [y / POINT for y in stroke.y]}
    for name, values in (("T", stroke.t), ("F", stroke.p)):
        if values and all(value is not None and math.isfinite(value) for value in values):
            columns[name] = cast(list[float], values)
    return columns


def _context(names: str) -> str:
    channels = "".join(f'<channel name="{name}" type="decimal" {CHANNELS[name]}/>' for name in names)
    return f'<context xml:id="{names}"><traceFormat>{channels}</traceFormat></context>\n'


def _properties(pen: Pen) -> Iterator[str]:
    if pen.color:
        yield f'<brushProperty name="color" value="{pen.color}"/>'
    if pen.width:
        for name in ("width", "height"):
            yield f'<brushProperty name="{name}" value="{decimal(pen.width / POINT)}" units="pt"/>'
    if pen.opacity:
        yield f'<brushProperty name="transparency" value="{round(255 * (1 - pen.opacity))}"/>'
