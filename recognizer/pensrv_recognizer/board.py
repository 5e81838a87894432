"""A board: strokes go in and out, and its shapes follow."""

from collections.abc import Collection, Iterator
from pathlib import Path

from pensrv_protocol.ink import Stroke
from pensrv_protocol.results import Interpretation, Shape

from .boards.candidates import Candidates, reweigh
from .boards.clusters import Cluster, Clusters
from .boards.graph import Graph, cast
from .boards.marks import MOST_STROKES, Claim, Group, Mark, Pin, by_order, look_at
from .boards.reader import Reader
from .boards.scratch import passes, scratched
from .boards.shapes import Shapes, shape_id
from .kernels.layout import N_ROLES
from .kernels.plane import bounds
from .model import load
from .symbols.domain import Domain
from .symbols.layer import Layer
from .teaching.profile import Profile
from .teaching.tutor import Tutor
from .tidying import tidied

__all__ = ["Board", "Claim", "Pin", "warm_up"]

GAIN_LEVELS = (-4.0, 0.0, 3.0, 6.0)
SPACE_LEVELS = (0.4, 0.9, 0.99)
MOST_IN_WORD = 60
BATCH = 64  # strokes whose roles are read in one step


class Board:
    """Edit with `put`, `remove`, `limit`, `tidy`, `use` and `adapt`; exhaust `settle`; then read the results.

    The shapes depend only on the strokes that are present, their relative order, their pins and the profile. The
    symbols also depend on the order of the edits, and on when `settle` ran.
    """

    def __init__(self, labels: Collection[str] | None = None, model: Path | None = None) -> None:
        self._model = load(model)
        self._reader = Reader(self._model, labels)
        self.marks: dict[str, Mark] = {}
        self._graph = Graph()
        self._candidates = Candidates(self._graph, self._model["group"])
        self._tangles = Clusters(self._candidates.rivals, GAIN_LEVELS, MOST_STROKES + 16)
        self._words = Clusters(self._letters, SPACE_LEVELS, MOST_IN_WORD)
        self._written: dict[Mark, float] = {}  # the text strokes, and how sure it is that each is in no group
        self._pinned: dict[Pin, dict[Mark, None]] = {}
        self._shapes = Shapes()
        self.shapes = self._shapes.by_id
        self._unpaired: set[Mark] = set()  # strokes whose earlier neighbours may have changed
        self._unread: set[Mark] = set()
        self._layer: Layer | None = None
        self._tutor: Tutor | None = None

    @property
    def domain(self) -> Domain | None:
        return self._layer.domain if self._layer else None

    @property
    def symbols(self) -> dict[str, Shape]:
        return self._layer.published.by_id if self._layer else {}

    def put(self, id: str, stroke: Stroke, order: int, pin: Pin | None = None, claims: tuple[Claim, ...] = ()) -> None:
        """Add a stroke, or replace the one with this id. `order` is its own place in drawing order.

        The claims lie within its points, and do not overlap.
        """
        drawing, features = look_at(stroke)
        if id in self.marks:
            self.remove(id)
        mark = self.marks[id] = Mark(id, order, pin, drawing, len(stroke.x), claims)
        roles = self._model["solo"](features)
        if roles.item(0) < 0.3:  # what is likely text seldom needs reading as a shape
            mark.chances = self._model["stroke"](features)
        self._graph.add(mark, roles)
        self._unpaired.update((mark, *self._graph.after(mark)))
        if pin:
            self._pinned.setdefault(pin, {})[mark] = None
        if self._layer and self._layer.diagram:
            self._layer.diagram.add(mark)

    def remove(self, id: str) -> None:
        mark = self.marks.pop(id)
        self._unpaired.update((mark, *self._graph.after(mark)))
        self._graph.remove(mark)
        if mark.pin:
            del self._pinned[mark.pin][mark]
        if self._layer and self._layer.diagram:
            self._layer.diagram.remove(mark)

    def use(self, domain: Domain | None) -> None:
        """Read symbols with this domain, or with none."""
        if domain and not self._layer:
            self._layer = Layer(self._model)
        if self._layer:
            self._layer.domain = domain

    def adapt(self, profile: Profile | None) -> None:
        """Read with this profile's examples as they are now, or with none."""
        stock = profile.stock if profile else None
        if stock and self._tutor:
            self._tutor.stock = stock
        elif stock:
            self._tutor = Tutor(self._model, self._graph, stock, self.marks.values())
        elif self._tutor:
            self._unread.update(self._tutor.matched)
            self._tutor = None

    def limit(self, labels: Collection[str] | None) -> None:
        """Allow only these labels (and `unknown`), or all of them."""
        self._reader = Reader(self._model, labels)
        self._unread.update(self.marks.values())
        if self._tutor:
            self._tutor.doubt()

    def tidy(self, on: bool) -> None:
        """Whether shapes get a `tidy` form, as they do at first."""
        self._shapes.tidy(on)

    def changes(self) -> tuple[list[Shape], list[str]]:
        """The shapes that are new or changed, and the ids of those that are gone, since the last call."""
        return self._shapes.changes()

    def symbol_changes(self) -> tuple[list[Shape], list[str]]:
        """As `changes`, for the symbols."""
        return self._layer.published.changes() if self._layer else ([], [])

    def guess(self, stroke: Stroke) -> list[Interpretation]:
        """Read an unfinished stroke by itself. The board does not change."""
        drawing, features = look_at(stroke)
        found = self._reader.guess(drawing, features)
        return self._tutor.guess(drawing, found, self._reader) if self._tutor else found

    def scratched(self, stroke: Stroke) -> list[str]:
        """The ids of the strokes that this one scribbles out, if it is a scribble over ink."""
        turns = passes(look_at(stroke)[0].paths[0], stroke.zoom)
        if turns is None:
            return []
        return [
            mark.id for mark in scratched(turns, stroke.zoom, self._graph.index.find(bounds(turns), most=300)[::-1])
        ]

    def settle(self) -> Iterator[None]:
        """Bring the shapes up to date, yielding between small steps so that the caller can do other work."""
        # A pair also sees what was around its earlier stroke, so a change reaches one step further.
        paired = sorted(self._unpaired.union(*[mark.later for mark in self._unpaired]), key=by_order)
        self._unpaired = set()
        unread, self._unread = self._unread.union(paired), set()
        proposing, touched = set(paired), set(paired)
        spaced: set[Mark] = set()
        for mark in paired:
            ends, spaces = mark.earlier, list(mark.spaces)
            self._graph.pair(mark, self._model["pair"])
            touched.update(ends, mark.earlier)
            spaced.update(spaces, mark.spaces)
            proposing.update(self._candidates.readers((mark, *ends, *mark.earlier), mark.order))
            if self._tutor:
                self._tutor.stir(mark, ends)
            yield

        marks = [mark for mark in touched if mark.row >= 0]
        for start in range(0, len(marks), BATCH):
            batch = marks[start : start + BATCH]
            alone = len(batch) == 1 and not (batch[0].earlier or batch[0].later)  # then its roles count for nothing
            roles = [[0.0] * N_ROLES] if alone else self._model["role"].each(self._graph.role_features(batch)).tolist()
            recast = [mark for mark, chances in zip(batch, roles) if cast(mark, chances)]
            unread.update(recast)
            if self._tutor:
                self._tutor.moved.update(recast, *[mark.spaces for mark in recast])
            yield
        for mark in proposing:
            unread.update(self._candidates.renew(mark))
            yield
        yield from self._regroup(unread, spaced)
        for word, _ in self._words.refresh(spaced):
            if len(word) > 1:
                self._show(word, self._reader.word(word))
            elif word and word[0] in self._written:
                self._show(word, self._reader.stroke(word[0], self._written[word[0]]))
            yield
        yield from self._shapes.publish()
        if self._layer:
            yield from self._layer.settle(self.marks.values())
        del unread, proposing, touched, spaced
        while len(paired) > BATCH:  # freeing many erased strokes takes a while too
            del paired[-BATCH:]
            yield

    def _regroup(self, unread: set[Mark], spaced: set[Mark]) -> Iterator[None]:
        """Choose the best partition around these strokes. Text is left for later, in `spaced`."""
        for pin in {mark.pin for mark in unread if mark.pin}:
            self._read_pinned(pin)
            yield
        for mark in unread:
            if mark.row < 0:
                mark.group = None
                self._shapes.drop(mark)
                self._written.pop(mark, None)
                spaced.add(mark)
                yield
        for group in self._candidates.holding(unread):
            if reweigh(group):
                unread.update(group.marks)
            yield
        chosen = []
        for tangle, level in self._tangles.refresh(unread):
            pieces = self._candidates.choose(tangle, level)
            for piece, sure in pieces:
                whole, marks = (piece, piece.marks) if isinstance(piece, Group) else (None, (piece,))
                for mark in marks:
                    if mark.group is not whole or mark.sure != sure:
                        self._note_group(mark, whole, sure)
            chosen.append((tangle, level, pieces))
            yield
        if self._tutor:
            changed = yield from self._tutor.settle(self._reader)
            for tangle, _, _ in chosen if changed else ():
                changed.difference_update(tangle)
            for tangle, level in self._tangles.refresh(changed) if changed else ():
                chosen.append((tangle, level, self._candidates.choose(tangle, level)))
                yield
        while chosen:
            yield from self._read(*chosen.pop(), spaced)

    def _read(
        self, tangle: Cluster, level: float, pieces: list[tuple[Group | Mark, float]], spaced: set[Mark]
    ) -> Iterator[None]:
        """Make shapes of a tangle's pieces. If examples take some of its strokes, the others are divided again."""
        if self._tutor and not (taken := self._tutor.taken).keys().isdisjoint(tangle):
            for match in {taken[mark] for mark in tangle if mark in taken}:
                self._shapes.set(match.marks, self._tutor.read(match, self._reader))
                for mark in match.marks:
                    self._note_text(mark, None, spaced)
                yield
            pieces = self._candidates.choose(tuple([mark for mark in tangle if mark not in taken]), level)
        for piece, sure in pieces:
            if isinstance(piece, Group):
                self._show(piece.marks, self._reader.group(piece, sure, self._graph))
                for mark in piece.marks:
                    self._note_text(mark, None, spaced)
            elif not piece.pin:
                written = (piece.text or 0) > 0.5
                self._note_text(piece, sure if written else None, spaced)
                if not written:
                    self._show((piece,), self._reader.stroke(piece, sure))
            yield

    def _show(self, marks: Cluster, found: list[Interpretation]) -> None:
        self._shapes.set(marks, self._tutor.beside(marks, found, self._reader) if self._tutor else found)

    def _note_group(self, mark: Mark, group: Group | None, sure: float) -> None:
        if self._layer and self._layer.diagram and (mark.group and mark.group.marks) != (group and group.marks):
            self._layer.diagram.stir(mark)
        if self._tutor:
            self._tutor.moved.add(mark)
        mark.group, mark.sure = group, sure

    def _note_text(self, mark: Mark, sure: float | None, spaced: set[Mark]) -> None:
        if (sure is None) == (mark in self._written):
            spaced.update((mark,), mark.spaces)
        if sure is None:
            self._written.pop(mark, None)
        else:
            self._written[mark] = sure
            spaced.add(mark)

    def _read_pinned(self, pin: Pin) -> None:
        if not self._pinned.get(pin):
            self._pinned.pop(pin, None)
            return
        marks = tuple(sorted(self._pinned[pin], key=by_order))
        chances = self._candidates.score(marks[:MOST_STROKES]) if len(marks) > 1 else None
        self._shapes.set(marks, self._reader.pinned(marks, pin.label, chances))

    def _letters(self, mark: Mark, level: float, seen: set[object]) -> list[Mark]:
        if mark not in self._written:
            return []
        return [other for other, chance in mark.spaces.items() if chance > level and other in self._written]


def read_alone(stroke: Stroke, labels: Collection[str] | None = None) -> Shape:
    """What a board that holds only this stroke, with the id "0", makes of it; without the cost of a board."""
    drawing, features = look_at(stroke)
    found = Reader(load(), labels).guess(drawing, features)
    return Shape(shape_id("0"), ["0"], found, tidy=tidied(found[0], drawing))


def warm_up() -> None:
    """Load the model, and run each stage once. Importing this module has loaded, or compiled, the kernels."""
    board = Board()
    for order, (x, y) in enumerate((([0.0, 90.0], [0.0, 0.0]), ([75.0, 90.0, 75.0], [-9.0, 0.0, 9.0]))):
        board.put(str(order), Stroke(x, y), order)
    for _ in board.settle():
        pass
