"""A document as journal items, and back. The items hold what happened, never the messages that asked for it."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from pensrv.profiles.book import Lesson
from pensrv.sessions.document import Document
from pensrv.sessions.records import Did, Gone, Item, Past, Placed, Reader, Seen, Shown, Stacked, unpacked
from pensrv.sessions.steps import Change, Entry, Step
from pensrv_protocol.codec import MSGPACK
from pensrv_protocol.results import Shape

_decode_shape = msgspec.msgpack.Decoder(Shape).decode


def step_items(step: Step, did: Did, shapes: list[Shape], symbols: list[Shape], removed: list[str]) -> Iterator[Item]:
    for change in step.changes:
        yield Placed(change.id, change.after)
    yield did
    for id in removed:
        yield Shown(id, None)
    yield from shape_items(shapes + symbols)


def shape_items(shapes: Iterable[Shape]) -> Iterator[Item]:
    return (Shown(shape.id, MSGPACK.encode(shape)) for shape in shapes)


def symbol_items(document: Document) -> Iterator[Item]:
    """What follows all the shapes, to complete them."""
    yield from shape_items(document.symbols.values())
    yield Did(document.rev, document.canvas.config, basis=document.canvas.lens.basis)


def all_items(document: Document, fingerprint: str) -> Iterator[Item]:
    """A whole log, without the steps that led here."""
    canvas = document.canvas
    yield from (Placed(id, entry) for id, entry in canvas.entries.items())
    yield Did(document.rev, canvas.config)
    yield from (Gone(id, entry) for id, entry in canvas.gone.items())
    yield from map(Seen, document.refs)
    for client, undone, step in document.history.lasting():
        yield from (Past(change.id, change.before, change.after) for change in step.changes)
        yield Stacked(client, undone, step.configs, step.lessons)
    yield Reader(fingerprint)
    yield from shape_items(document.shapes.values())
    yield from symbol_items(document)


class Restorer:
    """Fills a new document: `take` each record, then `finish`. Both raise `msgspec.DecodeError`."""

    def __init__(self, document: Document, fingerprint: str) -> None:
        self._document = document
        self._fingerprint = fingerprint
        self._changes: list[Change] = []
        self._weight = 0
        self._inks: dict[int, bytes] = {}  # by order
        self._shapes: dict[str, bytes] | None = None
        self._basis = ""

    def take(self, record: bytes) -> Iterator[None]:
        document, canvas = self._document, self._document.canvas
        document.unread = True
        for item in unpacked(record):
            match item:
                case Placed():
                    change = self._add(item.id, canvas.entries.get(item.id), self._met(item.entry))
                    canvas.set(change.id, change.after)
                case Shown() if self._shapes is not None:
                    if item.shape is None:
                        self._shapes.pop(item.id, None)
                    else:
                        self._shapes[item.id] = item.shape
                case Did():
                    yield from self._did(item)
                case Gone():
                    self._met(item.entry)
                    canvas.retire(item.id, item.entry)
                case Seen():
                    document.see(item.ref)
                case Past():
                    self._add(item.id, self._met(item.before), self._met(item.after))
                case Stacked():
                    step = replace(self._step(item.lessons), configs=item.configs)
                    document.history.stack(item.client, item.undone, step)
                case Reader():
                    self._shapes = {} if item.fingerprint == self._fingerprint else None
                    self._basis = ""
            yield

    def finish(self) -> Iterator[None]:
        document = self._document
        yield from document.canvas.focus()
        if self._shapes is not None and self._basis == document.canvas.lens.basis:
            document.remembered = shapes, symbols = dict[str, Shape](), dict[str, Shape]()
            for id, packed in self._shapes.items():
                shape = _decode_shape(packed)
                (symbols if shape.spans else shapes)[id] = shape
                yield

    def _did(self, did: Did) -> Iterator[None]:
        canvas, history, step = self._document.canvas, self._document.history, self._step(did.lessons)
        if did.config != canvas.config:
            step = replace(step, configs=(canvas.config, did.config))
        self._document.rev, canvas.lens.config, self._basis = did.rev, did.config, did.basis
        if did.deed == "page":
            yield from history.clear()
        elif did.client and did.deed == "edit":
            history.record(did.client, step)
        elif did.client:
            history.reverted(did.client, did.deed == "redo", did.spent, step)

    def _add(self, id: str, before: Entry | None, after: Entry | None) -> Change:
        self._changes.append(change := Change(id, before, after))
        self._weight += change.weight
        return change

    def _step(self, lessons: Sequence[Lesson]) -> Step:
        step = Step(self._changes, None, self._weight + sum(lesson.weight for lesson in lessons), lessons)
        self._changes, self._weight = [], 0
        return step

    def _met(self, entry: Entry | None) -> Entry | None:
        """Count it in the drawing order, and let it share its ink with the stroke's last entry, as it once did."""
        if entry is None:
            return None
        canvas, key = self._document.canvas, entry.order
        canvas.drawn = max(canvas.drawn, entry.order)
        if self._inks.get(key) == entry.ink:
            return replace(entry, ink=self._inks[key])
        self._inks[key] = entry.ink
        return entry
