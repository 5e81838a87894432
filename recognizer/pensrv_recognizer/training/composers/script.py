"""Given words in a hand that joins some of its letters."""

from dataclasses import replace

import numpy as np

from ...kernels.plane import length, resample
from ..hand import Hand, smoothed
from ..lettering import Ink, box_of, placed, printed


def written(text: str, height: float, hand: Hand, joins: float) -> Ink:
    """Centred on the origin. `joins` is the chance that the pen stays down between two strokes of a word."""
    dice, ink = hand.dice, Ink()
    for z in printed(text, height, replace(hand, hooks=hand.hooks * (not joins))):
        if ink and dice.chance(joins) and abs(z[0] - ink[-1][-1]) < 1.1 * height and length(z) > 0.2 * height:
            ink[-1] = np.concatenate([ink[-1], z])
        else:
            ink.append(z)
    if joins:
        blur = dice.uniform(0.4, 1.5)
        ink = [smoothed(resample(z, 3 + int(12 * length(z) / height)), blur) for z in ink]
    return placed(ink, 1, -sum(box_of(ink)) / 2)
