"""Which strokes of a board match a profile's examples. It reads the board's own choices, and never changes them."""

from collections.abc import Generator, Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from pensrv_protocol.results import Interpretation

from ..boards.clusters import Cluster, Clusters
from ..boards.graph import Graph
from ..boards.marks import Mark
from ..boards.partition import best_partition
from ..boards.reader import Reader
from ..fits.drawing import Drawing
from ..kernels.layout import N_ROLES
from ..model import Model
from ..ranking import LEAST
from .finder import Finder
from .matches import Match, setting_of
from .odds import Judge
from .templates import Stock

WHOLE = 4.0  # log odds, for each further stroke up to the fourth
TRUST = 0.995  # even a perfect likeness may be chance
STRAY = 0.6  # a part outdoes its whole if it is likelier, and has under this share of its unlikeness
LEVELS, MOST_RIVALS = (0.0, 3.0, 6.0), 60


def _gain(match: Match) -> float:
    """Each stroke earns its match's odds, and more in a larger one: a symbol beats the symbols that are its parts."""
    count = len(match.marks)
    return count * (match.odds + WHOLE * min(count - 1, 3)) / 2


def _outdoes(part: Match, whole: Match) -> bool:
    """Whether a part of some strokes is a better copy of the same symbol: then the rest is a stray, such as a wire."""
    inner, outer = part.likes[0], whole.likes[0]
    same = inner.templates[0].label == outer.templates[0].label and not outer.templates[0].habit
    return same and inner.unlike < STRAY * outer.unlike and part.odds > whole.odds


class Tutor:
    """Each stroke proposes the matches that it would complete. The likely ones then compete for their strokes."""

    def __init__(self, model: Model, graph: Graph, stock: Stock, marks: Iterable[Mark]) -> None:
        self.taken: dict[Mark, Match] = {}  # by each stroke of the matches that won
        self.matched: dict[Mark, dict[Match, None]] = {}  # by each stroke of every match
        self.moved: set[Mark] = set()  # strokes with another role, group or neighbour
        self.stock = stock  # `settle` follows it
        self._model, self._graph = model, graph
        self._finder, self._judge = Finder(graph, stock), Judge(model, graph)
        self._proposed: dict[Mark, dict[Cluster, Match]] = {}
        self._rivals = Clusters(self._tied, LEVELS, MOST_RIVALS)
        self._stale = set(marks)

    def doubt(self) -> None:
        """Weigh every match again, as when other labels are allowed."""
        self._stale.update(self._proposed)

    def stir(self, mark: Mark, ends: Iterable[Mark]) -> None:
        """Note that a stroke has come, has gone or has other pairs. `ends` are the earlier ones that it had."""
        self._stale.update((mark,), self._finder.watchers(mark))
        self.moved.update((mark,), ends, mark.links, mark.spaces)
        for slot, other in enumerate(mark.earlier):
            for match in self.matched.get(other, ()):
                # Once there is company, new ink only lowers the odds, and only if it is the nearest.
                was = match.setting
                settled = was and was.company and other.later[-1] is mark
                if not settled or (was and match.chances and self._graph.gap(mark, slot) < was.gap):
                    self.moved.add(other)

    def settle(self, reader: Reader) -> Generator[None, None, set[Mark]]:
        """Follow what was stirred or `moved`. Gives the strokes that must be read again."""
        changed, unweighed = set[Mark](), set[Match]()
        if self.stock is not self._finder.stock:
            yield from self._restock()
        while self._stale:
            self._renew(self._stale.pop(), changed, unweighed)
            yield
        for mark in self.matched.keys() & self.moved:
            unweighed.update(self.matched[mark])
        self.moved.clear()
        for match in unweighed:
            if self._judge.weigh(match, reader, self.stock.breadth):
                changed.update(match.marks)
            yield
        for mark in changed:
            self.taken.pop(mark, None)
        for rivals, level in self._rivals.refresh(changed) if changed else ():
            changed.update(rivals)
            self._choose(rivals, level)
            yield
        return changed

    def read(self, match: Match, reader: Reader) -> list[Interpretation]:
        """The interpretations of a match that won. What the board would have said comes after its labels."""
        if match.read:
            return match.read
        first, marks, setting = match.marks[0], match.marks, match.setting or setting_of(match, self._graph)
        if first.group and first.group.marks == marks:
            found = reader.group(first.group, setting.sure, self._graph)
        elif len(marks) == 1:
            found = reader.stroke(first, setting.sure)
        else:
            found = reader.word(marks) if setting.lettered else []
        match.read = self._mixed(match, match.sure, found, reader)
        return match.read

    def beside(self, marks: Cluster, found: list[Interpretation], reader: Reader) -> list[Interpretation]:
        """The board's own interpretations, with those of a match that lost as alternatives."""
        match = self._proposed[marks[-1]].get(marks) if marks[-1] in self._proposed else None
        return self._mixed(match, 1.0, found, reader) if match and match.chances and match.odds <= 0 else found

    def guess(self, drawing: Drawing, found: list[Interpretation], reader: Reader) -> list[Interpretation]:
        """As `beside`, for a stroke that is on no board."""
        graph, mark = Graph(), Mark("", 0, None, drawing)
        graph.add(mark, np.zeros(N_ROLES, np.float32))
        graph.pair(mark, self._model["pair"])
        for match in Finder(graph, self.stock).find(mark):
            Judge(self._model, graph).weigh(match, reader, self.stock.breadth)
            return self._mixed(match, 1.0, found, reader) if match.chances else found
        return found

    def _mixed(self, match: Match, sure: float, found: list[Interpretation], reader: Reader) -> list[Interpretation]:
        chances = {label: chance * TRUST for label, chance in match.chances.items()}
        rest, known = 1 - sum(chances.values()), {each.label: each for each in found}
        for each in found:
            chances[each.label] = chances.get(each.label, 0.0) + rest * each.confidence
        ranked = [
            replace(
                known.get(label) or reader.named(match.marks, label, self._graph),
                confidence=int(chances[label] * sure * 9999.9) / 10_000,
            )
            for label, least in zip(sorted(chances, key=chances.__getitem__, reverse=True), LEAST)
            if chances[label] >= least
        ]
        return ranked or [Interpretation("unknown", 0.0)]

    def _restock(self) -> Iterator[None]:
        widened = self.stock.breadth != self._finder.stock.breadth
        changed = set(self.stock.templates).symmetric_difference(self._finder.stock.templates)
        for marks in self._finder.restock(self.stock, changed):
            self._stale.update(marks)
            yield
        labels = {template.label for template in changed}  # these now pool another number of examples
        for mark, matches in self._proposed.items():
            if any(like.templates[0].label in labels for match in matches.values() for like in match.likes):
                self._stale.add(mark)
            for match in matches.values() if widened else ():
                if match.setting and not match.setting.company:
                    match.setting = None
                    self.moved.add(mark)
            yield

    def _renew(self, mark: Mark, changed: set[Mark], unweighed: set[Match]) -> None:
        """Replace a stroke's matches, or drop them if it has left."""
        old, new = self._proposed.pop(mark, {}), {}
        for match in self._finder.find(mark):
            if match.marks in old and old[match.marks].likes == match.likes:
                match = old.pop(match.marks)
                match.setting = None  # its pairs may be new
            else:
                for member in match.marks:
                    self.matched.setdefault(member, {})[match] = None
            new[match.marks] = match
            unweighed.add(match)
        if new:
            self._proposed[mark] = new
        for match in old.values():
            changed.update(match.marks if match.chances else ())
            for member in match.marks:
                del self.matched[member][match]
                if not self.matched[member]:
                    del self.matched[member]

    def _tied(self, mark: Mark, level: float, seen: set[object]) -> list[Mark]:
        return [other for match in self.matched.get(mark, ()) if match.odds > level for other in match.marks]

    def _choose(self, rivals: Cluster, level: float) -> None:
        bits = {mark: 1 << i for i, mark in enumerate(rivals)}
        matches = {
            sum([bits[member] for member in match.marks]): match
            for mark in rivals
            if mark in self._proposed
            for match in self._proposed[mark].values()
            if match.odds > level
        }
        for mark in rivals:
            self.taken.pop(mark, None)
        matches = {
            mask: match
            for mask, match in matches.items()
            if not any(part & mask == part and _outdoes(other, match) for part, other in matches.items())
        }
        gains = [(mask, _gain(match)) for mask, match in matches.items()]
        for mask, sure in best_partition(len(rivals), gains) if len(gains) > 1 else dict.fromkeys(matches, 1.0).items():
            if match := matches.get(mask):
                if match.sure != (sure := min(round(sure, 2), 1.0)):
                    match.sure, match.read = sure, None
                self.taken.update(dict.fromkeys(match.marks, match))
