"""Searching a profile from each stroke, and knowing which searches an edit or a new example may change."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from ..boards.graph import Graph
from ..boards.index import FAR, Index
from ..boards.marks import Mark, by_order
from ..kernels.examples.search import HIT, SHORTLIST, TRACE, search
from .matches import Match, pooled
from .templates import Stock, Template

PAGE = 64  # strokes whose traces are kept, and compared with new examples, together
MOST_NEWS = 64  # views of examples; after more changes than this, every stroke is searched again

_ink = itemgetter(0, 1, 2)


class Finder:
    def __init__(self, graph: Graph, stock: Stock) -> None:
        self.stock, self._graph = stock, graph
        self._watching: Index[Mark] = Index()  # where each stroke looked for earlier ones
        self._rows: dict[Mark, int] = {}
        self._latest = -FAR
        self._allot()

    def _allot(self) -> None:
        self._hits, self._chain = np.empty((self.stock.chain * SHORTLIST, HIT)), np.empty(self.stock.chain, np.int64)
        self._traces: list[NDArray[np.int32]] = []

    def watchers(self, mark: Mark) -> list[Mark]:
        """The later strokes whose searches may depend on this one."""
        return self._watching.find(mark.box, above=mark.order) if mark.order < self._latest else []

    def restock(self, stock: Stock, changed: set[Template]) -> Iterator[list[Mark]]:
        """Search other examples from now on. Gives, in batches, the strokes that may list the `changed` ones."""
        before, self.stock = self.stock, stock
        if stock.chain != before.chain or sum([len(template.glances) for template in changed]) > MOST_NEWS:
            self._allot()
            yield list(self._rows)
        elif changed:
            news = np.concatenate([template.glances for template in changed]).T
            for number, page in enumerate(self._traces):
                traces = page.view(np.uint8)
                pictures, least = traces[..., :-4].astype(np.float32), traces[..., -4:].view(np.int32)
                near = ((pictures @ news[: pictures.shape[2]] >= least) & (least > 0)).any((1, 2))
                marks = map(self._watching.things.get, (number * PAGE + np.flatnonzero(near)).tolist())
                yield [mark for mark in marks if mark]

    def find(self, mark: Mark) -> list[Match]:
        """The matches that a stroke completes; none if it has left the board."""
        if mark in self._rows:
            self._watching.remove(self._rows.pop(mark))
        if mark.row < 0:
            return []
        page, slot = divmod(self._watching.vacancy(), PAGE)
        while len(self._traces) <= page:
            self._traces.append(np.zeros((PAGE, self.stock.chain, TRACE), np.int32))
        graph, stock, chain = self._graph, self.stock, self._chain
        chain[0] = mark.row
        ink = graph.points, graph.traits, graph.edges, graph.earlier, *graph.index.arrays
        count, low, high = search(
            self._hits,
            chain,
            self._traces[page][slot],
            1 / mark.drawing.zoom,
            *ink,
            stock.clouds,
            stock.glances,
            stock.sizes,
        )
        self._rows[mark] = self._watching.add(mark, (low, high), mark.order)
        self._latest, matches = max(self._latest, mark.order), []
        for (strokes, size, length), hits in groupby(self._hits[:count].tolist(), key=_ink) if count else ():
            rows = chain[: int(strokes)].copy()
            marks = tuple(sorted([graph.index.things[row] for row in rows.tolist()], key=by_order))
            if not any(member.pin for member in marks):
                matches.append(Match(marks, rows, size, length, pooled(list(hits), stock)))
        return matches
