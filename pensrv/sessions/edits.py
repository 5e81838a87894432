"""What each edit message asks of the canvas."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import UNSET
from msgspec.structs import replace

from pensrv.sessions import labelling
from pensrv.sessions.canvas import Canvas, Work
from pensrv.sessions.claims import claimed
from pensrv.sessions.steps import Change, Entry, packed_ink
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_COORDINATE
from pensrv_protocol.messages import Clear, Config, Configure, Correct, Erase, Put, StoredStroke, Teach, Transform
from pensrv_protocol.results import check_labels
from pensrv_recognizer.teaching.profile import check_label

Edit = Erase | Clear | Transform | Correct | Teach | Put | Configure


def perform(canvas: Canvas, message: Edit, session: str, may_choose: Callable[[str | None], bool]) -> Work:
    """`session` is its name, and `may_choose` tells the profiles that are open to the client."""
    match message:
        case Erase():
            return erase(canvas, message.strokes)
        case Clear():
            return clear(canvas)
        case Transform():
            return canvas.apply(_moved(canvas, message))
        case Correct():
            return labelling.correct(canvas, message)
        case Teach():
            return labelling.teach(canvas, message, session)
        case Put():
            return _put(canvas, message, session, may_choose)
        case Configure():
            return _configure(canvas, message, may_choose)


def clear(canvas: Canvas) -> Work:
    return canvas.apply(Change(id, entry, None) for id, entry in canvas.entries.items())


def erase(canvas: Canvas, ids: Iterable[str]) -> Work:
    return canvas.apply(Change(id, entry, None) for id, entry in _present(canvas, ids))


def _present(canvas: Canvas, ids: Iterable[str]) -> Iterator[tuple[str, Entry]]:
    return ((id, canvas.entries[id]) for id in dict.fromkeys(ids) if id in canvas.entries)


def _moved(canvas: Canvas, message: Transform) -> Iterator[Change]:
    a, b, c, d, e, f = message.matrix
    for id, entry in _present(canvas, message.strokes):
        stroke = entry.stroke()
        xs = [a * x + c * y + e for x, y in zip(stroke.x, stroke.y)]
        ys = [b * x + d * y + f for x, y in zip(stroke.x, stroke.y)]
        if max(map(abs, xs + ys)) > MAX_COORDINATE:
            raise Refused("limit", f"the matrix moves stroke {id!r} beyond ±{MAX_COORDINATE:g}")
        if (xs, ys) != (stroke.x, stroke.y):
            entry_after = replace(entry, ink=packed_ink(replace(stroke, x=xs, y=ys)))
            yield Change(id, entry, entry_after)


def _put(canvas: Canvas, message: Put, session: str, may_choose: Callable[[str | None], bool]) -> Work:
    if any(stroke.at for stroke in message.strokes):
        raise Refused("bad_message", "`put` takes whole strokes, without `at`")
    changes = (_placed(canvas, stroke) for stroke in {stroke.id: stroke for stroke in message.strokes}.values())
    if not message.examples and not message.forget:
        return (yield from canvas.apply(changes))
    if not may_choose(canvas.config.profile):
        raise Refused("unauthorized", "this token may set examples only in the profile with its session's name")
    book, config = yield from labelling.pupil(canvas, session)
    added = yield from book.adding_all(message.examples)
    removed = [book.removing(id) for id in book.packed.keys() & message.forget]
    return (yield from canvas.apply(changes, config, list({each.id: each for each in removed + added}.values())))


def _placed(canvas: Canvas, stroke: StoredStroke) -> Change:
    current = canvas.entries.get(stroke.id)
    if correction := stroke.correction:
        check_labels([] if correction.taught else [correction.label])
        check_label(correction.label)
    labelling.check_spans(stroke.id, stroke.claims, len(stroke.x))
    for claim in stroke.claims:
        check_label(claim.label)
        if claim.domain == canvas.config.domain and not (current and claim in current.claims):
            labelling.check_symbol_label(canvas, claim.label)
    ink, claims = packed_ink(stroke), claimed((), stroke.claims)
    entry = canvas.known(stroke.id) or canvas.new_entry(stroke)
    return Change(stroke.id, current, replace(entry, ink=ink, correction=correction, claims=claims))


def _configure(canvas: Canvas, message: Configure, may_choose: Callable[[str | None], bool]) -> Work:
    old, book = canvas.config, canvas.lens.book
    if message.profile not in (UNSET, old.profile) and not may_choose(message.profile or None):
        raise Refused("unauthorized", "this token may choose only the profile with its session's name")
    if isinstance(message.domain, str):
        yield from canvas.lens.library.domain(message.domain)
    if message.profile is not UNSET:
        book = (yield from canvas.lens.library.book(message.profile)) if message.profile else None
    labels = old.labels
    if message.labels is None:
        labels = None
    elif message.labels is not UNSET and (labels is None or set(labels) != set(message.labels)):
        check_labels(message.labels, {*(labels or ()), *(book.profile.labels if book else ())})
        labels = list(dict.fromkeys(message.labels))
    config = Config(
        labels,
        old.tidy if message.tidy is None else message.tidy,
        old.domain if message.domain is UNSET else message.domain,
        old.profile if message.profile is UNSET else message.profile,
    )
    return (yield from canvas.apply([], config))
