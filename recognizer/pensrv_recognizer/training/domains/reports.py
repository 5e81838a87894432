"""Scores and experiments as plain tables."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from statistics import mean

from ...evaluation import matrix, table
from ...symbols.scoring import UNGROUPED, Score
from .experiments import Interspersing, Writing


def by_writer(scores: Mapping[str, Score]) -> str:
    if not scores:
        return "There are too few sketches to hold any out, so the model has not been scored."
    rows = [
        [writer, score.counts.total(), *(f"{value:.1%}" for value in score.figures().values())]
        for writer, score in scores.items()
    ]
    return table([["held out", "symbols", *Score(()).figures()], *rows])


def confusion(score: Score) -> str:
    """A symbol is `ungrouped` if no symbol that was found has nearly the same ink."""
    summary = "; ".join(f"{name} {value:.1%}" for name, value in score.figures().items())
    labels = sorted({label for pair in score.counts for label in pair} - {UNGROUPED})
    return f"{matrix(score.counts, labels)}\n\n{summary}"


def writers(columns: Mapping[str, Writing]) -> str:
    def rates(column: Writing) -> dict[str, float]:
        right = {"right": 1 - column.missed / column.segments}
        if (before := column.missed_by_baseline) is None:
            return right
        fixed = (before - column.missed) / (before or 1)
        return {"baseline": 1 - before / column.segments, **right, "errors removed": fixed}

    found = [rates(column) for column in columns.values()]
    rows = [
        [writer, column.segments, *(f"{rate:.1%}" for rate in own.values())]
        for (writer, column), own in zip(columns.items(), found)
    ]
    means = (f"{mean(own[name] for own in found):.1%}" for name in found[0])
    return table([["writer", "segments", *found[0]], *rows, ["mean", "", *means]])


def interspersing(sorts: Mapping[str, Sequence[Interspersing]]) -> str:
    def totals(sketches: Sequence[Interspersing]) -> tuple[object, ...]:
        segments, moves, before, after = map(sum, zip(*map(astuple, sketches)))
        return len(sketches), segments, moves, before, after, f"{(after - before) / moves:.2f}"

    names = "sketches", "segments", "wires moved", "missed before", "missed after", "missed per wire"
    return table([["", *sorts], *zip(names, *map(totals, sorts.values()))])
