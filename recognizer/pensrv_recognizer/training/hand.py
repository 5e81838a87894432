"""A model of a hand and its pen: from an ideal path to the points that a device reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import numpy as np

from ..kernels.compiler import Points, Reals
from ..kernels.plane import extent, length, mean, resample


class Dice(Random):
    """Seeded chance, in the forms that drawing needs."""

    def __init__(self, seed: int | str) -> None:
        super().__init__(seed)
        self._arrays = np.random.default_rng(self.getrandbits(64))
        self.unrest = 1.0  # scales every normal deviation

    def choose_source(self) -> None:
        """Most ink comes from a hand, but some from a mouse, a ruler or a program, and is exact or nearly so."""
        self.unrest = self.weighted({1.0: 0.84, 0.15: 0.06, 0.0: 0.1})

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return super().gauss(mu, sigma * self.unrest)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted[T](self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def sign(self) -> int:
        return self.choice((-1, 1))

    def spread(self, low: float, high: float) -> float:
        """A value whose logarithm is uniform."""
        return float(low * (high / low) ** self.random())

    def heading(self) -> complex:
        return turned(self.uniform(-np.pi, np.pi))

    def offset(self, sigma: float) -> complex:
        return complex(self.gauss(0, sigma), self.gauss(0, sigma))

    def noise(self, count: int, sigma: float) -> Points:
        return self.static(count, sigma * self.unrest)

    def static(self, count: int, sigma: float) -> Points:
        """A sensor's noise, which no steadiness of the hand lowers."""
        return self._arrays.normal(0, sigma, 2 * count).view(np.complex128)

    def shares(self, count: int) -> Reals:
        return self._arrays.random(count)

    def drift(self, count: int, knots: float, sigma: float) -> Points:
        """Smooth noise, which takes a new value about `knots` times."""
        values = self.noise(int(knots) + 3, sigma)
        at = np.linspace(0, knots, count) + self.random()
        index = at.astype(int)
        ease = (1 - np.cos(np.pi * (at - index))) / 2
        return np.asarray(values[index] * (1 - ease) + values[index + 1] * ease)


def turned(angle: float) -> complex:
    return complex(np.cos(angle), np.sin(angle))


def stretched(z: Points, factor: float) -> Points:
    return np.asarray(z.real * factor + 1j * z.imag)


def smoothed(z: Points, sigma: float) -> Points:
    """A Gaussian blur over `sigma` points, which leaves the ends in place."""
    reach = min(int(3 * sigma), len(z) - 1)
    if reach < 1:
        return z
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    padded = np.concatenate([2 * z[0] - z[reach:0:-1], z, 2 * z[-1] - z[-2 : -reach - 2 : -1]])
    return np.convolve(padded, weights / weights.sum(), "valid")


def at_indexes(z: Points, indexes: Reals) -> Points:
    return np.asarray(np.interp(indexes, np.arange(len(z)), z), np.complex128)


@dataclass(frozen=True)
class Hand:
    """One writer on one device."""

    dice: Dice
    slop: float  # 1 is an ordinary hand; it scales every error of form
    step: float  # mean pixels between samples
    jitter: float  # sensor noise, in pixels
    whole_pixels: bool
    hooks: float  # the chance of a hook at each end

    @classmethod
    def random(cls, dice: Dice, slop: float | None = None) -> Hand:
        slop = slop or dice.choice((dice.uniform(0.02, 0.6), dice.uniform(0.4, 1.3), dice.uniform(0.6, 1.7)))
        jitter = dice.uniform(0.5, 2.2) if dice.chance(0.08) else dice.spread(0.03, 0.7)
        if dice.unrest < 1:
            jitter = dice.choice((0, dice.spread(0.05, 2)))
            return cls(dice, slop * dice.unrest, dice.spread(1, 11), jitter, dice.chance(0.25), 0)
        return cls(dice, slop, dice.spread(1, 11), jitter, dice.chance(0.4), dice.choice((0, 0.1, 0.4)))

    def draw(self, ideal: Points, detail: float = 1.0) -> Points:
        """Trace a path given in pixels. `detail` is the size of its finest part, as a share of the whole."""
        dice, size = self.dice, extent(ideal) + 1e-6
        laps = length(ideal) / size
        count = int(min(60 + 50 * laps, 900))
        z, scale = resample(ideal, count), size * self.slop * detail**0.6
        z = z + dice.drift(count, laps * dice.uniform(0.7, 2), 0.008 * scale)
        z = z + dice.drift(count, laps * dice.uniform(3, 9), 0.004 * scale * dice.random())
        z = smoothed(z, dice.spread(0.003, 0.028) * scale * count / (laps * size + 1e-6))
        return self.habits(self._sampled(z, min(self.step, size * detail / 9)))

    def _sampled(self, z: Points, step: float) -> Points:
        """Samples at a steady rate, from a pen that slows down where it turns."""
        sides = np.diff(z)
        bends = np.abs(np.angle(sides[1:] * sides[:-1].conj()))
        time = np.cumsum([0, 3, *(1 + 4 * np.sqrt(bends))])
        count = int(np.clip(length(z) / (step + 1e-6), 3, 700))
        z = at_indexes(z, np.interp(np.linspace(0, time[-1], count), time, np.arange(len(z))))
        size = extent(z)
        z = z + self.dice.static(count, min(self.jitter, size / 45, step * 0.7))
        return np.round(z) if self.whole_pixels and size > 20 else z

    def habits(self, z: Points) -> Points:
        """Sometimes add a hook at either end, or a hold before pen-up."""
        dice, size = self.dice, extent(z.copy())
        for _ in range(2):
            z = z[::-1]
            if dice.chance(self.hooks):
                flick = dice.heading() * min(dice.spread(2, 18), size * dice.uniform(0.02, 0.1))
                z = np.concatenate([z, z[-1] + flick * np.array([0.4, 0.8, 1])])
        return held(z, dice, min(dice.spread(0.2, 2.2), size / 30 + 0.2)) if dice.chance(0.05) else z.copy()


def tailed(z: Points, dice: Dice) -> Points:
    """Add the small curl that a quick pen drags as it lifts, which is large beside a letter."""
    back = z[max(len(z) - 4, 0)] - z[-1]
    curl = back / (abs(back) + 1e-9) * turned(dice.gauss(0, 1)) * min(dice.spread(1.5, 9), 0.3 * extent(z.copy()))
    return np.append(z, z[-1] + curl * np.array([0.4 * turned(dice.gauss(0, 0.7)), 1]))


def held(z: Points, dice: Dice, tremor: float) -> Points:
    count = dice.randint(20, 150)
    wander = np.cumsum(dice.noise(count, tremor * dice.uniform(0, 0.25)))
    return np.concatenate([z, z[-1] + dice.static(count, tremor) + wander])


def kneaded(z: Points, dice: Dice, amount: float) -> Points:
    """Push parts of a figure about, by a smooth field, so that ink which meets still meets."""
    q = (z - mean(z)) / (extent(z) + 1e-9)
    ripples = (np.sin((q * dice.offset(4)).real + dice.uniform(0, 7)) * dice.offset(0.012) for _ in range(3))
    return np.asarray(z + sum(ripples) * extent(z) * amount)


def warped(z: Points, dice: Dice, amount: float) -> Points:
    """Skew and bend a whole figure a little, as an arm does."""
    centre, size = mean(z), extent(z) + 1e-9
    q = (z - centre) / size
    bent = q.conj() * dice.offset(0.02) + q * q * dice.offset(0.04) + q * q.conj() * dice.offset(0.05)
    return kneaded(z + bent * size * amount, dice, amount)
