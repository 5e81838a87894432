"""A whole cluster on this machine's loopback: three NATS servers, some daemons and HAProxy."""

import secrets
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from pensrv.cluster import members
from pensrv.cluster.members import HOST, Member

SERVERS = 3


class Loopback(ExitStack):
    """Leaving its `with` stops all that was started, the NATS servers last. Starting raises `ValueError`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.secret = "s" + secrets.token_hex(24)
        self.servers: list[Member] = []
        self.daemons: list[Member] = []
        self.fronts: list[Member] = []
        self._folder = folder
        for group in (self.servers, self.fronts, self.daemons):
            self.callback(members.stop, group)

    @property
    def nats_urls(self) -> list[str]:
        return [f"nats://{HOST}:{server.port}" for server in self.servers]

    @property
    def url(self) -> str:
        return f"ws://{HOST}:{self.fronts[0].port}"

    def start_servers(self) -> None:
        routes = [self._reserve() for _ in range(SERVERS)]
        for number, route in enumerate(routes, 1):
            port = self._reserve()
            self.servers.append(members.nats_server(self._folder, f"nats{number}", port, route, routes, self.secret))

    def start(self, count: int, port: int, env: Mapping[str, str]) -> None:
        """Start everything, and return once it serves. `env` has the daemons' settings, their token among them."""
        members.program("haproxy")
        port, ports = self._reserve(port), [self._reserve() for _ in range(count)]
        self.start_servers()
        env = {
            **env,
            "PENSRV_NATS": ",".join(self.nats_urls),
            "PENSRV_NATS_TOKEN": self.secret,
            "PENSRV_FRONT": f"http://{HOST}:{port}",
        }
        for number, own in enumerate(ports, 1):
            self.daemons.append(members.daemon(self._folder, f"daemon{number}", own, env))
            if number in (1, count):  # the first compiles the recognizer for all
                self.wait_for(self.daemons)
        self.fronts.append(members.haproxy(self._folder, port, ports))
        self.wait_for(self.fronts)

    def wait_for(self, group: Iterable[Member]) -> None:
        for member in group:
            while not healthy(member.port):
                for needed in (member, *([] if self.fronts else self.servers)):
                    if not needed.running:
                        raise ValueError(f"{needed.name} did not start: {needed.last_words()}")
                time.sleep(0.05)

    def _reserve(self, port: int = 0) -> int:
        return int(self.enter_context(members.reserve(port)).getsockname()[1])


def healthy(port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(HOST, port, timeout=1)) as connection:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False
