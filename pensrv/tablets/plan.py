"""Which devices the settings ask for, and which session each one feeds."""

import hashlib
import os
import re
import stat
import sys
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path

from pensrv_clients.settings import BadSettings, Settings, TabletSettings
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_drivers.tablets.sysfs import Plugged, event_name, plugged_in
from pensrv_protocol.messages import check_session_name

FIRST_SESSION = "pen"
STDIN = "-"


class Plan:
    """Raises `BadSettings` for what can never be read."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        wanted = settings.device.split(",") if isinstance(settings.device, str) else settings.device
        named = [name for name in dict.fromkeys(map(str.strip, wanted)) if name not in ("auto", "none")]
        self.auto = "auto" in map(str.strip, wanted) and sys.platform == "linux"
        self.streams = [name for name in named if name == STDIN or Path(name).is_fifo()]
        self.paths = [Path(name).absolute() for name in named if name not in self.streams]
        self._sessions: dict[str, str] = {}  # by identity, for a device that comes back
        for path in self.paths:
            _check_node(path)
        for name in (None, *settings.tablet):
            try:
                self.overrides(name)
                if name and (session := settings.tablet[name].session) is not None:
                    check_session_name(session)
            except ValueError as error:
                raise BadSettings(f"tablet {name!r}: {error}" if name else str(error)) from None

    def overrides(self, name: str | None) -> Overrides:
        """A device's own table wins over the settings for all."""
        own, every = self.settings.tablet.get(name or "", TabletSettings()), self.settings
        fields = ("size", "rotate", "pressure_floor", "axes")
        return Overrides.parse(*(getattr(every if getattr(own, f) is None else own, f) for f in fields))

    def choose(self, devices: Iterable[Plugged]) -> list[Plugged]:
        """Those to read, pens first. One that was asked for by path has that path as its node."""
        by_name = {event_name(path): path for path in self.paths}
        chosen = []
        for device in devices:
            if (path := by_name.get(device.node.name)) and device.kind in ("pen", "touch"):
                chosen.append(replace(device, node=path))
            elif self.auto and device.kind == "pen":
                chosen.append(device)
        return sorted(chosen, key=lambda device: device.kind != "pen")

    def session(self, name: str, identity: str, taken: Collection[str]) -> str:
        """`pen` while that is free, but a device that has had a name of its own gets it again."""
        if name in self.settings.tablet and (given := self.settings.tablet[name].session):
            return given
        session = self._sessions.get(identity, FIRST_SESSION)
        if session in taken:
            words = "-".join(re.findall("[a-z0-9]+", name.lower()))[:32].strip("-") or "tablet"
            stem = f"{words}-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:4]}"
            twins = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            session = next(twin for twin in twins if twin not in taken)
        self._sessions.setdefault(identity, session)
        return session

    def stream_sessions(self) -> dict[str, str]:
        sessions: dict[str, str] = {}
        for name in self.streams:
            sessions[name] = self.session(name, name, sessions.values())
        return sessions


def _check_node(path: Path) -> None:
    if sys.platform != "linux":
        raise BadSettings(f"cannot read device {path}: event nodes are Linux's; use --device - for a stream")
    try:
        mode = path.stat().st_mode
    except OSError as error:
        if isinstance(error, FileNotFoundError) and path.is_relative_to("/dev"):
            return  # it may be plugged in later
        raise BadSettings(f"cannot read device {path}: {error.strerror}") from None
    if stat.S_ISREG(mode):
        raise BadSettings(f"cannot read device {path}: it is a file; play a capture with `pensrv replay`")
    name = event_name(path)
    kind = next((device.kind for device in plugged_in() if device.node.name == name), None)
    if kind not in ("pen", "touch"):
        what = "a keyboard, which pensrv never opens" if kind == "keyboard" else "no pen tablet or touchscreen"
        raise BadSettings(f"cannot read device {path}: it is {what}; see `pensrv devices`")
