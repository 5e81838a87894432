"""What ink means."""

from typing import Any

from msgspec import Struct, field

SHAPE_LABELS = (
    *("line", "polyline", "arc", "curve", "arrow"),
    *("triangle", "rectangle", "diamond", "polygon", "star", "circle", "ellipse", "dot"),
    *("spiral", "helix", "wave", "gull", "infinity", "nbc", "complex"),
)
LABELS = (*SHAPE_LABELS, "text", "unknown")


class Interpretation(Struct, omit_defaults=True, gc=False):
    """One reading of some ink. `path` is SVG path data for the beautified shape."""

    label: str
    confidence: float
    geometry: dict[str, Any] | None = None
    path: str | None = None


class Shape(Struct, omit_defaults=True, gc=False):
    """Whole strokes, and up to five interpretations of them, best first."""

    id: str
    strokes: list[str]
    interpretations: list[Interpretation]
    from_: str | None = field(name="from", default=None)
    to: str | None = None
    of: str | None = None
