"""Choosing a size for ink that states no units. Only proportions count, so the scale it came in cannot matter."""

from collections.abc import Sequence
from statistics import median_low

from pensrv_protocol.ink import Stroke, bounds

LONE_STROKE = 200  # pixels: a stroke by itself is most likely a shape
LETTER = 28  # among many strokes, the middling one is most likely a letter
SHRINKING = 0.65  # the power of the count that leads from the one to the other
LARGEST = 50_000


def extent(strokes: Sequence[Stroke]) -> float:
    left, top, right, bottom = bounds(strokes)
    return max(right - left, bottom - top)


def natural_scale(strokes: Sequence[Stroke]) -> float:
    """Pixels to a unit, such that the middling stroke has the size that a hand would give it on a screen."""
    whole = extent(strokes)
    sizes = [extent([stroke]) for stroke in strokes]
    speck = max(sizes, default=0) / 100
    sizes = [size for size in sizes if size > speck]
    if not sizes:
        return LONE_STROKE / whole if whole else 1
    wanted = max(LETTER, LONE_STROKE / float(len(sizes) ** SHRINKING))
    return min(wanted / median_low(sizes), LARGEST / whole)
