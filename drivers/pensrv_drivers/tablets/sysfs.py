"""The input devices that are plugged in, known without opening any."""

import os
import stat
import struct
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pensrv_drivers.tablets.description import Kind, kind_of, set_bits

CLASS = Path("/sys/class/input")
NODES = Path("/dev/input")
WORD_BITS = 8 * struct.calcsize("l")


@dataclass(frozen=True)
class Plugged:
    number: int  # the kernel counts these up, whereas the next device reuses the node
    node: Path
    name: str
    kind: Kind
    identity: str  # the same after a replug: the model, and its serial number or else its port


def plugged_in(folder: Path = CLASS) -> list[Plugged]:
    """In the order in which they came. Empty where there is no Linux."""
    found = []
    for entry in folder.glob("event*"):
        with suppress(OSError, ValueError):  # unplugged meanwhile
            found.append(_read((entry / "device").resolve(), NODES / entry.name))
    return sorted(found, key=lambda device: device.number)


def event_name(path: Path) -> str | None:
    """The kernel's name, like `event5`, for the device at this path, whatever link or copy of its node that is."""
    with suppress(OSError):
        if stat.S_ISCHR((status := path.stat()).st_mode):
            return Path(f"/sys/dev/char/{os.major(status.st_rdev)}:{os.minor(status.st_rdev)}").resolve().name
    return None


def _read(device: Path, node: Path) -> Plugged:
    def text(name: str) -> str:
        return (device / name).read_text("utf-8", errors="replace").strip()

    def bits(name: str) -> set[int]:
        words = reversed(text(f"capabilities/{name}").split())
        return set_bits(sum(int(word, 16) << WORD_BITS * index for index, word in enumerate(words)))

    identity = " ".join((text("id/vendor"), text("id/product"), text("name"), text("uniq") or text("phys")))
    return Plugged(
        int(device.name.removeprefix("input")), node, text("name"), kind_of(bits("key"), bits("abs")), identity
    )
