"""Training the networks that read a board. Each learns from what the ones before it say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from pensrv_protocol.ink import Labelled, Sketch, Stroke

from ..boards.candidates import features_of, linked, proposals
from ..boards.graph import Graph
from ..boards.marks import Mark, look_at
from ..fits.arrows import read_arrow
from ..kernels.compiler import Points, Vector
from ..kernels.plane import extent, farthest, length, resample
from ..kernels.relations import PAIRS, ROLES
from ..model import Model, Network
from .figures import CLOSED
from .hand import Dice, Hand, kneaded, smoothed, stretched, tailed, turned
from .lettering import Writer
from .page import Stock
from .perceptron import Examples, fit
from .scenes import generated
from .strokes import cleaned, kind_of, points_of, roundness
from .things import Thing, whole, word

GROUPS = (
    "none",
    "arrow",
    "line",
    "arc",
    "curve",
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
    if kind in GROUPS:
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
            z = tailed(z[::-1], dice) if dice.chance(tails) else z[::-1]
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
                page = _ordered(generated(stock, dice), dice)
            total += len(page)
            progress.update(len(page))
            yield _recorded(page, dice)


def _relation(new: tuple[Thing, str], old: tuple[Thing, str]) -> str | None:
    (thing, role), (other, other_role) = new, old
    if "text" in (role, other_role):
        return (
            "by text" if role != "text" else "text" if other_role != "text" else "word" if thing is other else "words"
        )
    if thing.vague and other.vague:
        return None
    if thing is not other or not thing.kind:
        return "apart"
    by_roles = {("head", "head"): "heads", ("head", "shaft"): "head on shaft", ("shaft", "head"): "shaft on head"}
    return "outline" if role == "side" else by_roles.get((role, other_role), "shaft")


@dataclass
class Lesson:
    """One page, as far as the networks so far can read it."""

    graph: Graph
    truth: dict[Mark, tuple[Thing, str]]
    features: list[Vector]

    @classmethod
    def of(cls, page: Drawn) -> "Lesson":
        lesson = cls(Graph(), {}, [])
        for order, (z, thing, role) in enumerate(page):
            drawing, features = look_at(Stroke(z.real.tolist(), z.imag.tolist()))
            lesson.truth[Mark("", order, None, drawing)] = thing, role
            lesson.features.append(features)
        return lesson

    def solo(self, examples: Examples, model: Model, dice: Dice) -> None:
        for features, (_, role) in zip(self.features, self.truth.values()):
            if role != "text" or dice.chance(0.5):
                examples.add(features, role)

    def pair(self, examples: Examples, model: Model, dice: Dice) -> None:
        for mark, features in zip(self.truth, self.features):
            self.graph.add(mark, model["solo"](features))
            for row, other in zip(self.graph.pair_features(mark), self.graph.neighbours(mark)):
                relation = _relation(self.truth[mark], self.truth[other])
                if relation and dice.chance(
                    0.3 if "text" in (self.truth[mark][1], self.truth[other][1]) else self._share(mark)
                ):
                    examples.add(row, relation)
        self.features.clear()

    def role(self, examples: Examples, model: Model, dice: Dice) -> None:
        for mark in self.truth:
            self.graph.pair(mark, model["pair"])
        for mark, row in zip(self.truth, self.graph.role_features(list(self.truth))):
            if mark.earlier or mark.later:
                examples.add(row, self.truth[mark][1])

    def group(self, examples: Examples, model: Model, dice: Dice) -> None:
        for mark in self.truth:
            pool, chains = linked(mark)
            for marks in proposals(self.graph, pool, chains) if len(pool) > 1 else ():
                kind = self._kind(marks)
                if kind and (kind != "none" or dice.chance(0.5 * self._share(mark))):
                    examples.add(features_of(self.graph, marks), kind)

    def _share(self, mark: Mark) -> float:
        """Dashes are so many that only some are learned from."""
        return 0.4 if len(self.truth[mark][0].strokes) > 9 else 1

    def _kind(self, marks: tuple[Mark, ...]) -> str | None:
        """What a set of strokes is, where the page's labels can tell."""
        things = {self.truth[mark][0] for mark in marks}
        if all(thing.vague for thing in things):
            return None
        thing = self.truth[marks[0]][0]
        if len(things) > 1 or thing.kind not in GROUPS:
            return "none"
        ink = np.concatenate([mark.drawing.paths[0] for mark in marks])
        if len(marks) == len(thing.strokes):
            return roundness(thing.kind, ink)
        # Part of a shape may be a whole shape until more is drawn: one line of a box, an outline before its touch-up.
        roles = [self.truth[mark][1] for mark in marks]
        missing = [
            z
            for z in thing.strokes
            if min(farthest(z[:: len(z) // 6 + 1].copy(), m.drawing.paths[0]) for m in marks) > 6
        ]
        straight = farthest(
            ink, ink[[np.abs(ink - ink[0]).argmax(), np.abs(ink - ink[np.abs(ink - ink[0]).argmax()]).argmax()]]
        ) < 0.05 * extent(ink)
        return (
            None
            if not missing or straight or thing.kind in ("arc", "curve") or {"head", "shaft"} <= set(roles)
            else "none"
        )


# The classes, hidden layers and epochs of each network.
NETWORKS = {
    "solo": (ROLES, (96, 32), 8),
    "pair": (PAIRS, (192, 64), 14),
    "role": (ROLES, (128, 48), 14),
    "group": (GROUPS, (192, 96), 22),
}


def board_networks(seen: Iterator[Drawn], unseen: Iterator[Drawn], seed: int) -> dict[str, Network]:
    lessons = [Lesson.of(page) for page in seen], [Lesson.of(page) for page in unseen]
    model: Model = {}
    for name, (classes, hidden, epochs) in NETWORKS.items():
        examples, dice = (Examples(classes), Examples(classes)), Dice(seed)
        for some, into in zip(lessons, examples):
            for lesson in tqdm(some, f"examples for {name}", disable=None):
                getattr(lesson, name)(into, model, dice)
        model[name] = fit(name, *examples, hidden, epochs, seed, dropout=0.15)
    return model
