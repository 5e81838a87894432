"""Examples for the stroke network: real strokes in many poses, and generated ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from tqdm import tqdm

from pensrv_protocol.ink import Labelled, Sketch, Stroke

from ..kernels.cleaning import clean
from ..kernels.compiler import Points
from ..kernels.features import stroke_features
from ..kernels.hull import ellipse, hull
from ..kernels.plane import extent, farthest, length, mean, resample
from ..model import Network
from .compounds import compound
from .figures import FIGURES, drawn, size_for
from .hand import Dice, Hand, stretched, tailed, warped
from .open import long_arrow
from .paths import posed
from .perceptron import Examples

# Kinds for symbols that their sources leave without a shape label. This mapping is model-made.
SYMBOLS = {
    "triangle": r"\vartriangle \Delta \triangledown \vartriangleleft \vartriangleright",
    "polyline/2": r"\langle \rangle \lceil \rfloor \neg",
    "curve": r"\thicksim \texttildelow \int",
    "circle": r"\circ \textopenbullet \textdegree \ocircle",
    "line": r"\setminus \textbackslash \mid \textminus \textendash",
    "diamond": r"\diamondsuit \wasylozenge",
    "arrow": r"\shortuparrow \shortrightarrow \shortleftarrow \shortdownarrow \textdownarrow \circlearrowright",
    "infinity": "8",
    "complex": r"heart arch \heartsuit",
    "unknown": r"@ \ell \aleph question_mark left_curly_brace right_curly_brace Quarter-Rest",
}
SCARCE = ("helix", "wave", "gull")
KIND_OF_SYMBOL = {symbol: kind for kind, symbols in SYMBOLS.items() for symbol in symbols.split()}
# How often a kind is generated, against 1 for the rest. Rare kinds that resemble common ones must not crowd them.
SHARES = {
    **{
        "complex": 5.5,
        "arc": 2.2,
        "line": 3,
        "unknown": 1.3,
        "infinity": 1.5,
        "dot": 1.5,
        "arrow": 3,
        "rectangle": 2.5,
        "helix": 2.5,
        "gull": 1.5,
        "curve": 1.5,
        "polygon/4": 1.5,
    },
    **dict.fromkeys(("ellipse", "triangle", "wave", "polyline/2", "polyline/3"), 1.5),
    **dict.fromkeys(
        (
            "polygon/7",
            "polygon/8",
            "star/outline",
            "star/crossed",
        ),
        0.4,
    ),
}


def points_of(stroke: Stroke) -> Points:
    return np.asarray((np.array(stroke.x) + 1j * np.array(stroke.y)) * stroke.zoom)


def cleaned(z: Points) -> Points:
    return clean(z.real.copy(), z.imag.copy(), 1.0)[0]


def kind_of(thing: Labelled) -> str | None:
    """The network's class for a labelled shape, if the label settles it."""
    if thing.label in ("polyline", "polygon"):
        kind = f"{thing.label}/{thing.sides}"
        return kind if kind in FIGURES else None
    if thing.label == "star":
        return "star/crossed"
    kind = thing.label or KIND_OF_SYMBOL.get(thing.source_label or "", "")
    return kind if kind in FIGURES or kind == "complex" else None


def _real(sketches: Iterable[Sketch]) -> Iterator[tuple[str, str | None, Points]]:
    """The kind, symbol and points of each stroke that is a shape by itself, or a joined-up word."""
    for sketch in sketches:
        for thing in sketch.objects:
            kind = kind_of(thing)
            if kind == "text":
                for z in (points_of(sketch.strokes[index]) for index in thing.strokes):
                    if length(z) > 2.4 * extent(z) > 60 and np.ptp(z.real) > 1.3 * np.ptp(z.imag):
                        yield kind, None, z
            elif kind and len(thing.strokes) == 1 and (len(sketch.objects) == 1 or kind == "arrow"):
                z = points_of(sketch.strokes[thing.strokes[0]])
                if kind != "arrow" or extent(z) > 50:
                    yield kind, thing.source_label, z


def _found(sketches: Iterable[Sketch], teacher: Network) -> Iterator[tuple[str, str | None, Points]]:
    """Strokes of unlabelled doodles that a first network is sure of. They show how real hands draw the rarer kinds."""
    for sketch in sketches:
        if len(sketch.objects) == 1 and not kind_of(sketch.objects[0]):
            for z in (z for z in map(points_of, sketch.strokes) if extent(z) > 60):
                chances = teacher(stroke_features(cleaned(z)))
                kind = teacher.classes[chances.argmax()]
                if chances.max() > (0.5 if kind in SCARCE else 0.8) and kind not in ("text", "dot", "nbc"):
                    yield kind, "doodles", z


def roundness(kind: str, z: Points) -> str:
    """Circle or ellipse by the ink's own proportions, since the one shades into the other."""
    if kind not in ("circle", "ellipse"):
        return kind
    _, long, short, _ = ellipse(hull(z))
    return kind if 1.17 < long / short < 1.33 else "circle" if long / short <= 1.17 else "ellipse"


def _varied(kind: str, z: Points, dice: Dice) -> Points:
    """A real stroke as it might have come on another day."""
    z = z - mean(z)
    if kind == "dot":
        return posed(kind, z, dice) * dice.spread(0.5, 1.25)
    size = extent(z) * dice.spread(0.7, 2.5) if kind == "text" else size_for(kind, dice)
    if dice.chance(0.4):
        size = max(size, extent(z) * dice.spread(0.8, 1.3))
    squeeze = {"rectangle": (0.3, 8), "circle": (0.7, 3), "ellipse": (0.8, 2), "text": (0.8, 3)}.get(kind, (0.6, 1.6))
    z = stretched(
        warped(z, dice, dice.uniform(0, 1.6)), dice.spread(*squeeze) if dice.chance(0.3) else dice.spread(0.87, 1.15)
    )
    z = posed(kind, z, dice) * size / (extent(z) + 1e-9)
    if dice.chance(0.15):
        z = resample(z, dice.randint(6, 14) * int(2 + length(z) / size))
    return Hand.random(dice).habits(z)


def _is_straight(path: Points) -> bool:
    """Whatever was meant, a head or a ripple that is no larger than a sensor's noise cannot be seen."""
    ends = path[[0, -1]]
    return farthest(path, ends) < min(3.2, 0.06 * extent(ends))


def _speck(dice: Dice) -> Points:
    """Any ink at all is a dot when it is this small."""
    z = np.cumsum(dice.noise(dice.randint(1, 9), 1) + dice.offset(0.7))
    z = drawn(dice.choice(("circle", "line", *FIGURES)), Hand.random(dice)) if dice.chance(0.3) else z
    z = z * dice.uniform(0, 11) / (extent(z) + 1e-9)
    return np.round(z) if dice.chance(0.5) else z


def stroke_examples(
    sketches: Sequence[Sketch], count: int, dice: Dice, generated: float = 0.62, teacher: Network | None = None
) -> Examples:
    real: dict[str, dict[str | None, list[Points]]] = defaultdict(lambda: defaultdict(list))
    for kind, symbol, z in chain(_real(sketches), _found(sketches, teacher) if teacher else ()):
        real[kind][symbol].append(z)
    # Small sources count for more than their size, without being learned by heart.
    pools = [(kind, pool) for kind, symbols in real.items() for pool in symbols.values()]
    weights = [min(len(pool), 300) ** 0.5 * (4 if kind in ("text", *SCARCE) else 1) for kind, pool in pools]
    kinds = [*FIGURES, "complex"]
    shares = [SHARES.get(kind, 1) for kind in kinds]
    examples = Examples(tuple(kinds))
    for index in tqdm(range(count), "drawing strokes", disable=None):
        if pools and index >= len(kinds) and not dice.chance(generated):
            kind, pool = dice.choices(pools, weights)[0]
            z = _varied(kind, dice.choice(pool), dice)
        else:
            kind = kinds[index] if index < len(kinds) else dice.choices(kinds, shares)[0]
            if kind not in ("unknown", "dot"):
                dice.choose_source()
            hand = Hand.random(dice)
            z = compound(hand) if kind == "complex" else drawn(kind, hand)
            z = long_arrow(hand) if kind == "arrow" and dice.chance(0.15) else z
            z = _speck(dice) if kind == "dot" and dice.chance(0.55) else z
        for _ in range(2):
            z = tailed(z[::-1], dice) if dice.chance(0.06 * dice.unrest) and kind != "dot" else z[::-1]
        path, dice.unrest = cleaned(z), 1.0
        examples.add(stroke_features(path), "line" if kind != "dot" and _is_straight(path) else roundness(kind, path))
    return examples
