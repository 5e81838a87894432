"""Fits with straight sides."""

import cmath
import math
from itertools import pairwise

import numpy as np

from ..kernels.compiler import Points
from ..kernels.corners import breaks, piece_costs
from ..kernels.fitting import bezier_arc, sharpened, simplified
from ..kernels.hull import area, box, hull, reduced
from ..kernels.plane import extent, farthest, resample
from .drawing import STRAY, Drawing, Fit, Geometry, lines

NAMES = {5: "pentagon", 6: "hexagon", 7: "heptagon", 8: "octagon"}


def corners_of(path: Points, most: int = 30, price: float = 0.1) -> Points:
    """The ends and corners of an open path. A higher price for each side gives fewer; at 0 there are `most`."""
    ink = resample(path, 48 if most < 7 else 128)
    return sharpened(ink[breaks(piece_costs(ink, False), most, price, 0.008)], ink, False, 0.04)


def _open(drawing: Drawing, corners: Points) -> Fit:
    points = drawing.points(corners)
    return {"points": points}, lines(points)


def _closed(drawing: Drawing, corners: Points, kind: str | None = None) -> Fit:
    points = drawing.points(corners)
    return {"points": points, "kind": kind} if kind else {"points": points}, lines(points) + "Z"


def cornered(drawing: Drawing, geometry: Geometry) -> str:
    """Path data for a closed shape with straight sides. A rectangle's corners may be rounded."""
    if "radius" not in geometry:
        return lines(geometry["points"]) + "Z"
    z = [complex(*point) for point in geometry["points"]]
    radius = min(geometry["radius"], abs(z[1] - z[0]) / 2, abs(z[2] - z[1]) / 2)
    starts = (-_unit(z[1] - z[0]) * 1j**k * radius for k in range(4))
    bends = (bezier_arc(corner - start * (1 + 1j), start, math.pi / 2) for corner, start in zip(z, starts))
    return "M" + "".join(map(drawing.curves, bends))[1:].replace("M", "L") + "Z"


def line(drawing: Drawing, variant: str) -> Fit:
    path = drawing.path()
    ends = path[:: max(len(path) - 1, 1)].copy()
    if extent(ends) < 0.92 * drawing.size:  # overtraced, so the pen stopped short of an end
        start = path[np.abs(path - path[0]).argmax()]
        ends = np.array([path[np.abs(path - start).argmax()], start])
    return _open(drawing, ends)


def polyline(drawing: Drawing, variant: str) -> Fit:
    path = drawing.path()
    corners = corners_of(path, int(variant), 0.0) if variant.isdigit() else corners_of(path)
    if farthest(path, corners) > STRAY * drawing.size:
        corners = simplified(resample(path, 256), STRAY * drawing.size / 2)
    return _open(drawing, corners)


def _convex(drawing: Drawing, count: int) -> Points:
    ink = drawing.cloud()
    return sharpened(reduced(hull(ink), count), ink, True, 0.07)


def _traced(drawing: Drawing) -> Points:
    """The corners of any closed outline, found along one lap of it."""
    ink = resample(drawing.path(), 128)
    near = np.flatnonzero(np.abs(ink[32:] - ink[0]) < 0.06 * drawing.size)
    if len(near) and farthest(ink, ink[: 33 + near[0]]) < STRAY * drawing.size:
        ink = ink[: 33 + near[0]]
    corners = corners_of(np.append(ink, ink[0]))[:-1]
    # The pen may have started along a side, or overshot a corner.
    while len(corners) > 3 and area(corners) > 0:
        fewer = reduced(corners, len(corners) - 1)
        if farthest(corners, np.append(fewer, fewer[0])) > 0.045 * drawing.size:
            break
        corners = fewer
    return sharpened(reduced(corners, max(len(corners), 3)), ink, True, 0.07)


def _ideal(drawing: Drawing, ideal: Points, drawn: Points) -> Points:
    """The ideal corners, unless they are too far from the drawn ones to be what was meant."""
    return ideal if np.abs(ideal - drawn).max() < STRAY * drawing.size else drawn


def triangle(drawing: Drawing, variant: str) -> Fit:
    corners = _convex(drawing, 3)
    a, b, c = corners.tolist()
    short, middle, long = sorted((abs(a - b), abs(b - c), abs(c - a)))
    if abs(short**2 + middle**2 - long**2) < 0.2 * short * middle:
        return _closed(drawing, corners, "right")
    if long < 1.12 * short:
        return _closed(drawing, corners, "equilateral")
    return _closed(drawing, corners, "isosceles" if long < 1.06 * middle or middle < 1.06 * short else None)


def _unit(z: complex) -> complex:
    return z / abs(z) if z else 1


def rectangle(drawing: Drawing, variant: str) -> Fit:
    ink = drawing.cloud()
    centre, half, axis = box(hull(ink))
    around = [centre + axis * z for z in (-half, half.conjugate(), half, -half.conjugate())]
    a, b, c, d = sharpened(np.array(around), ink, True, 0.3).tolist()
    across, down = (b - a + c - d) / 4, (c - b + d - a) / 4
    centre, axis = (a + b + c + d) / 4, _unit(across * abs(across) - 1j * down * abs(down))
    width, height = abs((across / axis).real), abs((down / axis).imag)
    while abs(cmath.phase(axis)) > math.pi / 4 + 1e-9:  # so that the first corner is the top left one
        axis, width, height = axis * 1j, height, width
    square = max(width, height) < 1.12 * min(width, height)
    if square:
        width = height = (width + height) / 2
    offsets = complex(-width, -height), complex(width, -height), complex(width, height), complex(-width, height)
    corners = np.array([centre + axis * z for z in offsets])
    if variant != "rounded":
        return _closed(drawing, corners, "square" if square else None)
    radius = min(farthest(corners, ink) / (math.sqrt(2) - 1), width, height)
    geometry = {"points": drawing.points(corners), "kind": "rounded", "radius": drawing.number(radius)}
    return geometry, cornered(drawing, geometry)


def diamond(drawing: Drawing, variant: str) -> Fit:
    drawn = _convex(drawing, 4)
    a, b, c, d = drawn.tolist()
    centre, one, two = (a + b + c + d) / 4, (c - a) / 2, (d - b) / 2
    axis = _unit(one - 1j * two)
    one, two = axis * abs(one), axis * abs(two) * 1j
    return _closed(drawing, _ideal(drawing, np.array([centre - one, centre - two, centre + one, centre + two]), drawn))


def _quadrilateral(drawing: Drawing, corners: Points) -> Fit:
    """Make opposite sides parallel where they nearly are."""
    z, parallel = corners.tolist(), 0
    for a, b, c, d in ((0, 1, 2, 3), (1, 2, 3, 0)):
        one, two = z[b] - z[a], z[c] - z[d]
        if abs(cmath.phase(one * two.conjugate())) < 0.3:
            parallel, way = parallel + 1, _unit(one + two) / 2
            for start, end in ((a, b), (d, c)):
                middle, half = (z[start] + z[end]) / 2, way * abs(z[end] - z[start])
                z[start], z[end] = middle - half, middle + half
    if parallel == 2:
        excess = (z[0] - z[1] + z[2] - z[3]) / 4
        z = [corner - excess * (-1) ** k for k, corner in enumerate(z)]
    return _closed(drawing, _ideal(drawing, np.array(z), corners), (None, "trapezoid", "parallelogram")[parallel])


def _regular(drawing: Drawing, corners: Points, skip: int = 1) -> Points:
    """The regular figure with these corners, if they are nearly that."""
    centre, steps = corners.mean(), np.exp(2j * np.pi * skip * np.arange(len(corners)) / len(corners))
    ideal = centre + steps * ((corners - centre) @ steps.conj()) / len(corners)
    return ideal if np.abs(ideal - corners).max() < 0.055 * drawing.size else corners


def polygon(drawing: Drawing, variant: str) -> Fit:
    corners = _convex(drawing, int(variant)) if variant.isdigit() else _traced(drawing)
    if len(corners) == 4:
        return _quadrilateral(drawing, corners)
    return _closed(drawing, _regular(drawing, corners), NAMES.get(len(corners)))


def star(drawing: Drawing, variant: str) -> Fit:
    if variant == "outline":
        return _closed(drawing, _traced(drawing), "outline")
    ink = drawing.cloud(96)
    corners = sharpened(reduced(hull(ink), 5)[[0, 2, 4, 1, 3]], ink, True, 0.07)
    return _closed(drawing, _regular(drawing, corners, 2), "pentagram")


def gentlest_turn(corners: Points) -> float:
    """The gentlest turn along a path of lines, in radians."""
    sides = [b - a for a, b in pairwise(corners.tolist())]
    return min((abs(cmath.phase(b * a.conjugate())) for a, b in pairwise(sides)), default=math.pi)
