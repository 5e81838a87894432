"""Scratch-out: which strokes a scribble is meant to erase."""

from collections.abc import Iterable

import numpy as np

from ..kernels.compiler import Points
from ..kernels.fitting import swings
from ..kernels.hull import encloses, hull
from ..kernels.plane import extent, length, resample
from .marks import Mark

LEAST_PASSES = 5
LEAST_SIZE = 12  # pixels; anything smaller is a dot being filled


def passes(path: Points, zoom: float) -> Points | None:
    """The points at which a scribble turns back, with its ends; None if the path is no scribble."""
    if extent(path) * zoom < LEAST_SIZE or length(path) < 1.7 * extent(path):
        return None
    z, found = resample(path, 512), []
    for angle in np.arange(8) * np.pi / 8:
        across = (z * np.exp(-1j * angle)).real.copy()
        found.append(z[[0, *swings(across, 0.35 * float(np.ptp(across))).astype(int), -1]])
    turns = max(found, key=lambda turns: (len(turns) > LEAST_PASSES, length(turns)))
    # Loops and cursive writing wander between their turns; a scribble goes straight there.
    return turns if len(turns) > LEAST_PASSES and length(turns) > 0.88 * length(path) else None


def scratched(turns: Points, marks: Iterable[Mark]) -> list[Mark]:
    """The strokes under a scribble. Shading only grazes an outline with the ends of its passes, and erases nothing."""
    start, run = turns[:-1, None], np.diff(turns)[:, None]
    cover, crossed, under = hull(turns), np.zeros(len(run), bool), []
    for mark in marks:
        z = resample(mark.drawing.paths[0], 48)
        side, offset = np.diff(z), z[:-1] - start
        with np.errstate(all="ignore"):
            along_pass, along_side = ((offset.conj() * v).imag / (run.conj() * side).imag for v in (side, run))
        hits = ((np.abs(along_pass - 0.5) < 0.36) & (along_side >= 0) & (along_side <= 1)).any(1)
        covered = sum(encloses(cover, point) for point in z[::4].tolist()) / 12
        if covered > 0.6 or hits.sum() >= max(3, 0.45 * len(run)):
            under.append(mark)
            crossed |= hits
    return under if crossed.sum() >= 2 or any(m.drawing.size < 0.3 * extent(turns) for m in under) else []
