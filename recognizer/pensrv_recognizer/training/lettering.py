"""Writing for generated pages: real words and glyphs, and a small printed alphabet."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from pensrv_protocol.ink import Sketch

from ..kernels.compiler import Points
from ..kernels.plane import bounds, extent, resample
from .hand import Dice, Hand, kneaded, smoothed
from .strokes import points_of

Ink = list[Points]

# Each glyph is its strokes, and each stroke is pairs of digits: x, then y from the ascender (0) through the
# x-height (3) and the baseline (7) to the descender (9). A stroke that starts with ~ is rounded.
_FONT = """
a ~341304062735333347|b 0007 ~0423442706|c ~331304062736|d ~3413050727 3037|e ~0535331304062736|f ~30101317 0333
g ~341305273433391908|h ~00070705233437|i 0307 0101|j ~23281908 2121|k 0007 330537|l 0007|m ~03070713242727334447
n ~030707133337|o ~23040627464423|p 0309 ~0423442706|q ~34130527343339|r ~0307071333|s ~33130425362706|t 1117 0333
u ~03061736333337|v 032743|w 0317243743|x 0337 3307|y 0326 4319|z 03330737
A 072047 1535|B 0007 ~0030321313453707|C ~412002062746|D 0007 ~0030443607|E 0007 0040 0333 0747|F 0007 0040 0333
G ~41200206274644 2444|H 0007 4047 0444|I 2027 0040 0747|J ~30361705|K 0007 400447|L 000747|M 0700254047|N 07004740
O ~20020627464220|P 0007 ~0030423404|R 0007 ~00304234040447|S ~41200123452706|T 0040 2027|U ~0005274540|V 002740
W 0017233740|X 0047 4007|Y 002340 2327|Z 00400747|0 ~20010627464120|1 1017|2 ~012041070747|3 ~0130412323453706
4 200545 3137|5 ~10030323452706 1040|6 ~30030627452406|7 004017|8 ~3110022446270641|9 ~412002244141463717
= 0444 0646|+ 0444 2226|- 0434|* 0236 3206 0434|/ 3007|< 420446|> 024406|( ~20030528|) ~00232508|[ 20000828|] 00202808
? ~0120412425 2727|! 0005 0707|. 0707|, 1608|: 0303 0606|^ 20074720
"""


def _glyphs() -> dict[str, Ink]:
    glyphs = {}
    for entry in _FONT.strip().replace("\n", "|").split("|"):
        name, *strokes = entry.split()
        glyphs[name] = [_stroke(text) for text in strokes]
    return glyphs


def _stroke(text: str) -> Points:
    digits = np.array([float(digit) for digit in text.lstrip("~")])
    knots = digits[::2] + 1j * digits[1::2]
    z = np.interp(np.linspace(0, len(knots) - 1, 8 * len(knots)), np.arange(len(knots)), knots)
    return smoothed(z, 2.6) if text.startswith("~") else np.asarray(z)


def _bowl(centre: complex, width: float, height: float, start: float = -1.2, sweep: float = -6.3) -> Points:
    angles = np.linspace(start, start + sweep, 40)
    return np.asarray(centre + width * np.cos(angles) + 1j * height * np.sin(angles))


GLYPHS = _glyphs()
# The same letters as they are first taught, from rings and sticks.
_RING, _BIG_RING, _OPEN = _bowl(2 + 5j, 2, 2), _bowl(3 + 3.5j, 3, 3.5), _bowl(2 + 5j, 2, 2, -0.8, -4.7)
NEAT = GLYPHS | {
    **{letter: [_RING, _stroke(stem)] for letter, stem in zip("adq", ("4347", "4047", "4349"))},
    **{letter: [_stroke(stem), _RING] for letter, stem in zip("bp", ("0007", "0309"))},
    **{"o": [_RING], "O": [_BIG_RING], "0": [_bowl(2 + 3.5j, 2, 3.5)], "c": [_OPEN]},
    **{"e": [np.concatenate([[5j], _bowl(2 + 5j, 2, 2, 0, -5.5)])], "C": [_bowl(3 + 3.5j, 3, 3.5, -0.8, -4.7)]},
    **{"n": [_stroke("0307"), np.append(_bowl(2 + 5j, 2, 2, -3.1, 3.1), 4 + 7j)]},
}
LOWER, UPPER, DIGITS, SIGNS = (
    "eeettaaooooiinnsshhrrddlllcumwfgypbvkjxqz",
    "ABCDEFGHIJKLMNNOOPRSSTUVWXYZ^",
    "00011123456789",
    "===++--*/<>",
)


def box_of(ink: Ink) -> tuple[complex, complex]:
    return bounds(np.concatenate(ink))


def placed(ink: Ink, factor: complex, offset: complex) -> Ink:
    return [z * factor + offset for z in ink]


def printed(text: str, height: float, hand: Hand) -> Ink:
    """Separate letters, with capitals this many pixels tall, from the origin along the baseline."""
    dice, ink, pen = hand.dice, [], 0.0
    slant, width, spacing = dice.gauss(0.08 * dice.unrest, 0.14), dice.spread(0.7, 1.4), dice.spread(0.5, 4)
    glyphs = NEAT if dice.chance(0.3 if dice.unrest == 1 else 0.7) else GLYPHS
    for letter in text:
        size, shift = math.exp(dice.gauss(0, 0.14)), dice.offset(0.25)
        for z in glyphs.get(letter, []):
            z = (kneaded(z + dice.offset(0.2), dice, 2.5 * hand.slop) - 7j) * size + np.linspace(
                0, dice.offset(0.3), len(z)
            )
            ink.append(hand.draw((pen + shift + z.real * width - z.imag * slant + 1j * z.imag) * height / 7))
        pen += (
            max((z.real.max() for z in glyphs.get(letter, [])), default=2.0) * width * size
            + spacing
            + dice.gauss(0, 0.3)
        )
    return ink


class Writer:
    """Makes words, each about one unit of `height` tall, out of real writing where there is some."""

    def __init__(self, sketches: Iterable[Sketch]) -> None:
        pools = defaultdict(list)
        self._signs: list[Ink] = []
        for sketch in sketches:
            if len(sketch.objects) == 1 and sketch.objects[0].source_label in tuple("DHINPTX"):
                self._signs.append([points_of(stroke) for stroke in sketch.strokes])
            words = [thing for thing in sketch.objects if thing.label == "text" and thing.strokes]
            for thing in words:
                ink = [points_of(sketch.strokes[index]) for index in sorted(thing.strokes)]
                pools[thing.source_label == "Word", len(ink) > 4].append(ink)
                if thing.source_label in ("True", "False", "X"):
                    self._signs += [ink] * 5
        self._pools = list(pools.values())

    def sign(self, height: float, hand: Hand) -> Ink:
        """One character, as in a table."""
        if self._signs and hand.dice.chance(0.5):
            ink = hand.dice.choice(self._signs)
            return placed(ink, height * 1.2 / (extent(np.concatenate(ink)) + 1), 0)
        return printed(hand.dice.choice(hand.dice.choice(("0011", "1XX-", DIGITS, UPPER))), height, hand)

    def word(self, height: float, hand: Hand, style: int) -> Ink:
        """One style keeps to one kind of writing: a pool of real words, or print."""
        dice = hand.dice
        if style % 8 < len(self._pools) and dice.chance(0.85 * dice.unrest):
            ink = dice.choice(self._pools[style % 8])
            start = dice.randrange(max(len(ink) - 8, 1))
            ink = ink[start : start + 9]
            low, high = box_of(ink)
            tall = max((high - low).imag, 0.25 * (high - low).real, 6)
            return placed(placed(ink, 1, -complex(low.real, high.imag)), height * dice.spread(0.9, 1.4) / tall, 0)
        if self._signs and dice.chance(0.08):
            letters = [self.sign(height, hand) for _ in range(dice.randint(1, 3))]
            corners = [complex(low.real, high.imag) for low, high in map(box_of, letters)]
            return [z + k * height * 1.1 - corners[k] for k, ink in enumerate(letters) for z in ink]
        return printed(_spelled(dice), height, hand)

    def line(self, width: float, height: float, hand: Hand, style: int) -> list[Ink]:
        """Words that fill up to `width`, centred on the origin."""
        words: list[Ink] = []
        pen = 0.0
        for _ in range(int(width / height / 2) + 4):
            word = (
                self.fraction(height, hand, style)
                if style % 7 == 0 and hand.dice.chance(0.2)
                else self.word(height, hand, style)
            )
            low, high = box_of(word)
            if pen + (high - low).real <= width:
                words.append(placed(word, 1, pen - low.real + 0.08j * height * hand.dice.gauss(0, 1)))
                pen += (high - low).real + height * hand.dice.uniform(0.4, 1.1)
        if not words:
            words = [printed(hand.dice.choice(UPPER + DIGITS + LOWER), min(height, width), hand)]
        low, high = box_of([z for word in words for z in word])
        return [placed(word, 1, -(low + high) / 2) for word in words]

    def fraction(self, height: float, hand: Hand, style: int) -> Ink:
        """Writing above and below a bar, or under a root sign."""
        dice = hand.dice
        top, bottom = (self.word(height * 0.85, hand, style) for _ in range(2))
        (_, high), (low, end) = box_of(top), box_of(bottom)
        width, gap = max(high.real, end.real) + dice.uniform(0, 0.5) * height, dice.uniform(0.1, 0.35) * height
        if dice.chance(0.25):
            roof = (low.imag - gap) * 1j
            sign = np.array([-0.7 * height + roof / 2, -0.4 * height, -0.15 * height + roof, end.real + roof])
            return [hand.draw(resample(sign, 60), 0.3), *bottom]
        bar = hand.draw(np.array([-0.2 * height, width + 0j]))
        above = placed(top, 1, complex((width - high.real) / 2, -high.imag - gap))
        below = placed(bottom, 1, complex((width - end.real) / 2, gap - low.imag))
        return placed(dice.choice(([*above, bar, *below], [bar, *above, *below])), 1, -0.5j * height)


def _spelled(dice: Dice) -> str:
    def some(letters: str, least: int, most: int) -> str:
        return "".join(dice.choices(letters, k=dice.randint(least, most)))

    name = some(dice.choice((LOWER, UPPER)), 1, 1)
    return dice.choice(
        (
            some(LOWER, 2, 7),
            some(UPPER, 1, 1) + some(LOWER, 1, 5) + some("?!.,:", 0, dice.chance(0.2)),
            some(UPPER, 1, 5),
            some(DIGITS, 1, 4),
            name + some(SIGNS, 1, 2) + some(DIGITS + LOWER, 1, 2) + some("?", 0, dice.chance(0.3)),
            name + "=" + name + some(SIGNS[3:], 1, 1) + some(DIGITS + UPPER, 1, 1),
            " ".join(name + some(SIGNS, 1, 1) + some(UPPER + DIGITS, 1, 1)),
            name + dice.choice(("(%s)", "[%s]")) % some(LOWER, 1, 1),
            dice.choice(("yes", "no", "No", "YES", "NO", "Y", "N", "T", "F")),
        )
    )
