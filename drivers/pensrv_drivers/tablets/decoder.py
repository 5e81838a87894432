"""The state machine from input events to strokes. It has no clock and no file: time arrives as data."""

from collections.abc import Iterable, Iterator

from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.codes import ABS_MT_SLOT, EV_ABS, EV_KEY, EV_SYN, SYN_DROPPED, SYN_REPORT, Event
from pensrv_drivers.tablets.description import Description, State
from pensrv_drivers.tablets.fingers import Fingers
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_drivers.tablets.pen import Hand, Pen
from pensrv_drivers.tablets.surface import Surface
from pensrv_drivers.tablets.trails import Action, Output


class Decoder:
    """`ids` names the strokes. Without `touch`, fingers draw nothing. Raises `ValueError` for unusable overrides."""

    def __init__(
        self,
        description: Description,
        overrides: Overrides,
        ids: Iterator[str],
        hand: Hand | None = None,
        touch: bool = True,
    ) -> None:
        self.now_ms = 0.0  # the time of the latest frame
        self.lost = False  # whether events were dropped since the last `sync`
        self._slotted = ABS_MT_SLOT in description.axes
        description, hand = overrides.applied_to(description), hand or Hand()
        self._axes: dict[int, int] = {}
        self._output = Output(ids)
        self._pen = Pen(description, overrides, self._axes, self._output, hand)
        self._fingers = Fingers(description, overrides, self._output, hand)
        self._touch = touch
        self._skipping = self._anonymous = False
        # A screen that describes X and Y twice has its second pair put on Z and RX, and may send only those.
        spare_pair = codes.ABS_Z in description.axes and codes.ABS_RX in description.axes
        self._may_shift = spare_pair and codes.ABS_PRESSURE not in description.axes

    @property
    def surface(self) -> Surface:
        return self._fingers.surface if self._slotted else self._pen.surface

    def feed(self, events: Iterable[Event]) -> list[Action]:
        """Events take effect at the SYN_REPORT after them, which may come in a later call."""
        axes = self._axes
        for seconds, microseconds, kind, code, value in events:
            if self._skipping:
                self._skipping = kind != EV_SYN or code != SYN_REPORT
            elif kind == EV_ABS:
                if code < ABS_MT_SLOT:
                    axes[code] = value
                    if self._may_shift:
                        self._choose_axes(code)
                else:
                    self._slotted |= code == codes.ABS_MT_TRACKING_ID
                    self._fingers.axis(code, value)
            elif kind == EV_KEY:
                self._pen.key(code, value != 0)
            elif kind == EV_SYN:
                if code == SYN_REPORT:
                    self.now_ms = (seconds * 1_000_000 + microseconds) / 1000
                    self._frame(draw=True)
                elif code == SYN_DROPPED:
                    self._lose_track()
                elif code == codes.SYN_MT_REPORT:  # contacts without slots; the first is also sent as a single touch
                    self._anonymous = True
        return self._output.take()

    def sync(self, state: State) -> list[Action]:
        """Take the device's word for its state: on opening it, and when `lost`. This adds no point."""
        self.lost = False
        self._axes.update(state.axes)
        self._pen.sync(state.keys)
        self._fingers.sync(state)
        self._frame(draw=False)
        return self._output.take()

    @property
    def deadline_ms(self) -> float:
        """When to call `expire` if nothing else comes, on the events' clock. Infinite while no stroke is open."""
        return min(self._pen.deadline_ms, self._fingers.deadline_ms)

    def expire(self, now_ms: float) -> list[Action]:
        if self._pen.deadline_ms <= now_ms:
            self._pen.end()
        self._fingers.end(due_by=now_ms)
        return self._output.take()

    def finish(self) -> list[Action]:
        """End the open strokes, as when the device is unplugged."""
        self._pen.end()
        self._fingers.end()
        return self._output.take()

    def _frame(self, draw: bool) -> None:
        slotted = self._slotted and not self._anonymous
        self._pen.frame(self.now_ms, echoes=slotted, touch=self._touch, draw=draw)
        if slotted and self._touch:
            self._fingers.frame(self.now_ms, draw)

    def _lose_track(self) -> None:
        """Until a `sync`, which a capture never gets, only what later events tell is known."""
        self.lost = self._skipping = True
        self._axes.clear()
        self._pen.lose_track()
        self._fingers.lose_track()

    def _choose_axes(self, first_to_move: int) -> None:
        if first_to_move in (codes.ABS_X, codes.ABS_Y, codes.ABS_RX):
            self._may_shift = False
            if first_to_move == codes.ABS_RX:
                self._pen.shift_axes()
