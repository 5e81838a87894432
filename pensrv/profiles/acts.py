"""Acts on a whole profile, outside any session. Each raises `Refused` or `JournalError`, or is on disk at its end."""

from collections.abc import Iterable, Iterator

from pensrv.journal.base import JournalError
from pensrv.profiles.book import Lesson, unpack
from pensrv.profiles.store import Profiles, StoredBook
from pensrv.sessions.lane import finish, result_of
from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Example


async def existing(profiles: Profiles, name: str) -> StoredBook:
    book = await profiles.open(name)
    if not book.packed:
        raise Refused("not_found", f"there is no profile {name}")
    return book


async def contents(profiles: Profiles, name: str) -> list[bytes]:
    """The pieces of `{"name", "examples"}` as JSON."""
    book = await existing(profiles, name)
    text = bytearray(b'{"name":%s,"examples":[' % JSON.encode(name))

    def write() -> Iterator[None]:
        for number, packed in enumerate(list(book.packed.values())):
            text.extend((b"," if number else b"") + JSON.encode(unpack(packed)))
            yield

    await finish(write())
    return [bytes(text), b"]}"]


async def add(profiles: Profiles, name: str, examples: Iterable[Example]) -> list[str]:
    """All of them or none. Returns their ids."""
    book = await profiles.open(name)
    lessons = await result_of(book.adding_all(examples))
    await _store(book, {lesson.id: lesson for lesson in lessons}.values())
    return [lesson.id for lesson in lessons]


async def delete(profiles: Profiles, name: str, id: str | None = None, label: str | None = None) -> None:
    """One example, those of one label, or else the whole profile, even a damaged one."""
    if id is None and label is None:
        try:
            await existing(profiles, name)
        except Refused as why:
            if why.code != "storage":
                raise
        return await profiles.book(name).erase()
    book = await existing(profiles, name)
    ids = [each.id for each in book.profile.examples.values() if each.id == id or each.label == label]
    if not ids:
        what = f"example {id!r:.80}" if label is None else f"label {label!r:.80}"
        raise Refused("not_found", f"profile {name} has no {what}")
    await _store(book, [book.removing(id) for id in ids], purge=True)


async def _store(book: StoredBook, lessons: Iterable[Lesson], purge: bool = False) -> None:
    taken = await result_of(book.learn(lessons))
    try:
        await book.save(purge)
    except JournalError:
        await finish(book.unlearn(taken))
        raise
