"""A symbol as something that others can join: its role, its ink, and the places where it looks for them."""

import math
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from ..boards.index import Box
from ..fits.drawing import Geometry, lines
from ..kernels.compiler import Points
from ..kernels.contacts.touch import MOST_ENDS, ends_of, sides_of, tips_of
from ..kernels.fitting import simplified
from ..kernels.plane import bounds, extent, length
from . import shafts
from .sheet import Vocabulary
from .traces import Symbol

MOST_RUNS, MOST_SIDES = 24, 300  # only a correction has more, and its largest runs stand for it
SPECK = 0.3  # units: a wire that is smaller, and no straight stub, is a junction dot
CLEAN = 0.06  # units: how far a wire's `points` may be from its ink


class Role(IntEnum):
    PART = 0
    WIRE = 1
    ARROW = 2
    DOT = 3
    TEXT = 4
    NONE = 5


@dataclass(slots=True, eq=False)
class Probe:
    """An end of a piece if it has a `way`, and otherwise all of it."""

    piece: Piece
    box: Box
    way: complex = 0j
    row: int = -1
    seen: int = 0  # at least as many as the pieces whose reach it lies in
    joins: dict[Piece, complex] = field(default_factory=dict)  # each with the point of it that is met


class Piece:
    __slots__ = (
        *("box", "geometry", "id", "ink", "joined", "key", "path", "probes"),
        *("reach", "role", "row", "size", "symbol", "unit"),
    )

    def __init__(self, symbol: Symbol, vocabulary: Vocabulary) -> None:
        trace, first, _ = symbol.runs[0]
        self.symbol, self.id, self.row = symbol, symbol.id, -1
        self.key = trace.mark.order * 2**15 + first  # its place in drawing order
        self.unit = unit = vocabulary.unit / trace.mark.drawing.zoom
        paths = symbol.paths
        if len(paths) == 1:
            self.ink = sides_of(paths[0])
        else:
            paths = sorted(paths, key=extent, reverse=True)[:MOST_RUNS]
            self.ink = np.concatenate([sides_of(path) for path in paths])[: 2 * MOST_SIDES]
        self.box = low, high = bounds(self.ink)
        self.size = size = abs(high - low)
        self.role = role = self._role(vocabulary, paths)
        self.joined: dict[Probe, None] = {}  # the others' probes that chose it
        self.geometry: Geometry | None = None
        self.path: str | None = None
        # How far off a line may end and still have meant it.
        self.reach = 0.25 * min(max(size, 0.9 * unit), 1.3 * unit)
        drawing = trace.mark.drawing
        if role is Role.PART:
            self.reach = 0.55 * min(max(math.sqrt(size * unit), 0.4 * unit), 3 * unit)
            self.geometry = {"box": drawing.point(low) + drawing.point(high)}
            self.probes = [Probe(self, self.box), *self._ends(tips_of(self.ink, 0.13 * size))]
        elif role is Role.WIRE:
            runs = [drawing.points(simplified(path, CLEAN * unit)) for path in paths]
            self.geometry, self.path = {"points": runs[0]}, "".join(map(lines, runs))
            self.probes = self._ends([end for path in paths for end in ends_of(path, 0.15 * unit)][: 4 * MOST_ENDS])
        elif role is Role.ARROW:
            paths = sorted(map(shafts.fine, symbol.runs), key=extent, reverse=True)[:MOST_RUNS]
            self.geometry, self.path = shafts.fit(paths, drawing.zoom, unit)
            shaft = np.array(self.geometry["points"]).view(np.complex128).ravel()
            self.probes = self._ends(ends_of(shaft, 0.1 * unit)[:2])
        elif role is Role.TEXT:
            centre, margin = (low + high) / 2, 0.25 * unit * (1 + 1j)
            self.probes = [Probe(self, (centre - margin, centre + margin))]
        else:
            self.probes = [Probe(self, self.box)] if role is Role.DOT else []

    def _role(self, vocabulary: Vocabulary, paths: list[Points]) -> Role:
        label = self.symbol.label
        if label in ("text", "arrow"):
            return Role.TEXT if label == "text" else Role.ARROW
        if label != "unknown" and label not in vocabulary.loose:
            return Role.PART
        if self.size < SPECK * self.unit and (self.size < 0.04 * self.unit or sum(map(length, paths)) > 2 * self.size):
            return Role.DOT
        return Role.NONE if label == "unknown" else Role.WIRE

    def _ends(self, ends: list[tuple[complex, complex]]) -> list[Probe]:
        return [Probe(self, (at, at), way) for at, way in ends]

    @property
    def field(self) -> Box:
        """The box within its reach."""
        margin = self.reach * (1 + 1j)
        return self.box[0] - margin, self.box[1] + margin
