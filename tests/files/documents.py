"""Small documents in other programs' formats, and a diagram whose shapes do not depend on a model."""

import io
import json
import zipfile

from kit import line, ring

from pensrv.exports.formats import document
from pensrv.exports.page import Page
from pensrv_drivers.formats.detect import read_ink
from pensrv_protocol.ink import Stroke
from pensrv_protocol.results import Interpretation, Reading, Shape

DRAWINGS = ("svg", "inkml", "json", "excalidraw", "drawio")
RED = {"color": "#c92a2a", "width": 3}
POINTS = '<traceFormat><channel name="X" units="px"/><channel name="Y" units="px"/>{}</traceFormat>'


def inkml(body, channels=""):
    """In pixels, unless `channels` is None."""
    head = "" if channels is None else POINTS.format(channels)
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{head}{body}</ink>'


def trace(stroke, scale=1):
    return f"<trace>{', '.join(f'{x * scale} {y * scale}' for x, y in zip(stroke['x'], stroke['y']))}</trace>"


def notebook(*pages):
    return "<xournal>" + "".join(f'<page height="300"><layer>{page}</layer></page>' for page in pages) + "</xournal>"


def scene(*elements):
    return json.dumps({"type": "excalidraw", "version": 2, "elements": elements}, indent=2)


def zipped(data, name="content.xml", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


def read(folder, data, name="file"):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return list(read_ink(folder / name))


def points(sketch):
    return [list(zip(stroke.x, stroke.y)) for stroke in sketch.strokes]


def shape(number, label, corners=None, closed=False, start=None, end=None, **geometry):
    path = corners and "M" + "L".join(f"{x} {y}" for x, y in corners) + "Z" * closed
    geometry = {"points": corners, **geometry} if corners else None
    return Shape(f"s{number}", [str(number)], [Interpretation(label, 1, geometry, path)], start, end)


def diagram(id="diagram", meta=RED):
    """A box, with an arrow to a diamond and a dashed line to a parallelogram; a word; a dot of ink."""
    shapes = [
        shape(0, "rectangle", [[400, 200], [560, 200], [560, 280], [400, 280]], True),
        shape(1, "diamond", [[780, 190], [860, 240], [780, 290], [700, 240]], True),
        shape(2, "arrow", [[560, 240], [700, 240]], start="s0", end="s1", heads=1),
        shape(3, "polygon", [[420, 450], [580, 450], [540, 520], [380, 520]], True),
        shape(4, "line", [[480, 280], [480, 450]], start="s0", end="s3", dashed=True),
        shape(5, "text"),
        shape(6, "unknown"),
    ]
    strokes = [Stroke(**line(0, 10 * n, 30, 10 * n, 4), meta=meta) for n in range(5)]
    strokes += [Stroke(**ring(900, 500, 9, 8), t=list(range(8)), p=[0.25] * 8, meta=meta), Stroke([950], [550])]
    return Page(id, strokes, Reading(shapes, []))


def written(page, form):
    return "".join(document(page, form))
