"""The kernel's `input_event` structs as bytes, from a little-endian machine of either word size."""

from collections.abc import Iterator
from struct import Struct

from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.codes import Event

LAYOUTS = (Struct("<qqHHi"), Struct("<IIHHi"))
TELLING_BYTES = 48  # a whole number of events in both layouts


def layout_of(head: bytes) -> Struct | None:
    """The layout in which these first bytes are events. If both fit, the wrong one has its clock jumping about."""
    read = {layout: list(layout.iter_unpack(_whole(head[: 20 * TELLING_BYTES], layout))) for layout in LAYOUTS}
    fitting = [layout for layout, events in read.items() if events and all(map(_is_event, events))]
    return min(fitting, key=lambda layout: len({event[0] for event in read[layout]}), default=None)


class RawEvents:
    """Turns chunks that are cut anywhere into events."""

    def __init__(self, layout: Struct | None = None) -> None:
        self.offset = 0  # of the first byte that is not part of an event so far
        self.rest = b""
        self._layout = layout

    def feed(self, chunk: bytes) -> Iterator[Event]:
        """Raises `ValueError` at the first bytes that are no event."""
        data = self.rest = self.rest + chunk
        if not self._layout:
            if len(data) < TELLING_BYTES:
                return
            self._layout = layout_of(data)
            if not self._layout:
                raise ValueError("these are not raw input events of 16 or 24 bytes")
        whole = _whole(data, self._layout)
        self.rest = data[len(whole) :]
        for event in self._layout.iter_unpack(whole):
            if not _is_event(event):
                raise ValueError("this is no input event; bytes were lost or added, as a terminal does (ssh -t)")
            self.offset += self._layout.size
            yield event


def _whole(data: bytes, layout: Struct) -> bytes:
    return data[: len(data) - len(data) % layout.size]


def _is_event(event: Event) -> bool:
    seconds, microseconds, kind, code, _ = event
    highest = codes.SYN_DROPPED if kind == codes.EV_SYN else codes.KEY_MAX
    return 0 <= seconds < 2**32 and 0 <= microseconds < 1_000_000 and kind <= codes.EV_MAX and code <= highest
