"""Scoring shapes against a sketch's labels, and the tables that show scores."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import mean

from pensrv_protocol.ink import Sketch
from pensrv_protocol.results import LABELS, Shape

UNGROUPED = "ungrouped"


def table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[text if (text := str(cell)).isprintable() else ascii(text) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells))
    return "\n".join(
        row[0].ljust(first) + "".join(cell.rjust(width + 2) for cell, width in zip(row[1:], widths)) for row in cells
    )


def matrix(counts: Counter[tuple[str, str]], labels: Iterable[str]) -> str:
    """A row for each true label and a column for each answer, in the order of `labels`."""
    answers = [label for label in (*labels, UNGROUPED) if any(label in pair for pair in counts)]
    rows: list[list[object]] = [["drawn \\ read", "count", "right", *(answer[:6] for answer in answers)]]
    for truth in answers:
        if total := sum(row := [counts[truth, answer] for answer in answers]):
            rows.append([truth, total, f"{counts[truth, truth] / total:.1%}", *(count or "." for count in row)])
    return table(rows)


@dataclass
class Confusion:
    """Counts by true label and answer. An answer among an object's `also` counts as its true label."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, sketch: Sketch, shapes: Iterable[Shape]) -> None:
        """A shape is right when exactly its strokes are grouped. Text, however grouped, counts by stroke."""
        owners = {int(stroke): shape for shape in shapes for stroke in shape.strokes}
        for thing in sketch.objects:
            if thing.label not in LABELS or not thing.strokes:
                continue
            if thing.label == "text":
                answers = [owners[stroke].interpretations[0].label for stroke in thing.strokes]
            else:
                shape = owners[thing.strokes[0]]
                exact = sorted(map(int, shape.strokes)) == sorted(thing.strokes)
                answers = [shape.interpretations[0].label if exact else UNGROUPED]
            self.counts.update((thing.label, thing.label if answer in thing.also else answer) for answer in answers)

    def report(self) -> str:
        totals = Counter(truth for truth, _ in self.counts.elements())
        right, count = sum(self.counts[truth, truth] for truth in totals), totals.total()
        usual = mean(self.counts[truth, truth] / total for truth, total in totals.items())
        summary = f"{right} of {count} right ({right / count:.1%}); mean over labels {usual:.1%}"
        return f"{matrix(self.counts, LABELS)}\n\n{summary}"
