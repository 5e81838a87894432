"""A session's finished ink, and the board that reads it. Every edit is a list of changes to one map of strokes."""

import zlib
from collections import Counter, OrderedDict
from collections.abc import Generator, Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_STROKES, Stroke
from pensrv_protocol.messages import MAX_CORRECTED, Config, Correction, StoredStroke
from pensrv_recognizer.board import Board, Pin

MAX_GONE = 200_000
MAX_INK_BYTES = 512 * 2**20
SETTLE_STROKES = 500  # a board settles in short steps, but their sorts and sets grow with what is new

pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(StoredStroke).decode


def checksum(stroke: Stroke) -> int:
    return zlib.crc32(pack((stroke.x, stroke.y)))


class Entry(Struct, frozen=True, gc=False):
    """A finished stroke. Its points stay packed, at under a third of the memory of Python's floats."""

    ink: bytes
    order: int
    count: int
    checksum: int  # of the points as first sent, to know a resend even after they have moved
    correction: Correction | None = None

    def stroke(self) -> StoredStroke:
        stroke = _unpack(self.ink)
        stroke.correction = self.correction
        return stroke


class Change(Struct, frozen=True, gc=False):
    """One stroke, before and after. None means that it is not on the board."""

    id: str
    before: Entry | None
    after: Entry | None

    @property
    def weight(self) -> int:
        return _size(self.before) + _size(self.after)

    def onto(self, current: Entry | None) -> Entry | None:
        """What this change makes of the stroke as it is now, keeping whatever others have done to it since."""
        if self.after is None:
            return None
        if self.before is None:
            return current or self.after
        if current and self.after.ink != self.before.ink:
            current = replace(current, ink=self.after.ink)
        if current and self.after.correction != self.before.correction:
            current = replace(current, correction=self.after.correction)
        return current


class Step(Struct, frozen=True, gc=False):
    """What one edit really changed. It is false if that is nothing."""

    changes: list[Change]
    configs: tuple[Config, Config] | None = None  # before and after
    weight: int = 0  # bytes of ink that it refers to

    def __bool__(self) -> bool:
        return bool(self.changes or self.configs)


Work = Generator[None, None, Step]


class Canvas:
    """The methods that return `Work` yield often, and raise `Refused` only before they have changed anything."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.config = Config()
        self.entries: dict[str, Entry] = {}
        self.gone: OrderedDict[str, Entry] = OrderedDict()
        self.drawn = 0
        self.bytes = 0
        self._corrected: Counter[Correction] = Counter()

    def known(self, id: str) -> Entry | None:
        """The stroke that has or had this id. One that is gone has no ink."""
        return self.entries.get(id) or self.gone.get(id)

    def new_entry(self, stroke: StoredStroke) -> Entry:
        self.drawn += 1
        return Entry(pack(stroke), self.drawn, len(stroke.x), checksum(stroke))

    def add(self, stroke: StoredStroke) -> Step:
        """The short way for a pen-up."""
        entry = self.new_entry(stroke)
        self._check_room(1, len(entry.ink))
        self.set(stroke.id, entry)
        self.board.put(stroke.id, stroke, entry.order)
        return Step([Change(stroke.id, None, entry)], None, len(entry.ink))

    def set(self, id: str, entry: Entry | None) -> None:
        """Change the map alone, and not the board."""
        before = self.entries.get(id)
        self.bytes += _size(entry) - _size(before)
        if before and before.correction:
            self._corrected[before.correction] -= 1
            if not self._corrected[before.correction]:
                del self._corrected[before.correction]
        if entry:
            self.entries[id] = entry
            self.gone.pop(id, None)
            if entry.correction:
                self._corrected[entry.correction] += 1
        else:
            self.retire(id, self.entries.pop(id))

    def retire(self, id: str, entry: Entry) -> None:
        """Remember a stroke that is gone, so that a resend does not bring it back."""
        self.gone[id] = replace(entry, ink=b"")
        if len(self.gone) > MAX_GONE:
            self.gone.popitem(last=False)

    def apply(self, wanted: Iterable[Change], config: Config | None = None) -> Work:
        """Make those of the changes, at most one a stroke, that still have something to do."""
        changes, strokes, size, weight = [], 0, 0, 0
        joining: Counter[Correction | None] = Counter()
        for change in wanted:
            current = self.entries.get(change.id)
            if (after := change.onto(current)) != current:
                changes.append(Change(change.id, current, after))
                strokes += (current is None) - (after is None)
                size += _size(after) - _size(current)
                weight += changes[-1].weight
                joining[after.correction if after else None] += 1
                joining[current.correction if current else None] -= 1
            yield
        self._check_room(strokes, size)
        for correction, count in joining.items():
            if correction and self._corrected[correction] + count > MAX_CORRECTED:
                raise Refused("limit", f"a correction holds up to {MAX_CORRECTED:,} strokes")
            yield
        for change in changes:
            self.set(change.id, change.after)
            self._show(change.id, change.after)
            yield
        if config is None or config == self.config:
            return Step(changes, None, weight)
        before, self.config = self.config, config
        self.configure_board()
        return Step(changes, (before, config), weight)

    def configure_board(self) -> None:
        self.board.limit(self.config.labels)
        self.board.tidy(self.config.tidy)

    def revert(self, step: Step) -> Work:
        backwards = (Change(change.id, change.after, change.before) for change in step.changes)
        return self.apply(backwards, step.configs[0] if step.configs else None)

    def fill_board(self) -> Iterator[None]:
        """Put every entry on the empty board."""
        return self._show_all(sorted(self.entries.items(), key=lambda item: item[1].order))

    def empty_board(self) -> Iterator[None]:
        return self._show_all([(id, None) for id in self.entries])

    def _show_all(self, entries: Sequence[tuple[str, Entry | None]]) -> Iterator[None]:
        for start in range(0, len(entries), SETTLE_STROKES):
            for id, entry in entries[start : start + SETTLE_STROKES]:
                self._show(id, entry)
                yield
            yield from self.board.settle()
            self.board.changes()

    def _show(self, id: str, entry: Entry | None) -> None:
        if entry:
            pin = Pin(entry.correction.group, entry.correction.label) if entry.correction else None
            self.board.put(id, entry.stroke(), entry.order, pin)
        else:
            self.board.remove(id)

    def _check_room(self, strokes: int, size: int) -> None:
        if len(self.entries) + strokes > MAX_STROKES:
            raise Refused("limit", f"a session holds up to {MAX_STROKES:,} strokes")
        if size > 0 and self.bytes + size > MAX_INK_BYTES:
            raise Refused("limit", f"a session holds up to {MAX_INK_BYTES:,} bytes of ink")


def _size(entry: Entry | None) -> int:
    return len(entry.ink) if entry else 0
