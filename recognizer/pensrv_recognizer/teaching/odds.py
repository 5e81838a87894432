"""How likely it is that some strokes are what they resemble, and not what the board takes them for.

Each figure is in log odds. Those for symbols began as two logistic regressions, on ink by itself and on ink among
diagrams, arrows and writing. Those for habits are set by hand.
"""

import math
from typing import NamedTuple

from ..boards.candidates import features_of
from ..boards.graph import Graph
from ..boards.items import CONNECTORS
from ..boards.marks import Mark, chances_of
from ..boards.reader import Reader
from ..kernels.examples.search import closeness
from ..model import Model
from .matches import Likeness, Match, Setting, setting_of
from .templates import Opinion, opinion

SUREST, FAINTEST = 9.0, -2.5
BETWEEN = 30.0  # between labels, unlikeness counts this much more than against the board
# How much it means that the networks are sure of a label. Most symbols pass for one of the loose ones.
FIRMNESS = {"unknown": 0.0, "none": 0.0, "text": 0.5, "complex": 0.3, "curve": 0.3, "polyline": 0.5}
SPECK = 30.0  # pixels; smaller ink has little form, to the matcher or to the networks
RARE = 0.002  # the least chance that the networks are taken to give a label


class Weights(NamedTuple):
    """Of the clues that count both for ink by itself and for ink among other ink."""

    base: float
    unlike: float
    glimpse: float
    bulk: float  # another amount of ink
    resized: float
    recounted: float  # another number of strokes
    scatter: float
    usual: float  # the scatter that says nothing
    agreeing: float  # the networks see the same in the ink as in the example


ALONE = Weights(-4.0, -26, -3.2, -0.7, -0.3, -0.3, 3.3, 0.13, 2.3)
AMONG = Weights(4.0, -42, -1.3, -3.2, -3.1, -1.5, 2.5, 0.1, 1.0)


def _resized(match: Match, like: Likeness) -> float:
    return abs(math.log((match.size + 5) / (like.templates[0].size + 5)))


def _form(match: Match, like: Likeness, company: bool, breadth: int) -> float:
    """The odds of a symbol by its likeness alone. `breadth` is how many are taught."""
    weights, nearest = AMONG if company else ALONE, like.templates[0]
    odds = (
        weights.base
        + weights.unlike * like.unlike
        + weights.glimpse * math.log(1.02 - min(like.glimpse, 1))
        + weights.bulk * min([abs(math.log(match.ink / each.ink)) for each in like.templates])
        + weights.resized * (resized := _resized(match, like))
        + weights.recounted * (len(match.marks) != len(nearest.drawings))
    )
    if nearest.label == "dot":  # the one label that is a matter of size
        odds -= 10 * max(resized - 0.8, 0)
    if company:  # a plain mark is often there by chance, and an intricate one seldom
        return odds + 3.6 * math.log(min(max(nearest.ink, 1), 4))
    return odds + 1.6 * math.log(max(breadth, 1)) + 1.7 * (len(match.marks) > 1)


def _place(match: Match, setting: Setting) -> float:
    """What the ink around adds to the odds of any symbol. It moves in steps, so that a reading seldom changes."""
    if not setting.company:
        return -1.4 * setting.swallowed
    ties = setting.joined + 2.0 * setting.worded + 3.0 * setting.broken + 1.8 * setting.swallowed
    return round(1.1 * setting.written - ties - 4.5 * closeness(setting.gap, match.size))


def _leeway(like: Likeness, weights: Weights) -> float:
    """One who draws a symbol the same way each time is held to that. It does not decide between labels."""
    if like.scatter is None:
        return 0.0
    return weights.scatter * math.log(min(max(like.scatter + 0.02, 0.05), 0.2) / weights.usual)


class Judge:
    def __init__(self, model: Model, graph: Graph) -> None:
        self._model, self._graph = model, graph

    def weigh(self, match: Match, reader: Reader, breadth: int) -> bool:
        """Bring a match's chances up to date with the board around it, and tell whether they changed."""
        setting, before = setting_of(match, self._graph), match.chances
        if setting == match.setting:
            return False
        was, match.setting, match.read = match.setting, setting, None
        weights, place = AMONG if setting.company else ALONE, _place(match, setting)
        if not was or was.company != setting.company:
            match.forms = [_form(match, like, setting.company, breadth) for like in match.likes]
        elif was.group is setting.group and place == match.place and not match.habitual:
            return False
        match.place = place
        odds = [
            self._habit(match, like, setting)
            if like.templates[0].habit
            else self._symbol(match, like, weights, form + place)
            for like, form in zip(match.likes, match.forms)
        ]
        match.chances, match.odds = {}, -math.inf
        if (best := max(odds)) > FAINTEST:
            shares = [math.exp(each - best - BETWEEN * like.unlike) for like, each in zip(match.likes, odds)]
            best += _leeway(match.likes[odds.index(best)], weights)
            scale = 1 / (1 + math.exp(-min(best, SUREST))) / sum(shares)
            for like, share, each in zip(match.likes, shares, odds):
                if each > FAINTEST and reader.allows(label := like.templates[0].label):
                    match.chances[label] = match.chances.get(label, 0.0) + share * scale
            if total := sum(match.chances.values()):
                match.odds = math.log(total / (1 - total))
        return before != match.chances

    def _symbol(self, match: Match, like: Likeness, weights: Weights, odds: float) -> float:
        """A built-in shape keeps its name against a symbol that only looks like it, but not against one that is it."""
        if odds + weights.agreeing < FAINTEST:
            return -math.inf
        for label, chance in self._shown(match.marks).items():
            if chance > 0.01:
                theirs = [each.opinion(self._model).get(label, 0.0) for each in like.templates]
                shared = 1.0 if label == like.templates[0].label else max(theirs)
                odds += weights.agreeing * math.sqrt(chance * shared)
                odds -= 5.5 * FIRMNESS.get(label, 1.0) * chance * (1 - shared**0.25)
        return odds

    def _habit(self, match: Match, like: Likeness, setting: Setting) -> float:
        """A correction tips what was in doubt. Only its near copy overrules what the board is sure of."""
        marks, example = match.marks, like.templates[0]
        formed = min(match.size / SPECK, 1.0) ** 2
        odds = (
            6.0
            - (20 + 40 * formed) * like.unlike
            - (0.7 if example.label in CONNECTORS else 1.5) * _resized(match, like)
            - 0.7 * (len(marks) != len(example.drawings))
            - 3.0 * (setting.worded + setting.broken)
        )
        if odds < FAINTEST:
            return -math.inf
        shown, theirs = self._shown(marks), example.opinion(self._model)
        sure, firm = setting.written if setting.lettered else setting.sure, 1.0
        if shown and setting.lettered:
            firm = FIRMNESS["text"]
        elif shown:
            label = max(shown, key=shown.__getitem__)
            sure, firm = sure * shown[label], FIRMNESS.get(label, 1.0)
            # The same loose reading as the example had is the very error that was corrected.
            firm *= formed * (1.0 if firm == 1 else 1 - 0.5 * theirs.get(label, 0.0))
        chance = (shown or self._as_one(marks)).get(example.label, 0.0) + RARE
        against = 0.5 * math.log((sure + 0.01) / (1.01 - sure)) - math.log(chance)
        odds -= 6.0 * setting.joined * (1.0 if setting.lettered else max(firm, 1 - setting.sure))
        odds -= against * firm * (1.0 if setting.company else 0.4)
        return odds + 0.5 * formed * min(math.log(chance / (theirs.get(example.label, 0.0) + RARE)), 0.0)

    def _as_one(self, marks: tuple[Mark, ...]) -> Opinion:
        """What the networks make of these strokes as one shape."""
        first = marks[0]
        if len(marks) > 1:
            known = first.group.chances if first.group and first.group.marks == marks else None
            network = self._model["group"]
            return opinion(network, network(features_of(self._graph, marks)) if known is None else known)
        return opinion(self._model["stroke"], chances_of(first, self._model["stroke"]))

    def _shown(self, marks: tuple[Mark, ...]) -> Opinion:
        """The same, if the board does take them for one shape."""
        group = marks[0].group
        return self._as_one(marks) if (group.marks == marks if group else len(marks) == 1) else {}
