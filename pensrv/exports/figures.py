"""A page as the things to draw, in terms that drawing programs share: boxes, connectors, and paths for the rest."""

import cmath
import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from pensrv.exports import paths
from pensrv.exports.page import Page
from pensrv_protocol.ink import Pen, Stroke
from pensrv_protocol.messages import StoredStroke
from pensrv_protocol.results import Shape

INK = "#1e1e1e"
WIDTH = 2.0


class Look(NamedTuple):
    color: str
    width: float
    opacity: float

    @classmethod
    def of(cls, *strokes: Stroke) -> Look:
        """The commonest colour, and the mean width."""
        pens = [Pen.of(stroke.meta) for stroke in strokes]
        [((color, opacity), _)] = Counter((pen.color, pen.opacity) for pen in pens).most_common(1)
        width = fmean((pen.width or WIDTH) * _weight(stroke) for pen, stroke in zip(pens, strokes))
        return cls(color or INK, width, opacity or 1)


def _weight(stroke: Stroke) -> float:
    """As on the whiteboard: half pressure, or none, gives the pen's own width."""
    pressures = [min(max(p, 0), 1) for p in stroke.p or () if p is not None]
    return 0.4 + 1.2 * fmean(pressures) if pressures else 1


class Box(NamedTuple):
    """`corner` is the top left one before the box is turned about its centre."""

    kind: str  # rectangle, diamond or ellipse
    corner: complex
    size: complex
    angle: float = 0


@dataclass(eq=False)
class Figure:
    """A shape. Without a `path` it stays ink. Its `id` is made here, so it is safe in any format."""

    id: str
    label: str
    strokes: list[Stroke]
    geometry: dict[str, Any]
    path: str | None
    ends: list[Figure | None] = field(default_factory=list)  # what a connector's tail and tip are bound to

    @cached_property
    def look(self) -> Look:
        return Look.of(*self.strokes)

    @property
    def points(self) -> list[complex]:
        return [complex(x, y) for x, y in self.geometry.get("points", ())]

    @property
    def connector(self) -> bool:
        return self.label in ("arrow", "line", "polyline") and "points" in self.geometry

    @property
    def curved(self) -> bool:
        return "C" in (self.path or "")

    @property
    def filled(self) -> bool:
        return self.label == "dot"

    @cached_property
    def runs(self) -> list[list[complex]]:
        return paths.flattened(self.path) if self.path else list(map(paths.points_of, self.strokes))

    @cached_property
    def frame(self) -> Box:
        """The native box, or else the bounds."""
        return self.box or Box("rectangle", *paths.span(z for run in self.runs for z in run))

    @cached_property
    def box(self) -> Box | None:
        """The shape as a drawing program's own, if it is one of the three that they all have."""
        geometry, points = self.geometry, self.points
        if self.label in ("circle", "dot", "ellipse") and "center" in geometry:
            size = 2 * complex(*geometry.get("radii") or [geometry["radius"]] * 2)
            return _level("ellipse", complex(*geometry["center"]), size, geometry.get("angle", 0))
        if self.label not in ("rectangle", "diamond") or len(points) != 4:
            return None
        a, b, c, d = points
        across, down = (b - a, d - a) if self.label == "rectangle" else (c - a, d - b)
        return _level(self.label, sum(points) / 4, complex(abs(across), abs(down)), cmath.phase(across))


def _level(kind: str, centre: complex, size: complex, angle: float) -> Box:
    """Turned as little as possible, so that text typed into it later stands upright."""
    quarters = round(angle / (math.pi / 2))
    size = complex(size.imag, size.real) if quarters % 2 else size
    return Box(kind, centre - size / 2, size, angle - quarters * math.pi / 2)


def figures(page: Page) -> list[Figure]:
    strokes, shapes = page.by_id(), page.reading.shapes
    made = {shape.id: _figure(f"shape-{number}", shape, strokes) for number, shape in enumerate(shapes, 1)}
    for shape in shapes:
        if made[shape.id].connector:
            targets = (made.get(id or "") for id in (shape.from_, shape.to))
            made[shape.id].ends = [None if not target or target.connector else target for target in targets]
    return list(made.values())


def _figure(id: str, shape: Shape, strokes: dict[str, Stroke]) -> Figure:
    best = shape.interpretations[0]
    fit, ink = shape.tidy or best, [strokes[each] for each in shape.strokes]
    if best.path and (all(map(_kept, ink)) or any(map(_highlights, ink))):
        return Figure(id, "unknown", ink, {}, None)
    return Figure(id, best.label, ink, fit.geometry or {}, fit.path)


def _kept(stroke: Stroke) -> bool:
    return isinstance(stroke.meta, dict) and stroke.meta.get("keep") is True


def _highlights(stroke: Stroke) -> bool:
    """As on the whiteboard: translucent ink marks other ink, unless it is labelled or has `keep: false`."""
    labelled = isinstance(stroke, StoredStroke) and stroke.correction
    return bool(Pen.of(stroke.meta).opacity) and stroke.meta.get("keep") is not False and not labelled


def within(point: complex, box: Box) -> complex:
    """The point from the box's own corner, along its own sides."""
    return (point - box.corner - box.size / 2) * cmath.rect(1, -box.angle) + box.size / 2
