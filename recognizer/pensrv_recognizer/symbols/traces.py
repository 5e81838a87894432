"""A stroke as a domain sees it, and a symbol as the board holds it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from pensrv_protocol.results import Interpretation

from ..boards.marks import Claim, Mark
from ..kernels.compiler import Points
from ..kernels.diagrams.segments import cut
from ..kernels.plane import bounds


class Trace:
    """A stroke cut into segments, at its corners and wherever a correction starts or ends."""

    __slots__ = ("box", "claims", "corners", "mark", "owners", "row", "starts")

    def __init__(self, mark: Mark, unit: float) -> None:
        path, indexes = mark.drawing.paths[0], mark.drawing.indexes
        assert indexes is not None
        at = cut(path, unit / mark.drawing.zoom)
        # Each segment's first point among those that were sent, and then their count.
        self.starts: list[int] = [0, *(indexes[at[1:-1]] + 1).tolist(), mark.count]
        if mark.claims:
            self.starts = sorted({*self.starts, *(end for each in mark.claims for end in (each.first, each.last + 1))})
            at = np.searchsorted(indexes, np.array(self.starts) - 1).clip(0, len(path) - 1)
        self.mark, self.corners, self.box, self.row = mark, path[at], bounds(path), -1
        self.owners: list[Symbol | None] = [None] * (len(at) - 1)
        self.claims: list[Claim | None] = [None] * (len(at) - 1)
        for claim in mark.claims:
            for segment in range(self.starts.index(claim.first), self.starts.index(claim.last + 1)):
                self.claims[segment] = claim


Run = tuple[Trace, int, int]  # its first segment, and the one after its last


def runs_of(segments: list[tuple[Trace, int]]) -> Iterator[Run]:
    for (trace, _), run in groupby(enumerate(segments), lambda each: (each[1][0], each[1][1] - each[0])):
        numbers = [number for _, (_, number) in run]
        yield trace, numbers[0], numbers[-1] + 1


@dataclass(slots=True, eq=False)
class Symbol:
    runs: tuple[Run, ...]  # in drawing order
    interpretations: list[Interpretation]  # with no geometry yet
    pinned: bool = False

    @property
    def id(self) -> str:
        """A symbol is named after its first point, so that it keeps its id while it grows."""
        trace, first, _ = self.runs[0]
        return f"y{trace.mark.id}.{trace.starts[first]}"

    @property
    def label(self) -> str:
        return self.interpretations[0].label

    @property
    def paths(self) -> list[Points]:
        """Its ink, in the board's units."""
        return [trace.corners[first : after + 1] for trace, first, after in self.runs]

    @property
    def spans(self) -> list[tuple[str, int, int]]:
        return [(trace.mark.id, trace.starts[first], trace.starts[after] - 1) for trace, first, after in self.runs]
