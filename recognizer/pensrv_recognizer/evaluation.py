"""Scoring shapes against a sketch's labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pensrv_protocol.ink import Sketch
from pensrv_protocol.results import LABELS, Shape

UNGROUPED = "ungrouped"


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
        truths = [label for label in LABELS if any(truth == label for truth, _ in self.counts)]
        answers = [label for label in (*LABELS, UNGROUPED) if any(label in pair for pair in self.counts)]
        totals = {truth: sum(self.counts[truth, answer] for answer in answers) for truth in truths}
        shares = {truth: self.counts[truth, truth] / totals[truth] for truth in truths}
        rows = [["drawn \\ read", "count", "right", *(answer[:6] for answer in answers)]]
        for truth in truths:
            cells = (str(self.counts[truth, answer] or ".") for answer in answers)
            rows.append([truth, str(totals[truth]), f"{shares[truth]:.1%}", *cells])
        right, count = sum(self.counts[truth, truth] for truth in truths), sum(totals.values())
        summary = (
            f"{right} of {count} right ({right / count:.1%}); mean over labels {sum(shares.values()) / len(shares):.1%}"
        )
        return "\n".join(
            [*(row[0].ljust(12) + "".join(cell.rjust(7) for cell in row[1:]) for row in rows), "", summary]
        )
