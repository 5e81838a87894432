"""Joining a symbol that was labelled in parts. Among few examples, each part would teach that the whole is wrong."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from ...kernels.compiler import Points
from ...kernels.plane import bounds, extent
from ...symbols.sheet import Vocabulary
from .lessons import Lesson

TOUCH = 0.12  # of the larger part's size: the gap across which two touch, and the margin of their boxes
COMMON = 0.35  # of the smaller box, which must lie in the other; symbols in a row share less


def _are_parts(one: Points, other: Points) -> bool:
    margin = TOUCH * max(extent(one), extent(other)) + 1e-9
    corners = np.array([bounds(one), bounds(other)]).view(float).reshape(2, 2, 2)
    lows, highs = corners[:, 0] - margin / 2, corners[:, 1] + margin / 2
    common = (highs.min(0) - lows.max(0)).clip(0).prod() / (highs - lows).prod(1).min()
    return bool(common > COMMON and min(abs(other - point).min() for point in one) < margin / 2)


def mended(lesson: Lesson, vocabulary: Vocabulary) -> Lesson:
    owners = lesson.owners.copy()
    for one, other in combinations(range(len(lesson.labels)), 2):
        if lesson.labels[one] == lesson.labels[other] not in vocabulary.loose:
            inks = lesson.points[owners == one], lesson.points[owners == other]
            if all(map(len, inks)) and _are_parts(*inks):
                owners[owners == one] = other
    return replace(lesson, owners=owners)
