"""Splitting a complex stroke into its primitives."""

import cmath
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from .fits import FITS
from .fits.drawing import Drawing, Fit
from .kernels.compiler import Points
from .kernels.corners import breaks, piece_costs
from .kernels.features import stroke_features
from .kernels.fitting import sweep_of
from .kernels.plane import length, resample
from .model import Network

COUNT = 72
MOST_PIECES = 12
PRICE, NOISE = 0.38, 0.008
SCRAP = 2  # steps; a piece this short is a hook or a rounded corner
REPEATING = ("helix", "wave", "spiral")


class Part(NamedTuple):
    label: str
    first: int
    last: int


def _pieces(ink: Points) -> list[Part]:
    costs = piece_costs(ink, True)
    found = breaks(costs, MOST_PIECES, PRICE, NOISE).tolist()
    pieces = [Part("arc" if costs[j, i] < 0 else "line", i, j) for i, j in pairwise(found)]
    pieces = [
        piece if abs(_sweep(ink, piece)) > 0.85 or _closes(ink, piece) else piece._replace(label="line")
        for piece in pieces
    ]
    merged = pieces[:1]
    for piece in pieces[1:]:
        before = merged[-1]
        if min(piece.last - piece.first, before.last - before.first) <= SCRAP:
            merged[-1] = Part(max(before, piece, key=lambda p: p.last - p.first).label, before.first, piece.last)
        elif before.label == piece.label == "line" and _corner(ink, before, piece) < 0.45:
            merged[-1] = before._replace(last=piece.last)
        else:
            merged.append(piece)
    return merged


def _sweep(ink: Points, part: Part) -> float:
    return 0.0 if part.label == "line" else sweep_of(ink[part.first : part.last + 1])


def _corner(ink: Points, before: Part, after: Part) -> float:
    """How sharply the pen turns from one line or arc into the next."""
    one, two = (ink.item(part.last) - ink.item(part.first) for part in (before, after))
    return abs(cmath.phase(two * one.conjugate() * cmath.rect(1, -(_sweep(ink, before) + _sweep(ink, after)) / 2)))


def _closes(ink: Points, part: Part) -> bool:
    z = ink[part.first : part.last + 1]
    return part.label != "line" and abs(z[-1] - z[0]) < 0.115 * length(z)


def _joined(ink: Points, pieces: list[Part]) -> list[Part]:
    """Arcs that run smoothly into each other are one curve, and whatever closes is a ring."""
    pieces = [piece._replace(label="circle") if _closes(ink, piece) else piece for piece in pieces]
    parts = pieces[:1]
    for before, piece in pairwise(pieces):
        if before.label == piece.label == "arc" and _corner(ink, before, piece) < 0.55:
            piece = Part("curve", parts.pop().first, piece.last)
        parts.append(piece)
    return [_simplest(ink, part) if part.label == "curve" else part for part in parts]


def _simplest(ink: Points, curve: Part) -> Part:
    """A curve may be no more than an uneven arc, circle or ellipse."""
    z = ink[curve.first : curve.last + 1]
    error = (abs(piece_costs(z, True)[-1, 0]) / len(z)) ** 0.5
    if _closes(ink, curve):
        return curve._replace(label="circle" if error < 0.04 else "ellipse")
    return curve._replace(label="arc") if error < 0.028 else curve


def split(ink: Points, drawing: Drawing, network: Network) -> list[Part]:
    """The primitives of evenly sampled ink."""
    parts = []
    for straight, group in groupby(
        _pieces(ink), lambda p: p.label == "line" and abs(ink[p.last] - ink[p.first]) > 0.2 * drawing.size
    ):
        run = list(group)
        first, last = run[0].first, run[-1].last
        if not straight and len(run) > 2 and last - first < COUNT - 1:
            probabilities = network(stroke_features(_between(drawing.path(), first, last) * drawing.zoom))
            if probabilities.max() > 0.6 and (label := network.classes[probabilities.argmax()]) in REPEATING:
                run = [Part(label, first, last)]
        parts += run if run[0].label in REPEATING else _joined(ink, run)
    return parts


def _between(path: Points, first: int, last: int) -> Points:
    return resample(path, 4 * COUNT - 3)[4 * first : 4 * last + 1]


def complex_fit(drawing: Drawing, network: Network) -> Fit:
    path = drawing.path()
    travelled = np.cumsum(np.abs(np.diff(path, prepend=path[0])))
    parts, data = [], ""
    for label, first, last in split(resample(path, COUNT), drawing, network):
        geometry, piece = FITS[label](Drawing([_between(path, first, last)], drawing.zoom), "")
        parts.append({"label": label, "geometry": geometry})
        if drawing.indexes is not None:
            along = travelled[-1] / (COUNT - 1)
            parts[-1]["range"] = (
                np.interp([first * along, last * along], travelled, drawing.indexes).round().astype(int).tolist()
            )
        data += piece
    return {"parts": parts}, data
