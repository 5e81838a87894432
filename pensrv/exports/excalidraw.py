"""A page as an Excalidraw scene, with its own shapes, and arrows that follow their boxes."""

import math
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from pensrv.exports.figures import Box, Figure, Look, figures
from pensrv.exports.page import Page
from pensrv.exports.paths import points_of, span
from pensrv.exports.text import json_line
from pensrv_drivers.formats.excalidraw import FREEHAND_WIDTH
from pensrv_protocol.ink import Stroke

GAP = 2  # between an arrow's end and its box, once the box has been moved
SMOOTH, ROUNDED = 2, 3  # Excalidraw's kinds of roundness: of a line, and of a rectangle's corners

Element = dict[str, Any]


def write(page: Page) -> Iterator[str]:
    drawn = figures(page)
    arrows: dict[Figure, list[Element]] = {figure: [] for figure in drawn}
    for figure in drawn:
        for target in filter(None, dict.fromkeys(figure.ends)):
            arrows[target].append({"id": figure.id, "type": "arrow"})
    elements = [element for figure in drawn for element in _elements(figure, arrows[figure])]
    for seed, element in enumerate(elements, 1):
        element["seed"] = seed
    state = {"viewBackgroundColor": "#ffffff"}
    yield json_line(
        {"type": "excalidraw", "version": 2, "source": "pensrv", "elements": elements, "appState": state, "files": {}}
    )


def _elements(figure: Figure, arrows: list[Element]) -> list[Element]:
    style = _style(figure.look) | {"strokeStyle": "dashed" if figure.geometry.get("dashed") else "solid"}
    if figure.connector:
        return [style | _connector(figure)]
    if figure.box:
        if figure.filled:
            style["backgroundColor"] = figure.look.color
        if figure.geometry.get("kind") == "rounded":
            style["roundness"] = {"type": ROUNDED, "value": figure.geometry.get("radius")}
        return [style | _box(figure.id, figure.box, arrows)]
    parts = [style | _line("line", run) for run in figure.runs] if figure.path else list(map(_ink, figure.strokes))
    parts = [part | {"id": f"{figure.id}-{number}"} for number, part in enumerate(parts, 1)]
    if arrows:  # Excalidraw binds to no line or ink, so an unseen box goes with them
        parts.append(style | _box(figure.id, figure.frame, arrows) | {"strokeColor": "transparent"})
    return [part | {"groupIds": [f"{figure.id}-group"]} for part in parts] if len(parts) > 1 else parts


def _style(look: Look) -> Element:
    return {
        "strokeColor": look.color,
        "strokeWidth": look.width,
        "opacity": round(100 * look.opacity),
        "backgroundColor": "transparent",
        "fillStyle": "solid",
        "roughness": 0,
        "roundness": None,
        "angle": 0,
        "groupIds": [],
    }


def _place(kind: str, at: complex, size: complex) -> Element:
    (x, y), (width, height) = _pair(at), _pair(size)
    return {"type": kind, "x": x, "y": y, "width": width, "height": height}


def _pair(z: complex) -> list[float]:
    return [round(z.real, 4), round(z.imag, 4)]


def _box(id: str, box: Box, arrows: list[Element]) -> Element:
    return _place(box.kind, box.corner, box.size) | {"id": id, "angle": box.angle % math.tau, "boundElements": arrows}


def _line(kind: str, points: list[complex]) -> Element:
    return _place(kind, points[0], span(points)[1]) | {"points": [_pair(z - points[0]) for z in points]}


def _connector(figure: Figure) -> Element:
    """Only arrows bind, so a line that joins something is an arrow without heads."""
    heads = figure.geometry.get("heads", 0)
    start, end = (target and {"elementId": target.id, "focus": 0, "gap": GAP} for target in figure.ends)
    # Excalidraw makes a head no longer than half the last step, so a curve takes fewer and longer ones.
    points = figure.points[:-1:3] + figure.points[-1:] if figure.curved else figure.points
    return _line("arrow" if heads or start or end else "line", points) | {
        "id": figure.id,
        "roundness": {"type": SMOOTH} if figure.curved else None,
        "startArrowhead": "arrow" if heads > 1 else None,
        "endArrowhead": "arrow" if heads else None,
        "startBinding": start,
        "endBinding": end,
    }


def _ink(stroke: Stroke) -> Element:
    look, points = Look.of(replace(stroke, p=None)), points_of(stroke)  # Excalidraw applies the pressure itself
    if span(points)[1] == 0:  # Excalidraw drops what has no size
        points = [points[0], points[0] + 0.001]
    pressures = [p if p is not None and 0 <= p <= 1 else 0.5 for p in stroke.p or ()]
    element = _style(look._replace(width=look.width / FREEHAND_WIDTH)) | _line("freedraw", points)
    return element | {
        "pressures": (pressures * 2)[: len(points)],
        "simulatePressure": not pressures,
        "lastCommittedPoint": element["points"][-1],
    }
