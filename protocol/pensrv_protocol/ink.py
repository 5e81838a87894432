"""Strokes and sketches. x grows right and y down, in CSS pixels."""

import re
from collections.abc import Iterable, Sequence, Sized
from typing import Annotated, Any

from msgspec import Meta, Struct, field, to_builtins

MAX_POINTS = 20_000
MAX_STROKES = 100_000
MAX_COORDINATE = 1e9
MAX_WIDTH = 10_000

Coordinate = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Zoom = Annotated[float, Meta(ge=1e-6, le=1e6, description="Screen pixels per unit, so that tolerances follow the hand")]


def check_lengths(x: Sized, y: Sized, t: Sized | None, p: Sized | None) -> None:
    count = len(x)
    for name, values in (("y", y), ("t", t), ("p", p)):
        if values is not None and len(values) != count:
            raise ValueError(f"`x` has {count} values but `{name}` has {len(values)}")


class Stroke(Struct, omit_defaults=True, gc=False):
    """The points between a pen-down and a pen-up. `t` is in milliseconds and `p` is pressure."""

    x: Annotated[list[Coordinate], Meta(min_length=1, max_length=MAX_POINTS)]
    y: list[Coordinate]
    t: list[float | None] | None = None
    p: list[float | None] | None = None
    zoom: Zoom = 1.0
    meta: Any = None

    def __post_init__(self) -> None:
        check_lengths(self.x, self.y, self.t, self.p)


def bounds(strokes: Iterable[Stroke]) -> tuple[float, float, float, float]:
    """Left, top, right and bottom; all 0 if there are no strokes."""
    boxes = [(min(stroke.x), min(stroke.y), max(stroke.x), max(stroke.y)) for stroke in strokes]
    lefts, tops, rights, bottoms = zip(*boxes or [(0.0, 0.0, 0.0, 0.0)])
    return min(lefts), min(tops), max(rights), max(bottoms)


class Pen(Struct, frozen=True, omit_defaults=True, gc=False):
    """How a stroke looks: the part of its `meta` that files carry. What is None takes the reader's default."""

    color: str | None = None
    width: float | None = None
    opacity: float | None = None

    @classmethod
    def of(cls, meta: Any) -> Pen:
        """`meta` is whatever a client sent, so only well-formed values are kept."""
        color, width, opacity = map((meta if isinstance(meta, dict) else {}).get, cls.__struct_fields__)
        return cls(
            color.lower() if isinstance(color, str) and re.fullmatch("#[0-9a-fA-F]{6}", color) else None,
            width if type(width) in (int, float) and 0 < (width or 0) <= MAX_WIDTH else None,
            opacity if type(opacity) is float and 0 < opacity < 1 else None,
        )

    def as_meta(self) -> dict[str, Any] | None:
        return to_builtins(self) or None


class Labelled(Struct, omit_defaults=True):
    """What some strokes of a sketch are, for training and evaluation. `also` lists other right answers."""

    strokes: list[int]
    label: str | None = None
    source_label: str | None = None
    also: list[str] = []
    sides: int | None = None
    spans: list[tuple[int, int, int]] = []  # a stroke, and its first and last point
    from_: int | None = field(name="from", default=None)  # the index of an object
    to: int | None = None
    corrected: bool = False  # a symbol or a profile's example that came from a correction

    def ranges(self, strokes: Sequence[Stroke]) -> list[tuple[int, int, int]]:
        """Its spans, and one for each whole stroke: those that no span names."""
        parted = {stroke for stroke, _, _ in self.spans}
        return self.spans + [(i, 0, len(strokes[i].x) - 1) for i in self.strokes if i not in parted]


class Sketch(Struct, omit_defaults=True):
    """One line of a sketch file. Strokes are in drawing order, and their ids are "0", "1", ..."""

    strokes: Annotated[list[Stroke], Meta(max_length=MAX_STROKES)]
    id: str | int | None = None
    writer: str | int | None = None
    objects: list[Labelled] = []
