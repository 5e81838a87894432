"""Scratch-out: which strokes a scribble is meant to erase."""

from collections.abc import Iterable

import numpy as np

from ..kernels.compiler import Points
from ..kernels.fitting import swings
from ..kernels.hull import ellipse, encloses, hull
from ..kernels.plane import distance, extent, farthest, length, resample
from .marks import Mark

LEAST_PASSES = 5
LEAST_SIZE = 12  # pixels; anything smaller is a dot being filled


def passes(path: Points, zoom: float) -> Points | None:
    """The points at which a scribble turns back, with its ends; None if the path is no scribble."""
    if extent(path) * zoom < LEAST_SIZE or length(path) < 1.1 * extent(path):
        return None
    z, found = resample(path, 2048), []
    for way in ellipse(hull(z))[3] * np.exp(1j * np.arange(8) * np.pi / 8):
        across = (z / way).real.copy()
        found.append(z[[0, *swings(across, 0.35 * float(np.ptp(across))).astype(int), -1]])
    turns = max(found, key=lambda turns: (len(turns) > LEAST_PASSES, length(turns)))
    # Loops and cursive writing wander between their turns, and a wave bends; a scribble goes straight there.
    straight = 0.88 if length(path) > 2.5 * extent(path) else 0.985
    return (
        turns
        if len(turns) > LEAST_PASSES and length(turns) > straight * length(resample(path, 8 * len(turns)))
        else None
    )


def scratched(turns: Points, zoom: float, marks: Iterable[Mark]) -> list[Mark]:
    """The strokes under a scribble. Shading only grazes an outline with the ends of its passes, and erases nothing."""
    start, run = turns[:-1, None], np.diff(turns)[:, None]
    # The first and last passes slant, so each end gets the corner that it left out.
    cover = hull(np.append(turns, turns[[1, -2]] - (turns[[2, -3]] - turns[[0, -1]]) / 2))
    edge, margin, under = np.append(cover, cover[0]), 2.5 / zoom, []
    narrow = ellipse(cover)[2] < 5 * margin
    for mark in marks:
        z = resample(mark.drawing.paths[0], 48)
        side, offset = np.diff(z), z[:-1] - start
        with np.errstate(all="ignore"):
            along_pass, along_side = ((offset.conj() * v).imag / (run.conj() * side).imag for v in (side, run))
        crossings = ((np.abs(along_pass - 0.5) < 0.36) & (along_side >= 0) & (along_side <= 1)).any(1).sum()
        covered = sum(
            encloses(cover, point) and (narrow or distance(point, edge) > margin) for point in z[::4].tolist()
        )
        along = narrow and farthest(turns, z) < 5 * margin
        if covered > 6 or along or crossings >= max(3, 0.45 * len(run)):
            under.append(mark)
    return under
