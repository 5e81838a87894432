"""Complex strokes: several primitives drawn without lifting the pen."""

from itertools import product

import numpy as np

from ..kernels.compiler import Points
from ..kernels.plane import extent, mean
from .closed import around
from .hand import Hand, stretched, turned, warped
from .open import helix, spiral, wave
from .paths import TAU, arc, bowed, posed, sides

Recipe = tuple[str, ...]

# Two arcs are a gull or a curve, and two circles an infinity sign.
RECIPES: list[Recipe] = [
    recipe
    for count in (2, 3, 4)
    for recipe in product(("line", "arc", "circle"), repeat=count)
    if set(recipe) != {"line"} and recipe != ("arc", "arc") and "circle circle" not in " ".join(recipe)
]
_UNSEEN = (
    "arc circle",
    "line line arc",
    "line circle arc",
    "arc line arc line",
    "arc arc line line",
    "circle line arc line",
)
# Never generated for training, so that measuring on them shows what carries over.
UNSEEN = [recipe for recipe in RECIPES if " ".join(recipe) in _UNSEEN or " ".join(recipe[::-1]) in _UNSEEN]
SEEN = [recipe for recipe in RECIPES if recipe not in UNSEEN]


def chained(recipe: Recipe, hand: Hand) -> Points:
    """The parts end to end. They meet at corners, but a line may also run smoothly into a bend."""
    dice = hand.dice
    while True:
        parts, pen, heading, before = [], 0j, 1 + 0j, ""
        for label in recipe:
            smooth = {before, label} in ({"line", "arc"}, {"line", "circle"}) and dice.chance(0.4)
            heading *= 1 if smooth else turned(dice.sign() * dice.uniform(0.9, 2.4))
            if label == "line":
                z = arc(pen, heading, dice.uniform(0.6, 1.3), dice.gauss(0, 0.07 * hand.slop))
            elif label in ("arc", "circle"):
                sweep = dice.uniform(1.6, 4.2) if label == "arc" else TAU
                z = arc(pen, heading, sweep * dice.uniform(0.26, 0.5), sweep * dice.sign())
            else:
                z = {"helix": helix, "wave": wave, "spiral": spiral}[label](hand)
                z = pen + (z - z[0]) * heading * dice.uniform(1, 1.6) / extent(z)
            parts.append(z)
            pen, heading, before = z[-1], (z[-1] - z[-2]) / abs(z[-1] - z[-2]), label
        z = np.concatenate(parts)
        if abs(z[-1] - z[0]) > 0.2 * extent(z):
            return z


def _emblem(hand: Hand) -> Points:
    """A closed outline of lines and arcs: a D, a slice, a moon, a leaf, an arch, a heart or a speech bubble."""
    dice = hand.dice
    sweep, height = dice.uniform(2.6, 4.2), dice.uniform(0.5, 1.3)
    tail = dice.uniform(0.2, 0.6) + 1j * dice.uniform(0.9, 2)
    parts = dice.choice(
        (
            [bowed(0, 1, sweep), sides([1, 0], hand)],
            [bowed(0, 1, sweep / 2.3), sides([1, 0.5 + 0.8j, 0], hand)],
            [bowed(0, 1, 5), sides([1, 0.5 - 0.7j, 0], hand)],
            [bowed(0, 1, sweep), bowed(1, 0, -sweep * dice.uniform(0.35, 0.65))],
            [bowed(0, 1, np.pi), sides([1, 1 + height * 1j, height * 1j, 0], hand)],
            [bowed(0, 0.5, 3.7), bowed(0.5, 1, 3.7), sides([1, 0.5 + 0.6j, 0], hand)],
            [bowed(0, 0.6, dice.uniform(5.6, 5.9), 60), sides([0.6, tail, 0], hand)],
        )
    )
    return around(stretched(np.concatenate(parts), dice.spread(0.8, 1.5)), hand)


def compound(hand: Hand, recipe: Recipe | None = None) -> Points:
    """A complex stroke as a device reports it: of this recipe, or of any kind that training may see."""
    dice = hand.dice
    if recipe:
        z = chained(recipe, hand)
    elif dice.chance(0.22):
        z = _emblem(hand)
    elif dice.chance(0.12):
        z = chained(("line", dice.choice(("helix", "wave", "spiral")), "line")[: dice.randint(2, 3)], hand)
    else:
        weights = [5.0 ** -len(recipe) * 0.5 ** recipe.count("circle") for recipe in SEEN]
        z = chained(dice.choices(SEEN, weights)[0], hand)
    z = posed("complex", warped(z, dice, hand.slop), dice)
    return hand.draw((z - mean(z)) * dice.spread(80, 600) / extent(z), 0.5)
