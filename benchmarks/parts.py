"""How often a generated complex stroke gets all its parts right, for combinations that training never sees."""

from pensrv import recognize
from pensrv_recognizer.training.compounds import UNSEEN, compound
from pensrv_recognizer.training.hand import Dice, Hand

COUNT = 3000

dice, first, anywhere = Dice("parts"), 0, 0
for number in range(COUNT):
    recipe = dice.choice([recipe for recipe in UNSEEN if len(recipe) == 2 + number % 3])
    z = compound(Hand.random(dice), recipe)
    ranked = recognize([{"x": z.real.tolist(), "y": z.imag.tolist()}])["shapes"][0]["interpretations"]
    for place, found in enumerate(ranked):
        # The generator draws half of its strokes backwards.
        if found["label"] == "complex" and tuple(p["label"] for p in found["geometry"]["parts"]) in (
            recipe,
            recipe[::-1],
        ):
            first, anywhere = first + (place == 0), anywhere + 1
print(f"parts all right, in the best interpretation: {first / COUNT:.1%}; in any: {anywhere / COUNT:.1%}")
