"""An open event node. Linux only. Opening and closing one can each take tens of milliseconds."""

import errno
import fcntl
import os
import struct
import time
from array import array
from pathlib import Path

import evdev

from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.codes import Event
from pensrv_drivers.tablets.description import Axis, Description, State, kind_of

EVENT = struct.Struct("LLHHi")
READ_BYTES = 2048 * EVENT.size  # more than a pen's queue holds, and two milliseconds of decoding

# python-evdev offers neither of these.
EVIOCSCLOCKID = 0x400445A0
EVIOCGMTSLOTS = 0x8000450A  # with the buffer's size in bits 16 to 29


class Node:
    """Every method raises `OSError`, with ENODEV once the device is unplugged."""

    def __init__(self, path: Path) -> None:
        try:
            self._device = evdev.InputDevice(path, readonly=True)
        except UnicodeDecodeError:
            raise OSError(errno.EILSEQ, "its name is not UTF-8, which python-evdev requires") from None
        self.fd: int = self._device.fd
        try:
            self.description = self._describe()
            # A wall clock can be set in mid-stroke.
            fcntl.ioctl(self.fd, EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
        except OSError:
            self.close()
            raise

    def grab(self) -> None:
        """Keep the events from every other program. EBUSY means that another has done so."""
        self._device.grab()

    def read(self) -> list[Event]:
        try:
            return list(EVENT.iter_unpack(os.read(self.fd, READ_BYTES)))
        except BlockingIOError:
            return []

    def state(self) -> State:
        """Asking takes the queued key events away, so ask only on opening and after a drop."""
        try:
            keys = set(self._device.active_keys())
        except SystemError:  # python-evdev sets no exception when this ioctl fails
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV)) from None
        axes = {code: self._device.absinfo(code).value for code in self.description.axes if code <= codes.ABS_MT_SLOT}
        return State(keys, axes, self._slots())

    def close(self) -> None:
        self._device.close()

    def _describe(self) -> Description:
        abilities = self._device.capabilities(absinfo=False)
        keys, axes = set(abilities.get(codes.EV_KEY, ())), abilities.get(codes.EV_ABS, [])
        if kind_of(keys, axes) not in ("pen", "touch"):  # the node has passed to another device since it was chosen
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
        ranges = {code: self._device.absinfo(code) for code in axes}
        return Description(self._device.name, keys, {c: Axis(r.min, r.max, r.resolution) for c, r in ranges.items()})

    def _slots(self) -> list[dict[int, int]]:
        axes = self.description.axes
        if codes.ABS_MT_SLOT not in axes:
            return []
        slots: list[dict[int, int]] = [{} for _ in range(axes[codes.ABS_MT_SLOT].high + 1)]
        for code in axes:
            if code > codes.ABS_MT_SLOT:
                values = array("i", [code] + [0] * len(slots))
                fcntl.ioctl(self.fd, EVIOCGMTSLOTS | len(values) * values.itemsize << 16, values)
                for slot, value in zip(slots, values[1:]):
                    slot[code] = value
        return slots
