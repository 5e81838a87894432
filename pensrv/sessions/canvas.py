"""A session's finished ink, and the board that reads it. Every edit is a list of changes to one map of strokes."""

import zlib
from collections import OrderedDict
from collections.abc import Generator, Iterable, Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_STROKES, Stroke
from pensrv_protocol.messages import Config, Correction, StoredStroke
from pensrv_recognizer.board import Board, Pin

MAX_GONE = 200_000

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
        self._gone: OrderedDict[str, Entry] = OrderedDict()
        self._drawn = 0

    def known(self, id: str) -> Entry | None:
        """The stroke that has or had this id. One that is gone has no ink."""
        return self.entries.get(id) or self._gone.get(id)

    def new_entry(self, stroke: StoredStroke) -> Entry:
        self._drawn += 1
        return Entry(pack(stroke), self._drawn, len(stroke.x), checksum(stroke))

    def add(self, stroke: StoredStroke) -> Step:
        """The short way for a pen-up."""
        self._check_room(1)
        self.entries[stroke.id] = entry = self.new_entry(stroke)
        self.board.put(stroke.id, stroke, entry.order)
        return Step([Change(stroke.id, None, entry)], None, len(entry.ink))

    def retire(self, id: str, entry: Entry) -> None:
        """Remember a stroke that is gone, so that a resend does not bring it back."""
        self._gone[id] = replace(entry, ink=b"")
        if len(self._gone) > MAX_GONE:
            self._gone.popitem(last=False)

    def apply(self, wanted: Iterable[Change], config: Config | None = None) -> Work:
        """Make those of the changes, at most one a stroke, that still have something to do."""
        changes, growth, weight = [], 0, 0
        for change in wanted:
            current = self.entries.get(change.id)
            if (after := change.onto(current)) != current:
                changes.append(Change(change.id, current, after))
                growth += (current is None) - (after is None)
                weight += sum(len(entry.ink) for entry in (current, after) if entry)
            yield
        self._check_room(growth)
        yield from self._commit(changes)
        if config is None or config == self.config:
            return Step(changes, None, weight)
        before, self.config = self.config, config
        self.board.limit(config.labels)
        return Step(changes, (before, config), weight)

    def revert(self, step: Step) -> Work:
        backwards = (Change(change.id, change.after, change.before) for change in step.changes)
        return self.apply(backwards, step.configs[0] if step.configs else None)

    def _commit(self, changes: list[Change]) -> Iterator[None]:
        for change in changes:
            if entry := change.after:
                pin = Pin(entry.correction.group, entry.correction.label) if entry.correction else None
                self.entries[change.id] = entry
                self._gone.pop(change.id, None)
                self.board.put(change.id, entry.stroke(), entry.order, pin)
            else:
                self.retire(change.id, self.entries.pop(change.id))
                self.board.remove(change.id)
            yield

    def _check_room(self, growth: int) -> None:
        if len(self.entries) + growth > MAX_STROKES:
            raise Refused("limit", f"a session holds up to {MAX_STROKES:,} strokes")
