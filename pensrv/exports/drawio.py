"""A page as a draw.io diagram, with its own shapes, and edges that follow their boxes."""

import math
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from pensrv.exports.figures import Box, Figure, Look, figures, within
from pensrv.exports.page import Page
from pensrv.exports.paths import commands, decimal, trace
from pensrv.exports.printable import xml_text

NATIVE = {"rectangle": "", "diamond": "rhombus;", "ellipse": "ellipse;"}
STENCIL = {"M": "move", "L": "line", "C": "curve", "Z": "close"}


def write(page: Page) -> Iterator[str]:
    yield f'<mxfile host="pensrv"><diagram id="page" name="{xml_text(page.id)}"><mxGraphModel page="0"><root>\n'
    yield '<mxCell id="0"/><mxCell id="1" parent="0"/>\n'
    for figure in figures(page):
        if figure.connector:
            yield _edge(figure)
        elif figure.path:
            yield _vertex(figure.id, _shape(figure, figure.path) + _style(figure), _frame(figure))
        else:
            yield from _ink(figure)
    yield "</root></mxGraphModel></diagram></mxfile>\n"


def _frame(figure: Figure) -> Box:
    """Places within a cell are fractions of its size, so that cannot be 0."""
    box = figure.frame
    return box._replace(size=complex(box.size.real or 1, box.size.imag or 1))


def _fractions(point: complex, box: Box) -> tuple[str, str]:
    offset = within(point, box)
    return decimal(offset.real / box.size.real), decimal(offset.imag / box.size.imag)


def _pen(look: Look) -> str:
    return f"strokeColor={look.color};strokeWidth={decimal(look.width)};opacity={round(100 * look.opacity)};"


def _style(figure: Figure) -> str:
    fill = figure.look.color if figure.filled else "none"
    return f"{_pen(figure.look)}fillColor={fill};dashed={int(bool(figure.geometry.get('dashed')))};"


def _shape(figure: Figure, path: str) -> str:
    if figure.geometry.get("kind") == "rounded" and figure.box:
        return f"rounded=1;absoluteArcSize=1;arcSize={decimal(2 * figure.geometry.get('radius', 0))};"
    if figure.box:
        return NATIVE[figure.box.kind]
    if figure.label in ("triangle", "polygon", "star") and figure.points:
        corners = ",".join("[{},{}]".format(*_fractions(z, _frame(figure))) for z in figure.points)
        return f"shape=mxgraph.basic.polygon;polyCoords=[{corners}];polyline=0;"
    return _stencil(path, _frame(figure))


def _stencil(path: str, box: Box) -> str:
    """Any path, in the form that draw.io gives its own freehand: XML, quoted, deflated and in base 64."""
    steps = []
    for letter, points in commands(path):
        numbered = enumerate(points, 1) if letter == "C" else (("", z) for z in points)
        steps.append(f"<{STENCIL[letter]} {' '.join(_xy(z - box.corner, n) for n, z in numbered)}/>")
    size = f'w="{decimal(box.size.real)}" h="{decimal(box.size.imag)}"'
    ends = '<linecap cap="round"/><linejoin join="round"/>'
    body = f"<foreground>{ends}<path>{''.join(steps)}</path><stroke/></foreground>"
    xml = f'<shape {size} aspect="variable" strokewidth="inherit">{body}</shape>'
    return f"shape=stencil({b64encode(zlib.compress(quote(xml).encode(), wbits=-zlib.MAX_WBITS)).decode()});"


def _ink(figure: Figure) -> Iterator[str]:
    """A cell has one pen, so ink in several takes a cell for each."""
    by_look = defaultdict(list)
    for stroke in figure.strokes:
        by_look[Look.of(stroke)].append(trace(stroke))
    for number, (look, traces) in enumerate(by_look.items()):
        style = _stencil("".join(traces), _frame(figure)) + _pen(look) + "fillColor=none;"
        yield _vertex(f"{figure.id}-{number}" if number else figure.id, style, _frame(figure))


def _xy(z: complex, suffix: object = "") -> str:
    return f'x{suffix}="{decimal(z.real)}" y{suffix}="{decimal(z.imag)}"'


def _vertex(id: str, style: str, box: Box) -> str:
    style += f"rotation={decimal(math.degrees(box.angle))};whiteSpace=wrap;html=1;"
    geometry = f'{_xy(box.corner)} width="{decimal(box.size.real)}" height="{decimal(box.size.imag)}"'
    cell = f'id="{id}" value="" style="{style}" vertex="1" parent="1"'
    return f'<mxCell {cell}><mxGeometry {geometry} as="geometry"/></mxCell>\n'


def _edge(figure: Figure) -> str:
    (tail, *bends, tip), heads = figure.points, figure.geometry.get("heads", 0)
    start, end = "open" if heads > 1 else "none", "open" if heads else "none"
    style = f"{_style(figure)}startArrow={start};endArrow={end};rounded=0;curved={int(figure.curved)};"
    bound = ""
    for target, point, role, side in zip(figure.ends, (tail, tip), ("source", "target"), ("exit", "entry")):
        if target:  # pinned where it was drawn, and not aimed at the centre
            x, y = _fractions(point, _frame(target))
            style += f"{side}X={x};{side}Y={y};{side}Perimeter=0;"
            bound += f' {role}="{target.id}"'
    points = f'<mxPoint {_xy(tail)} as="sourcePoint"/><mxPoint {_xy(tip)} as="targetPoint"/>'
    if bends:
        points += f'<Array as="points">{"".join(f"<mxPoint {_xy(z)}/>" for z in bends)}</Array>'
    cell = f'id="{figure.id}" value="" style="{style}" edge="1" parent="1"{bound}'
    return f'<mxCell {cell}><mxGeometry relative="1" as="geometry">{points}</mxGeometry></mxCell>\n'
