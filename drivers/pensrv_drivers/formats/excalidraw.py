"""The freehand strokes of an Excalidraw scene, which is in CSS pixels already."""

import cmath
from pathlib import Path
from typing import Annotated

import msgspec

from pensrv_drivers.files import blaming
from pensrv_drivers.formats.strokes import finished, look, warn_of
from pensrv_protocol.ink import Sketch, Stroke, bounds

BLACK = "#1e1e1e"
FREEHAND_WIDTH = 4.25  # Excalidraw draws freehand this many times as wide as its `strokeWidth`


class Element(msgspec.Struct, rename="camel"):
    type: str
    x: float = 0
    y: float = 0
    angle: float = 0
    points: list[Annotated[list[float], msgspec.Meta(min_length=2)]] = []
    pressures: list[float | None] = []
    simulate_pressure: bool = False
    stroke_color: str = BLACK
    stroke_width: float = 1
    opacity: float = 100
    is_deleted: bool = False


class Scene(msgspec.Struct):
    elements: list[Element]


def parse(data: bytes, path: Path) -> Sketch:
    scene = msgspec.json.decode(data.decode("utf-8-sig"), type=Scene)
    strokes = []
    for number, element in enumerate(scene.elements, 1):
        if element.type == "freedraw" and element.points and not element.is_deleted:
            with blaming(path, f"element {number}"):
                strokes.append(_stroke(element))
    warn_of((each.type for each in scene.elements if each.type != "freedraw" and not each.is_deleted), path)
    return Sketch(strokes)


def _stroke(element: Element) -> Stroke:
    stroke = Stroke([element.x + x for x, *_ in element.points], [element.y + y for _, y, *_ in element.points])
    left, top, right, bottom = bounds([stroke])
    centre, turn = complex(left + right, top + bottom) / 2, cmath.rect(1, element.angle)
    points = [centre + (complex(x, y) - centre) * turn for x, y in zip(stroke.x, stroke.y)]
    stroke.x, stroke.y = [z.real for z in points], [z.imag for z in points]
    if element.pressures and not element.simulate_pressure:
        stroke.p = (element.pressures + [None] * len(points))[: len(points)]
    color = element.stroke_color
    color = "#" + "".join(2 * digit for digit in color[1:]) if len(color) == len("#rgb") else color[:7]
    stroke.meta = look(color, element.stroke_width * FREEHAND_WIDTH, element.opacity / 100, BLACK)
    return finished(stroke)
