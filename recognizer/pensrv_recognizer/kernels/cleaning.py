"""From the points as sent to the path that the hand meant.

Only positions are used, so missing, repeated and backward times cannot matter.
"""

import numpy as np

from .compiler import Indexes, Points, Reals, inner, kernel
from .plane import extent, length, norm, square, turn

# Each tolerance is in pixels, and shrinks with strokes that are too small for it.
TREMOR = 5.5  # the radius within which a resting pen trembles
GRAIN = 2.5  # steps below this are sensor noise or pixel stairs
HOOK = 11.0  # the longest flick that a pen makes as it lands or lifts
STRAYS, LEAST_SAMPLES = 2, 12  # a rest has few samples in a row outside that radius, and many inside
HOOK_TURN = 0.9  # radians
ENOUGH = 1000  # points, for any path that is not a tangle


@inner
def _settled(z: Points, end: int, step: int, radius: float) -> int:
    """Where the pen came to rest, walking inwards from an end; the end itself if it did not rest."""
    centre, travelled, last, count = z[end], 0.0, end, 1
    for i in range(end + step, end + step * (len(z) - 1), step):
        if square(z[i] - centre) <= radius * radius:
            travelled, last, count = travelled + norm(z[i] - z[last]), i, count + 1
            centre += (z[i] - centre) * (1 / count)
        elif abs(i - last) > STRAYS:
            break
    if travelled < 4 * radius or count < LEAST_SAMPLES:
        return end
    while last != end and square(z[last - step] - centre) < square(z[last] - centre):
        last -= step
    return last


@inner
def _unhooked(z: Points, kept: Indexes, end: int, other: int, reach: float) -> int:
    """The position in `kept` of the sharpest turn within reach of an end; the end itself if there is none."""
    step = 1 if other > end else -1
    best, sharpest, travelled = end, HOOK_TURN, 0.0
    for i in range(end + step, other, step):
        here = z[kept[i]]
        travelled += norm(here - z[kept[i - step]])
        if travelled > reach:
            break
        ahead = i + step
        while ahead != other and norm(z[kept[ahead]] - here) < reach:
            ahead += step
        angle = abs(turn(here - z[kept[end]], z[kept[ahead]] - here))
        if angle > sharpest:
            best, sharpest = i, angle
    return best


@kernel
def clean(x: Reals, y: Reals, zoom: float) -> tuple[Points, Indexes]:
    """The path in screen pixels without holds, repeats and hooks, and the index of each of its points."""
    z = np.empty(len(x), np.complex128)
    for i in range(len(x)):
        z[i] = complex(x[i] * zoom, y[i] * zoom)
    size = extent(z)
    first = _settled(z, 0, 1, min(TREMOR, size / 8))
    last = max(first, _settled(z, len(z) - 1, -1, min(TREMOR, size / 8)))

    kept, count = np.empty(len(z) + 1, np.int64), 1
    grain = min(max(GRAIN, length(z[first : last + 1]) / ENOUGH), size / 25)
    kept[0] = first
    for i in range(first + 1, last):
        if square(z[i] - z[kept[count - 1]]) > grain * grain:
            kept[count] = i
            count += 1
    if count > 1 and square(z[last] - z[kept[count - 1]]) <= grain * grain:
        count -= 1
    kept[count] = last

    reach = min(HOOK, size / 14)
    start = _unhooked(z, kept, 0, count, reach)
    indexes = kept[start : _unhooked(z, kept, count, start, reach) + 1]
    path = np.empty(len(indexes), np.complex128)
    for i in range(len(indexes)):
        path[i] = z[indexes[i]]
    return path, indexes
