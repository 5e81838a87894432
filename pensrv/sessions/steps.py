"""A finished stroke as a session keeps it, and the changes that an edit makes."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensrv.profiles.book import Lesson
from pensrv.sessions.claims import Claims, merged
from pensrv_protocol.messages import Config, Correction, StoredStroke

pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(StoredStroke).decode


def packed_ink(stroke: StoredStroke) -> bytes:
    """All but its corrections, which its entry holds."""
    return pack(replace(stroke, correction=None, claims=()))


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    """A finished stroke. Its points stay packed, at under a third of the memory of Python's floats."""

    ink: bytes
    order: int
    count: int
    checksum: int  # of the points as first sent, to know a resend even after they have moved
    correction: Correction | None = None
    claims: Claims = ()

    def stroke(self) -> StoredStroke:
        stroke = _unpack(self.ink)
        stroke.correction = self.correction
        if self.claims:  # an undo may bring back claims on points that a `put` has since taken away
            stroke.claims = tuple(claim for claim in self.claims if claim.last < len(stroke.x))
        return stroke


class Change(Struct, frozen=True, gc=False):
    """One stroke, before and after. None means that it is not on the board."""

    id: str
    before: Entry | None
    after: Entry | None

    @property
    def weight(self) -> int:
        return size_of(self.before) + size_of(self.after)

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
        if current and self.after.claims != self.before.claims:
            current = replace(current, claims=merged(current.claims, self.before.claims, self.after.claims))
        return current


class Step(Struct, frozen=True, gc=False):
    """What one edit really changed. It is false if that is nothing."""

    changes: list[Change]
    configs: tuple[Config, Config] | None = None  # before and after
    weight: int = 0  # bytes of ink that it refers to
    lessons: Sequence[Lesson] = ()

    def __bool__(self) -> bool:
        return bool(self.changes or self.configs or self.lessons)


def size_of(entry: Entry | None) -> int:
    return len(entry.ink) if entry else 0
