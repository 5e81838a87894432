"""Imaginary tablets, their events, and the files that capture tools would write of them."""

import itertools
import math
import struct
from dataclasses import replace

from pensrv_drivers.tablets import codes as c
from pensrv_drivers.tablets.decoder import Decoder
from pensrv_drivers.tablets.description import Axis, Description
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_drivers.tablets.surface import MM
from pensrv_drivers.tablets.trails import Click, Rub
from pensrv_protocol.messages import Cancel, Ink

KEYS = {
    "touch": c.BTN_TOUCH,
    "pen": c.BTN_TOOL_PEN,
    "rubber": c.BTN_TOOL_RUBBER,
    "pencil": c.BTN_TOOL_PENCIL,
    "airbrush": c.BTN_TOOL_AIRBRUSH,
    "lens": c.BTN_TOOL_LENS,
    "finger": c.BTN_TOOL_FINGER,
    "button1": c.BTN_STYLUS,
    "button2": c.BTN_STYLUS2,
}
AXES = {
    "x": c.ABS_X,
    "y": c.ABS_Y,
    "z": c.ABS_Z,
    "rx": c.ABS_RX,
    "p": c.ABS_PRESSURE,
    "distance": c.ABS_DISTANCE,
    "slot": c.ABS_MT_SLOT,
    "id": c.ABS_MT_TRACKING_ID,
    "mx": c.ABS_MT_POSITION_X,
    "my": c.ABS_MT_POSITION_Y,
    "major": c.ABS_MT_TOUCH_MAJOR,
    "tool": c.ABS_MT_TOOL_TYPE,
}


def device(name, keys, **axes):
    return Description(name, {KEYS[key] for key in keys.split()}, {AXES[a]: Axis(*v) for a, v in axes.items()})


def changed(description, **axes):
    """With these axes in place of its own; None takes one away."""
    merged = description.axes | {AXES[name]: value and Axis(*value) for name, value in axes.items()}
    return replace(description, axes={code: axis for code, axis in merged.items() if axis})


WIDE, HIGH = (0, 20000, 100), (0, 15000, 100)  # 200 by 150 mm, so that a position is in hundredths of a millimetre
PEN = device("Test Pen", "pen rubber touch button1 button2", x=WIDE, y=HIGH, p=(0, 1000), distance=(0, 60))
SINGLE_TOUCH = device("Test Panel", "touch", x=WIDE, y=HIGH)
SCREEN = device(
    "Test Screen", "touch", x=WIDE, y=HIGH, slot=(0, 9), id=(0, 65535), mx=WIDE, my=HIGH, major=(0, 9000), tool=(0, 2)
)


def circle(x=8000, y=7000, radius=2500, points=60):
    angles = [math.tau * i / (points - 1) for i in range(points)]
    return [(round(x + radius * math.cos(a)), round(y + radius * math.sin(a))) for a in angles]


def line(x0=1000, y0=1000, x1=5000, y1=1000, points=21):
    return [(x0 + (x1 - x0) * i // (points - 1), y0 + (y1 - y0) * i // (points - 1)) for i in range(points)]


class Script:
    """Events, built a frame at a time. Values go out in the order in which they are named."""

    def __init__(self, ms=1000):
        self.events = []
        self.ms = ms

    def add(self, kind, code, value):
        self.events.append((*divmod(round(self.ms * 1000), 10**6), kind, code, value))
        return self

    def set(self, **values):
        for name, value in values.items():
            self.add(*((c.EV_KEY, KEYS[name]) if name in KEYS else (c.EV_ABS, AXES[name])), value)
        return self

    def frame(self, after=5, **values):
        self.ms += after
        return self.set(**values).add(c.EV_SYN, c.SYN_REPORT, 0)

    def drop(self):
        return self.add(c.EV_SYN, c.SYN_DROPPED, 0).frame(x=19999)

    def move(self, points):
        for number, (x, y) in enumerate(points):
            self.frame(x=x, y=y, p=500 + number % 2)
        return self

    def press(self, points, tool="pen"):
        """Come into range and draw, without lifting."""
        (x, y), *rest = points
        return self.frame(100, x=x, y=y, **{tool: 1}).frame(touch=1, p=400).move(rest)

    def stroke(self, points, tool="pen"):
        return self.press(points, tool).frame(touch=0, p=0).frame(x=0, y=0, **{tool: 0})

    def swipe(self, points, id=1):
        """Land a finger in the current slot and move it, without lifting."""
        self.ms += 100
        self.set(id=id)
        for x, y in points:
            self.frame(mx=x, my=y)
        return self

    def take(self):
        events, self.events = self.events, []
        return events


def decoder(description=PEN, hand=None, touch=True, **overrides):
    return Decoder(description, Overrides.parse(**overrides), map(str, itertools.count()), hand, touch)


class Seen:
    """What a decoder's actions add up to. Points are in hundredths of a millimetre."""

    def __init__(self, *batches):
        self.strokes, self.open, self.cancelled, self.rubs, self.clicks, self.pressures = [], {}, [], [], [], []
        for action in itertools.chain(*batches):
            if isinstance(action, Ink):
                self.open.setdefault(action.stroke, []).extend(self._points(action))
                self.pressures += action.p or []
                if action.end:
                    self.strokes.append(self.open.pop(action.stroke))
            elif isinstance(action, Cancel):
                self.cancelled.append(self.open.pop(action.stroke))
            elif isinstance(action, Rub):
                self.rubs.append(self._points(action))
            elif isinstance(action, Click):
                self.clicks.append(action.button)

    @staticmethod
    def _points(action):
        return [(round(x / MM * 100), round(y / MM * 100)) for x, y in zip(action.x, action.y, strict=True)]


def decode(script, description=PEN, **options):
    machine = decoder(description, **options)
    return Seen(machine.feed(script.events), machine.finish())


def raw64(events, description=None):
    return b"".join(struct.pack("<qqHHi", *event) for event in events)


def raw32(events, description=None):
    return b"".join(struct.pack("<IIHHi", *event) for event in events)


def evemu(events, description=PEN):
    mask = sum(1 << key for key in description.keys).to_bytes(96, "little")
    lines = ["# EVEMU 1.3", f"N: {description.name}", "I: 0003 0001 0001 0000"]
    lines += [f"B: 01 {mask[at : at + 8].hex(' ')}" for at in range(0, 96, 8)]
    lines += [f"A: {code:02x} {low} {high} 0 0 {per_mm}" for code, (low, high, per_mm) in description.axes.items()]
    lines += [f"E: {s}.{us:06} {kind:04x} {code:04x} {value:04}\t# a remark" for s, us, kind, code, value in events]
    return "\n".join([*lines, ""]).encode()


def evtest(events, description=PEN):
    lines = ["Input driver version is 1.0.1", f'Input device name: "{description.name}"', "  Event type 1 (EV_KEY)"]
    lines += [*(f"    Event code {key} (?)" for key in description.keys), "  Event type 3 (EV_ABS)"]
    for code, (low, high, per_mm) in description.axes.items():
        lines += [f"    Event code {code} (?)", f"      Min {low}", f"      Max {high}", f"      Resolution {per_mm}"]
    rules = {c.SYN_REPORT: "-------------- SYN_REPORT ------------", c.SYN_DROPPED: ">>>>>> SYN_DROPPED <<<<<<"}
    for s, us, kind, code, value in events:
        told = f"type {kind} (?), code {code} (?), value {value}" if kind else rules[code]
        lines.append(f"Event: time {s}.{us:06}, {told}")
    return "\n".join([*lines, ""]).encode()


def libinput(events, description=PEN, *others):
    lines = ["# libinput record", "version: 1", f"ndevices: {1 + len(others)}", "devices:"]
    for its_events, it in ((events, description), *others):
        lines += ["- node: /dev/input/event9", "  evdev:", f'    name: "{it.name}"', "    codes:"]
        lines += [f"      1: {sorted(it.keys)} # EV_KEY", "    absinfo:"]
        lines += [f"      {code}: {[low, high, 0, 0, per_mm]}" for code, (low, high, per_mm) in it.axes.items()]
        lines += ["    properties: []", "  events:", "  - evdev:", *(f"    - {list(e)} # a remark" for e in its_events)]
    return "\n".join([*lines, ""]).encode()
