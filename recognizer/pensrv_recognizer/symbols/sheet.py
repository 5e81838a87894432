"""What a domain's method is given, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ..kernels.compiler import Flags, Indexes, Points, Rows, Vector

Arrays = dict[str, NDArray[np.generic]]


@dataclass(frozen=True)
class Vocabulary:
    """`loose` labels, such as wire and text, have no fixed form: any run of a stroke may be one."""

    labels: tuple[str, ...]
    loose: frozenset[str]
    unit: float  # the diagonal of a usual symbol, in screen pixels

    @cached_property
    def is_loose(self) -> Flags:
        return np.array([label in self.loose for label in self.labels])

    @cached_property
    def fixed(self) -> Vector:
        """1 for each label of fixed form, and 0 for each loose one."""
        return 1 - self.is_loose.astype(np.float32)


class Sheet(NamedTuple):
    """Straight segments in drawing order, measured in the vocabulary's unit. Each array has a row for each."""

    starts: Points
    ends: Points
    strokes: Indexes  # equal for the segments of one stroke
    shapes: Indexes  # equal for those of one shape, as the board reads it with no domain
    evidence: Rows  # what kind of shape that is
    open: Flags  # whether to read it; the others are only its surroundings
    symbols: Indexes  # equal for those that were one symbol until now, and otherwise -1


class Guess(NamedTuple):
    """Some segments are one symbol. Those of a loose label are one run of one stroke."""

    segments: Sequence[int]  # rising
    chances: Vector  # of each label, and last of `unknown`; they sum to at most 1


class Method(Protocol):
    name: ClassVar[str]
    by_order: ClassVar[bool]  # whether its sheets hold the ink drawn before and after a stroke, or the ink around it

    def read(self, sheet: Sheet) -> list[Guess]:
        """Put each open segment in exactly one guess."""

    def arrays(self) -> Arrays: ...

    @classmethod
    def from_arrays(cls, arrays: Arrays, vocabulary: Vocabulary) -> Self:
        """Raises ValueError or KeyError if they are damaged."""
