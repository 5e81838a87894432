"""A spatial index."""

import numpy as np

from ..kernels.boxes import BLOCK, NOWHERE, overlapping, place
from ..kernels.compiler import Indexes, PointRows

Box = tuple[complex, complex]  # the low corner and the high corner
FAR = 2**62  # beyond every key

_EMPTY = np.tile([NOWHERE, -NOWHERE], (BLOCK, 1))


class Index[T]:
    """Things, each with a box and an integer key, in numbered rows.

    It is a two-level R-tree, packed in order of arrival: ink that is drawn together lies together.
    """

    def __init__(self) -> None:
        self.things: dict[int, T] = {}
        self._free: list[int] = []
        self._boxes, self._blocks, self._keys = _EMPTY.copy(), _EMPTY[:1].copy(), np.zeros(BLOCK, np.int64)

    @property
    def arrays(self) -> tuple[PointRows, PointRows, Indexes]:
        """For a kernel that calls `overlapping` itself."""
        return self._boxes, self._blocks, self._keys

    def vacancy(self) -> int:
        """The row that `add` will use next."""
        return self._free[-1] if self._free else len(self.things)

    def add(self, thing: T, box: Box, key: int) -> int:
        row = self._free.pop() if self._free else len(self.things)
        if row == len(self._keys):
            more = np.tile(_EMPTY, (len(self._blocks), 1))
            self._boxes, self._keys = np.vstack([self._boxes, more]), np.tile(self._keys, 2)
            self._blocks = np.vstack([self._blocks, more[: len(self._blocks)]])
        self.things[row], self._keys[row] = thing, key
        place(self._boxes, self._blocks, row, *box)
        return row

    def remove(self, row: int) -> None:
        del self.things[row]
        self._free.append(row)
        place(self._boxes, self._blocks, row, NOWHERE, -NOWHERE)

    def rekey(self, row: int, key: int) -> None:
        self._keys[row] = key

    def rows(self, box: Box, above: int = -FAR, below: int = FAR, most: int = 0) -> Indexes:
        """The rows whose boxes overlap this one, with keys between the two; the `most` highest first, if given."""
        return overlapping(self._boxes, self._blocks, self._keys, box[0], box[1], above, below, most)

    def find(self, box: Box, above: int = -FAR, below: int = FAR, most: int = 0) -> list[T]:
        return [self.things[row] for row in self.rows(box, above, below, most).tolist()] if self.things else []
