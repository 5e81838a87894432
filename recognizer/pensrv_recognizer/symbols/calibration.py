"""From a method's own chances to confidences that are as often right as they say."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from pensrv_protocol.results import Interpretation

LEAST = 0.005  # the confidence that earns an alternative its place
PRIOR = 3.0  # how firmly a few examples leave the chances as they are


def logit(chance: float) -> float:
    return math.log((chance + 1e-3) / (1.001 - min(chance, 1)))


class Calibration(NamedTuple):
    """A line through the log odds of the best label."""

    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def of(cls, verdicts: Sequence[tuple[float, bool]]) -> Calibration:
        """The line that best explains which of these chances were right."""
        odds = np.array([logit(chance) for chance, _ in verdicts])
        signs = np.array([1 if right else -1 for _, right in verdicts])

        def loss(line: tuple[float, float]) -> float:
            misses = np.logaddexp(0, -signs * (line[0] * odds + line[1])).sum()
            return float(misses + PRIOR * (math.log(line[0]) ** 2 + line[1] ** 2 / 4))

        return cls(*min(product([k / 20 for k in range(1, 41)], [k / 10 for k in range(-30, 31)]), key=loss))

    def ranked(self, chances: list[tuple[float, str]]) -> list[Interpretation]:
        """`chances` are two or more, and fall. The alternatives share what the best label leaves, and stay below it."""
        best, label = chances[0]
        sure = 1 / (1 + math.exp(-self.slope * logit(best) - self.shift))
        scale = min((1 - sure) / (1.0001 - best), sure / (chances[1][0] + 1e-9))
        found = [(sure, label), *[(chance * scale, other) for chance, other in chances[1:5] if chance * scale >= LEAST]]
        # Rounded down, so that the sum stays within 1.
        return [Interpretation(label, int(chance * 999.99) / 1000) for chance, label in found]
