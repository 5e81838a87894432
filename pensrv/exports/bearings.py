"""Measures of a part's ink, from which its direction is told. Points are complex numbers."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]
Reals = NDArray[np.float64]
Flags = NDArray[np.bool_]

TINY = 1e-12
STEPS = 120  # in all of a part's ink
MOST_RUNS = 60


def length(run: Points) -> float:
    return float(abs(np.diff(run)).sum())


def middle(points: Points) -> complex:
    return complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2


def diagonal(points: Points) -> float:
    return float(np.hypot(np.ptp(points.real), np.ptp(points.imag)))


def _steadied(run: Points, tremor: float) -> Points:
    """A pen at rest would otherwise add length."""
    kept = [run.item(0)]
    for z in run.tolist():
        if abs(z - kept[-1]) > tremor:
            kept.append(z)
    return np.array([*kept, run.item(-1)])


def unit(z: complex) -> complex:
    return z / abs(z) if z else 1


def spaced(runs: list[Points], count: int) -> list[Points]:
    """The longest runs, longest first, with about `count` evenly spaced points among them."""
    runs = sorted(runs, key=length, reverse=True)[:MOST_RUNS]
    step, made = sum(map(length, runs)) / count + TINY, []
    for run in runs:
        travelled = np.cumsum(abs(np.diff(run, prepend=run[0])))
        at = np.linspace(0, travelled[-1], 2 + int(travelled[-1] / step))
        made.append(np.asarray(np.interp(at, travelled, run), np.complex128))
    return made


class View(NamedTuple):
    """Short steps of ink, in shares of the part's size, with a chosen direction along x and the middle at 0."""

    at: Points
    steps: Points
    origin: complex
    scale: complex

    def place(self, z: complex) -> complex:
        return (z - self.origin) / self.scale

    def only(self, chosen: Flags) -> View:
        return self._replace(at=self.at[chosen], steps=self.steps[chosen])

    @property
    def across(self) -> Flags:
        """Which steps run across the direction."""
        return abs(self.steps.imag) > 2.5 * abs(self.steps.real)

    @property
    def pointing(self) -> float:
        """How much the ink closes in on the axis as it goes forward, as an arrow's head does."""
        slants = self.steps.real * self.steps.imag / (abs(self.steps) + TINY)
        return -float((slants * np.tanh(self.at.imag / 0.02)).sum())

    @property
    def lopsided(self) -> float:
        """The mean distance from the ink to its mirror image in the axis."""
        return float(abs(self.at[:, None] - self.at.conj()).min(1).mean())


class Form:
    def __init__(self, runs: list[Points]) -> None:
        tremor = 0.02 * diagonal(np.concatenate(runs))
        self.runs = spaced([_steadied(run, tremor) for run in runs], STEPS)
        self.points = np.concatenate(self.runs)
        self.centre = middle(self.points)
        self.size = diagonal(self.points) + TINY
        self._starts, self._ends = np.array([pair for run in self.runs for pair in pairwise(run.tolist())]).T

    def facing(self, way: complex, origin: complex | None = None) -> View:
        origin, scale = middle(self.points / way) * way if origin is None else origin, way * self.size
        return View(
            ((self._starts + self._ends) / 2 - origin) / scale, (self._ends - self._starts) / scale, origin, scale
        )
