"""How likely it is that some strokes are what they resemble, and not what the board takes them for.

Each figure is in log odds. Those for symbols began as a logistic regression on taught ink, alone and among diagrams
and writing. Those for habits are set by hand.
"""

import math

from ..boards.candidates import features_of
from ..boards.graph import Graph
from ..boards.items import CONNECTORS
from ..boards.marks import Mark, describe
from ..boards.reader import Reader
from ..model import Model
from .matches import Likeness, Match, Setting, setting_of
from .templates import Opinion, opinion

SUREST, FAINTEST = 9.0, -3.5
AGREEING = 4.0  # when the networks see the same in the ink as in the example
# How much it means that the networks are sure of a label. Most symbols pass for one of the loose ones.
FIRMNESS = {"unknown": 0.0, "none": 0.0, "text": 0.5, "complex": 0.3, "curve": 0.3, "polyline": 0.5}
SPECK = 30.0  # pixels; smaller ink has little form, to the matcher or to the networks
RARE = 0.002  # the least chance that the networks are taken to give a label


def _resized(match: Match, like: Likeness) -> float:
    return abs(math.log((match.size + 5) / (like.templates[0].size + 5)))


class Judge:
    def __init__(self, model: Model, graph: Graph) -> None:
        self._model, self._graph = model, graph

    def weigh(self, match: Match, reader: Reader) -> bool:
        """Bring a match's chances up to date with the board around it, and tell whether they changed."""
        setting, before = setting_of(match.marks), match.chances
        if setting == match.setting:
            return False
        match.setting, match.read = setting, None
        odds = [
            (self._habit if like.templates[0].habit else self._symbol)(match, like, setting) for like in match.likes
        ]
        match.chances, match.odds = {}, -math.inf
        if (best := max(odds)) > FAINTEST:
            shares = [math.exp(each - best) for each in odds]
            scale = 1 / (1 + math.exp(-min(best, SUREST))) / sum(shares)
            for like, share, each in zip(match.likes, shares, odds):
                if each > FAINTEST and reader.allows(label := like.templates[0].label):
                    match.chances[label] = match.chances.get(label, 0.0) + share * scale
            if total := sum(match.chances.values()):
                match.odds = math.log(total / (1 - total))
        return before != match.chances

    def _symbol(self, match: Match, like: Likeness, setting: Setting) -> float:
        company, joined, worded, broken, swallowed, written, *_ = setting
        nearest = like.templates[0]
        odds = (
            2.5
            - (85 if company else 27) * like.unlike
            - 1.4 * math.log(1.02 - min(like.glimpse, 1))
            - 5.0 * min([abs(math.log(match.ink / each.ink)) for each in like.templates])
            - 1.3 * _resized(match, like)
            - 0.5 * (len(match.marks) != len(nearest.drawings))
            + 2.3 * (len(match.marks) > 1)
            + (1.3 * written - 2.0 * swallowed) * company
            - (4.5 * joined + 5.0 * worded + 6.0 * broken)
        )
        if odds + AGREEING < FAINTEST:
            return -math.inf
        # A built-in shape keeps its name against a symbol that only looks like it, but not against one that is it.
        theirs = [each.opinion(self._model) for each in like.templates]
        for label, chance in self._shown(match.marks).items():
            if chance > 0.01:
                shared = 1.0 if label == nearest.label else max([each.get(label, 0.0) for each in theirs])
                odds += AGREEING * math.sqrt(chance * shared)
                odds -= 5.0 * FIRMNESS.get(label, 1.0) * chance * (1 - shared**0.25)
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
        if first.chances is None:
            first.chances = self._model["stroke"](describe(first.drawing))
        return opinion(self._model["stroke"], first.chances)

    def _shown(self, marks: tuple[Mark, ...]) -> Opinion:
        """The same, if the board does take them for one shape."""
        group = marks[0].group
        return self._as_one(marks) if (group.marks == marks if group else len(marks) == 1) else {}
