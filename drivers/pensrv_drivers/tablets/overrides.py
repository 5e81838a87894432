"""What the user knows better than the device."""

import re
from dataclasses import dataclass, replace

from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.description import Axis, Description


@dataclass(frozen=True)
class Overrides:
    size_mm: tuple[float, ...] | None = None  # along the device's own x and y
    rotate: int = 0  # degrees, clockwise
    pressure_floor: float = 0.0  # the part of the pressure range that counts as none
    maxima: tuple[float, ...] | None = None  # of x, y and perhaps pressure

    @classmethod
    def parse(
        cls,
        size: str | None = None,
        rotate: int | None = None,
        pressure_floor: float | None = None,
        axes: str | None = None,
    ) -> Overrides:
        """From the values as users write them. Raises `ValueError`."""
        if rotate not in (None, 0, 90, 180, 270):
            raise ValueError(f"rotate is 0, 90, 180 or 270, not {rotate}")
        if not 0 <= (pressure_floor or 0) <= 0.9:
            raise ValueError(f"pressure-floor is a part of the range from 0 to 0.9, not {pressure_floor}")
        size_mm = _numbers(size, 2, 1e5, "size is the width and height in millimetres, like 254x158.75")
        maxima = _numbers(axes, 3, 2**31, "axes is the highest x, y and perhaps pressure, like 20967x15725x4095")
        return cls(size_mm, rotate or 0, pressure_floor or 0.0, maxima)

    def applied_to(self, description: Description) -> Description:
        """The description with these ranges. Raises `ValueError` if an override needs a range that it still lacks."""
        axes = dict(description.axes)
        single = (codes.ABS_X, codes.ABS_Y, codes.ABS_PRESSURE)
        multiple = (codes.ABS_MT_POSITION_X, codes.ABS_MT_POSITION_Y, codes.ABS_MT_PRESSURE)
        for high, *both in zip(self.maxima or (), single, multiple):
            for code in both:
                axes[code] = axes.get(code, Axis(0, 0))._replace(high=int(high))
        if not description.axes and (
            (self.size_mm and codes.ABS_X not in axes) or (self.pressure_floor and codes.ABS_PRESSURE not in axes)
        ):
            raise ValueError("raw events do not tell their ranges; give those too, like --axes 20967x15725x4095")
        return replace(description, axes=axes)


def _numbers(text: str | None, most: int, highest: float, expected: str) -> tuple[float, ...] | None:
    if text is None:
        return None
    parts = [part.strip() for part in text.lower().split("x")]
    if 2 <= len(parts) <= most and all(re.fullmatch(r"\d+(\.\d+)?", p) and 1 <= float(p) <= highest for p in parts):
        return tuple(map(float, parts))
    raise ValueError(f"{expected}, not {text!r}")
