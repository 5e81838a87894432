"""What a device says about itself."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pensrv_drivers.tablets import codes

Kind = Literal["pen", "touch", "pad", "keyboard", "other"]


class Axis(NamedTuple):
    low: int
    high: int
    per_mm: int = 0  # 0 where the device does not say

    @property
    def span(self) -> int:
        return self.high - self.low

    def fraction(self, value: int) -> float:
        """The kernel does not hold values to their range, so this does."""
        return min(max((value - self.low) / self.span, 0.0), 1.0)


@dataclass
class Description:
    """A raw stream has an empty one."""

    name: str = ""
    keys: set[int] = field(default_factory=set)
    axes: dict[int, Axis] = field(default_factory=dict)

    def axis(self, code: int) -> Axis | None:
        """The axis, if it has a range."""
        axis = self.axes.get(code)
        return axis if axis and axis.span > 0 else None


@dataclass
class State:
    """Where everything stands at one moment. Events tell only what changes."""

    keys: set[int] = field(default_factory=set)
    axes: dict[int, int] = field(default_factory=dict)
    slots: list[dict[int, int]] = field(default_factory=list)  # the multi-touch axes of each slot


def kind_of(keys: Collection[int], axes: Collection[int]) -> Kind:
    """Whatever can type is a keyboard, even if it also takes a pen."""
    if not codes.LETTER_KEYS.isdisjoint(keys):
        return "keyboard"
    slotted = codes.ABS_MT_POSITION_X in axes and codes.ABS_MT_POSITION_Y in axes
    if codes.ABS_X in axes and codes.ABS_Y in axes:
        senses_contact = codes.BTN_TOUCH in keys or codes.ABS_PRESSURE in axes
        if senses_contact and not codes.PENS.isdisjoint(keys):
            return "pen"
        if codes.BTN_STYLUS in keys and not slotted:  # some pens name no tool, and pads claim this button too
            return "pen" if senses_contact and codes.BTN_0 not in keys else "pad"
        if codes.BTN_TOUCH in keys:
            return "touch"
    return "touch" if slotted else "other"


def set_bits(mask: int) -> set[int]:
    return {bit for bit in range(mask.bit_length()) if mask >> bit & 1}
