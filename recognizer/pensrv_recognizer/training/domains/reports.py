"""Scores and experiments as plain tables."""

from collections.abc import Mapping, Sequence
from statistics import mean

from ...symbols.scoring import UNGROUPED, Score
from .experiments import Interspersing, Writing


def _table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[text if (text := str(cell)).isprintable() else ascii(text) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells))
    return "\n".join(
        row[0].ljust(first) + "".join(cell.rjust(width + 2) for cell, width in zip(row[1:], widths)) for row in cells
    )


def by_writer(scores: Mapping[str, Score]) -> str:
    if not scores:
        return "There are too few sketches to hold any out, so the model has not been scored."
    rows = [
        [writer, score.counts.total(), *(f"{value:.1%}" for value in score.figures().values())]
        for writer, score in scores.items()
    ]
    return _table([["held out", "symbols", *Score(()).figures()], *rows])


def confusion(score: Score) -> str:
    """A symbol is `ungrouped` if no symbol that was found has nearly the same ink."""
    counts, truths = score.counts, sorted({truth for truth, _ in score.counts})
    answers = sorted({label for pair in counts for label in pair}, key=lambda label: (label == UNGROUPED, label))
    rows: list[list[object]] = [["drawn \\ read", "count", "right", *(answer[:6] for answer in answers)]]
    for truth in truths:
        row = [counts[truth, answer] for answer in answers]
        rows.append([truth, sum(row), f"{counts[truth, truth] / sum(row):.1%}", *(count or "." for count in row)])
    return f"{_table(rows)}\n\n" + "; ".join(f"{name} {value:.1%}" for name, value in score.figures().items())


def writers(table: Mapping[str, Writing]) -> str:
    def rates(column: Writing) -> dict[str, float]:
        right = {"right": 1 - column.missed / column.segments}
        if (before := column.missed_by_baseline) is None:
            return right
        fixed = (before - column.missed) / (before or 1)
        return {"baseline": 1 - before / column.segments, **right, "errors removed": fixed}

    found = [rates(column) for column in table.values()]
    rows = [
        [writer, column.segments, *(f"{rate:.1%}" for rate in own.values())]
        for (writer, column), own in zip(table.items(), found)
    ]
    means = (f"{mean(own[name] for own in found):.1%}" for name in found[0])
    return _table([["writer", "segments", *found[0]], *rows, ["mean", "", *means]])


def interspersing(table: Sequence[Interspersing]) -> str:
    moves = sum(column.moves for column in table)
    before, after = sum(column.missed_before for column in table), sum(column.missed_after for column in table)
    return _table(
        [
            ["sketches", len(table)],
            ["segments", sum(column.segments for column in table)],
            ["wires moved", moves],
            ["missed as drawn", before],
            ["missed when interspersed", after],
            ["missed per interspersing", f"{(after - before) / moves:.2f}"],
        ]
    )
