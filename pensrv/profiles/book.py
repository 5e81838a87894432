"""One profile in memory. It needs no event loop."""

import hashlib
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensrv_protocol.codec import MSGPACK, UNREADABLE, explain
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import Stroke
from pensrv_protocol.messages import Example, check_name
from pensrv_recognizer.teaching import profile as teaching

MAX_BYTES = 16 * 2**20

unpack = msgspec.msgpack.Decoder(Example).decode


class Lesson(Struct, frozen=True, array_like=True, gc=False):
    """One example, packed, before and after. None means that it is not in the profile."""

    profile: str
    id: str
    before: bytes | None
    after: bytes | None

    @property
    def weight(self) -> int:
        return len(self.before or b"") + len(self.after or b"")

    def backwards(self) -> Lesson:
        return replace(self, before=self.after, after=self.before)


def checksum(stroke: Stroke) -> int:
    return zlib.crc32(MSGPACK.encode((stroke.x, stroke.y)))


def example_id(checksums: Iterable[int]) -> str:
    """The same ink is one example, however often it is sent, and a later label replaces an earlier one."""
    return hashlib.blake2b(MSGPACK.encode(list(checksums)), digest_size=8).hexdigest()


def refusal(place: str, error: Exception) -> Refused:
    return Refused(error.code if isinstance(error, Refused) else "bad_message", f"{place}: {explain(error)}")


class Book:
    """`changed` is called with its name after its examples have changed."""

    def __init__(self, name: str, changed: Callable[[str], object] = lambda _: None) -> None:
        self.name = name
        self.profile = teaching.Profile()
        self.packed: dict[str, bytes] = {}
        self.digest = 0  # of the examples, in any order
        self.unsaved: dict[str, bytes | None] = {}
        self.changed = changed
        self._bytes = 0

    def adding(self, example: Example) -> Lesson:
        """The lesson that adds or replaces it. Raises `Refused`."""
        id = example.id or example_id(map(checksum, example.strokes))
        check_name(id, "an example")
        strokes = [Stroke(each.x, each.y, each.t, each.p, each.zoom) for each in example.strokes]
        teaching.check_example(teaching.Example(id, example.label, strokes))
        return Lesson(self.name, id, self.packed.get(id), MSGPACK.encode(replace(example, id=id, strokes=strokes)))

    def adding_all(self, examples: Iterable[Example]) -> Generator[None, None, list[Lesson]]:
        """Raises `Refused`, with the number of the example, also if making it fails."""
        lessons = []
        try:
            for example in examples:
                lessons.append(self.adding(example))
                yield
        except UNREADABLE as error:
            raise refusal(f"example {len(lessons)}", error) from None
        return lessons

    def removing(self, id: str) -> Lesson:
        return Lesson(self.name, id, self.packed.get(id), None)

    def learn(self, lessons: Iterable[Lesson]) -> Generator[None, None, list[Lesson]]:
        """Take those that nobody has overtaken, and return them. If one is refused, none is taken."""
        taken: list[Lesson] = []
        try:
            for lesson in lessons:
                if self.packed.get(lesson.id) == lesson.before != lesson.after:
                    self._take(lesson)
                    taken.append(lesson)
                yield
        except Refused:
            yield from self.unlearn(taken)
            raise
        if taken:
            self.changed(self.name)
        return taken

    def unlearn(self, taken: list[Lesson]) -> Iterator[None]:
        for lesson in reversed(taken):
            if self.packed.get(lesson.id) == lesson.after:
                self.restore(lesson.id, lesson.before)
                self.unsaved[lesson.id] = lesson.before
            yield
        self.changed(self.name)

    def restore(self, id: str, packed: bytes | None) -> None:
        """Set what was stored. One that the recognizer has no room for is still kept. Raises `msgspec.DecodeError`."""
        with suppress(Refused):
            self._show(id, packed)
        self._keep(id, packed)

    def _take(self, lesson: Lesson) -> None:
        if lesson.after and self._bytes + len(lesson.after) - len(lesson.before or b"") > MAX_BYTES:
            raise Refused("limit", f"a profile holds up to {MAX_BYTES:,} bytes of ink")
        self._show(lesson.id, lesson.after)
        self._keep(lesson.id, lesson.after)
        self.unsaved[lesson.id] = lesson.after

    def _show(self, id: str, packed: bytes | None) -> None:
        if packed:
            example = unpack(packed)
            self.profile.add(teaching.Example(id, example.label, example.strokes, example.corrected))
        elif id in self.profile.examples:
            self.profile.remove(id)

    def _keep(self, id: str, packed: bytes | None) -> None:
        for sign, data in ((-1, self.packed.pop(id, None)), (1, packed)):
            if data:
                self._bytes += sign * len(data)
                self.digest ^= int.from_bytes(hashlib.blake2b(data, digest_size=8).digest())
        if packed:
            self.packed[id] = packed
