"""Fits that repeat: each gives every point of the ink a phase, and solves for a few terms of that phase."""

import math
from collections.abc import Callable

import numpy as np

from ..kernels.compiler import Points, Reals
from ..kernels.fitting import spline, swings
from ..kernels.hull import ellipse, hull
from ..kernels.plane import farthest, mean, resample
from .curved import smooth
from .drawing import STRAY, Drawing, Fit

COUNT = 128
RAMP = np.linspace(0, 1, COUNT)
UNEVEN = 0.08  # of its diagonal: past this, the ink is too uneven for a regular figure, and is only smoothed

Terms = Callable[[Reals, Reals], list[Reals]]  # of the progress from 0 to 1, and of the phase


def _solved(drawing: Drawing, ink: Points, phase: Reals, terms: Terms) -> tuple[list[complex], str]:
    """The weight of each term, and path data that keeps the drawn ends."""
    first, sweep = phase[0], phase[-1] - phase[0] or 1.0
    basis = np.array(terms((phase - first) / sweep, phase))
    weights = np.linalg.solve(basis @ basis.T + 1e-6 * np.eye(len(basis)), basis @ (ink - ink[0]))
    progress = np.linspace(0, 1, 3 * min(int(abs(sweep) / 1.05) + 2, 120) + 1)
    z = ink[0] + weights @ np.array(terms(progress, first + sweep * progress))
    fade = np.exp(-progress * max(abs(sweep) / 3, 6))
    z += (ink[0] - z[0]) * fade + (ink[-1] - z[-1]) * fade[::-1]
    near = max(farthest(ink[::3].copy(), z), farthest(z[::3].copy(), ink)) < UNEVEN * drawing.size
    weights[0] += ink[0]
    return weights.tolist(), drawing.curves(spline(z, 3) if near else smooth(drawing.path(), drawing.size))


def _unwrapped(z: Points) -> Reals:
    return np.cumsum(np.angle(np.append(z[0], z[1:] * z[:-1].conj())))


def spiral(drawing: Drawing, variant: str) -> Fit:
    ink = resample(drawing.path(), COUNT)
    centre = mean(ink)
    inwards = ink if abs(ink[0] - centre) > abs(ink[-1] - centre) else ink[::-1]
    heading = np.abs(_unwrapped(np.diff(inwards[::-1]) * (inwards[-2] - inwards[-1]).conjugate()))
    centre = inwards[-max(int((heading > 5).argmax()), 3) :].mean()
    phase = _unwrapped(ink - centre)
    (centre, *_), path = _solved(drawing, ink, phase, lambda s, a: [s**0, s, *_turning(s, a), *_turning(s * s, a)[2:]])
    geometry = {
        "center": drawing.point(centre),
        "radii": [drawing.number(abs(end - centre)) for end in (ink.item(0), ink.item(-1))],
        "start": round(phase.item(0), 5),
        "sweep": round(phase.item(-1) - phase.item(0), 5),
    }
    return geometry, path


def _turning(progress: Reals, phase: Reals) -> list[Reals]:
    cos, sin = np.cos(phase), np.sin(phase)
    return [cos, sin, progress * cos, progress * sin]


def _swinging(drawing: Drawing) -> tuple[Points, Reals]:
    """The ink, and a phase that gains half a turn with each swing across its axis."""
    ink = resample(drawing.path(), 2 * COUNT)
    across = ((ink - ink[0]) * (mean(ink[COUNT:]) - mean(ink[:COUNT])).conjugate()).imag.copy()
    peaks = swings(across, 0.07 * float(np.ptp(across)))
    if len(peaks) < 2:
        return ink[::2].copy(), RAMP * math.tau
    turns = np.arange(len(peaks)) * math.pi
    before = -min(peaks[0] / (peaks[1] - peaks[0]), 1.2) * math.pi
    after = turns[-1] + min((len(ink) - 1 - peaks[-1]) / (peaks[-1] - peaks[-2]), 1.2) * math.pi
    return resample(ink, COUNT), np.interp(RAMP * (len(ink) - 1), [0, *peaks, len(ink) - 1], [before, *turns, after])


def helix(drawing: Drawing, variant: str) -> Fit:
    ink, phase = _swinging(drawing)
    (start, run, bend, reach, _, gain, _), path = _solved(
        drawing, ink, phase, lambda s, a: [s**0, s, s * s, *_turning(s, a)]
    )
    geometry = {
        "axis": [drawing.point(start), drawing.point(start + run + bend)],
        "radii": [drawing.number(abs(reach)), drawing.number(abs(reach + gain))],
        "turns": round((phase.item(-1) - phase.item(0)) / math.tau, 2),
    }
    return geometry, path


def wave(drawing: Drawing, variant: str) -> Fit:
    ink, phase = _swinging(drawing)
    (start, run, bend, reach), path = _solved(drawing, ink, phase, lambda s, a: [s**0, s, s * s, np.cos(a)])
    geometry = {
        "axis": [drawing.point(start), drawing.point(start + run + bend)],
        "amplitude": drawing.number(abs(reach)),
        "periods": round((phase.item(-1) - phase.item(0)) / math.tau, 2),
    }
    return geometry, path


_PHASE = np.linspace(0, math.tau, 37)
_EIGHT = spline(np.cos(_PHASE) + 1j * np.sin(2 * _PHASE), 3)
_EIGHT[[1, -2]] = _EIGHT[[1, -2]].imag * 1j + 1  # upright where it closes


def infinity(drawing: Drawing, variant: str) -> Fit:
    ink = drawing.cloud()
    centre, _, _, axis = ellipse(hull(ink))
    z = (ink - centre) / axis
    left, right = z.real.min(), z.real.max()
    centre, long = centre + axis * (left + right) / 2, (right - left) / 2
    short = (np.ptp(z.imag * (z.real < 0)) + np.ptp(z.imag * (z.real > 0))) / 4
    controls = centre + axis * (_EIGHT.real * long + _EIGHT.imag * short * 1j)
    near = max(farthest(ink, controls), farthest(controls[::3].copy(), ink)) < 1.1 * STRAY * drawing.size
    geometry = {
        "center": drawing.point(complex(centre)),
        "radii": [drawing.number(float(long)), drawing.number(float(short))],
        "angle": round(math.atan2(axis.imag, axis.real), 5),
    }
    return geometry, drawing.curves(controls) + "Z" if near else drawing.curves(smooth(drawing.path(), drawing.size))
