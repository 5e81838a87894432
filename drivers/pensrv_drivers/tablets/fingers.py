"""The contacts of a multi-touch screen, in the kernel's slots."""

import math
from dataclasses import dataclass

from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.description import Description, State
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_drivers.tablets.pen import FINGER_STUCK_MS, Hand
from pensrv_drivers.tablets.surface import Surface
from pensrv_drivers.tablets.trails import InkTrail, Output

PALM_MM = 30  # wider than any fingertip
MAX_SLOTS = 256  # as many strokes as a session lets one source have open


@dataclass
class Finger:
    tracking_id: int | None  # None if it landed before the events began
    trail: InkTrail
    landed_ms: float
    deadline_ms: float = math.inf
    palm: bool = False


class Fingers:
    def __init__(self, description: Description, overrides: Overrides, output: Output, hand: Hand) -> None:
        x, y = description.axis(codes.ABS_MT_POSITION_X), description.axis(codes.ABS_MT_POSITION_Y)
        self.surface = Surface(x, y, overrides)
        self._pressure = description.axis(codes.ABS_MT_PRESSURE)
        major = description.axis(codes.ABS_MT_TOUCH_MAJOR)
        # A width with no resolution of its own is in the surface's units.
        self._palm_width = PALM_MM * (major.per_mm if major and major.per_mm > 0 else 1 / self.surface.mm_per_unit)
        self._output, self._hand = output, hand
        self._slot = 0
        self._values: dict[int, dict[int, int]] = {}  # they outlast a contact: the next sends only what differs
        self._changed: set[int] = set()
        self._fingers: dict[int, Finger] = {}

    def axis(self, code: int, value: int) -> None:
        if code == codes.ABS_MT_SLOT:
            self._slot = value
        elif 0 <= self._slot < MAX_SLOTS:
            self._values.setdefault(self._slot, {})[code] = value
            self._changed.add(self._slot)

    def frame(self, now: float, draw: bool = True) -> None:
        for resting in self._fingers.values():
            if self._hand.until_ms > resting.landed_ms:
                self._reject(resting)
        for slot in sorted(self._changed):
            values = self._values[slot]
            finger = self._follow(slot, values.get(codes.ABS_MT_TRACKING_ID), now)
            if not finger or finger.palm:
                continue
            if (
                self._hand.until_ms > now
                or values.get(codes.ABS_MT_TOOL_TYPE) == codes.MT_TOOL_PALM
                or values.get(codes.ABS_MT_TOUCH_MAJOR, 0) > self._palm_width
            ):
                self._reject(finger)
            elif draw:
                self._draw(finger, values, now)
        self._changed.clear()

    @property
    def deadline_ms(self) -> float:
        """When silence ends a stroke."""
        return min(finger.deadline_ms for finger in self._fingers.values()) if self._fingers else math.inf

    def end(self, due_by: float = math.inf) -> None:
        """A finger that moves again starts another stroke."""
        for finger in self._fingers.values():
            if finger.deadline_ms <= due_by:
                self._lift(finger)

    def lose_track(self) -> None:
        self.end()
        self._fingers.clear()
        self._values.clear()
        self._changed.clear()

    def sync(self, state: State) -> None:
        self._slot = state.axes.get(codes.ABS_MT_SLOT, 0)
        self._values = dict(enumerate(state.slots[:MAX_SLOTS]))
        self._changed = set(self._values)

    def _follow(self, slot: int, tracking_id: int | None, now: float) -> Finger | None:
        """The slot's finger. A slot can pass from one to the next with no lift in between."""
        finger = self._fingers.get(slot)
        if finger and finger.tracking_id != tracking_id:
            self._lift(self._fingers.pop(slot))
        if slot not in self._fingers and (tracking_id is None or tracking_id >= 0):
            self._fingers[slot] = Finger(tracking_id, InkTrail(self._output), now)
        return self._fingers.get(slot)

    def _draw(self, finger: Finger, values: dict[int, int], now: float) -> None:
        x, y = values.get(codes.ABS_MT_POSITION_X), values.get(codes.ABS_MT_POSITION_Y)
        if x is not None and y is not None and (place := self.surface.place(x, y)):
            axis = self._pressure
            pressure = round(axis.fraction(values.get(codes.ABS_MT_PRESSURE, 0)), 4) if axis else None
            finger.trail.add((*place, now, pressure))
            finger.deadline_ms = now + FINGER_STUCK_MS

    def _lift(self, finger: Finger) -> None:
        if self._hand.until_ms > finger.landed_ms:
            self._reject(finger)
        finger.trail.end()
        finger.deadline_ms = math.inf

    @staticmethod
    def _reject(finger: Finger) -> None:
        finger.palm, finger.deadline_ms = True, math.inf
        finger.trail.cancel()
