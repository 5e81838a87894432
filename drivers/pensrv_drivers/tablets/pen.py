"""The one pointer of a device: a pen, its eraser, or the finger on a single-touch screen."""

import math
from dataclasses import dataclass

from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.description import Description
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_drivers.tablets.strays import Steadied, apart
from pensrv_drivers.tablets.surface import Surface
from pensrv_drivers.tablets.tip import Tip
from pensrv_drivers.tablets.trails import ERASER_RADIUS, Click, EraserTrail, InkTrail, Output, Point

BOUNCE_MS = 25  # a barrel button breaks some pens' contact for 8 ms; a hand takes over 30 to lift and land
AWAY_MS = 300  # a pen that was silent this long and turns up elsewhere was lifted meanwhile
PEN_STUCK_MS = 3_000  # a resting pen trembles, so one this silent has left without saying so
FINGER_STUCK_MS = 30_000  # screens report nothing of a resting finger; a session waits 60 s
IN_RANGE_MS = 500  # some pens never say that they have left


@dataclass
class Hand:
    """Shared by devices on one clock: until when a pen is known to be near, so that touches are its hand's."""

    until_ms: float = -math.inf


class Pen:
    def __init__(
        self, description: Description, overrides: Overrides, axes: dict[int, int], output: Output, hand: Hand
    ) -> None:
        self.surface = Surface(description.axis(codes.ABS_X), description.axis(codes.ABS_Y), overrides)
        self.keys: set[int] = set()
        self._description, self._overrides = description, overrides
        self._axes, self._output, self._hand = axes, output, hand
        self._x, self._y = codes.ABS_X, codes.ABS_Y
        self._tip = Tip(description, overrides.pressure_floor)
        self._is_pen = codes.BTN_STYLUS in description.keys  # and no finger, even if it names no tool
        self._near = self._left = self._arrived = self._tool_lost = self._erasing = False
        self._buttons: list[int] = []  # those that changed in this frame
        self._stroke: Steadied | None = None
        self._interrupted: Point | None = None  # where the eraser took over from a stroke
        self._heard_ms = 0.0
        self._landed_ms = math.inf  # of a finger
        self._lifted_ms: float | None = None
        self._released = True  # whether BTN_TOUCH has fallen since the stroke's last point

    def key(self, code: int, down: bool) -> None:
        (self.keys.add if down else self.keys.discard)(code)
        if code == codes.BTN_TOUCH:
            self._tip.flip(down)
            self._released |= not down
            self._left &= not down
        elif code in codes.TOOLS:
            self._left = self.keys.isdisjoint(codes.TOOLS)
            self._arrived |= down
            self._is_pen |= code in codes.PENS
            self._tool_lost = False
        elif code in codes.BARREL_BUTTONS:
            self._buttons.append(code)

    def frame(self, now: float, echoes: bool, touch: bool, draw: bool) -> None:
        """`echoes`: contact under no pen's tool only repeats the slots. `touch`: whether a finger may draw."""
        keys = self.keys
        named = not keys.isdisjoint(codes.PENS)
        foreign = not named and (
            echoes or not keys.isdisjoint(codes.PUCKS) or (codes.BTN_TOOL_FINGER in keys and not touch)
        )
        if self._left or foreign:
            if self._stroke and not self._near:
                self._reject_palm(now)
            self.end()  # and this frame's position is not to be trusted
            self._landed_ms = math.inf
            self._released = True
            if self._near:
                self._near, self._hand.until_ms = False, now
                self._tip.leave(self._axes.get(codes.ABS_PRESSURE))
        else:
            self._near = named or (self._is_pen and codes.BTN_TOOL_FINGER not in keys)
            if self._near:
                self._hand.until_ms = now + IN_RANGE_MS
            if not self._touches():
                self._hover(now)
            elif draw and (self._near or not self._reject_palm(now)):
                self._draw(now)
        self._heard_ms, self._arrived = now, False
        self._buttons.clear()

    @property
    def deadline_ms(self) -> float:
        """When silence ends the stroke."""
        if not self._stroke:
            return math.inf
        if self._lifted_ms is not None:
            return self._lifted_ms + BOUNCE_MS
        return self._heard_ms + (PEN_STUCK_MS if self._near else FINGER_STUCK_MS)

    def end(self) -> None:
        if self._stroke:
            self._stroke.end()
        self._stroke = self._lifted_ms = None

    def lose_track(self) -> None:
        """Events were dropped. The pen may have been lifted, moved or turned over among them."""
        self.end()
        self._tip.switch, self._left = None, False
        self._tool_lost = self._released = True

    def sync(self, keys: set[int]) -> None:
        for code in sorted(self.keys ^ keys):
            self.key(code, code in keys)
        self._tip.switch = codes.BTN_TOUCH in keys if self._tip.has_switch else None
        self._tool_lost = False
        self._buttons.clear()

    def _touches(self) -> bool:
        erasing = codes.BTN_TOOL_RUBBER in self.keys
        was_down = self._stroke is not None and self._lifted_ms is None
        if self._arrived:
            self._tip.arrive(self._axes, erasing)
        if erasing != self._erasing:
            self._interrupted = self._stroke.last if self._stroke and was_down and erasing else None
            self._erasing = erasing
            self.end()
        down = self._tip.touches(self._axes.get(codes.ABS_PRESSURE), erasing, was_down)
        return down and not (erasing and self._tool_lost)  # erasing is too drastic to do on a guess

    def _reject_palm(self, now: float) -> bool:
        """Whether a pen has been near since this finger landed. If so, its stroke is withdrawn."""
        self._landed_ms = min(self._landed_ms, now)
        palm = self._hand.until_ms > self._landed_ms
        if palm and self._stroke:
            self._stroke.trail.cancel()
            self._stroke = None
        return palm

    def _hover(self, now: float) -> None:
        if not self._stroke:
            pressed = (code for code in self._buttons if code in self.keys)
            self._output.actions += [Click(codes.BARREL_BUTTONS[code]) for code in pressed]
        elif not self._near:
            self._reject_palm(now)
            self.end()
        elif self._lifted_ms is None:
            self._lifted_ms = now
        elif now > self.deadline_ms:
            self.end()
            self._hover(now)
        self._interrupted, self._landed_ms = None, math.inf

    def _draw(self, now: float) -> None:
        x, y = self._axes.get(self._x), self._axes.get(self._y)
        if x is None or y is None or not (place := self.surface.place(x, y)):
            return
        point = (*place, now, self._tip.pressure)
        if self._stroke and self._is_new_contact(self._stroke, point):
            self.end()
        returning = self._near and not self._released and now - self._heard_ms > AWAY_MS
        self._lifted_ms, self._released = None, False
        if self._stroke:
            self._stroke.add(point)
        elif returning:
            return  # the lift that went unreported may be in the next frame
        elif not self._erasing:
            self._stroke = Steadied(InkTrail(self._output), point)
        elif not self._interrupted or apart(self._interrupted, point) > 2 * ERASER_RADIUS:
            self._stroke = Steadied(EraserTrail(self._output), point)

    def _is_new_contact(self, stroke: Steadied, point: Point) -> bool:
        now = point[2]
        if self._lifted_ms is not None:
            return now > self.deadline_ms or (self._released and not self._buttons)
        return self._near and now - self._heard_ms > AWAY_MS and stroke.leaps_to(point)

    def shift_axes(self) -> None:
        """Take the position from the two axes after X and Y."""
        self._x, self._y = codes.ABS_Z, codes.ABS_RX
        self.surface = Surface(self._description.axis(self._x), self._description.axis(self._y), self._overrides)
