"""The geometry of a symbol that is an arrow."""

import numpy as np

from ..fits.arrows import arrow, arrow_path
from ..fits.drawing import Drawing, Fit
from ..kernels.compiler import Points
from ..kernels.fitting import simplified
from ..kernels.plane import extent, farthest
from .traces import Run


def fine(run: Run) -> Points:
    """A run with every point, as an arrow's head may be too small to have corners of its own."""
    trace, first, after = run
    [path], indexes = trace.mark.drawing.paths, trace.mark.drawing.indexes
    if after - first == len(trace.owners):
        return path
    assert indexes is not None
    start, stop = np.searchsorted(indexes, (trace.starts[first] - 1, trace.starts[after]))
    return path[start:stop] if stop - start > 1 else trace.corners[first : after + 1]


def fit(paths: list[Points], zoom: float, unit: float) -> Fit:
    """The paths come largest first. Beside a long shaft, a shape's fit may take a bend for the head; the unit tells."""
    drawing = Drawing(paths, zoom)
    geometry, path = arrow(drawing, "")
    if len(paths) == 1:
        # A line with no head never turns back on itself. It points the way that it was drawn.
        steps = np.diff(simplified(paths[0], 0.02 * unit))
        if geometry["head"]["length"] > 0.3 * unit and (abs(np.angle(steps[1:] * steps[:-1].conj())) < 2).all():
            return _along(drawing, paths[0], 0.1 * unit)
        return geometry, path
    shaft, barbs = paths[0], np.concatenate(paths[1:])
    size, points = extent(barbs), (shaft[0], shaft[-1], complex(*geometry["points"][-1]))
    at_start, at_end, at_tip = [np.abs(barbs - z).max() < 1.5 * size for z in points]
    headed = 0.04 * unit < size < 0.3 * drawing.size and farthest(barbs, shaft) > 0.2 * size
    if headed and at_start != at_end and not at_tip:
        return _along(drawing, shaft[::-1].copy() if at_start else shaft, 0.7 * size)
    return geometry, path


def _along(drawing: Drawing, shaft: Points, head_length: float) -> Fit:
    head = {"length": drawing.number(head_length), "angle": 0.5, "closed": False}
    geometry = {"points": drawing.points(simplified(shaft, 0.03 * drawing.size)), "heads": 1, "head": head}
    return geometry, arrow_path(drawing, geometry)
