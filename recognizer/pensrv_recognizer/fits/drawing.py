"""What a fit is given, and how it writes its answer."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..kernels.compiler import Points
from ..kernels.fitting import rounded
from ..kernels.plane import extent, farthest, length, resample

Geometry = dict[str, Any]
Fit = tuple[Geometry, str]  # with its SVG path data

STRAY = 0.11  # of its diagonal: how far ink may lie from an idealised shape

_json = msgspec.json.encode


class Drawing:
    """The cleaned paths of one shape, in the board's units. Its methods write numbers as finely as its size needs."""

    __slots__ = ("fits", "hints", "indexes", "paths", "scale", "size", "zoom")

    def __init__(self, paths: Sequence[Points], zoom: float = 1.0, indexes: NDArray[np.uint16] | None = None) -> None:
        self.paths, self.zoom = paths, zoom
        self.indexes = indexes  # for a lone stroke: each point's place among the points that were sent
        self.hints: Sequence[float] = ()  # for each path: 1 if it seems an arrow's head, -1 if its shaft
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


def following(seed: Points, others: Sequence[Points]) -> Iterator[tuple[int, Points, bool, float]]:
    """Chain paths onto a seed, always the one with an end nearest to either end of the chain.

    Gives each one's index, its points leading away from the chain, whether it goes at the chain's end, and the gap.
    """
    ends, tips = np.array([path[end] for path in others for end in (0, -1)], np.complex128), seed[[0, -1]]
    for _ in others:
        gaps = np.abs(ends[:, None] - tips)
        end, side = divmod(int(gaps.argmin()), 2)
        piece = others[end // 2][::-1].copy() if end % 2 else others[end // 2]
        yield end // 2, piece, bool(side), gaps.item(end, side)
        tips[side], ends[end], ends[end ^ 1] = piece[-1], np.inf, np.inf


def joined(paths: Sequence[Points]) -> Points:
    """The paths end to end, from the longest outwards. Those that only go over it again are left out."""
    longest, *rest = sorted(paths, key=extent, reverse=True)
    chain, near = longest, 0.04 * extent(longest)
    for _, piece, at_end, _ in following(
        longest, [path for path in rest if farthest(resample(path, 24), longest) > near]
    ):
        chain = extended(chain, piece) if at_end else extended(chain[::-1], piece)[::-1].copy()
    return chain


def extended(chain: Points, piece: Points) -> Points:
    """The chain, then whatever of the piece lies past the point where it passes the chain's end."""
    start = int(np.abs(piece[: len(piece) * 3 // 4 + 1] - chain[-1]).argmin())
    return np.concatenate([chain, piece[start + (start > 0) :]])
