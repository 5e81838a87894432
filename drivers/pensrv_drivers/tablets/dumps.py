"""The text that evemu-record, evtest and `libinput record` write, a line at a time."""

import re
from dataclasses import dataclass, field

from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.codes import Event
from pensrv_drivers.tablets.description import Axis, Description, State, set_bits

INT = r"(-?\d{1,10})"
HEX = r"([0-9a-fA-F]{1,4})"
TIME = r"(\d{1,10})\.(\d{6})"
NAME = r"\([^,]*\)"
MAX_DEVICES = 1_000


@dataclass
class Dumped:
    """One device of a capture."""

    description: Description = field(default_factory=Description)
    start: State = field(default_factory=State)
    events: list[Event] = field(default_factory=list)


def _fields(pattern: str, line: str, expected: str) -> tuple[str, ...]:
    if not (match := re.fullmatch(pattern + r"\s*(?:#.*)?", line)):
        raise ValueError(f"expected {expected}, not {line!r:.80}")
    return match.groups()


class Dump:
    """`read` takes each line, stripped, and raises `ValueError` for a bad one."""

    SIGN: re.Pattern[str]  # finds the format in the start of a file

    def __init__(self) -> None:
        self.devices = [Dumped()]
        self._type = self._code = -1

    def read(self, line: str) -> None:
        raise NotImplementedError

    def _add(self, seconds: str, microseconds: str, kind: int, code: int, value: int) -> None:
        self.devices[-1].events.append((int(seconds), int(microseconds), kind, code, value))

    def _read_listing(self, line: str) -> None:
        """All three list the device's abilities and starting values alike: evtest openly, the others in comments."""
        device = self.devices[-1]
        if match := re.match(rf"Event type {INT}", line):
            self._type = int(match[1])
        elif match := re.match(rf"Event code {INT}", line):
            self._code = int(match[1])
            if self._type == codes.EV_KEY:
                device.description.keys.add(self._code)
        elif self._type == codes.EV_ABS and (match := re.fullmatch(rf"(Value|Min|Max|Resolution)\s+{INT}", line)):
            if match[1] == "Value":
                device.start.axes[self._code] = int(match[2])
            else:
                part = {"Min": "low", "Max": "high", "Resolution": "per_mm"}[match[1]]
                axes = device.description.axes
                axes[self._code] = axes.get(self._code, Axis(0, 0))._replace(**{part: int(match[2])})


class Evemu(Dump):
    SIGN = re.compile(r"^(# EVEMU|N: |[IPBA]: [0-9a-f]{2}|E: \d)", re.MULTILINE)

    def __init__(self) -> None:
        super().__init__()
        self._key_mask = b""

    def read(self, line: str) -> None:
        description = self.devices[-1].description
        if line.startswith("E:"):
            pattern = rf"E:\s*{TIME}\s+{HEX}\s+{HEX}\s+{INT}"
            seconds, microseconds, kind, code, value = _fields(pattern, line, "E: TIME TYPE CODE VALUE")
            self._add(seconds, microseconds, int(kind, 16), int(code, 16), int(value))
        elif line.startswith("#"):
            self._read_listing(line.lstrip("# \t"))
        elif line.startswith("N:"):
            if self.devices[-1].events:
                raise ValueError("a second capture starts here; give each in a file of its own")
            description.name = line[2:].strip()
        elif line.startswith("A:"):
            pattern = rf"A:\s*{HEX}\s+{INT}\s+{INT}\s+{INT}\s+{INT}(?:\s+{INT})?"
            code, low, high, _, _, per_mm = _fields(pattern, line, "A: CODE MIN MAX FUZZ FLAT RESOLUTION")
            description.axes[int(code, 16)] = Axis(int(low), int(high), int(per_mm or 0))
        elif line.startswith("B:"):
            kind, mask = _fields(rf"B:\s*{HEX}((?:\s+[0-9a-fA-F]{{2}})+)", line, "B: TYPE and bytes in hex")
            if int(kind, 16) == codes.EV_KEY:
                self._key_mask = (self._key_mask + bytes.fromhex(mask))[: codes.KEY_MAX // 8 + 1]
                description.keys |= set_bits(int.from_bytes(self._key_mask, "little"))
        elif line and not line.startswith(("I:", "P:", "L:", "S:")):
            raise ValueError(f"expected a line of evemu's, not {line!r:.80}")


class Evtest(Dump):
    """Lines of other kinds are passed over: evtest talks to its user, and its output is copied from terminals."""

    SIGN = re.compile(r"^[ \t]*(Input driver version|Input device name:|Event: time |Available devices:)", re.MULTILINE)

    def read(self, line: str) -> None:
        if not line.startswith("Event:"):
            if match := re.match(r'Input device name: "(.*)"', line):
                self.devices[-1].description.name = match[1]
            self._read_listing(line)
        elif match := re.fullmatch(rf"Event: time {TIME}, [-+>]+ (SYN_\w+|EV_SYN|\w+ Sync) [-+<]+", line):
            named = {"SYN_CONFIG": 1, "SYN_MT_REPORT": 2, "Config Sync": 2, "SYN_DROPPED": codes.SYN_DROPPED}
            self._add(match[1], match[2], codes.EV_SYN, named.get(match[3], codes.SYN_REPORT), 0)
        else:
            pattern = rf"Event: time {TIME}, type {INT} {NAME}, code {INT} {NAME}, value (-?[0-9a-f]{{1,10}})"
            seconds, microseconds, kind, code, value = _fields(pattern, line, "an event's time, type, code and value")
            if int(kind) in (codes.EV_SYN, codes.EV_KEY, codes.EV_ABS):  # scan codes, which go unused, are in hex
                self._add(seconds, microseconds, int(kind), int(code), int(_fields(INT, value, "a number")[0]))


class Libinput(Dump):
    """The YAML as libinput lays it out. A YAML parser would drop the starting values, which are in comments."""

    SIGN = re.compile(r"^(# libinput record|ndevices:)", re.MULTILINE)

    def __init__(self) -> None:
        super().__init__()
        self._section = ""

    def read(self, line: str) -> None:
        description = self.devices[-1].description
        if line.startswith("#"):
            self._read_listing(line.lstrip("# \t"))
        elif line.startswith("- node:"):
            if len(self.devices) > MAX_DEVICES:
                raise ValueError(f"a capture may have up to {MAX_DEVICES:,} devices")
            self.devices.append(Dumped())
        elif match := re.match(r"(?:- )?([a-z]\w*):\s*(.*)", line):
            if match[1] == "version" and not self._section and match[2].split()[:1] != ["1"]:
                raise ValueError("this pensrv reads only version 1 of libinput's format")
            if match[1] == "name":
                description.name = match[2].strip('"')
            if match[1] in ("evdev", "absinfo") and match[2].partition("#")[0].strip() not in ("", "[]", "{}"):
                raise ValueError("expected one event or axis a line, as libinput writes them")
            self._section = match[1]
        elif line and self._section == "evdev":
            pattern = r"-\s*\[" + ",".join([rf"\s*{INT}\s*"] * 5) + r"\]"
            seconds, microseconds, kind, code, value = _fields(pattern, line, "- [SEC, USEC, TYPE, CODE, VALUE]")
            self._add(seconds, microseconds, int(kind), int(code), int(value))
        elif line and self._section == "absinfo":
            pattern = rf"{INT}:\s*\[" + ",".join([rf"\s*{INT}\s*"] * 5) + r"\]"
            code, low, high, _, _, per_mm = _fields(pattern, line, "CODE: [MIN, MAX, FUZZ, FLAT, RESOLUTION]")
            description.axes[int(code)] = Axis(int(low), int(high), int(per_mm))
        elif self._section == "codes" and line.startswith(f"{codes.EV_KEY}:"):
            description.keys.update(map(int, re.findall(INT, line[2:].partition("#")[0])))
