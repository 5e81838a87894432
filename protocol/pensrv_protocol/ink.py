"""Strokes and sketches. x grows right and y down, in CSS pixels."""

from collections.abc import Sized
from typing import Annotated

from msgspec import Meta, Struct

MAX_POINTS = 20_000
MAX_STROKES = 100_000
MAX_COORDINATE = 1e9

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

    def __post_init__(self) -> None:
        check_lengths(self.x, self.y, self.t, self.p)


class Labelled(Struct, omit_defaults=True):
    """What some strokes of a sketch are, for training and evaluation. `also` lists other right answers."""

    strokes: list[int]
    label: str | None = None
    source_label: str | None = None
    also: list[str] = []
    sides: int | None = None


class Sketch(Struct, omit_defaults=True):
    """One line of a sketch file. Strokes are in drawing order, and their ids are "0", "1", ..."""

    strokes: Annotated[list[Stroke], Meta(max_length=MAX_STROKES)]
    id: str | int | None = None
    writer: str | int | None = None
    objects: list[Labelled] = []
