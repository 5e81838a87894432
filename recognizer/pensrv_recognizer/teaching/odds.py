"""How likely it is that some strokes are a symbol that they resemble, and not what the board takes them for."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from ..boards.marks import Mark, describe
from ..boards.reader import Reader
from ..model import Model
from .templates import Opinion, Stock, Template, opinion

POOLED = 3  # examples of a label whose unlikeness is averaged
SUREST = 9.0  # log odds
# How much it means that the networks are sure of a label. Most symbols pass for one of the loose ones.
FIRMNESS = {"unknown": 0.0, "none": 0.0, "text": 0.0, "complex": 0.3, "curve": 0.3, "polyline": 0.5}


class Likeness(NamedTuple):
    """How some ink resembles one label's examples."""

    unlike: float
    templates: tuple[Template, ...]  # the nearest first


@dataclass(slots=True, eq=False)
class Match:
    marks: tuple[Mark, ...]  # in drawing order
    size: float  # in pixels
    likes: list[Likeness]  # the nearest first
    chances: dict[str, float] = field(default_factory=dict)  # of the labels
    odds: float = -math.inf  # the log odds that it is any of them
    sure: float = 1.0  # the chance that no overlapping match is right instead


class Clues(NamedTuple):
    bias: float
    unlike: float
    resized: float
    shrunk: float
    company: float
    joined: float
    broken: float
    worded: float
    written: float
    several: float
    recount: float
    examples: float
    conflict: float
    agree: float


WEIGHTS = Clues(-9, -5, -0.5, -1, -1.5, -2, -3, -3, 0, 0, -1, 0, -5, 0)


def pooled(hits: list[tuple[float, Template]], stock: Stock) -> list[Likeness]:
    """Each label's unlikeness is that of its nearest example, raised a little if its next ones are far."""
    by_label: dict[tuple[str, bool], list[tuple[float, Template]]] = {}
    for hit in sorted(hits, key=lambda hit: hit[0]):
        by_label.setdefault((hit[1].label, hit[1].habit), []).append(hit)
    likes = []
    for key, own in by_label.items():
        count, most = min(stock.counts[key], POOLED), 2 * own[0][0] + 1e-6
        gaps = ([min(gap + 1e-6, most) for gap, _ in own] + [most] * count)[:count]
        likes.append(Likeness(math.prod(gaps) ** (1 / count), tuple([template for _, template in own[:count]])))
    return sorted(likes, key=lambda like: like.unlike)


def own_opinion(marks: tuple[Mark, ...], model: Model) -> Opinion:
    """What the board makes of these strokes, if it takes them for one shape."""
    first = marks[0]
    if first.group and first.group.marks == marks:
        return opinion(model["group"], first.group.chances)
    if first.group or len(marks) > 1:
        return {}
    if first.chances is None:
        first.chances = model["stroke"](describe(first.drawing))
    return opinion(model["stroke"], first.chances)


def clues(match: Match, like: Likeness, model: Model) -> Clues:
    marks, template = match.marks, like.templates[0]
    company = joined = broken = worded = written = 0.0
    for mark in marks:
        company = company or any(other not in marks for other in (*mark.earlier, *mark.later))
        joined = max([joined, *[link for other, link in mark.links.items() if other not in marks]])
        words = [chance * (other.text or 0) for other, chance in mark.spaces.items() if other not in marks]
        worded = max(worded, max(words, default=0) * (mark.text or 0))
        written += (mark.text or 0) / len(marks)
        if mark.group and any(other not in marks for other in mark.group.marks):
            broken = max(broken, mark.sure * mark.group.valid)
    conflict = agree = 0.0
    theirs = [each.opinion(model) for each in like.templates]
    for label, chance in own_opinion(marks, model).items():
        shared = 1.0 if label == template.label else max([each.get(label, 0.0) for each in theirs])
        conflict += FIRMNESS.get(label, 1.0) * chance * (1 - shared**0.25)
        agree += math.sqrt(chance * shared)
    ratio = math.log((match.size + 5) / (template.size + 5))
    return Clues(
        1.0,
        math.log(like.unlike + 0.01),
        abs(ratio) * company,
        max(-ratio, 0) * written * company,
        company,
        joined,
        broken,
        worded,
        written * company,
        len(marks) > 1,
        abs(math.log(len(marks) / len(template.drawings))),
        len(like.templates) > 1,
        conflict,
        agree,
    )


def weigh(match: Match, model: Model, reader: Reader) -> bool:
    """Bring a match's chances up to date with the board around it, and tell whether they changed."""
    odds = [math.sumprod(WEIGHTS, clues(match, like, model)) for like in match.likes]
    best, before, match.chances = max(odds), match.chances, {}
    shares = [math.exp(each - best) for each in odds]
    scale = 1 / (1 + math.exp(-min(best, SUREST))) / sum(shares)
    for like, share in zip(match.likes, shares):
        if reader.allows(label := like.templates[0].label):
            match.chances[label] = match.chances.get(label, 0.0) + share * scale
    total = sum(match.chances.values())
    match.odds = math.log(total / (1 - total)) if total else -math.inf
    return before != match.chances
