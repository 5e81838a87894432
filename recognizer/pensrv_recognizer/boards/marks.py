"""What a board knows of each stroke, and of each set of strokes that may be one shape."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pensrv_protocol.ink import Stroke

from ..fits.drawing import Drawing
from ..kernels.cleaning import clean
from ..kernels.compiler import Vector
from ..kernels.features import stroke_features
from ..model import Network
from .index import Box

MOST_STROKES = 80  # in a shape that the board finds by itself

by_order = attrgetter("order")


class Pin(NamedTuple):
    """A user's correction: the strokes that carry equal pins are one shape with this label."""

    key: str
    label: str


class Claim(NamedTuple):
    """A user's correction: the runs of points, inclusive, that carry equal keys are one symbol with this label."""

    key: str
    label: str
    first: int
    last: int


@dataclass(slots=True, eq=False)
class Mark:
    """A stroke on a board. Everything here follows from the strokes near it."""

    id: str
    order: int
    pin: Pin | None
    drawing: Drawing
    count: int = 0  # of the points that were sent
    claims: tuple[Claim, ...] = ()
    chances: Vector | None = None  # of the stroke network's classes, once they are needed
    row: int = -1  # in the graph's arrays; -1 once it has left the board
    box: Box = (0j, 0j)  # within which it looks for neighbours
    earlier: tuple[Mark, ...] = ()  # the strokes that it looks at
    later: list[Mark] = field(default_factory=list)  # those that look at it, in drawing order
    links: dict[Mark, float] = field(default_factory=dict)  # the chance of being one shape with each of those
    spaces: dict[Mark, float] = field(default_factory=dict)  # of being one word, should both be text
    text: float | None = None  # the chance that it is handwriting; None if no ink is near
    buried: bool = False  # whether it lies on a heap of earlier strokes
    part: float = 0.0  # the log odds that it is only a part of a shape
    group: Group | None = None  # the one that was chosen for it
    sure: float = 1.0  # the chance that this choice, or that of none, is right


@dataclass(slots=True, eq=False)
class Group:
    marks: tuple[Mark, ...]  # in drawing order
    chances: Vector  # of the group network's classes
    valid: float  # the chance that they are exactly one shape, by their form
    gain: float = 0.0  # the log odds of that against leaving them apart
    drawing: Drawing | None = None  # made when the group is first chosen


def drawn(stroke: Stroke) -> Drawing:
    """A stroke's cleaned drawing."""
    count = len(stroke.x)
    path, indexes = clean(np.fromiter(stroke.x, float, count), np.fromiter(stroke.y, float, count), stroke.zoom)
    return Drawing((path if stroke.zoom == 1 else path / stroke.zoom,), stroke.zoom, indexes.astype(np.uint16))


def look_at(stroke: Stroke) -> tuple[Drawing, Vector]:
    """A stroke's cleaned drawing, and its features."""
    drawing = drawn(stroke)
    return drawing, describe(drawing)


def describe(drawing: Drawing) -> Vector:
    return stroke_features(drawing.paths[0] if drawing.zoom == 1 else drawing.paths[0] * drawing.zoom)


def chances_of(mark: Mark, strokes: Network) -> Vector:
    """Of the stroke network's classes. They are worked out when first needed."""
    if mark.chances is None:
        mark.chances = strokes(describe(mark.drawing))
    return mark.chances


def drawing_of(marks: tuple[Mark, ...]) -> Drawing:
    if len(marks) == 1:
        return marks[0].drawing
    # Only a correction can hold more strokes than this, and its largest decide the fit.
    kept = marks if len(marks) <= MOST_STROKES else sorted(marks, key=lambda mark: -mark.drawing.size)[:MOST_STROKES]
    return Drawing([mark.drawing.paths[0] for mark in kept], marks[-1].drawing.zoom)
