"""A session's finished ink, and the board that reads it. Every edit is a list of changes to one map of strokes."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence

from msgspec.structs import asdict, replace

from pensrv.profiles.book import Lesson, checksum
from pensrv.sessions.batches import BATCH
from pensrv.sessions.lens import Lens
from pensrv.sessions.library import Library
from pensrv.sessions.steps import Change, Entry, Step, pack, size_of
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_STROKES
from pensrv_protocol.messages import MAX_CLAIMS, MAX_CORRECTED, Config, StoredStroke
from pensrv_recognizer.board import Board, Claim, Pin

MAX_GONE = 200_000
MAX_INK_BYTES = 512 * 2**20
LONG_STROKE = 1_000  # points; with more, decoding, packing and reading each take a step

Work = Generator[None, None, Step]


class Canvas:
    """The methods that return `Work` yield often, and raise `Refused` only before they have changed anything."""

    def __init__(self, board: Board, library: Library) -> None:
        self.board = board
        self.lens = Lens(board, library)
        self.entries: dict[str, Entry] = {}
        self.gone: OrderedDict[str, Entry] = OrderedDict()
        self.drawn = 0
        self.bytes = 0
        self._corrected: Counter[Hashable] = Counter()
        self._claiming: str | None = None  # the domain whose corrections the board has

    @property
    def config(self) -> Config:
        return self.lens.config

    def known(self, id: str) -> Entry | None:
        """The stroke that has or had this id. One that is gone has no ink."""
        return self.entries.get(id) or self.gone.get(id)

    def new_entry(self, stroke: StoredStroke) -> Entry:
        self.drawn += 1
        return Entry(pack(stroke), self.drawn, len(stroke.x), checksum(stroke))

    def add(self, stroke: StoredStroke) -> Work:
        """The short way for a pen-up."""
        long = len(stroke.x) > LONG_STROKE
        if long:
            yield
        entry = self.new_entry(stroke)
        self._check_room(1, len(entry.ink))
        if long:
            yield
        self.set(stroke.id, entry)
        self.board.put(stroke.id, stroke, entry.order)
        if long:
            yield
        return Step([Change(stroke.id, None, entry)], None, len(entry.ink))

    def set(self, id: str, entry: Entry | None) -> None:
        """Change the map alone, and not the board."""
        before = self.entries.get(id)
        self.bytes += size_of(entry) - size_of(before)
        for group in _groups(before):
            self._corrected[group] -= 1
            if not self._corrected[group]:
                del self._corrected[group]
        if entry:
            self.entries[id] = entry
            self.gone.pop(id, None)
            for group in _groups(entry):
                self._corrected[group] += 1
        else:
            self.retire(id, self.entries.pop(id))

    def retire(self, id: str, entry: Entry) -> None:
        """Remember a stroke that is gone, so that a resend does not bring it back."""
        self.gone[id] = replace(entry, ink=b"")
        if len(self.gone) > MAX_GONE:
            self.gone.popitem(last=False)

    def apply(self, wanted: Iterable[Change], config: Config | None = None, lessons: Sequence[Lesson] = ()) -> Work:
        """Make those of the changes, at most one a stroke, and of the lessons that still have something to do.

        Any `config`, even the present one, has its domain and profile looked up again.
        """
        changes, weight = yield from self._checked(wanted)
        lessons = (yield from self.lens.learn(lessons)) if lessons else ()
        for change in changes:
            self.set(change.id, change.after)
            self._show(change.id, change.after)
            if self.board.domain and not change.before:
                yield from self.board.settle()  # as if it were drawn
            yield
        before = self.config
        if config:
            self.lens.config = config
            yield from self.focus()
        elif lessons:
            self.lens.adapt()
        weight += sum(lesson.weight for lesson in lessons)
        return Step(changes, None if self.config == before else (before, self.config), weight, lessons)

    def revert(self, step: Step, may_choose: Callable[[str | None], bool]) -> Work:
        """It keeps what others have configured since, and reaches no profile that its client may not choose."""
        config, profile = None, self.config.profile
        if step.configs and not step.lessons:  # the profile that a first lesson chose may have other examples by now
            before, after = map(asdict, step.configs)
            config = replace(self.config, **{name: value for name, value in before.items() if value != after[name]})
            config = config if may_choose(config.profile) else replace(config, profile=profile)
        lessons = [each.backwards() for each in step.lessons if each.profile == profile or may_choose(each.profile)]
        backwards = (Change(change.id, change.after, change.before) for change in step.changes)
        return self.apply(backwards, None if config == self.config else config, lessons)

    def focus(self) -> Iterator[None]:
        """Give the board what `config` names. With another domain, the ink is drawn on it again."""
        yield from self.lens.focus()
        old, domain, ids = self.board.domain, self.lens.domain, list(self.board.marks)
        if (old and old.digest, self._claiming) == (domain and domain.digest, self.config.domain):
            return
        self.board.use(None)
        self._claiming = self.config.domain
        if domain and ids:
            yield from self._show_all([(id, None) for id in ids], quietly=False)
        self.board.use(domain)
        if domain and ids:
            yield from self._show_all(self._in_order(), quietly=False)

    def fill_board(self) -> Iterator[None]:
        """Put every entry on the empty board."""
        return self._show_all(self._in_order())

    def _in_order(self) -> list[tuple[str, Entry]]:
        return sorted(self.entries.items(), key=lambda item: item[1].order)

    def _checked(self, wanted: Iterable[Change]) -> Generator[None, None, tuple[list[Change], int]]:
        """What the changes come to on the strokes as they are now, and its weight."""
        changes, strokes, size, weight = [], 0, 0, 0
        joining: Counter[Hashable] = Counter()
        for change in wanted:
            current = self.entries.get(change.id)
            if (after := change.onto(current)) != current:
                if after and len(after.claims) > MAX_CLAIMS:
                    raise Refused("limit", f"a stroke holds up to {MAX_CLAIMS} corrected spans")
                changes.append(Change(change.id, current, after))
                strokes += (current is None) - (after is None)
                size += size_of(after) - size_of(current)
                weight += changes[-1].weight
                for sign, entry in ((1, after), (-1, current)):
                    for group in _groups(entry):
                        joining[group] += sign
            yield
        self._check_room(strokes, size)
        for group, count in joining.items():
            if self._corrected[group] + count > MAX_CORRECTED:
                raise Refused("limit", f"a correction holds up to {MAX_CORRECTED:,} strokes")
            yield
        return changes, weight

    def _show_all(self, entries: Sequence[tuple[str, Entry | None]], quietly: bool = True) -> Iterator[None]:
        """Symbols depend on when the board settles, so with a domain it does after each stroke, as for a pen."""
        batch = 1 if self.board.domain else BATCH
        for start in range(0, len(entries), batch):
            for id, entry in entries[start : start + batch]:
                self._show(id, entry)
                yield
            yield from self.board.settle()
            if quietly:
                self.board.changes()
                self.board.symbol_changes()

    def _show(self, id: str, entry: Entry | None) -> None:
        if not entry:
            self.board.remove(id)
            return
        stroke = entry.stroke()
        pin = Pin(entry.correction.group, entry.correction.label) if entry.correction else None
        ours = [claim for claim in stroke.claims if claim.domain == self._claiming]
        claims = tuple(Claim(f"{each.group}\n{each.label}", each.label, each.first, each.last) for each in ours)
        self.board.put(id, stroke, entry.order, pin, claims)

    def _check_room(self, strokes: int, size: int) -> None:
        if len(self.entries) + strokes > MAX_STROKES:
            raise Refused("limit", f"a session holds up to {MAX_STROKES:,} strokes")
        if size > 0 and self.bytes + size > MAX_INK_BYTES:
            raise Refused("limit", f"a session holds up to {MAX_INK_BYTES:,} bytes of ink")


def _groups(entry: Entry | None) -> Iterable[Hashable]:
    """The corrections that it is a part of."""
    if not entry or not (entry.correction or entry.claims):
        return ()
    return {entry.correction, *((claim.group, claim.label, claim.domain) for claim in entry.claims)} - {None}
