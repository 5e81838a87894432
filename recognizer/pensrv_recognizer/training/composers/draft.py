"""Ink whose pieces belong to labelled parts, and the sketch that a device records of it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from pensrv_protocol.ink import Labelled, Sketch, Stroke

from ...kernels.compiler import Points
from ...kernels.plane import extent, length, resample
from ..hand import Dice, smoothed, tailed, turned


@dataclass(eq=False)
class Part:
    label: str
    source: Part | None = None
    target: Part | None = None


Line = list[tuple[Part, Points]]  # one stroke, in pieces


def towards(z: complex) -> complex:
    return complex(z / (abs(z) + 1e-12))


def interspersed(lines: list[Line], dice: Dice) -> list[Line]:
    """Some writers come back to finish a part after drawing others."""
    late = dice.choice((0, 0, 0.05, 0.15, 0.4))
    lasts = {line[0][0]: index for index, line in enumerate(lines) if line[0][0].label != "text"}
    delays = {index: dice.choice((1.5, 2.5, dice.spread(1.5, 60))) for index in lasts.values() if dice.chance(late)}
    return [lines[index] for index in sorted(range(len(lines)), key=lambda index: index + delays.get(index, 0))]


def _dragged(z: Points, goal: complex, dice: Dice) -> Points:
    """A quick pen sets off for its next stroke before it has left the page."""
    reach = min(dice.spread(2, 14), 0.45 * extent(z) + 1, abs(goal - z[-1]) / 2)
    return np.append(z, z[-1] + towards(goal - z[-1]) * turned(dice.gauss(0, 0.3)) * reach * np.array([0.4, 1]))


def recorded(lines: list[Line], dice: Dice) -> Sketch:
    """The page through one device, with its own tilt, grain and tails."""
    pose = turned(dice.gauss(0, 0.03))
    step, blur = dice.choice((0, 0, dice.spread(1.5, 6))), dice.choice((0, 0.8))
    tails, drags = (dice.choice((0, 0, 0.1, most)) * dice.unrest for most in (0.25, 0.7))
    strokes, spans = list[Stroke](), defaultdict[Part, list[tuple[int, int, int]]](list)
    for index, line in enumerate(lines):
        inks = [np.ascontiguousarray(z) for _, z in line]
        if dice.chance(tails):
            inks[0] = tailed(inks[0][::-1], dice)[::-1].copy()
        if dice.chance(drags) and index + 1 < len(lines):
            inks[-1] = _dragged(inks[-1], lines[index + 1][0][1][0], dice)
        elif dice.chance(tails):
            inks[-1] = tailed(inks[-1], dice)
        if step:
            inks = [smoothed(resample(z, 3 + int(length(z) / step)), blur * (step < 3)) for z in inks]
        first = 0
        for (part, _), z in zip(line, inks):
            spans[part].append((index, first, first + len(z) - 1))
            first += len(z)
        z = np.round(np.concatenate(inks) * pose, 2)
        strokes.append(Stroke(z.real.tolist(), z.imag.tolist()))
    numbers: dict[Part | None, int] = {part: number for number, part in enumerate(spans)}
    objects = [
        Labelled(
            sorted({stroke for stroke, _, _ in owned}),
            part.label,
            spans=[span for span in owned if len(lines[span[0]]) > 1],
            from_=numbers.get(part.source),
            to=numbers.get(part.target),
        )
        for part, owned in spans.items()
    ]
    return Sketch(strokes, objects=objects)
