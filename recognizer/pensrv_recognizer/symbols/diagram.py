"""A board's symbols. Each change is followed by reading a bounded window around it again."""

from collections.abc import Iterable, Iterator

import numpy as np

from pensrv_protocol.results import Interpretation

from ..boards.marks import Mark
from ..kernels.compiler import Indexes
from .domain import Domain
from .evidence import Evidence, shape_of
from .published import Published
from .sheet import Guess, Method, Sheet
from .traces import Symbol, Trace, runs_of
from .windows import Window, Windows

STEADY = 0.02  # a confidence that moves by less is not worth an update


class Diagram:
    def __init__(self, domain: Domain, evidence: Evidence, published: Published) -> None:
        self.domain, self._evidence, self._published = domain, evidence, published
        self._labels = (*domain.vocabulary.labels, "unknown")
        self._traces: dict[Mark, Trace] = {}
        self._windows = Windows(domain.vocabulary.unit, self._mates)
        self._stirred: dict[Trace, None] = {}  # the strokes, present or not, whose surroundings must be read
        self._claimed: dict[str, dict[Trace, None]] = {}  # by the correction's key
        self._reclaimed: dict[str, None] = {}

    def add(self, mark: Mark) -> None:
        trace = self._traces[mark] = Trace(mark, self.domain.vocabulary.unit)
        self._windows.add(trace)
        self._stirred[trace] = None
        for claim in mark.claims:
            self._claimed.setdefault(claim.key, {})[trace] = self._reclaimed[claim.key] = None

    def remove(self, mark: Mark) -> None:
        if trace := self._traces.pop(mark, None):
            self._windows.remove(trace)
            self._stirred[trace] = None
            for symbol in _symbols_in([trace]):
                self._drop(symbol)
                self._stirred.update({other: None for other, _, _ in symbol.runs})
            for claim in mark.claims:
                self._claimed[claim.key].pop(trace, None)
                self._reclaimed[claim.key] = None

    def stir(self, mark: Mark) -> None:
        """Note that a stroke is now in another shape."""
        if trace := self._traces.get(mark):
            self._stirred[trace] = None

    def settle(self) -> Iterator[None]:
        reclaimed, self._reclaimed = self._reclaimed, {}
        for key in reclaimed:
            self._pin(key)
            yield
        stirred, self._stirred = self._stirred, {}
        if method := self.domain.method:
            # The latest goes first: at a pen-up, its window holds the others.
            for trace in sorted(stirred, key=lambda trace: -trace.mark.order):
                if trace in stirred:
                    window = self._windows.beside(trace) if method.by_order else self._windows.around(trace)
                    yield
                    self._read(window, method)
                    for read in window[0]:
                        stirred.pop(read, None)
                    yield

    def _mates(self, trace: Trace) -> list[Trace]:
        found = [other for symbol in _symbols_in([trace]) if not symbol.pinned for other, _, _ in symbol.runs]
        return found + [self._traces[mark] for mark in (trace.mark.group.marks if trace.mark.group else ())]

    def _pin(self, key: str) -> None:
        traces = sorted(self._claimed[key], key=lambda trace: trace.mark.order)
        claims = {(trace, i): c for trace in traces for i, c in enumerate(trace.claims) if c and c.key == key}
        if claims:
            label = next(iter(claims.values())).label
            self._place(Symbol(tuple(runs_of(list(claims))), [Interpretation(label, 1.0)], pinned=True))
        else:
            del self._claimed[key]

    def _read(self, window: Window, method: Method) -> None:
        opened, seen = window
        # A symbol that reaches out of the window stays as it is.
        loosened = [s for s in _symbols_in(opened) if not s.pinned and all(run[0] in opened for run in s.runs)]
        numbers: dict[Symbol | None, int] = {symbol: i for i, symbol in enumerate(loosened)} | {None: -1}
        symbols = np.array([numbers.get(s, -2) if t in opened else -2 for t in seen for s in t.owners], np.int64)
        if not (symbols > -2).any():
            return
        places = [(trace, i) for trace in seen for i in range(len(trace.owners))]
        for guess in method.read(self._sheet(seen, symbols)):
            runs = tuple(runs_of([places[i] for i in guess.segments]))
            self._place(Symbol(runs, self._ranked(guess)))

    def _sheet(self, traces: list[Trace], symbols: Indexes) -> Sheet:
        counts, numbers = [len(trace.owners) for trace in traces], dict[object, int]()
        strokes = np.repeat(np.arange(len(traces)), counts)
        scale = traces[-1].mark.drawing.zoom / self.domain.vocabulary.unit
        corners = (np.concatenate([trace.corners for trace in traces]) - traces[-1].corners[0]) * scale
        firsts = np.arange(len(strokes)) + strokes
        shapes = np.array([numbers.setdefault(shape_of(trace.mark), len(numbers)) for trace in traces])[strokes]
        evidence = np.array([self._evidence(trace.mark) for trace in traces])[strokes]
        return Sheet(corners[firsts], corners[firsts + 1], strokes, shapes, evidence, symbols > -2, symbols.clip(-1))

    def _ranked(self, guess: Guess) -> list[Interpretation]:
        chances = sorted(zip(guess.chances.tolist(), self._labels), reverse=True)
        return self.domain.calibrations[chances[0][1] in self.domain.vocabulary.loose].ranked(chances)

    def _place(self, symbol: Symbol) -> None:
        """Put a symbol in place of those that had any of its ink."""
        trace, first, _ = symbol.runs[0]
        old = trace.owners[first]
        if old and (old.runs, old.label) == (symbol.runs, symbol.label):
            if abs(old.interpretations[0].confidence - symbol.interpretations[0].confidence) > STEADY:
                old.interpretations = symbol.interpretations
                self._published.reranked(old)
            return
        for trace, first, after in symbol.runs:
            for segment in range(first, after):
                if other := trace.owners[segment]:
                    self._drop(other)
            trace.owners[first:after] = [symbol] * (after - first)
        self._published.add(symbol)

    def _drop(self, symbol: Symbol) -> None:
        for trace, first, after in symbol.runs:
            trace.owners[first:after] = [None] * (after - first)
        self._published.remove(symbol)


def _symbols_in(traces: Iterable[Trace]) -> list[Symbol]:
    return [symbol for symbol in dict.fromkeys([owner for trace in traces for owner in trace.owners]) if symbol]
