"""Files of input events, in any format, as the messages that their device would have sent."""

import heapq
import itertools
import logging
from collections.abc import Iterable, Iterator
from io import BufferedReader, TextIOWrapper
from pathlib import Path

from pensrv_drivers.files import BadFile, naming
from pensrv_drivers.recordings import Timed
from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.codes import Event
from pensrv_drivers.tablets.decoder import Decoder
from pensrv_drivers.tablets.description import kind_of
from pensrv_drivers.tablets.dumps import Dump, Dumped, Evemu, Evtest, Libinput
from pensrv_drivers.tablets.eraser import crossed
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_drivers.tablets.pen import Hand
from pensrv_drivers.tablets.raw import RawEvents, layout_of
from pensrv_drivers.tablets.trails import Action, Rub
from pensrv_protocol.ink import Stroke
from pensrv_protocol.messages import Cancel, Erase, Ink

HEAD_BYTES = 4096
MAX_LINE = 2**16
MAX_LINES = 5_000_000  # over an hour of drawing. Text is read whole, as its devices come one after another.
MAX_FRAME = 10_000  # events that wait for a SYN_REPORT before the decoder gets them anyway
LONGEST_PAUSE_MS = 10_000  # a longer one is more likely the wall clock being set

log = logging.getLogger(__name__)


def is_capture(file: BufferedReader) -> bool:
    """Looks without consuming."""
    head = file.peek(HEAD_BYTES)
    return bool(layout_of(head) or _dump_type(head))


def decode_capture(file: BufferedReader, path: Path, overrides: Overrides) -> Iterator[tuple[float, Action]]:
    """What the decoder makes of a capture, with the milliseconds since its start. Raises `BadFile`."""
    ids, hand = map(str, itertools.count()), Hand()
    decoders, frames = [], []
    with naming(path):
        for device, events in _devices(file, path):
            try:
                decoder = Decoder(device.description, overrides, ids, hand)
            except ValueError as error:
                raise BadFile(path, error) from None
            decoder.sync(device.start)
            if decoder.surface.guessed and kind_of(device.description.keys, device.description.axes) in (
                "pen",
                "touch",
            ):
                log.warning("%r does not tell its size. If shapes come out stretched, give it with --size.", str(path))
            decoders.append(decoder)
            frames.append(zip(_frames(events), itertools.repeat(decoder)))
        elapsed, last = 0.0, None
        for frame, decoder in heapq.merge(*frames, key=lambda pair: pair[0][-1][:2]):
            actions = decoder.feed(frame)
            elapsed += min(max(decoder.now_ms - (decoder.now_ms if last is None else last), 0), LONGEST_PAUSE_MS)
            last = decoder.now_ms
            yield from ((elapsed, action) for action in actions)
    yield from ((elapsed, action) for decoder in decoders for action in decoder.finish())


def parse_capture(file: BufferedReader, path: Path, overrides: Overrides) -> Iterator[Timed]:
    """A capture as a recording. Its eraser erases only its own strokes. Raises `BadFile`."""
    drawn: dict[str, Stroke] = {}
    finished: dict[str, Stroke] = {}
    for ms, action in decode_capture(file, path, overrides):
        if isinstance(action, Ink):
            stroke = drawn.setdefault(action.stroke, Stroke([], []))
            stroke.x += action.x
            stroke.y += action.y
            if action.end:
                finished[action.stroke] = drawn.pop(action.stroke)
            yield Timed(ms, action)
        elif isinstance(action, Cancel):
            del drawn[action.stroke]
            yield Timed(ms, action)
        elif isinstance(action, Rub) and (erased := [id for id in crossed(action, finished.items()) if id]):
            for id in erased:
                del finished[id]
            yield Timed(ms, Erase(erased))


def _dump_type(head: bytes) -> type[Dump] | None:
    text = head.decode("utf-8-sig", errors="replace")
    if text.lstrip().startswith("<"):  # XML, whose typed text may have any lines
        return None
    return next((kind for kind in (Libinput, Evtest, Evemu) if kind.SIGN.search(text)), None)


def _devices(file: BufferedReader, path: Path) -> list[tuple[Dumped, Iterable[Event]]]:
    head = file.peek(HEAD_BYTES)
    if not (dump_type := _dump_type(head)):
        return [(Dumped(), _raw_events(file, path, RawEvents(layout_of(head))))]
    dump = dump_type()
    text = TextIOWrapper(file, "utf-8-sig", errors="replace")  # a device's name may be any bytes
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        try:
            if len(line) > MAX_LINE or number > MAX_LINES:
                raise ValueError(f"a capture may have {MAX_LINES:,} lines of up to {MAX_LINE:,} characters")
            dump.read(line.strip())
        except ValueError as error:
            raise BadFile(path, error, f"line {number}") from None
    text.detach()  # the file is the caller's to close
    return [(device, device.events) for device in dump.devices if device.events]


def _raw_events(file: BufferedReader, path: Path, raw: RawEvents) -> Iterator[Event]:
    try:
        while chunk := file.read1(2**16):
            yield from raw.feed(chunk)
        if raw.rest:
            raise ValueError("the last event is cut short")
    except ValueError as error:
        raise BadFile(path, error, f"byte {raw.offset}") from None


def _frames(events: Iterable[Event]) -> Iterator[list[Event]]:
    frame = []
    for event in events:
        frame.append(event)
        if event[2:4] == (codes.EV_SYN, codes.SYN_REPORT) or len(frame) == MAX_FRAME:
            yield frame
            frame = []
