"""Sezgin and Davis's two experiments, for any method. Sketches are read stroke by stroke, as a live session does."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from msgspec.structs import replace
from tqdm import tqdm

from pensrv_protocol.ink import Labelled, Sketch

from ...symbols.domain import Domain
from ...symbols.temporal import Temporal
from .lessons import Lesson, vocabulary_of
from .recipe import FITS, LOOSE, symbols_of
from .temporal import baseline

TRANSISTORS = ("bjt", "jfet")


@dataclass(frozen=True)
class Learner:
    """With no `folds`, one sketch or writer is left out at a time."""

    method: str
    loose: Collection[str] = LOOSE
    folds: int | None = None
    seed: int = 0
    effort: float = 1.0

    def unseen(self, groups: Sequence[Sequence[Sketch]]) -> Iterator[tuple[Sketch, Domain]]:
        """Each sketch, with a model that learned from the groups in the other folds."""
        lessons = [[Lesson.of(sketch) for sketch in group] for group in groups]
        vocabulary = vocabulary_of([lesson for group in lessons for lesson in group], self.loose)
        folds = min(self.folds or len(groups), len(groups))
        for fold in tqdm(range(folds), unit=" models", delay=2, leave=False, disable=None):
            seen = [lesson for number, group in enumerate(lessons) if number % folds != fold for lesson in group]
            if all(label in self.loose for lesson in seen for label in lesson.labels):
                raise ValueError("too few sketches hold symbols: with some left out, there are none to learn from")
            domain = Domain(vocabulary, FITS[self.method](seen, vocabulary, self.seed, self.effort, lambda _: None))
            yield from ((sketch, domain) for group in groups[fold::folds] for sketch in group)


@dataclass
class Writing:
    """A column of Table 1. Only the temporal method has a baseline."""

    segments: int = 0
    missed: int = 0
    missed_by_baseline: int | None = None


@dataclass(frozen=True)
class Interspersing:
    """A column of Table 2."""

    segments: int
    moves: int
    missed_before: int
    missed_after: int


def rearranged(sketch: Sketch, order: Sequence[int]) -> Sketch:
    """These strokes of a sketch in this order, without their times, which would tell the old one."""
    places = {old: new for new, old in enumerate(order)}
    objects = [
        Labelled(
            sorted(places[old] for old in each.strokes if old in places),
            each.label,
            spans=[(places[old], first, last) for old, first, last in each.spans if old in places],
        )
        for each in sketch.objects
    ]
    strokes = [replace(sketch.strokes[old], t=None) for old in order]
    return replace(sketch, strokes=strokes, objects=[each for each in objects if each.strokes])


def limited(sketches: Sequence[Sketch], labels: Collection[str]) -> list[Sketch]:
    """Without the strokes that hold any other label, and without the sketches that have just one label left."""
    found = []
    for sketch in sketches:
        others = {stroke for each in sketch.objects if each.label not in labels for stroke in each.strokes}
        found.append(rearranged(sketch, [index for index in range(len(sketch.strokes)) if index not in others]))
    if not (found := [sketch for sketch in found if len({each.label for each in sketch.objects}) > 1]):
        raise ValueError(f"no sketch has two of these labels: {', '.join(labels)}")
    return found


def misread(sketch: Sketch, domain: Domain) -> tuple[int, int]:
    """How many labelled segments a sketch has, and how many of them are given another label."""
    answers = [
        Labelled([], symbol.interpretations[0].label, spans=[(int(id), a, b) for id, a, b in symbol.spans or ()])
        for symbol in symbols_of(sketch, domain)
    ]
    (_, owners, truth), (_, _, said) = (
        Lesson.of(each).cut(domain.vocabulary) for each in (sketch, replace(sketch, objects=answers))
    )
    return int((owners >= 0).sum()), int(((owners >= 0) & ((truth != said) | (truth < 0))).sum())


def _by_writer(sketches: Sequence[Sketch]) -> dict[str, list[Sketch]]:
    found = defaultdict(list)
    for sketch in sketches:
        found[str(sketch.writer or "unnamed")].append(sketch)
    return dict(sorted(found.items()))


def writers(sketches: Sequence[Sketch], learner: Learner) -> dict[str, Writing]:
    """Table 1: each writer's sketches, read by models that learned from that writer's other sketches alone."""
    table = defaultdict[str, Writing](Writing)
    for writer, own in _by_writer(sketches).items():
        for sketch, domain in learner.unseen([[sketch] for sketch in own]) if len(own) > 1 else ():
            column, (segments, missed) = table[writer], misread(sketch, domain)
            column.segments += segments
            column.missed += missed
            if isinstance(domain.method, Temporal):
                _, missed = misread(sketch, Domain(domain.vocabulary, baseline(domain.method)))
                column.missed_by_baseline = (column.missed_by_baseline or 0) + missed
    if not table:
        raise ValueError("this experiment needs two or more labelled sketches by one writer")
    return table


def _wires(sketch: Sketch) -> set[int]:
    """The strokes that hold nothing but wire."""
    wires, others = (
        {at for each in sketch.objects if (each.label == "wire") == wanted for at in each.strokes}
        for wanted in (True, False)
    )
    return wires - others


def _moved(sketch: Sketch, places: Mapping[int, float]) -> Sketch:
    return rearranged(sketch, sorted(range(len(sketch.strokes)), key=lambda at: places.get(at, at)))


def gathered(sketch: Sketch, parts: Collection[str]) -> Sketch:
    """The control: wires that were drawn in the midst of one of these parts come after it instead."""
    wires, places = _wires(sketch), dict[int, float]()
    for own in (each.strokes for each in sketch.objects if each.label in parts):
        if (amid := set(range(min(own), max(own))) - set(own)) <= wires:
            places |= dict.fromkeys(amid, max(own) + 0.5)
    return _moved(sketch, places)


def interrupted(sketch: Sketch, parts: Collection[str]) -> tuple[Sketch, int]:
    """The test, and the number of wires that it moves.

    Each part that was drawn in one go, in several strokes, gets the wire after or before it moved into its middle.
    """
    wires, places = _wires(sketch), dict[int, float]()
    for own in (sorted(each.strokes) for each in sketch.objects if each.label in parts):
        if len(own) > 1 and all(b == a + 1 for a, b in pairwise(own)):
            for wire in [at for at in (own[-1] + 1, own[0] - 1) if at in wires and at not in places][:1]:
                places[wire] = own[len(own) // 2] - 0.5
    return _moved(sketch, places), len(places)


def interspersing(
    sketches: Sequence[Sketch], reader: Learner | Domain, parts: Collection[str] = ()
) -> dict[str, list[Interspersing]]:
    """Table 2, for some `parts`, or else both for transistors, as in the paper, and for all parts.

    A learner's models read writers that they have not seen; if there is only one, other sketches.
    """
    loose = reader.loose if isinstance(reader, Learner) else reader.vocabulary.loose
    every = {str(each.label) for sketch in sketches for each in sketch.objects} - {*loose, "wire"}
    sorts = {", ".join(parts): parts} if parts else {"transistors": TRANSISTORS, "all parts": every}
    if not any(interrupted(gathered(s, labels), labels)[1] for s in sketches for labels in sorts.values()):
        raise ValueError(f"no {' or '.join(parts) or 'part'} here has several strokes and a wire just before or after")
    groups = list(_by_writer(sketches).values())
    groups = groups if len(groups) > 1 else [[sketch] for sketch in sketches]
    pairs = reader.unseen(groups) if isinstance(reader, Learner) else ((sketch, reader) for sketch in sketches)
    table: dict[str, list[Interspersing]] = {name: [] for name in sorts}
    for sketch, domain in tqdm(pairs, total=len(sketches), unit=" sketches", delay=2, leave=False, disable=None):
        for name, labels in sorts.items():
            test, moves = interrupted(control := gathered(sketch, labels), labels)
            if moves:
                (segments, before), (_, after) = misread(control, domain), misread(test, domain)
                table[name].append(Interspersing(segments, moves, before, after))
    return {name: columns for name, columns in table.items() if columns}
