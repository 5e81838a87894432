"""Listeners of a tablet's session, and tablets that the kernel believes in."""

import os
import struct
import time
from contextlib import suppress
from pathlib import Path

import pytest
from kit import PATIENCE, Wire
from pens import PEN, Script

from pensrv_drivers.tablets import codes as c
from pensrv_drivers.tablets.surface import MM

DISPOSABLE = bool(os.environ.get("DISPOSABLE_MACHINE"))
needs_uinput = pytest.mark.skipif(
    not DISPOSABLE and not os.access("/dev/uinput", os.W_OK), reason="/dev/uinput is not writable"
)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def holds(pid, node):
    """Whether the process has this node open."""
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(OSError):
            if link.readlink() == node:
                return True
    return False


class Listener(Wire):
    """Keeps the live ink that it is sent, in hundredths of a millimetre, and the updates."""

    def __init__(self, url, token, session="pen"):
        super().__init__(f"{url}/v1/sessions/{session}")
        self.send("hello", token=token, ink=True)
        self.pages = self.snapshot()
        self.ink, self.news = {}, []

    def hear(self):
        message = self.recv()
        if message["type"] == "ink":
            points = [(round(x / MM * 100), round(y / MM * 100)) for x, y in zip(message["x"], message["y"])]
            self.ink.setdefault(message["stroke"], []).extend(points)
        else:
            self.news.append(message)

    def hear_point(self, point):
        while not any(stroke[-1] == point for stroke in list(self.ink.values())[-1:]):
            self.hear()

    def next(self, type="update"):
        while not self.news:
            self.hear()
        assert self.news[0]["type"] == type, self.news
        return self.news.pop(0)

    def next_stroke(self):
        return self.ink[self.next()["ref"]]

    def next_labels(self):
        return [shape["interpretations"][0]["label"] for shape in self.next()["shapes"]]


class Uinput(Script):
    """A script whose frames go to the kernel as they are written."""

    def __init__(self, description=PEN):
        import evdev

        super().__init__()
        axes = [
            (code, evdev.AbsInfo(0, low, high, 0, 0, per_mm)) for code, (low, high, per_mm) in description.axes.items()
        ]
        abilities = {c.EV_KEY: sorted(description.keys)} | ({c.EV_ABS: axes} if axes else {})
        direct = [evdev.ecodes.INPUT_PROP_DIRECT] if axes else []
        self._uinput = evdev.UInput(abilities, description.name, input_props=direct, max_effects=0)
        if not self._uinput.device:
            self._uinput.close()
            pytest.skip("the nodes of uinput devices are not readable")
        self.node = Path(self._uinput.device.path)
        self._uinput.device.close()
        self._uinput.device = None

    def add(self, kind, code, value):
        os.write(self._uinput.fd, struct.pack("LLHHi", 0, 0, kind, code, value))
        return self

    def draw(self, points, listener, lift=True):
        """In step with the listener, so that a slow machine overflows nothing."""
        self.press(points[:1])
        for point in points[1:]:
            self.move([point])
            listener.hear_point(point)
        return self.frame(touch=0, p=0).frame(x=0, y=0, pen=0) if lift else self

    def overflow(self):
        """Lift the pen, and hover until the kernel's queue has lost that."""
        self.frame(touch=0, p=0)
        for step in range(600):
            self.frame(x=10_000 + step, y=10_000 + step)
        return self

    def unplug(self):
        self._uinput.close()
