"""Sets of strokes that resemble examples."""

import math
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from pensrv_protocol.results import Interpretation

from ..boards.graph import Graph
from ..boards.marks import Group, Mark
from ..kernels.compiler import Indexes
from ..kernels.examples.search import clearance
from .templates import Stock, Template

POOLED = 3  # examples of a label whose unlikeness is averaged

_gap = itemgetter(4)


class Likeness(NamedTuple):
    """How some ink resembles one label's examples."""

    unlike: float
    glimpse: float  # the likeness at a glance
    templates: tuple[Template, ...]  # the nearest first
    scatter: float | None = None  # how far the nearest lies from the label's other examples, if it has any


class Setting(NamedTuple):
    """How a set of strokes lies among the others: all that its odds need of the board, but for its own pairs."""

    company: bool  # whether any other is near
    gap: float  # to the nearest of them, as a pair keeps it
    joined: float  # the chance of being in one shape with one of them, by their pair
    worded: float  # in one word with one of them
    broken: float  # a part of a group that the board has chosen
    swallowed: float  # such a group, and more
    written: float  # text, by the strokes' roles
    sure: float  # that the board is right about the least sure of the strokes that are not text
    group: Group | None  # the first stroke's
    lettered: bool  # whether every stroke is text


def setting_of(match: Match, graph: Graph) -> Setting:
    joined = worded = broken = swallowed = written = 0.0
    marks, sure, lettered = match.marks, 1.0, True
    gap = clearance(match.rows, graph.edges, graph.earlier, graph.later)
    inside = set(marks)
    for mark in marks:
        for other, link in mark.links.items():
            if link > joined and other not in inside:
                joined = link
        if text := mark.text or 0.0:
            written += text
            for other, space in mark.spaces.items():
                if other.text and other not in inside:
                    worded = max(worded, space * text * other.text)
        if mark.group and not inside.issuperset(mark.group.marks):
            broken = max(broken, mark.sure * mark.group.valid)
        elif mark.group and len(mark.group.marks) < len(marks):
            swallowed = max(swallowed, mark.sure * mark.group.valid)
        if mark.group or text <= 0.5:
            sure, lettered = min(sure, mark.sure), False
    written /= len(marks)
    return Setting(gap < math.inf, gap, joined, worded, broken, swallowed, written, sure, marks[0].group, lettered)


@dataclass(slots=True, eq=False)
class Match:
    marks: tuple[Mark, ...]  # in drawing order
    rows: Indexes  # theirs in the graph
    size: float  # in pixels
    ink: float  # their length, as a multiple of that
    likes: list[Likeness]  # the nearest first
    chances: dict[str, float] = field(default_factory=dict)  # of the labels
    odds: float = -math.inf  # the log odds that it is any of them
    sure: float = 1.0  # the chance that no overlapping match is right instead
    setting: Setting | None = None  # as it was last weighed
    forms: list[float] = field(default_factory=list)  # the part of each one's odds that only company changes
    place: float = 0.0  # the part that is the same for each
    read: list[Interpretation] | None = None  # kept while it wins and its setting stays

    @property
    def habitual(self) -> bool:
        return any(like.templates[0].habit for like in self.likes)


def pooled(hits: list[list[float]], stock: Stock) -> list[Likeness]:
    """Each label's unlikeness is that of its nearest example, raised a little if its next ones are far."""
    by_label: dict[tuple[str, bool], list[Likeness]] = {}
    for _, _, _, example, gap, glimpse in sorted(hits, key=_gap):
        template = stock.templates[int(example)]
        by_label.setdefault((template.label, template.habit), []).append(Likeness(gap, glimpse, (template,)))
    likes = []
    for (label, habit), own in by_label.items():
        if habit or (count := min(stock.counts[label], POOLED)) == 1:
            likes.append(own[0])
            continue
        own, far = own[:count], 2 * own[0].unlike
        gap = math.prod([min(like.unlike, far) for like in own]) * far ** (count - len(own))
        templates = tuple([like.templates[0] for like in own])
        glimpse = max([like.glimpse for like in own])
        likes.append(Likeness(gap ** (1 / count), glimpse, templates, stock.scatter(templates[0])))
    return likes
