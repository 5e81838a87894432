"""Whether a pen's tip is on the surface, and how hard."""

from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.description import Description

DOWN, UP = 0.05, 0.01  # of the range, where pressure has to decide
MOST_WEAR = 0.2  # more than this in the air is taken for a fault in the distance


class Tip:
    """BTN_TOUCH decides. Pressure can overrule it, and stands in for it where it is unknown."""

    def __init__(self, description: Description, floor: float) -> None:
        self.has_switch = not description.keys or codes.BTN_TOUCH in description.keys
        self.switch: bool | None = False if self.has_switch else None
        self.pressure: float | None = None
        self._axis = description.axis(codes.ABS_PRESSURE)
        self._distance = description.axis(codes.ABS_DISTANCE)
        self._floor = floor
        self._wear = {False: 0.0, True: 0.0}  # of the nib, and of the eraser
        self._has_pressed = False
        self._stuck_at: int | None = None

    def flip(self, down: bool) -> None:
        self.switch, self._stuck_at = down, None

    def leave(self, raw: int | None) -> None:
        """A pen that leaves without lifting is not down on its return until it says so, or its pressure changes."""
        self._stuck_at = raw or None

    def arrive(self, axes: dict[int, int], erasing: bool) -> None:
        """A pen that presses while it is still far away has a worn nib."""
        if self._axis and self._distance and self._distance.fraction(axes.get(codes.ABS_DISTANCE, 0)) > 0.5:
            level = self._axis.fraction(axes.get(codes.ABS_PRESSURE, 0))
            if level <= MOST_WEAR:
                self._wear[erasing] = level

    def touches(self, raw: int | None, erasing: bool, was_down: bool) -> bool:
        """Judge a frame of a pen that is in range. It also sets `pressure`."""
        pressed = raw is not None and raw > 0
        self._has_pressed |= pressed
        if pressed and raw == self._stuck_at:
            return False
        self._stuck_at = None
        if self._axis:
            level = self._axis.fraction(raw or 0)
            if raw is not None and level < self._wear[erasing]:
                self._wear[erasing] = level
            floor = max(self._floor, self._wear[erasing])
            self.pressure = round(max(level - floor, 0) / (1 - floor) * 10_000) / 10_000
            if floor or self.switch is None:
                return self.switch is not False and level - floor >= (UP if was_down else DOWN)
        if self.switch is None:
            return pressed
        # Some pens advertise pressure and send none. An eraser gets no such credit: it may be a barrel button.
        needs_pressure = self._has_pressed or (erasing and self._axis is not None)
        return self.switch and (pressed or not needs_pressure)
