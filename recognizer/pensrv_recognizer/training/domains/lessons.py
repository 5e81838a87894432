"""A labelled sketch as a domain's method learns from it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np

from pensrv_protocol.ink import Sketch

from ...board import Board
from ...kernels.compiler import Flags, Indexes, Points, Rows
from ...kernels.diagrams.segments import cut_each
from ...kernels.plane import extent
from ...model import load
from ...symbols.evidence import Evidence, shape_of
from ...symbols.sheet import Sheet, Vocabulary


class Marked(NamedTuple):
    """A sheet, with each segment's object and its place in the labels; both are -1 if it has none."""

    sheet: Sheet
    owners: Indexes
    labels: Indexes

    def at(self, rows: Indexes | Flags) -> Marked:
        return Marked(Sheet._make(column[rows] for column in self.sheet), self.owners[rows], self.labels[rows])

    @staticmethod
    def joined(parts: Sequence[Marked]) -> Marked:
        """One after another. A stroke that has lost some of its middle becomes two."""
        sheets, owners, labels = zip(*parts)
        sheet = Sheet._make(map(np.concatenate, zip(*sheets)))
        lifts = (np.diff(sheet.strokes) != 0) | (abs(sheet.starts[1:] - sheet.ends[:-1]) > 0.08)
        return Marked(
            sheet._replace(strokes=np.append(0, lifts.cumsum())), np.concatenate(owners), np.concatenate(labels)
        )


@dataclass(frozen=True)
class Lesson:
    writer: str
    points: Points  # of all the cleaned strokes, in screen pixels
    offsets: Indexes  # where each stroke starts, and then the count
    owners: Indexes  # each point's object, or -1
    labels: tuple[str, ...]  # each object's
    shapes: Indexes  # each stroke's, as in a sheet
    evidence: Rows  # each stroke's

    @classmethod
    def of(cls, sketch: Sketch) -> Lesson:
        """The sketch has strokes, and its objects name only those."""
        board, evidence = Board(), Evidence(load())
        for order, stroke in enumerate(sketch.strokes):
            board.put(str(order), stroke, order)
        for _ in board.settle():
            pass
        marks, objects = list(board.marks.values()), [each for each in sketch.objects if each.label]
        owners = [np.full(len(stroke.x), -1) for stroke in sketch.strokes]
        for number, each in enumerate(objects):
            for index, first, last in each.ranges(sketch.strokes):
                owners[index][first : last + 1] = number
        paths, numbers = [mark.drawing.paths[0] * mark.drawing.zoom for mark in marks], dict[object, int]()
        return cls(
            str(sketch.writer or ""),
            np.concatenate(paths),
            np.cumsum([0, *map(len, paths)]),
            np.concatenate([owned[mark.drawing.indexes] for owned, mark in zip(owners, marks)]),
            tuple(str(each.label) for each in objects),
            np.array([numbers.setdefault(shape_of(mark), len(numbers)) for mark in marks]),
            np.array([evidence(mark) for mark in marks]),
        )

    @cached_property
    def sizes(self) -> list[tuple[str, float]]:
        """The label and the diagonal of each object that has ink."""
        inks = ((label, self.points[self.owners == i]) for i, label in enumerate(self.labels))
        return [(label, extent(ink)) for label, ink in inks if len(ink)]

    def symbol_sizes(self, loose: Collection[str]) -> list[float]:
        return [size for label, size in self.sizes if size and label not in loose]

    def cut(self, vocabulary: Vocabulary) -> Marked:
        firsts, lasts = cut_each(self.points, self.offsets, vocabulary.unit)
        strokes = np.searchsorted(self.offsets, firsts, "right") - 1
        travelled = np.cumsum(np.abs(np.diff(self.points, prepend=0)) + 1e-9)
        owners = self.owners[np.searchsorted(travelled, (travelled[firsts] + travelled[lasts]) / 2).clip(firsts, lasts)]
        places = [vocabulary.labels.index(label) if label in vocabulary.labels else -1 for label in self.labels]
        starts, ends = self.points[firsts] / vocabulary.unit, self.points[lasts] / vocabulary.unit
        everything, nothing = np.ones(len(strokes), bool), np.full(len(strokes), -1)
        sheet = Sheet(starts, ends, strokes, self.shapes[strokes], self.evidence[strokes], everything, nothing)
        return Marked(sheet, owners, np.array([*places, -1])[owners])


def vocabulary_of(lessons: Sequence[Lesson], loose: Collection[str]) -> Vocabulary:
    """Raises ValueError if there is nothing to learn."""
    sizes = [size for each in lessons for size in each.symbol_sizes(loose)]
    if not sizes:
        raise ValueError("no object in these sketches has a symbol's label")
    labels = tuple(sorted({label for each in lessons for label, _ in each.sizes}))
    return Vocabulary(labels, frozenset(labels) & frozenset(loose), max(median(sizes), 4.0))
