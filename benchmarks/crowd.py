"""Many clients in one thread, on bare sockets. Linux only.

A delay counts from when its message was due, so a daemon or a generator that stalls hides nothing.
"""

import heapq
import re
import select
import socket
from collections.abc import Iterable, Iterator
from itertools import count
from time import perf_counter
from typing import Self

from benchmarks.rig import Daemon
from benchmarks.scripts import Move, frame_of
from pensrv_protocol.messages import Hello

PATIENCE = 10  # seconds for the last answers
TAIL = 40  # bytes that hold any of these, should a read end within one
NEWS = re.compile(rb'"(?:ref":"(\d+)"|type":"(error)")')

Actor = Iterator[float]  # it yields the time at which it goes on


def greeting(served: Daemon, session: str, ink: bool = False) -> tuple[bytes, bytes]:
    return (
        f"GET /v1/sessions/{session} HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    ).encode(), frame_of(Hello(served.token, ink=ink))


class Member:
    """`due` has the times of its session's pen-ups, by ref."""

    def __init__(self, served: Daemon, session: str, due: dict[bytes, float], ink: bool) -> None:
        self.socket = socket.create_connection(served.address, timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        request, hello = greeting(served, session, ink)
        self.socket.sendall(request)
        self.socket.recv(4096)
        self.socket.sendall(hello)
        self.socket.settimeout(None)
        self.due, self.tail = due, b""
        self.delays: list[tuple[float, float]] = []  # when each pen-up was due, and how much later its update came

    def read(self) -> None:
        if not (more := self.socket.recv(2**16)):
            raise ConnectionError("the daemon hung up")
        data, now = self.tail + more, perf_counter()
        for found in NEWS.finditer(data):
            if found[2]:
                raise RuntimeError(data[found.start() :][:300])
            if found.end() > len(self.tail) and (due := self.due.get(found[1])):
                self.delays.append((due, now - due))
        self.tail = data[-TAIL:]

    def draw(self, moves: Iterable[Move], start: float, end: float) -> Actor:
        for pause, frame, ref in moves:
            start += pause
            if start > end:
                return
            yield start
            if ref:
                self.due[ref] = start
            self.socket.sendall(frame)


class Crowd:
    def __init__(self, served: Daemon) -> None:
        self.served = served
        self.members: dict[int, Member] = {}
        self._poll = select.epoll()
        self._actors: list[tuple[float, int, Actor]] = []
        self._numbers = count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for member in list(self.members.values()):
            self.part(member)
        self._poll.close()

    def join(self, session: str, due: dict[bytes, float], ink: bool = False) -> Member:
        member = Member(self.served, session, due, ink)
        self.members[member.socket.fileno()] = member
        self._poll.register(member.socket, select.EPOLLIN)
        return member

    def part(self, member: Member) -> None:
        del self.members[member.socket.fileno()]
        member.socket.close()

    def add(self, actor: Actor) -> None:
        if (when := next(actor, None)) is not None:
            heapq.heappush(self._actors, (when, next(self._numbers), actor))

    def run(self) -> None:
        """Until every actor has ended, and every member has every update. One that is too late counts as it stands."""
        while self._actors:
            self._listen(self._actors[0][0] - perf_counter())
            now = perf_counter()
            while self._actors and self._actors[0][0] <= now:
                self.add(heapq.heappop(self._actors)[2])
        deadline = perf_counter() + PATIENCE
        for member in self.members.values():
            while len(member.delays) < len(member.due) and perf_counter() < deadline:
                self._listen(0.1)
            missing = set(member.due.values()) - {due for due, _ in member.delays}
            member.delays += [(due, deadline - due) for due in missing]

    def _listen(self, seconds: float) -> None:
        if seconds > 0:
            select.select([self._poll], [], [], seconds)  # epoll's own timeout is in whole milliseconds
        for descriptor, _ in self._poll.poll(0):
            self.members[descriptor].read()
