"""Scoring symbols against a sketch's labels."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from pensrv_protocol.ink import Sketch
from pensrv_protocol.results import Shape

SAME_INK = 0.7  # the least overlap, by length, of a true symbol and the one found for it
UNGROUPED = "ungrouped"


@dataclass
class Score:
    """Ink with no label is not scored. Loose labels count by ink and by stroke, and not as symbols."""

    loose: Collection[str]
    answers: list[tuple[str, str]] = field(default_factory=list)  # each true symbol's label, and what it was read as
    claimed: int = 0
    ink: list[float] = field(default_factory=lambda: [0.0, 0.0])  # right, and all
    strokes: list[int] = field(default_factory=lambda: [0, 0])

    @property
    def counts(self) -> Counter[tuple[str, str]]:
        return Counter(self.answers)

    def add(self, sketch: Sketch, symbols: Iterable[Shape]) -> dict[str, bool]:
        """Returns whether each symbol that lies on labelled ink is right, by id."""
        symbols, objects = list(symbols), [each for each in sketch.objects if each.label]
        starts = np.cumsum([0, *(len(stroke.x) for stroke in sketch.strokes)])
        truth, said = np.full(starts[-1], -1), np.full(starts[-1], -1)
        for number, each in enumerate(objects):
            for stroke, first, last in each.ranges(sketch.strokes):
                truth[starts[stroke] + first : starts[stroke] + last + 1] = number
        for number, symbol in enumerate(symbols):
            for id, first, last in symbol.spans or ():
                said[starts[int(id)] + first : starts[int(id)] + last + 1] = number
        steps = [np.hypot(np.diff(s.x, prepend=s.x[0]), np.diff(s.y, prepend=s.y[0])) for s in sketch.strokes]
        weights = (np.concatenate(steps) + 1e-3) * (truth >= 0)
        labels = np.array([*(str(each.label) for each in objects), ""])
        answers = np.array([*(symbol.interpretations[0].label for symbol in symbols), UNGROUPED])
        hits = labels[truth] == answers[said]
        self.ink = [self.ink[0] + weights[hits].sum(), self.ink[1] + weights.sum()]
        balances = np.add.reduceat(np.where(hits, weights, -weights), starts[:-1])
        self.strokes = [self.strokes[0] + int((balances > 0).sum()), self.strokes[1] + int((balances != 0).sum())]

        common = np.zeros((len(labels), len(answers)))
        np.add.at(common, (truth, said), weights)
        found, right = common.sum(0), (common * (labels[:, None] == answers)).sum(0)
        formed = ~np.isin(answers, [*self.loose, "unknown", UNGROUPED]) & (found > 0)
        matched = (common >= SAME_INK * (common.sum(1)[:, None] + found - common)) & formed
        self.claimed += int(formed.sum())
        for label, row in zip(labels[:-1].tolist(), matched):
            if label not in self.loose:
                self.answers.append((label, str(answers[row.argmax()]) if row.any() else UNGROUPED))
        verdicts = np.where(formed, (matched & (labels[:, None] == answers)).any(0), right > found / 2)
        return {symbol.id: bool(verdict) for symbol, verdict, ink in zip(symbols, verdicts, found) if ink}

    def figures(self) -> dict[str, float]:
        hits = sum(label == answer for label, answer in self.answers)
        return {
            "ink right": self.ink[0] / (self.ink[1] or 1),
            "strokes right": self.strokes[0] / (self.strokes[1] or 1),
            "symbol recall": hits / (len(self.answers) or 1),
            "symbol precision": hits / (self.claimed or 1),
        }
