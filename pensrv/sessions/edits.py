"""What each edit message asks of the canvas."""

import hashlib
from collections.abc import Iterable, Iterator

from msgspec import UNSET
from msgspec.structs import replace

from pensrv.sessions.canvas import Canvas, Change, Entry, Work, pack
from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_COORDINATE
from pensrv_protocol.messages import (
    MAX_SERVER_BYTES,
    Clear,
    Config,
    Configure,
    Correct,
    Correction,
    Erase,
    Put,
    Transform,
)
from pensrv_protocol.results import check_labels


def perform(canvas: Canvas, message: Erase | Clear | Transform | Correct | Put | Configure) -> Work:
    match message:
        case Erase():
            return erase(canvas, message.strokes)
        case Clear():
            return canvas.apply(Change(id, entry, None) for id, entry in canvas.entries.items())
        case Transform():
            return canvas.apply(_moved(canvas, message))
        case Correct():
            return canvas.apply(_corrected(canvas, message))
        case Put():
            return canvas.apply(_placed(canvas, message))
        case Configure():
            return canvas.apply([], _configured(canvas.config, message))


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
            entry_after = replace(entry, ink=pack(replace(stroke, x=xs, y=ys, correction=None)))
            yield Change(id, entry, entry_after)


def _corrected(canvas: Canvas, message: Correct) -> Iterator[Change]:
    if message.symbol:
        raise Refused("not_found", "this session has no domain, so it has no symbols")
    check_labels([message.label])
    names = JSON.encode(sorted(set(message.strokes)))
    if len(names) > MAX_SERVER_BYTES // 2:
        raise Refused("limit", "these ids are too long for their shape to fit a message")
    correction = Correction(hashlib.blake2b(names, digest_size=8).hexdigest(), message.label)
    for id in dict.fromkeys(message.strokes):
        if not (entry := canvas.entries.get(id)):
            raise Refused("not_found", f"stroke {id!r} is not on the board")
        yield Change(id, entry, replace(entry, correction=correction))


def _placed(canvas: Canvas, message: Put) -> Iterator[Change]:
    if any(stroke.at for stroke in message.strokes):
        raise Refused("bad_message", "`put` takes whole strokes, without `at`")
    for id, stroke in {stroke.id: stroke for stroke in message.strokes}.items():
        if stroke.correction:
            check_labels([stroke.correction.label])
        bare = replace(stroke, correction=None)
        entry = canvas.known(id) or canvas.new_entry(bare)
        yield Change(id, canvas.entries.get(id), replace(entry, ink=pack(bare), correction=stroke.correction))


def _configured(config: Config, message: Configure) -> Config:
    if message.domain is not None:
        raise Refused("not_found", f"there is no domain {message.domain!r}")
    labels = config.labels if message.labels is UNSET else message.labels
    check_labels(labels or ())
    if labels is not None:
        same = config.labels is not None and set(config.labels) == set(labels)
        labels = config.labels if same else list(dict.fromkeys(labels))
    return Config(labels, config.tidy if message.tidy is None else message.tidy)
