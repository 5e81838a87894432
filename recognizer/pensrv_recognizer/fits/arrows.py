"""Arrows: try each way to tell the shaft from the heads, and keep the one that looks most like an arrow."""

import cmath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Points
from ..kernels.fitting import simplified
from ..kernels.heads import Head, bend_costs, best_head
from ..kernels.plane import extent, farthest, length, mean, resample
from .curved import smooth
from .drawing import Drawing, Fit, lines, spread
from .straight import corners_of, gentlest_turn

NO_INK = np.empty(0, np.complex128)
MOST_HEAD_STROKES = 8
SECOND_HEAD_COST = 0.15


class Arrow(NamedTuple):
    cost: float
    shaft: Points  # tail to tip
    heads: list[Head]  # the one at the tip comes first


def _shafts(paths: Sequence[Points], size: float) -> Iterator[tuple[Points, list[Points], float]]:
    """Paths that could be the shaft, each with the other paths and the cost of the gaps that it bridges."""
    by_size = sorted(paths, key=extent, reverse=True)
    for seed in by_size[:3]:
        if extent(seed) < 0.3 * extent(by_size[0]):
            return
        chain, gaps = seed, 0.0
        rest = [path for path in by_size if path is not seed]
        while True:
            rest = [path for path in rest if farthest(path, chain) > min(0.2 * extent(path), 0.05 * size)]
            if len(rest) <= MOST_HEAD_STROKES:
                yield chain, rest, gaps
            if not rest:
                break
            ends = chain.item(0), chain.item(-1)
            gap, index, start, end = min(
                (abs(path.item(start) - ends[end]), index, start, end)
                for index, path in enumerate(rest)
                for start in (0, -1)
                for end in (0, -1)
            )
            piece = rest[index][:: -1 if start else 1]
            rest = rest[:index] + rest[index + 1 :]
            # Pieces often overlap a little where they meet, so they are joined inside their ends.
            trimmed = piece[np.abs(piece - piece[0]) > min(1.5 * gap, 0.3 * extent(piece.copy()))]
            chain, gaps = np.concatenate([chain if end else chain[::-1], trimmed]), gaps + gap / size / len(paths)


def _readings(chain: Points, rest: list[Points], gaps: float, size: float) -> Iterator[Arrow]:
    corners = simplified(chain, 0.012 * size)
    backwards, ends = corners[::-1].copy(), (corners.item(0), corners.item(-1))
    near: tuple[list[Points], list[Points]] = [], []
    for path in rest:
        centre = mean(path)
        near[abs(centre - ends[1]) < abs(centre - ends[0])].append(path)
    loose = [spread(paths, 24) if paths else NO_INK for paths in near]
    (cost_0, cut_0, head_0), (cost_1, cut_1, head_1) = best_head(backwards, loose[0]), best_head(corners, loose[1])
    if not near[0]:
        yield Arrow(cost_1 + gaps, corners[: cut_1 + 1], [head_1])
    if not near[1]:
        yield Arrow(cost_0 + gaps, backwards[: cut_0 + 1], [head_0])
    if (start := len(corners) - 1 - cut_0) < cut_1:
        cost = cost_0 + cost_1 - bend_costs(corners) + gaps + SECOND_HEAD_COST
        yield Arrow(cost, corners[start : cut_1 + 1], [head_1, head_0])


def read_arrow(paths: Sequence[Points], size: float) -> Arrow:
    """The most arrow-like reading. Ink that has no head at all gets a plain one where it ends."""
    size += 1e-12
    plain = Arrow(1e9, paths[0], [(paths[0].item(-1), size * (-0.12 + 0.06j), False)])
    return min((plain, *(a for shaft in _shafts(paths, size) for a in _readings(*shaft, size))), key=lambda a: a.cost)


def _head_path(drawing: Drawing, head: Head, before: complex) -> str:
    tip, barb, closed = head
    way = cmath.rect(1, cmath.phase(tip - before))
    barb = cmath.rect(abs(barb), cmath.pi - min(max(cmath.pi - abs(cmath.phase(barb)), 0.35), 0.9))
    return lines(drawing.points(np.array([tip + way * barb, tip, tip + way * barb.conjugate()]))) + "Z" * closed


def arrow(drawing: Drawing, variant: str) -> Fit:
    _, shaft, heads = read_arrow(drawing.paths, drawing.size)
    shaft = np.array([*(head[0] for head in heads[1:]), *shaft.tolist(), heads[0][0]])
    corners = shaft[[0, -1]]
    if farthest(shaft, corners) > 0.07 * length(corners) + 0.01 * drawing.size:
        corners = corners_of(shaft, most=6, price=0.6)
    if len(corners) == 2 or (
        gentlest_turn(corners) > 0.9 and farthest(resample(shaft, 24), corners) < 0.04 * drawing.size
    ):
        points = drawing.points(corners)
        path = lines(points)
    else:
        corners = smooth(shaft, drawing.size)
        points, path = drawing.points(resample(shaft, 13)), drawing.curves(corners)
    for head, before in zip(heads, (corners.item(-2), corners.item(1))):
        path += _head_path(drawing, head, before)
    return {"points": points, "heads": len(heads)}, path
