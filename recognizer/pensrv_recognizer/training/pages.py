"""Labelled pages to learn from: real ones, varied, and generated ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from tqdm import tqdm

from pensrv_protocol.ink import Labelled, Sketch

from ..fits.arrows import read_arrow
from ..kernels.compiler import Points
from ..kernels.plane import extent, farthest, length, resample
from .closed import CLOSED
from .hand import Dice, Hand, kneaded, smoothed, stretched, tailed, turned
from .lettering import Writer
from .page import Stock
from .scenes import generated
from .strokes import cleaned, kind_of, points_of
from .things import Thing, whole, word

GROUPS = (
    "none",
    "arrow",
    "line",
    "arc",
    "curve",
    "polyline/many",
    *(kind for kind in CLOSED if kind not in ("polygon/7", "polygon/concave", "star/outline")),
)
# Symbols whose strokes touch and make no shape together. Of other unlabelled ink, nothing is assumed.
APART = {*"DHINPTX", "asterisk", "exclamation_point", "half_note", "null", "pitchfork", "six_point_star", "AngleSquare"}
REAL_SHARE = 0.3  # of all strokes
EXCERPT = 90  # strokes

Drawn = list[tuple[Points, Thing, str]]  # a page in drawing order: each stroke with its thing and role


def _thing(sketch: Sketch, labelled: Labelled) -> Thing:
    strokes = [points_of(sketch.strokes[index]) for index in sorted(labelled.strokes)]
    kind = kind_of(labelled)
    if kind == "text":
        return word(strokes)
    if kind and len(strokes) == 1:
        return whole(kind, strokes[0])
    if kind == "arrow":
        paths = [cleaned(z) for z in strokes]
        shaft = read_arrow(paths, extent(np.concatenate(paths))).shaft.copy()
        return Thing(kind, strokes, ["shaft" if farthest(z, shaft) < 0.3 * length(z) else "head" for z in paths])
    if kind in GROUPS and kind != "polyline/many":
        return Thing(kind, strokes, ["side"] * len(strokes))
    vague = labelled.source_label not in APART
    return Thing(None, strokes, ["vague" if vague else "other"] * len(strokes), vague)


def _real(sketch: Sketch) -> Drawn:
    placed = {}
    for labelled in sketch.objects:
        thing = _thing(sketch, labelled)
        for index, z, role in zip(sorted(labelled.strokes), thing.strokes, thing.roles):
            placed[index] = z, thing, role
    return [placed[index] for index in sorted(placed)]


def _ordered(things: list[Thing], dice: Dice) -> Drawn:
    """Some writers come back to finish a shape after drawing others."""
    late = dice.choice((0, 0.02, 0.05, 0.3, 0.7))
    drawn: list[tuple[float, tuple[Points, Thing, str]]] = []
    for thing in things:
        for index, (z, role) in enumerate(zip(thing.strokes, thing.roles)):
            delayed = (
                index > 0 and index == len(thing.strokes) - 1 and dice.chance(late * (0.05 if role == "text" else 1))
            )
            drawn.append((len(drawn) + delayed * dice.spread(1.5, 100), (z, thing, role)))
    return [entry for _, entry in sorted(drawn, key=lambda pair: pair[0])]


def _excerpt(page: Drawn, dice: Dice) -> Drawn:
    """Part of a real page, as its writer might have drawn it on another day."""
    start = dice.randrange(max(len(page) - EXCERPT, 0) + 1)
    kept = {thing for _, thing, _ in page[start : start + EXCERPT]}
    page, hand, squeeze, pose = (
        [entry for entry in page if entry[1] in kept],
        Hand.random(dice),
        dice.spread(0.88, 1.14),
        1 + 0j,
    )
    if len(kept) == 1 and page[0][2] != "text":
        pose = dice.heading() if page[0][1].kind in (None, "arrow", "triangle") and dice.chance(0.5) else pose
        page = dice.sample(page, len(page)) if dice.chance(0.2) else page
    ways = [-1 if role != "text" and dice.chance(0.15) else 1 for _, _, role in page]
    return [
        (hand.habits(kneaded(stretched(z, squeeze) * pose, dice, 0.6)[::way]), thing, role)
        for (z, thing, role), way in zip(page, ways)
    ]


def _recorded(page: Drawn, dice: Dice) -> Drawn:
    """Real and generated ink pass through the same devices, so that their grain cannot give away what they are."""
    pose = turned(dice.gauss(0, 0.04)) * (dice.spread(0.6, 2) if dice.chance(0.5) else 1)
    step, blur, tails = dice.choice((0, dice.spread(2, 8))), dice.choice((0, 0.8)), dice.choice((0, 0.05, 0.2))

    def record(z: Points) -> Points:
        for _ in range(2):
            z = tailed(z[::-1], dice) if dice.chance(tails * dice.unrest) else z[::-1]
        z = z * pose
        return smoothed(resample(z, 2 + int(length(z) / step)), blur * (step < 4)) if step else z

    return [(record(z), thing, role) for z, thing, role in page]


def pages(sketches: Sequence[Sketch], strokes: int, dice: Dice) -> Iterator[Drawn]:
    """Pages with this many strokes in all: generated ones, and real ones from each source in turn."""
    sources: dict[str, list[Drawn]] = defaultdict(list)
    everything = [(str(sketch.id).partition("/")[0], _real(sketch)) for sketch in sketches]
    for source, page in everything:
        if len(page) > 1 and any(not thing.vague for _, thing, _ in page):
            sources[source].append(page)
    shapes = {
        thing: None
        for _, page in everything
        for _, thing, _ in page
        if thing.kind in GROUPS and extent(np.concatenate(thing.strokes)) > 40
    }
    stock = Stock(Writer(sketches), shapes)
    pools = list(sources.values())
    weights = [
        sum(thing.kind is not None or not thing.vague for page in pool for _, thing, _ in page) ** 0.38
        / np.mean([min(len(page), EXCERPT) for page in pool])
        for pool in pools
    ]
    real = total = 0
    with tqdm(desc="composing pages", total=strokes, unit=" strokes", disable=None) as progress:
        while total < strokes:
            if pools and real < REAL_SHARE * total:
                page = _excerpt(dice.choice(dice.choices(pools, weights)[0]), dice)
                real += len(page)
            else:
                dice.choose_source()
                page = _ordered(generated(stock, dice), dice)
            total += len(page)
            progress.update(len(page))
            yield _recorded(page, dice)
            dice.unrest = 1.0
