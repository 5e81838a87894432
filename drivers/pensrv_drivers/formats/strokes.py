"""What every reader does with the points that it has found."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pensrv_protocol.ink import MAX_COORDINATE, MAX_POINTS, Pen, Stroke, bounds

PIXELS = {"px": 1, "in": 96, "pc": 16, "pt": 96 / 72, "m": 9600 / 2.54, "cm": 96 / 2.54, "mm": 96 / 25.4}
PIXELS["himetric"] = PIXELS["mm"] / 100
DECIMALS = 3

log = logging.getLogger(__name__)


def number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise ValueError(f"{text!r:.40} is not a number")


def check_count(points: int) -> None:
    if points > MAX_POINTS:
        raise ValueError(f"a stroke holds up to {MAX_POINTS:,} points")


def look(color: str | None, width: float | None, opacity: float, black: str = "#000000") -> dict[str, Any] | None:
    """A stroke's `meta`. The program's own black becomes default ink, which shows on a dark board too."""
    color = None if color and color.lower() == black else color
    return Pen.of({"color": color, "width": width and round(width, 2), "opacity": round(opacity, 2)}).as_meta()


def finished(stroke: Stroke) -> Stroke:
    """Check a stroke that is now in pixels, and round off the noise of converting it."""
    check_count(len(stroke.x))
    if not all(abs(value) <= MAX_COORDINATE for value in stroke.x + stroke.y):
        raise ValueError(f"a point lies beyond ±{MAX_COORDINATE:,.0f} pixels")
    stroke.x, stroke.y = [round(x, DECIMALS) for x in stroke.x], [round(y, DECIMALS) for y in stroke.y]
    stroke.t = _channel(stroke.t, -math.inf, math.inf)
    stroke.p = _channel(stroke.p, 0.0, 1.0)
    return stroke


def _channel(values: list[float | None] | None, low: float, high: float) -> list[float | None] | None:
    kept = [None if v is None or not math.isfinite(v) else round(min(max(v, low), high), 4) for v in values or ()]
    return None if kept.count(None) == len(kept) else kept


def place(strokes: Sequence[Stroke], scale: float = 1, left: float = 0, top: float = 0) -> None:
    """Scale the strokes, and put the corner of their bounds at (left, top)."""
    x0, y0, _, _ = bounds(strokes)
    for stroke in strokes:
        stroke.x, stroke.y = [left + (x - x0) * scale for x in stroke.x], [top + (y - y0) * scale for y in stroke.y]
        finished(stroke)


def warn_of(left_out: Iterable[str], path: Path) -> None:
    """Say what a document holds besides ink, so that it does not go missing unnoticed."""
    if counts := Counter(left_out).most_common(8):
        log.warning(
            "%r: only ink is read; left out: %s", path.name, ", ".join(f"{n} {kind!r:.20}" for kind, n in counts)
        )
