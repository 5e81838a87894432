"""What systemd hands a service, and what it wants to hear. Started any other way, all of this does nothing."""

import asyncio
import logging
import os
import socket
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from pensrv_clients.settings import SYSTEM_FOLDER, BadSettings, Settings, read_secret, system_token_file

FIRST_FD = 3

log = logging.getLogger(__name__)


def passed_sockets() -> list[socket.socket]:
    """The listening sockets of a socket unit. Raises `BadSettings`."""
    pid, count = os.environ.pop("LISTEN_PID", None), os.environ.pop("LISTEN_FDS", "0")
    if pid != str(os.getpid()):  # they were meant for a parent
        return []
    sockets = [socket.socket(fileno=FIRST_FD + index) for index in range(int(count))]
    for sock in sockets:
        sock.set_inheritable(False)
        if sock.type != socket.SOCK_STREAM or sock.family not in (socket.AF_INET, socket.AF_INET6):
            raise BadSettings("the socket unit must give TCP sockets, like ListenStream=127.0.0.1:8765")
    return sockets


def with_credentials(settings: Settings) -> Settings:
    """The credentials `token`, `mqtt-password` and `nats-token` stand in for settings that are not given."""
    if not (folder := os.environ.get("CREDENTIALS_DIRECTORY")):
        return settings
    secrets = {
        name: getattr(settings, name) or read_secret(Path(folder, name.replace("_", "-"))) or None
        for name in ("token", "mqtt_password", "nats_token")
    }
    return replace(settings, **secrets)


def share_token(token: str, ports: Iterable[int]) -> None:
    """As the system service, leave the token where the clients of its group look. The folder goes when it stops."""
    if os.environ.get("RUNTIME_DIRECTORY") == str(SYSTEM_FOLDER):
        for path in map(system_token_file, ports):
            path.touch(0o600)
            path.write_text(token, "utf-8")
            path.chmod(0o640)


async def report(_hub: object) -> None:
    """A service of the server. The watchdog is fed from the event loop, so a loop that hangs gets restarted."""
    _notify("READY=1")
    try:
        period = int(os.environ.get("WATCHDOG_USEC", "0")) / 1e6
        while period and os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid()):
            _notify("WATCHDOG=1")
            await asyncio.sleep(period / 2)
        await asyncio.Future()
    finally:
        _notify("STOPPING=1")


def _notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
                sock.setblocking(False)
                sock.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
        except OSError as error:
            log.warning("Could not tell systemd %s: %s", state, error)
