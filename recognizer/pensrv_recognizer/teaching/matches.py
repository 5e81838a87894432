"""Sets of strokes that resemble examples."""

import math
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from pensrv_protocol.results import Interpretation

from ..boards.marks import Mark
from .templates import Stock, Template

POOLED = 3  # examples of a label whose unlikeness is averaged

_gap = itemgetter(4)


class Likeness(NamedTuple):
    """How some ink resembles one label's examples."""

    unlike: float
    glimpse: float  # the likeness at a glance
    templates: tuple[Template, ...]  # the nearest first


@dataclass(slots=True, eq=False)
class Match:
    marks: tuple[Mark, ...]  # in drawing order
    size: float  # in pixels
    ink: float  # their length, as a multiple of that
    likes: list[Likeness]  # the nearest first
    chances: dict[str, float] = field(default_factory=dict)  # of the labels
    odds: float = -math.inf  # the log odds that it is any of them
    sure: float = 1.0  # the chance that no overlapping match is right instead
    company: bool = False  # whether other ink was near when it was last weighed
    read: list[Interpretation] | None = None  # kept while it wins and nothing that they rest on changes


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
        likes.append(Likeness(gap ** (1 / count), max([like.glimpse for like in own]), templates))
    return likes
