"""The programs of a cluster on loopback: how each is configured, started and stopped."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from pensrv.server.private import write_private
from pensrv.systemd.units import shipped

HOST = "127.0.0.1"
STOP_SECONDS = 30


class Member:
    """One program, which can be started again on the same port. What it prints goes to `log`."""

    def __init__(
        self, folder: Path, name: str, port: int, command: Sequence[str | Path], env: Mapping[str, str] | None = None
    ) -> None:
        self.name, self.port, self.log = name, port, folder / f"{name}.log"
        self._command = [program("setpriv", "util-linux"), "--pdeathsig", "TERM", *command]  # it ends with this thread
        self._env = os.environ | dict(env or {})
        self.log.write_bytes(b"")
        self.start()

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def start(self) -> None:
        """In a session of its own, so that Ctrl-C reaches only whoever stops the members in their order."""
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, env=self._env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )

    def last_words(self) -> str:
        return self.log.read_text(errors="replace").strip().rpartition("\n")[2].removeprefix("Error: ")


def stop(members: Sequence[Member]) -> None:
    for member in members:
        member.process.send_signal(signal.SIGTERM)
        member.process.send_signal(signal.SIGCONT)
    for member in members:
        with suppress(subprocess.TimeoutExpired):
            member.process.wait(STOP_SECONDS)
        member.process.kill()
        member.process.wait()


def program(name: str, package: str | None = None) -> str:
    if path := shutil.which(name) or shutil.which(name, path="/usr/sbin:/usr/local/sbin"):
        return path
    raise ValueError(f"a cluster needs the program {name}; on Debian: apt install {package or name}")


def reserve(port: int = 0) -> socket.socket:
    """While it is open, Linux lets a member listen on the port, and gives the port to nobody else by chance."""
    sock = socket.socket()
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        sock.bind((HOST, port))
    except OSError as error:
        sock.close()
        raise ValueError(f"cannot listen on {HOST} port {port}: {error.strerror}") from None
    return sock


def nats_server(folder: Path, name: str, port: int, route: int, routes: Sequence[int], secret: str) -> Member:
    """Both of its ports ask for the secret, which is in a private file and on no command line."""
    cluster = {
        "name": "pensrv",
        "listen": f"{HOST}:{route}",
        "authorization": {"user": "pensrv", "password": secret},
        "routes": [f"nats://pensrv:{secret}@{HOST}:{other}" for other in routes],
    }
    config = {
        "server_name": name,
        "listen": f"{HOST}:{port}",
        "authorization": {"token": secret},
        "jetstream": {"store_dir": str(folder.absolute() / name)},
        "cluster": cluster,
    }
    write_private(path := folder / f"{name}.conf", msgspec.json.format(msgspec.json.encode(config)))
    return Member(folder, name, port, [program("nats-server"), "--config", path])


def daemon(folder: Path, name: str, port: int, env: Mapping[str, str]) -> Member:
    command = [sys.executable, "-P", "-m", "pensrv", "serve", "--host", HOST, "--port", str(port)]
    return Member(folder, name, port, command, env)


def haproxy(folder: Path, port: int, daemons: Sequence[int]) -> Member:
    """The shipped configuration, with these ports."""

    def servers(lines: re.Match[str]) -> str:
        first = lines[0].splitlines(keepends=True)[0]
        return "".join(
            re.sub(r"\b(d|id )1\b", rf"\g<1>{number}", first).replace(":8771", f":{port}")
            for number, port in enumerate(daemons, 1)
        )

    text = (shipped() / "cluster" / "haproxy.cfg").read_text("utf-8").replace(":8765", f":{port}")
    (path := folder / "haproxy.cfg").write_text(re.sub(r"(?m)(^    server .*\n)+", servers, text), "utf-8")
    return Member(folder, "haproxy", port, [program("haproxy"), "-db", "-f", path])
