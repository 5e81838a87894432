"""The edits that say what ink means: corrections of shapes and of symbols, and teaching."""

import hashlib
from collections.abc import Generator, Iterator
from contextlib import suppress

from msgspec.structs import replace

from pensrv.profiles.book import Book, Lesson, example_id
from pensrv.sessions.canvas import Canvas, Work
from pensrv.sessions.claims import claimed
from pensrv.sessions.steps import Change, Entry
from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import (
    MAX_CLAIMS,
    MAX_SERVER_BYTES,
    Claim,
    Config,
    Correct,
    Correction,
    Example,
    Teach,
)
from pensrv_protocol.results import LABELS, check_labels
from pensrv_recognizer.teaching.profile import MOST_EXAMPLE_POINTS, MOST_EXAMPLE_STROKES, check_label


def correct(canvas: Canvas, message: Correct) -> Work:
    if message.symbol:
        return (yield from canvas.apply(_claimed(canvas, message)))
    if message.spans:
        raise Refused("bad_message", "a shape has whole strokes; `spans` go with `symbol: true`")
    book, entries = canvas.lens.book, _chosen(canvas, message.strokes)
    check_labels([message.label], book.profile.labels if book and message.label not in LABELS else ())
    if book:
        with suppress(Refused):  # the correction holds even if it is too large for an example, or the profile is full
            lesson = _lesson(book, entries, message.label, corrected=True)
            return (yield from canvas.apply(_pinned(entries, message.label), lessons=[lesson]))
    return (yield from canvas.apply(_pinned(entries, message.label)))


def teach(canvas: Canvas, message: Teach, session: str) -> Work:
    entries = _chosen(canvas, message.strokes)
    book, config = yield from pupil(canvas, session)
    lesson = _lesson(book, entries, message.label, corrected=False)
    return (yield from canvas.apply(_pinned(entries, message.label), config, [lesson]))


def pupil(canvas: Canvas, session: str) -> Generator[None, None, tuple[Book, Config | None]]:
    """The profile that takes examples, and the configuration that chooses it, unless it is in use already."""
    book = yield from canvas.lens.open(canvas.config.profile or session)
    return book, None if book is canvas.lens.book else replace(canvas.config, profile=book.name)


def check_symbol_label(canvas: Canvas, label: str) -> None:
    domain = canvas.lens.domain
    if why := canvas.lens.no_domain:
        raise Refused(why.code, str(why))
    if not domain:
        raise Refused("not_found", "this session has no domain, so it has no symbols")
    if domain.method and label not in (labels := (*domain.vocabulary.labels, "unknown")):
        known = f"the labels are {', '.join(labels):.1000}"
        raise Refused("not_found", f"domain {canvas.config.domain} has no label {label!r:.40}; {known}")
    check_label(label)


def _chosen(canvas: Canvas, ids: list[str]) -> dict[str, Entry]:
    for id in ids:
        if id not in canvas.entries:
            raise Refused("not_found", f"stroke {id!r} is not on the board")
    return {id: canvas.entries[id] for id in ids}


def _group(members: object) -> str:
    names = JSON.encode(members)
    if len(names) > MAX_SERVER_BYTES // 2:
        raise Refused("limit", "these ids are too long for their shape to fit a message")
    return hashlib.blake2b(names, digest_size=8).hexdigest()


def _pinned(entries: dict[str, Entry], label: str) -> list[Change]:
    correction = Correction(_group(sorted(entries)), label, taught=label not in LABELS)
    return [Change(id, entry, replace(entry, correction=correction)) for id, entry in entries.items()]


def _lesson(book: Book, chosen: dict[str, Entry], label: str, corrected: bool) -> Lesson:
    entries = sorted(chosen.values(), key=lambda entry: entry.order)
    if len(entries) > MOST_EXAMPLE_STROKES or sum(entry.count for entry in entries) > MOST_EXAMPLE_POINTS:
        raise Refused(
            "limit", f"an example has at most {MOST_EXAMPLE_STROKES} strokes and {MOST_EXAMPLE_POINTS:,} points"
        )
    id = example_id(entry.checksum for entry in entries)  # of the points as first sent, so a move makes no second one
    return book.adding(Example(label, [entry.stroke() for entry in entries], id, corrected))


def _claimed(canvas: Canvas, message: Correct) -> Iterator[Change]:
    check_symbol_label(canvas, message.label)
    entries, domain = _chosen(canvas, message.strokes), canvas.config.domain or ""
    spans: dict[str, list[tuple[int, int]]] = {id: [] for id in entries}
    for id, first, last in message.spans or ():
        if id not in spans:
            raise Refused("bad_message", f"a span names stroke {id!r}, which is not in `strokes`")
        spans[id].append((first, last))
    # As long as the symbol itself, which names each stroke, and names it again in each of its spans.
    group = _group([sorted(entries), sorted((id, span) for id in spans for span in spans[id] or [(-1, -1)])])
    for id, entry in entries.items():
        count = len(entry.stroke().x)
        if len(spans[id]) > MAX_CLAIMS:
            raise Refused("limit", f"a stroke holds up to {MAX_CLAIMS} corrected spans")
        added = [Claim(group, message.label, first, last, domain) for first, last in spans[id] or [(0, count - 1)]]
        check_spans(id, added, count)
        yield Change(id, entry, replace(entry, claims=claimed(entry.claims, added)))


def check_spans(id: str, claims: list[Claim] | tuple[Claim, ...], count: int) -> None:
    for claim in claims:
        if not claim.first <= claim.last < count:
            raise Refused(
                "bad_message", f"stroke {id!r} has {count} points, so none from {claim.first} to {claim.last}"
            )
