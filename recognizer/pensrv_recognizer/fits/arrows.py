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
from .drawing import Drawing, Fit, Geometry, following, lines, spread
from .straight import corners_of, gentlest_turn

NO_INK = np.empty(0, np.complex128)
MOST_HEAD_STROKES = 8
CURVED_POINTS = 13  # along a curved shaft; an elbowed one has fewer
SECOND_HEAD_COST = 0.05
SURE = 0.6  # a hint this strong decides whether a stroke is head or shaft


class Arrow(NamedTuple):
    cost: float
    shaft: Points  # tail to tip
    heads: list[Head]  # the one at the tip comes first


def _shafts(
    paths: Sequence[Points], hints: Sequence[float], size: float
) -> Iterator[tuple[Points, list[Points], float]]:
    """Paths that could be the shaft, each with the other paths, and the cost of its gaps and of what it leaves out."""
    hint = {id(path): value for path, value in zip(paths, hints)}
    by_size = sorted(paths, key=extent, reverse=True)
    heads = [path for path in by_size if hint.get(id(path), 0) > SURE] if min(hints, default=0) <= SURE else []
    by_size = [path for path in by_size if not any(path is head for head in heads)]
    for seed in by_size[: 3 if len(by_size) <= MOST_HEAD_STROKES else 1]:
        if extent(seed) < 0.3 * extent(by_size[0]):
            return
        others = [path for path in by_size if path is not seed and _adds_to(seed, path, size)]
        chain, gaps, rest = seed, 0.0, dict(enumerate(others))
        steps = following(seed, others)
        while True:
            if len(rest) <= MOST_HEAD_STROKES:
                loose = [path for path in rest.values() if chain is seed or _adds_to(chain, path, size)]
                yield chain, loose + heads, gaps + sum([hint.get(id(path), 0) < -SURE for path in loose])
            if not rest:
                break
            index, piece, at_end, gap = next(steps)
            # Pieces often overlap a little where they meet, so they are joined inside their ends.
            piece = piece[np.abs(piece - piece[0]) >= min(1.5 * gap, 0.3 * extent(rest.pop(index)))]
            chain = np.concatenate([chain, piece] if at_end else [piece[::-1], chain])
            gaps += (gap / size + 0.2) * 2 / len(paths)


def _adds_to(chain: Points, path: Points, size: float) -> bool:
    """False for a speck, and for a stroke that only goes over the chain again."""
    return farthest(resample(path, 16), chain) > max(min(0.2 * extent(path), 0.05 * size), 0.02 * size)


def _readings(chain: Points, rest: list[Points], gaps: float, size: float) -> Iterator[Arrow]:
    corners = simplified(chain if len(chain) < 500 else resample(chain, 500), 0.012 * size)
    backwards, ends = corners[::-1].copy(), (corners.item(0), corners.item(-1))
    near: tuple[list[Points], list[Points]] = [], []
    for path in rest:
        centre = mean(path)
        near[abs(centre - ends[1]) < abs(centre - ends[0])].append(path)
    loose = [spread(paths, 24) if paths else NO_INK for paths in near]
    (cost_0, cut_0, head_0), (cost_1, cut_1, head_1) = best_head(backwards, loose[0]), best_head(corners, loose[1])
    # Ink at one end that is small beside the other end's is a slip of the pen, and no second head.
    sizes = [extent(ink) if len(ink) else 0.0 for ink in loose]
    if sizes[0] <= 0.4 * max(sizes[1], abs(head_1[1])):
        yield Arrow(cost_1 + gaps, corners[: cut_1 + 1], [head_1])
    if sizes[1] <= 0.4 * max(sizes[0], abs(head_0[1])):
        yield Arrow(cost_0 + gaps, backwards[: cut_0 + 1], [head_0])
    if (start := len(corners) - 1 - cut_0) < cut_1:
        cost = cost_0 + cost_1 - bend_costs(corners) + gaps + SECOND_HEAD_COST
        yield Arrow(cost, corners[start : cut_1 + 1], [head_1, head_0])


def read_arrow(paths: Sequence[Points], size: float, hints: Sequence[float] = ()) -> Arrow:
    """The most arrow-like reading. Ink that has no head at all gets a plain one where it ends."""
    size += 1e-12
    plain = Arrow(1e9, paths[0], [(paths[0].item(-1), size * (-0.12 + 0.06j), False)])
    return min(
        (plain, *(a for shaft in _shafts(paths, hints, size) for a in _readings(*shaft, size))), key=lambda a: a.cost
    )


def arrow_path(drawing: Drawing, geometry: Geometry) -> str:
    z, head = np.array(geometry["points"], float).view(np.complex128).ravel(), geometry["head"]
    if len(z) == CURVED_POINTS:
        z = smooth(z, extent(z))
    path = drawing.curves(z) if len(geometry["points"]) == CURVED_POINTS else lines(geometry["points"])
    for tip, before in ((z.item(-1), z.item(-2)), (z.item(0), z.item(1)))[: geometry["heads"]]:
        left, right = (tip + cmath.rect(head["length"], cmath.phase(before - tip) + s * head["angle"]) for s in (1, -1))
        path += lines(drawing.points(np.array([left, tip, right]))) + "Z" * head["closed"]
    return path


def arrow(drawing: Drawing, variant: str) -> Fit:
    _, shaft, heads = read_arrow(drawing.paths, drawing.size, drawing.hints)
    shaft = np.array([*(head[0] for head in heads[1:]), *shaft.tolist(), heads[0][0]])
    corners = shaft[[0, -1]]
    if farthest(shaft, corners) > 0.08 * length(corners) + 0.01 * drawing.size:
        corners = corners_of(shaft, most=6, price=0.6)
        elbowed = gentlest_turn(corners) > 0.9 and farthest(resample(shaft, 24), corners) < 0.04 * drawing.size
        corners = corners if elbowed and len(corners) > 2 else resample(shaft, CURVED_POINTS)
    barb = sum(complex(-head[1].real, abs(head[1].imag)) for head in heads) / len(heads)
    head = {
        "length": drawing.number(abs(barb)),
        "angle": round(min(max(cmath.phase(barb), 0.35), 0.9), 2),
        "closed": heads[0][2],
    }
    geometry = {"points": drawing.points(corners), "heads": len(heads), "head": head}
    return geometry, arrow_path(drawing, geometry)
