"""From a device's units to CSS pixels."""

from pensrv_drivers.tablets.description import Axis
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_protocol.ink import MAX_COORDINATE

MM = 96 / 25.4  # in pixels

LEAST_MM, MOST_MM = 20, 5_000  # a side outside these comes from a nonsensical resolution
ASSUMED_MM = 250  # the longer side of a device that does not tell its size
ASSUMED_PER_MM = 100  # for raw events, which tell nothing


class Surface:
    def __init__(self, x: Axis | None, y: Axis | None, overrides: Overrides) -> None:
        self.guessed = not (x and y and (overrides.size_mm or (_believable(x) and _believable(y))))
        if not (x and y):
            x = y = Axis(0, 0)
            across = down = 1 / ASSUMED_PER_MM
        elif overrides.size_mm:
            across, down = overrides.size_mm[0] / x.span, overrides.size_mm[1] / y.span
        elif self.guessed:
            across = down = ASSUMED_MM / max(x.span, y.span)
        else:
            across, down = 1 / x.per_mm, 1 / y.per_mm
        self.size_mm = x.span * across, y.span * down
        self.mm_per_unit = across
        self._low_x, self._low_y, self._across, self._down = x.low, y.low, across * MM, down * MM
        self._width, self._height = x.span * self._across, y.span * self._down
        self._rotate = overrides.rotate

    def place(self, raw_x: int, raw_y: int) -> tuple[float, float] | None:
        """None for a value so wild that no session would take it."""
        x, y = (raw_x - self._low_x) * self._across, (raw_y - self._low_y) * self._down
        if self._rotate == 90:
            x, y = self._height - y, x
        elif self._rotate == 180:
            x, y = self._width - x, self._height - y
        elif self._rotate == 270:
            x, y = y, self._width - x
        if abs(x) + abs(y) > MAX_COORDINATE:
            return None
        # Thousandths are finer than any tablet, and keep JSON short.
        return round(x * 1000) / 1000, round(y * 1000) / 1000


def _believable(axis: Axis) -> bool:
    return axis.per_mm > 0 and LEAST_MM <= axis.span / axis.per_mm <= MOST_MM
