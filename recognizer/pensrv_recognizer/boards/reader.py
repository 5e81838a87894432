"""Interpretations of one stroke, of a group, of a word and of a correction."""

from collections.abc import Collection

import numpy as np

from pensrv_protocol.results import LABELS, Interpretation

from ..fits.drawing import Drawing
from ..kernels.compiler import Vector
from ..kernels.plane import bounds
from ..model import Model
from ..ranking import Kind, allowed_kinds, fitted, ranked
from .candidates import features_of
from .graph import Graph
from .marks import Group, Mark, chances_of, drawing_of


def taught(label: str, confidence: float, marks: tuple[Mark, ...]) -> Interpretation:
    """A reading with a label that is not built in. Its `box` is the left, top, right and bottom of the ink."""
    low, high = bounds(np.concatenate([mark.drawing.paths[0] for mark in marks]))
    box = [*marks[0].drawing.point(low), *marks[0].drawing.point(high)]
    return Interpretation(label, confidence, {"box": box}, taught=True)


class Reader:
    """Ranks and fits with one model, and with only some labels if asked."""

    def __init__(self, model: Model, labels: Collection[str] | None) -> None:
        self._allowed = allowed = None if labels is None else frozenset(labels)
        self._model, self._strokes = model, model["stroke"]
        self._kinds = allowed_kinds(self._strokes.classes, allowed)
        self._group_kinds = allowed_kinds(model["group"].classes[1:], allowed)
        self._text = allowed_kinds(("text",), allowed)[0]
        self._text_class = self._strokes.classes.index("text")

    def allows(self, label: str) -> bool:
        return self._allowed is None or label in self._allowed or label == "unknown"

    def guess(self, drawing: Drawing, features: Vector) -> list[Interpretation]:
        return self._alone(drawing, self._strokes(features))

    def _alone(self, drawing: Drawing, chances: Vector) -> list[Interpretation]:
        """A stroke with no ink near it."""
        return ranked(zip(chances.tolist(), self._kinds), 1.0, drawing, self._strokes)

    def stroke(self, mark: Mark, sure: float) -> list[Interpretation]:
        """A stroke that is in no group, which is `sure` to be right. Its neighbours decide whether it is text."""
        if mark.text is None:
            return self._alone(mark.drawing, chances_of(mark, self._strokes))
        if mark.text > 0.98:
            return self.word((mark,))
        chances = chances_of(mark, self._strokes).tolist()
        chances[self._text_class] = 0.0
        share = (1 - mark.text) / (sum(chances) + 1e-30)
        pairs = [(chance * share, kind) for chance, kind in zip(chances, self._kinds)]
        if sum(chances) < 1e-20:
            pairs = [(1 - mark.text, ("unknown", ""))]
        return ranked([*pairs, (mark.text, self._text)], sure, mark.drawing, self._strokes)

    def group(self, group: Group, sure: float, graph: Graph) -> list[Interpretation]:
        if not group.drawing:
            group.drawing = drawing_of(group.marks)
            group.drawing.hints = graph.heads(group.marks)
        chances = (group.chances[1:] / group.chances[1:].sum()).tolist()
        return ranked(zip(chances, self._group_kinds), sure, group.drawing, self._strokes)

    def word(self, marks: tuple[Mark, ...]) -> list[Interpretation]:
        chance = sum([mark.text or 0.0 for mark in marks]) / len(marks)
        return [Interpretation(self._text[0], int(chance * 100) / 100)]

    def named(self, marks: tuple[Mark, ...], label: str, graph: Graph) -> Interpretation:
        """Some strokes as this label, whatever the networks say."""
        several = len(marks) > 1 and label in LABELS
        return self.pinned(marks, label, self._model["group"](features_of(graph, marks)) if several else None)[0]

    def pinned(self, marks: tuple[Mark, ...], label: str, chances: Vector | None) -> list[Interpretation]:
        """A correction is certain. `chances` are the group network's, if there are several strokes."""
        if label not in LABELS:
            return [taught(label, 1.0, marks)]
        if chances is None:
            classes, chances = self._strokes.classes, chances_of(marks[0], self._strokes)
        else:
            classes = self._model["group"].classes
        kinds: list[Kind] = allowed_kinds(classes, None)
        _, kind = max(
            ((chance, kind) for chance, kind in zip(chances.tolist(), kinds) if kind[0] == label),
            default=(1, (label, "")),
        )
        return [Interpretation(label, 1.0, *fitted(kind, drawing_of(marks), self._strokes))]
