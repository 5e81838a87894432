"""MQTT in a cluster. Each daemon publishes its own sessions' `out`, and one passes `in` on through HAProxy."""

import asyncio
import logging
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from pensrv.catalogue import Remote
from pensrv.mqtt.bridge import Bridge
from pensrv.mqtt.topics import ALL_BYTES, MESSAGE_BYTES, SESSION_BYTES, Topics, remember
from pensrv.server.access import Access
from pensrv.server.web import bearer, read_body
from pensrv.sessions.hub import Hub
from pensrv_clients.settings import Settings
from pensrv_protocol.codec import UNREADABLE, explain
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import MAX_CLIENT_BYTES, check_session_name

FIRST = "/v1/cluster/first"
IDENTIFIER = "pensrvcluster"  # a broker allows one connection a name, so no message reaches two daemons
POLL_SECONDS = 0.5
LEASE_SECONDS = 2.0  # HAProxy gives up a frozen daemon no sooner
THREADS = 16

log = logging.getLogger(__name__)


class Batch(msgspec.Struct):
    """Messages from a session's `in`. `run` changes whenever some before them may be missing."""

    run: str
    payloads: list[bytes]
    size: int = 0


class Feeds:
    """`run` is a service of the daemon, in place of the bridge's own."""

    def __init__(self, settings: Settings, access: Access, hub: Hub, bridge: Bridge) -> None:
        self.routes: list[BaseRoute] = [
            Route(FIRST, self._name_self),
            Route("/v1/sessions/{name}/feed", self._take, methods=["POST"]),
        ]
        self._access, self._bridge = access, bridge
        self._topics = bridge.topics(hub)
        self._place = Settings(url=settings.front, token=access.token)
        self._front = Front(self._place)
        self._id = secrets.token_hex(8)

    async def run(self, hub: Hub) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._bridge.stay(f"pensrv{self._id}", self._topics, None))
            relay = Relay(Front(self._place), self._topics, tasks)  # with threads of its own, or the lease could wait
            while True:
                while not (lease := await self._lease()):
                    await asyncio.sleep(POLL_SECONDS)
                relay.lease = lease
                relaying = tasks.create_task(self._bridge.stay(IDENTIFIER, None, relay))
                while relay.leased:
                    await asyncio.sleep(POLL_SECONDS)
                    with suppress(TimeoutError):
                        lease = await asyncio.wait_for(self._lease(), relay.lease - time.monotonic())
                        relay.lease = lease if relay.leased else 0.0
                relaying.cancel()
                await asyncio.wait([relaying])

    async def _lease(self) -> float:
        """Until when this daemon is the first, or 0. The first is the one that HAProxy sends this request to."""
        asked = time.monotonic()
        return asked + LEASE_SECONDS if await self._front.ask("GET", FIRST) == self._id.encode() else 0.0

    async def _name_self(self, request: Request) -> Response:
        self._access.check_owner(bearer(request))
        return PlainTextResponse(self._id)

    async def _take(self, request: Request) -> Response:
        self._access.check_owner(bearer(request))
        name = request.path_params["name"]
        check_session_name(name)
        try:
            batch = msgspec.msgpack.decode(await read_body(request, 2 * SESSION_BYTES, "a batch"), type=Batch)
        except UNREADABLE as error:
            raise Refused("bad_message", explain(error)) from None
        for payload in batch.payloads:
            self._topics.receive(name, payload, batch.run)
            await asyncio.sleep(0)
        return Response(status_code=204)


class Front:
    def __init__(self, settings: Settings) -> None:
        self._remote = Remote(settings)
        self._threads = ThreadPoolExecutor(THREADS, "front")
        self._complaint = ""

    async def ask(self, method: str, path: str, body: bytes | None = None) -> bytes | None:
        """None if it failed. It is never sent again, as it may have been acted on."""
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._threads, self._remote.request, method, path, body)
        except (OSError, Refused) as error:
            if str(error) != self._complaint:
                log.warning("MQTT feeds cannot be passed on: %s", error)
            self._complaint = str(error)
            return None


class Relay:
    """A session has one request under way at a time, which keeps its messages in order."""

    def __init__(self, front: Front, topics: Topics, tasks: asyncio.TaskGroup) -> None:
        self._front, self._topics, self._tasks = front, topics, tasks
        self._waiting: dict[str, Batch] = {}  # of each session with a request under way
        self._size = 0
        self.lease = 0.0
        self.disconnect()

    @property
    def leased(self) -> bool:
        return time.monotonic() < self.lease

    def disconnect(self) -> None:
        self._run = secrets.token_hex(8)
        self._runs: dict[str, str] = {}  # of the sessions that lost messages since

    def receive(self, name: str, payload: bytes) -> None:
        if not self.leased:  # what piled up while it was frozen must not act after what a successor has passed on
            return None
        try:
            check_session_name(name)
        except Refused:
            return self._topics.receive(name, payload)  # which only says so
        if name not in self._waiting:
            self._waiting[name] = Batch("", [])
            self._tasks.create_task(self._pass_on(name))
        batch, payload = self._waiting[name], payload[: 2 * MAX_CLIENT_BYTES + 1]  # enough to be refused
        if batch.size > SESSION_BYTES or self._size > ALL_BYTES:
            log.warning("Session %s is too far behind its MQTT feeds, and loses messages", name)
            self._size -= batch.size
            batch = self._waiting[name] = Batch("", [])
            remember(self._runs, name, secrets.token_hex(8))
        batch.payloads.append(payload)
        batch.size += len(payload) + MESSAGE_BYTES
        self._size += len(payload) + MESSAGE_BYTES

    async def _pass_on(self, name: str) -> None:
        while (batch := self._waiting[name]).payloads:
            self._waiting[name] = Batch("", [])
            batch.run = self._runs.get(name, self._run)
            if await self._front.ask("POST", f"/v1/sessions/{name}/feed", msgspec.msgpack.encode(batch)) is None:
                remember(self._runs, name, secrets.token_hex(8))
            self._size -= batch.size
        del self._waiting[name]
