"""Which strokes are read again when one changes. Every choice is bounded, so a full board costs no more."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable

import numpy as np

from ..boards.index import Box, Index
from ..kernels.diagrams.segments import gap
from ..kernels.plane import bounds
from .traces import Trace

REACH = 1.2  # units: the strokes this near are read again
SIGHT = 0.9  # and they see the ink this near to them
NEAREST, OPEN, SEEN = 50, 200, 450  # segments: in those near strokes; with their symbols' other strokes; in all
CROWD = 64  # strokes; of more in one place, only the latest count
SEQUENCE = 10  # strokes each way in drawing order

Window = tuple[dict[Trace, None], list[Trace]]  # the strokes to read, and those with their surroundings in order


def _order(trace: Trace) -> int:
    return trace.mark.order


def _grown(box: Box, margin: float) -> Box:
    return box[0] - margin * (1 + 1j), box[1] + margin * (1 + 1j)


class Windows:
    """`mates` gives the strokes that are better read together with one."""

    def __init__(self, unit: float, mates: Callable[[Trace], Iterable[Trace]]) -> None:
        self._unit, self._mates = unit, mates
        self._index: Index[Trace] = Index()
        self._sequence: list[Trace] = []

    def add(self, trace: Trace) -> None:
        trace.row = self._index.add(trace, trace.box, trace.mark.order)
        insort(self._sequence, trace, key=_order)

    def remove(self, trace: Trace) -> None:
        self._index.remove(trace.row)
        trace.row = -1
        del self._sequence[self._sequence.index(trace, bisect_left(self._sequence, trace.mark.order, key=_order))]

    def around(self, trace: Trace) -> Window:
        """The stroke may have left the board."""
        unit = self._unit / trace.mark.drawing.zoom
        others = self._index.find(_grown(trace.box, REACH * unit), most=CROWD)
        gaps = {other: gap(trace.corners, other.corners) for other in others if other is not trace}
        near = sorted([other for other in gaps if gaps[other] < REACH * unit], key=gaps.__getitem__)
        opened = self._opened(trace, near)
        if not opened:
            return opened, []
        box = bounds(np.array([corner for each in opened for corner in each.box]))
        seen, count = dict(opened), sum([len(each.owners) for each in opened])
        for other in self._index.find(_grown(box, SIGHT * unit), most=CROWD):
            if other not in seen and count + len(other.owners) <= SEEN:
                seen[other], count = None, count + len(other.owners)
        return opened, sorted(seen, key=_order)

    def beside(self, trace: Trace) -> Window:
        at = bisect_left(self._sequence, trace.mark.order, key=_order)
        seen = self._sequence[max(at - SEQUENCE, 0) : at + SEQUENCE]
        opened = self._opened(trace, sorted(seen, key=lambda other: abs(other.mark.order - trace.mark.order)))
        return opened, sorted({*opened, *seen}, key=_order)

    def _opened(self, trace: Trace, near: list[Trace]) -> dict[Trace, None]:
        queue, count = [trace] if trace.row >= 0 else [], 0
        for other in near:
            if count > NEAREST:
                break
            queue.append(other)
            count += len(other.owners)
        opened: dict[Trace, None] = {}
        count = 0
        for each in queue:
            if each not in opened and (not opened or count + len(each.owners) <= OPEN):
                opened[each], count = None, count + len(each.owners)
                queue += self._mates(each)
        return opened
