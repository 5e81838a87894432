"""Round and smooth fits."""

import cmath
import math

import numpy as np

from ..kernels import hull
from ..kernels.compiler import Points
from ..kernels.corners import piece_costs
from ..kernels.fitting import bezier_arc, mean_radius, simplified, spline, sweep_of
from ..kernels.plane import bounds, length, resample
from .drawing import STRAY, Drawing, Fit

UNIT_CIRCLE = bezier_arc(0j, 1 + 0j, math.tau)


def disc(drawing: Drawing, centre: complex, radius: float) -> Fit:
    path = drawing.curves(bezier_arc(centre, radius, math.tau)) + "Z"
    return {"center": drawing.point(centre), "radius": drawing.number(radius)}, path


def circle(drawing: Drawing, variant: str) -> Fit:
    ink = drawing.cloud()
    centre = hull.ellipse(hull.hull(ink))[0]
    return disc(drawing, centre, mean_radius(ink, centre, 1, 1, 1))


def dot(drawing: Drawing, variant: str) -> Fit:
    low, high = bounds(drawing.cloud())
    return disc(drawing, (low + high) / 2, max(abs(high - low) / math.sqrt(8), 1 / drawing.zoom))


def ellipse(drawing: Drawing, variant: str) -> Fit:
    ink = drawing.cloud()
    centre, long, short, axis = hull.ellipse(hull.hull(ink))
    # The hull follows the outermost pass of an overtraced ellipse; the ink's mean distance brings it back in.
    shrink = min(mean_radius(ink, centre, axis, long, short), 1)
    return oval(drawing, centre, long * shrink, short * shrink, axis)


def oval(drawing: Drawing, centre: complex, long: float, short: float, axis: complex) -> Fit:
    geometry = {
        "center": drawing.point(centre),
        "radii": [drawing.number(long), drawing.number(short)],
        "angle": round(cmath.phase(axis), 5),
    }
    return geometry, drawing.curves(
        centre + UNIT_CIRCLE.real * (axis * long) + UNIT_CIRCLE.imag * (axis * short * 1j)
    ) + "Z"


def arc(drawing: Drawing, variant: str) -> Fit:
    ink = resample(drawing.path(), 32)
    start, end, sweep = ink.item(0), ink.item(-1), sweep_of(ink)
    radius = (end - start) / (cmath.rect(1, sweep) - 1)
    geometry = {
        "center": drawing.point(start - radius),
        "radius": drawing.number(abs(radius)),
        "start": round(cmath.phase(radius), 6),
        "sweep": round(sweep, 6),
    }
    if abs(sweep) > 2 and np.abs(np.abs(ink - start + radius) - abs(radius)).max() > STRAY * drawing.size:
        return geometry, drawing.curves(smooth(ink, drawing.size))
    return geometry, drawing.curves(bezier_arc(start - radius, radius, sweep))


def smooth(path: Points, size: float) -> Points:
    """Control points of a curve that keeps a path's ends and bends, and loses its tremor."""
    count = min(max(len(simplified(path if len(path) < 500 else resample(path, 500), 0.025 * size)) - 1, 2), 60)
    return spline(resample(path, 4 * count + 1), 4)


def curve(drawing: Drawing, variant: str) -> Fit:
    controls = smooth(drawing.path(), drawing.size)
    return {"controls": drawing.points(controls)}, drawing.curves(controls)


def gull(drawing: Drawing, variant: str) -> Fit:
    ink = resample(drawing.path(), 40)
    costs = np.abs(piece_costs(ink, True))
    cusp = 6 + int((costs[6:-6, 0] + costs[-1, 6:-6]).argmin())
    (left, one), (right, two) = (arc(Drawing([wing], drawing.zoom), "") for wing in (ink[: cusp + 1], ink[cusp:]))
    geometry = {"points": drawing.points(ink[[0, cusp, -1]]), "sweeps": [left["sweep"], right["sweep"]]}
    return geometry, one + two[two.index("C") :]


def nbc(drawing: Drawing, variant: str) -> Fit:
    ink = resample(drawing.path(), 96)
    if abs(ink[12] - ink[0]) < abs(ink[-13] - ink[-1]):
        ink = ink[::-1].copy()
    # The tail is what is left when the pen stops making headway.
    away = np.abs(ink - ink[0])
    end = max(int((np.diff(away) < 0.2 * length(ink) / 95).argmax()), 1)
    blob, ring = dot(Drawing([ink[end:]], drawing.zoom), "")
    outside = np.abs(ink[: end + 1] - complex(*blob["center"])) > blob["radius"]
    tail = smooth(ink[: int(outside.sum()) + 1], drawing.size)
    return blob | {"tail": drawing.points(tail)}, drawing.curves(tail) + ring
