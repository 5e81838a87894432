"""A document as journal items, and back. The items hold what happened, never the messages that asked for it."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from pensrv.sessions.canvas import Change, Entry, Step
from pensrv.sessions.document import Document
from pensrv.sessions.records import Did, Gone, Item, Past, Placed, Reader, Seen, Shown, Stacked, unpacked
from pensrv_protocol.codec import MSGPACK
from pensrv_protocol.results import Shape

_decode_shape = msgspec.msgpack.Decoder(Shape).decode


def step_items(step: Step, did: Did, shapes: Iterable[Shape], removed: Iterable[str]) -> Iterator[Item]:
    for change in step.changes:
        yield Placed(change.id, change.after)
    yield did
    for id in removed:
        yield Shown(id, None)
    yield from shape_items(shapes)


def shape_items(shapes: Iterable[Shape]) -> Iterator[Item]:
    return (Shown(shape.id, MSGPACK.encode(shape)) for shape in shapes)


def all_items(document: Document, fingerprint: str) -> Iterator[Item]:
    """A whole log, without the steps that led here."""
    canvas = document.canvas
    yield from (Placed(id, entry) for id, entry in canvas.entries.items())
    yield Did(document.rev, canvas.config)
    yield from (Gone(id, entry) for id, entry in canvas.gone.items())
    yield from map(Seen, document.refs)
    for client, undone, step in document.history.lasting():
        yield from (Past(change.id, change.before, change.after) for change in step.changes)
        yield Stacked(client, undone, step.configs)
    yield Reader(fingerprint)
    yield from shape_items(document.shapes.values())


class Restorer:
    """Fills a new document: `take` each record, then `finish`. Both raise `msgspec.DecodeError`."""

    def __init__(self, document: Document, fingerprint: str) -> None:
        self._document = document
        self._fingerprint = fingerprint
        self._changes: list[Change] = []
        self._weight = 0
        self._inks: dict[int, bytes] = {}  # by order
        self._shapes: dict[str, bytes] | None = None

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
                    document.history.stack(item.client, item.undone, replace(self._step(), configs=item.configs))
                case Reader():
                    self._shapes = {} if item.fingerprint == self._fingerprint else None
            yield

    def finish(self) -> Iterator[None]:
        self._document.canvas.configure_board()
        if self._shapes is not None:
            self._document.remembered = remembered = {}
            for id, shape in self._shapes.items():
                remembered[id] = _decode_shape(shape)
                yield

    def _did(self, did: Did) -> Iterator[None]:
        canvas, history, step = self._document.canvas, self._document.history, self._step()
        if did.config != canvas.config:
            step = replace(step, configs=(canvas.config, did.config))
        self._document.rev, canvas.config = did.rev, did.config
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

    def _step(self) -> Step:
        step = Step(self._changes, None, self._weight)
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
