"""Training the networks that read a board. Each learns from what the ones before it say."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from pensrv_protocol.ink import Stroke

from ..boards.candidates import features_of, linked, proposals
from ..boards.graph import Graph
from ..boards.marks import Mark, look_at
from ..kernels.compiler import Points, Vector
from ..kernels.layout import PAIRS, ROLES
from ..kernels.plane import extent, farthest, resample
from ..model import Model, Network
from .hand import Dice
from .pages import GROUPS, Drawn
from .perceptron import Examples, fit
from .strokes import roundness
from .things import Thing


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
    def of(cls, page: Drawn) -> Lesson:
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
        thing, roles = self.truth[marks[0]][0], {self.truth[mark][1] for mark in marks}
        ink = np.concatenate([mark.drawing.paths[0] for mark in marks])
        if len(things) == 1 and thing.kind in GROUPS and len(marks) == len(thing.strokes):
            return roundness(thing.kind, ink)
        if "text" not in roles and _is_one_line(ink, marks):  # by their form they are; their pairs must tell
            return None
        if len(things) > 1 or thing.kind not in GROUPS:
            return "none"
        # Part of a shape may be whole until more is drawn: an outline before its touch-up, an arrow before its elbow.
        gaps = (min(farthest(resample(z, 7), mark.drawing.paths[0]) for mark in marks) for z in thing.strokes)
        return (
            None
            if max(gaps) <= 6 or thing.kind in ("arc", "curve", "polyline/many") or {"head", "shaft"} <= roles
            else "none"
        )


def _is_one_line(ink: Points, marks: tuple[Mark, ...]) -> bool:
    start = ink[np.abs(ink - ink[0]).argmax()]
    ends, size = np.array([start, ink[np.abs(ink - start).argmax()]]), extent(ink)
    drawn = sum(mark.drawing.size for mark in marks)
    return farthest(ink, ends) < 0.04 * size and 0.6 * size < drawn < 1.2 * size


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
