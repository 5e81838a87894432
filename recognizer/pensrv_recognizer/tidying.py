"""Tidying one shape: level and plumb sides, diagonals at 45 degrees, ends on outlines, and nodes in line."""

import cmath
import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pensrv_protocol.results import Interpretation, Tidied

from .fits.arrows import CURVED_POINTS, arrow_path
from .fits.curved import disc, oval
from .fits.drawing import Drawing, Geometry, lines
from .fits.straight import cornered
from .kernels.compiler import Points
from .kernels.fitting import onto
from .kernels.plane import bounds

SNAP = math.radians(5)  # a lone line this near to level, plumb or 45 degrees was meant to be so
SQUARE_SNAP = math.radians(9)  # hands are less exact with outlines and elbows
IN_LINE = 0.2  # of a node's height or width: how far its middle may be from its neighbour's row or column
OPEN = ("line", "polyline", "arrow")
CORNERED = ("triangle", "rectangle", "diamond", "polygon", "star")
_RING = np.exp(1j * np.linspace(0, math.tau, 49))


def _correction(way: complex, step: float, most: float) -> complex | None:
    """The turn that brings a direction to a multiple of `step`, if it is within `most` of one."""
    off = math.remainder(cmath.phase(way), step)
    return cmath.rect(1, -off) if abs(off) < most else None


def _corners(geometry: Geometry) -> list[complex]:
    return [complex(x, y) for x, y in geometry["points"]]


def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


def outline(geometry: Geometry) -> Points:
    """A node's closed outline."""
    if "center" in geometry:
        long, short = geometry.get("radii") or [geometry["radius"]] * 2
        ring = (_RING.real * long + 1j * _RING.imag * short) * cmath.rect(1, geometry.get("angle", 0))
        return np.asarray(complex(*geometry["center"]) + ring)
    z = _corners(geometry)
    if radius := geometry.get("radius"):
        axis = cmath.rect(radius, cmath.phase(z[1] - z[0]))
        z = [p for k, at in enumerate(z) for p in at + axis * 1j**k * (1 + 1j - _RING[:13:3])]
    return np.array([*z, z[0]])


def _straightened(z: list[complex]) -> list[complex]:
    """Turn each side about its middle, and put the corners where the sides now meet."""
    sides = []
    for a, b in pairwise(z):
        turn = _correction(b - a, math.pi / 2, SQUARE_SNAP) if len(z) > 2 else None
        sides.append(((a + b) / 2, (b - a) / 2 * (turn or _correction(b - a, math.pi / 4, SNAP) or 1)))
    corners = [
        a + one * _cross(b - a, two) / _cross(one, two) if abs(_cross(one, two)) > 0.4 * abs(one * two) else corner
        for corner, ((a, one), (b, two)) in zip(z[1:], pairwise(sides))
    ]
    return [sides[0][0] - sides[0][1], *corners, sides[-1][0] + sides[-1][1]]


def _connector(found: Interpretation, geometry: Geometry, drawing: Drawing, ends: Sequence[Geometry | None]) -> Tidied:
    z = _corners(geometry)
    z = z if found.label == "arrow" and len(z) == CURVED_POINTS else _straightened(z)
    for (end, inner), node in zip(((0, 1), (-1, -2)), ends):
        if node:
            z[end] = onto(outline(node), z[end], z[inner])
    geometry = geometry | {"points": drawing.points(np.array(z))}
    return Tidied(geometry, arrow_path(drawing, geometry) if found.label == "arrow" else lines(geometry["points"]))


def _upright(label: str, z: list[complex]) -> complex | None:
    """The turn that levels a diamond's diagonal, or the longest side that is nearly level or plumb."""
    ways = [z[2] - z[0]] if label == "diamond" and len(z) == 4 else [b - a for a, b in pairwise([*z, z[0]])]
    turns = [_correction(way, math.pi / 2, SQUARE_SNAP) for way in sorted(ways, key=abs, reverse=True)]
    return next(filter(None, turns), None)


def _lined_up(low: complex, high: complex, model: Geometry) -> tuple[complex, complex]:
    """The middle and size that a node's box takes from a near-equal neighbour."""
    (a, b), middle = bounds(outline(model)), (low + high) / 2
    off, size = middle - (a + b) / 2, b - a
    in_column, in_row = abs(off.real) < IN_LINE * size.real, abs(off.imag) < IN_LINE * size.imag
    return middle - complex(off.real * in_column, off.imag * in_row), size


def _cornered(label: str, geometry: Geometry, drawing: Drawing, model: Geometry | None) -> Tidied:
    corners = _corners(geometry)
    centre, turn = sum(corners) / len(corners), _upright(label, corners)
    z = np.array([centre + (corner - centre) * (turn or 1) for corner in corners])
    low, high = bounds(z)
    if model and turn and (high - low).real and (high - low).imag:
        middle, size = _lined_up(low, high, model)
        z = z - (low + high) / 2
        z = middle + z.real * size.real / (high - low).real + 1j * z.imag * size.imag / (high - low).imag
        if geometry.get("kind") == model.get("kind") == "rounded":
            geometry = geometry | {"radius": model["radius"]}
    geometry = geometry | {"points": drawing.points(z)}
    return Tidied(geometry, cornered(drawing, geometry))


def _round(geometry: Geometry, drawing: Drawing, model: Geometry | None) -> Tidied:
    centre = complex(*geometry["center"])
    if model:
        centre = _lined_up(centre, centre, model)[0]
    if "radius" in geometry:
        new, path = disc(drawing, centre, (model or geometry)["radius"])
    else:
        (long, short), axis = (model or geometry)["radii"], cmath.rect(1, geometry["angle"])
        new, path = oval(drawing, centre, long, short, axis * (_correction(axis, math.pi / 2, SQUARE_SNAP) or 1))
    return Tidied(geometry | new, path)


def tidied(found: Interpretation, drawing: Drawing, others: Sequence[Geometry | None] = ()) -> Tidied | None:
    """The tidy form of an interpretation, or None if it is tidy already.

    `others` are the nodes at a connector's two ends, or the one node that a node lines up with.
    """
    geometry, model, tidy = found.geometry or {}, others[0] if others else None, None
    if found.label in OPEN:
        tidy = _connector(found, geometry, drawing, others)
    elif found.label in CORNERED:
        tidy = _cornered(found.label, geometry, drawing, model)
    elif found.label == "ellipse" or (found.label == "circle" and model):
        tidy = _round(geometry, drawing, model)
    return tidy if tidy and tidy.path != found.path else None
