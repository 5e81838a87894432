"""What ink means."""

from collections.abc import Collection, Iterable
from typing import Any

from msgspec import Struct, field

from pensrv_protocol.errors import Refused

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
    taught: bool = False


class Tidied(Struct, gc=False):
    """A shape's best interpretation, straightened and lined up with its neighbours."""

    geometry: dict[str, Any]
    path: str


class Shape(Struct, omit_defaults=True, gc=False):
    """Some ink, and up to five interpretations of it, best first.

    A shape holds whole strokes. A symbol holds `spans`: a stroke, and its first and last point.
    """

    id: str
    strokes: list[str]
    interpretations: list[Interpretation]
    from_: str | None = field(name="from", default=None)
    to: str | None = None
    of: str | None = None
    tidy: Tidied | None = None
    spans: list[tuple[str, int, int]] | None = None
    connects: list[str] | None = None
    corrected: bool = False


class Reading(Struct, gc=False):
    """What a whole sketch means. Symbols are a domain's readings, so without a domain there are none."""

    shapes: list[Shape]
    symbols: list[Shape]


def check_labels(labels: Iterable[str], taught: Collection[str] = ()) -> None:
    """Raise `Refused` at the first label that is neither built in nor taught."""
    for label in labels:
        if label not in LABELS and label not in taught:
            known = ", ".join(dict.fromkeys((*LABELS, *taught)))
            raise Refused("not_found", f"there is no label {label!r:.40}; the labels are {known:.1000}")
