"""Any file of ink, whatever its kind, as sketches or as timed events."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from pensrv_drivers.files import open_bytes
from pensrv_drivers.formats.detect import parse_ink
from pensrv_drivers.recordings import Timed, is_recording, parse_recording
from pensrv_drivers.tablets.captures import is_capture, parse_capture
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_protocol.ink import Pen, Sketch, Stroke
from pensrv_protocol.messages import Cancel, Configure, Correct, Erase, Ink, Put, StoredStroke, Teach, Transform

FRAME_MS = 16
POINT_MS = 8  # the pace of points without times
PEN_UP_MS = 200  # between strokes, where their times do not tell
LONGEST_PAUSE_MS = 2_000  # sketch files may hold any clock, so a longer pause is more likely a jump


class Recording(NamedTuple):
    """`events` is read from the open file, so use it before asking for the next source."""

    id: str
    events: Iterator[Timed]


def read_sources(path: Path, overrides: Overrides | None = None) -> Iterator[Sketch | Recording]:
    """A recording, a capture of a tablet, or each sketch of any other file. Raises `BadFile`.

    A sketch without an id gets its number. `overrides` apply to captures.
    """
    with open_bytes(path) as file:
        if is_capture(file):  # first, because raw events may start with any byte
            yield Recording(path.name, parse_capture(file, path, overrides or Overrides()))
        elif is_recording(file):
            yield Recording(path.name, parse_recording(file, path))
        else:
            for number, sketch in enumerate(parse_ink(file, path)):
                yield replace(sketch, id=str(number)) if sketch.id is None else sketch


def events_of(source: Sketch | Recording) -> Iterator[Timed]:
    """A sketch is streamed as a pen would have sent it, a frame's worth of points at a time."""
    if isinstance(source, Recording):
        yield from source.events
        return
    now = 0.0
    last: float | None = None
    for index, stroke in enumerate(source.strokes):
        start, began = 0, now
        for point, t in enumerate(stroke.t or [None] * len(stroke.x)):
            gap = math.nan if t is None or last is None else t - last
            if point:
                now += min(max(gap, 0), LONGEST_PAUSE_MS) if math.isfinite(gap) else POINT_MS
            elif index:
                began = now = now + (min(gap, LONGEST_PAUSE_MS) if gap > 0 else PEN_UP_MS)
            last = t
            if now - began >= FRAME_MS or point + 1 == len(stroke.x):
                yield Timed(now, _ink(str(index), stroke, start, point + 1))
                start, began = point + 1, now


def _ink(id: str, stroke: Stroke, start: int, stop: int) -> Ink:
    x, y, t, p = stroke.x, stroke.y, stroke.t, stroke.p
    cut = slice(start, stop)
    meta = None if start else Pen.of(stroke.meta).as_meta()
    piece = StoredStroke(x[cut], y[cut], t and t[cut], p and p[cut], stroke.zoom, id=id, meta=meta, at=start)
    return piece.as_ink(end=stop == len(x))


def overruled(events: Iterable[Timed], chosen: Configure) -> Iterator[Timed]:
    """The events, but none may change a domain or a profile that is chosen."""
    fixed = {name: UNSET for name in ("domain", "profile") if getattr(chosen, name) is not UNSET}
    return (Timed(ms, replace(event, **fixed) if isinstance(event, Configure) else event) for ms, event in events)


def prefixed(events: Iterable[Timed], prefix: str) -> Iterator[Timed]:
    """The same drawing under other ids, to share a session. Whatever would act on the others' ink is left out."""
    for ms, event in events:
        if isinstance(event, Ink | Cancel):
            yield Timed(ms, replace(event, stroke=prefix + event.stroke))
        elif isinstance(event, Correct):
            spans = event.spans and [(prefix + id, first, last) for id, first, last in event.spans]
            yield Timed(ms, replace(event, strokes=[prefix + id for id in event.strokes], spans=spans, ref=None))
        elif isinstance(event, Erase | Transform | Teach):
            yield Timed(ms, replace(event, strokes=[prefix + id for id in event.strokes], ref=None))
        elif isinstance(event, Put):
            yield Timed(ms, Put([_renamed(stroke, prefix) for stroke in event.strokes]))


def _renamed(stroke: StoredStroke, prefix: str) -> StoredStroke:
    correction = stroke.correction and replace(stroke.correction, group=prefix + stroke.correction.group)
    claims = tuple(replace(claim, group=prefix + claim.group) for claim in stroke.claims)
    return replace(stroke, id=prefix + stroke.id, correction=correction, claims=claims)
