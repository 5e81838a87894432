"""What a fit is given, and how it writes its answer."""

import math
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from ..kernels.compiler import Indexes, Points
from ..kernels.fitting import rounded
from ..kernels.plane import extent, length, resample

Geometry = dict[str, Any]
Fit = tuple[Geometry, str]  # with its SVG path data

_json = msgspec.json.encode


class Drawing:
    """The cleaned paths of one shape, in the board's units. Its methods write numbers as finely as its size needs."""

    __slots__ = ("fits", "indexes", "paths", "scale", "size", "zoom")

    def __init__(self, paths: Sequence[Points], zoom: float = 1.0, indexes: Indexes | None = None) -> None:
        self.paths, self.zoom = paths, zoom
        self.indexes = indexes  # for a lone stroke: each point's place among the points that were sent
        self.fits: dict[tuple[str, str], Fit] = {}  # by label and variant
        self.size = extent(paths[0] if len(paths) == 1 else np.concatenate(paths))
        self.scale = 100.0 if self.size > 10 else 10.0 ** math.ceil(3 - math.log10(max(self.size, 1 / zoom)))

    def cloud(self, count: int = 64) -> Points:
        """About `count` points, spread evenly over all the ink."""
        return resample(self.paths[0], count) if len(self.paths) == 1 else spread(self.paths, count)

    def path(self) -> Points:
        """All the ink as one path."""
        return self.paths[0] if len(self.paths) == 1 else joined(self.paths)

    def dashed(self) -> bool:
        """Whether most strokes are short and stop clear of the others."""
        if len(self.paths) < 3:
            return False
        ends = np.array([(path[0], path[-1]) for path in self.paths])
        lengths = np.array([length(path) for path in self.paths])
        gaps = np.abs(ends[:, None, :, None] - ends[None, :, None, :]).min((2, 3)) + np.diag(lengths + self.size)
        return bool(((gaps.min(1) > 0.15 * lengths) & (lengths < 0.33 * self.size)).mean() > 0.6)

    def number(self, value: float) -> float:
        return round(value * self.scale) / self.scale

    def point(self, z: complex) -> list[float]:
        return [self.number(z.real), self.number(z.imag)]

    def points(self, z: Points) -> list[list[float]]:
        pairs: list[list[float]] = rounded(z, self.scale).reshape(-1, 2).tolist()
        return pairs

    def curves(self, controls: Points) -> str:
        """Path data for cubic Bézier curves that follow one another."""
        values = rounded(controls, self.scale)
        return _commands("M", [values[:2].tolist()]) + _commands("C", values[2:].reshape(-1, 6).tolist())


def lines(points: list[list[float]]) -> str:
    """Path data for straight lines through the points."""
    return "M" + _commands("L", points)[1:]


def _commands(letter: str, rows: list[list[float]]) -> str:
    # The JSON encoder writes numbers several times faster than Python's own formatting.
    return letter + _json(rows)[2:-2].decode().replace("],[", letter).replace(",", " ")


def spread(paths: Sequence[Points], count: int) -> Points:
    lengths = [length(path) for path in paths]
    density = count / (sum(lengths) + 1e-12)
    return np.concatenate([resample(path, 2 + int(size * density)) for path, size in zip(paths, lengths)])


def joined(paths: Sequence[Points]) -> Points:
    """Chain paths end to end, from the longest outwards. Where one goes back over the chain, only its new part counts."""
    chain, *rest = sorted(paths, key=extent, reverse=True)
    while rest:
        ends = np.array([(path[0], path[-1]) for path in rest]).reshape(-1, 1)
        index, reverse, at_end = np.unravel_index(np.abs(ends - chain[[0, -1]]).argmin(), (len(rest), 2, 2))
        piece = rest.pop(int(index))[:: -1 if reverse else 1].copy()
        longer = extended(chain if at_end else chain[::-1], piece)
        chain = longer if at_end else longer[::-1].copy()
    return chain


def extended(chain: Points, piece: Points) -> Points:
    """The chain, then whatever of the piece lies past the point where it passes the chain's end."""
    piece = resample(piece, max(len(piece), 16))
    start = int(np.abs(piece - chain[-1]).argmin())
    if start == 0 and np.abs(resample(chain.copy(), 64)[:-4] - piece[-1]).min() < 0.15 * extent(piece):
        return chain.copy()
    return np.concatenate([chain, piece[start + (start > 0) :]])
