"""What a daemon does because others share its journal: it lets go of their sessions, and keeps its copies current."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from pensrv.cluster.tokens import LOG, SharedTokens
from pensrv.journal.base import JournalError, kind_of
from pensrv.journal.nats import NatsJournal
from pensrv.profiles.listing import KIND as PROFILE
from pensrv.sessions.hub import Hub
from pensrv.sessions.room import Room
from pensrv_clients.settings import BadSettings, Settings, stored_token
from pensrv_protocol.errors import Refused

AUDIT_SECONDS = 2.0
PACE_SECONDS = 0.01  # between two sessions of an audit, so that it costs the pens little
CUT_OFF_SECONDS = 3.0


class Node:
    """Raises `BadSettings`. Serve within `joined`, with `run` as a service.

    News from other daemons acts at once, and audits make up for any that is lost. No write depends on either: a stale
    copy's next append fails.
    """

    def __init__(self, settings: Settings) -> None:
        if settings.always_read:
            raise BadSettings("always_read: in a cluster, a tablet is read only where its session's listeners are")
        if settings.mqtt and not settings.front:
            raise BadSettings("mqtt: in a cluster, set `front` to HAProxy's URL, through which feeds are passed on")
        if not (token := settings.token or stored_token(settings.state_folder)):
            raise BadSettings("the daemons of a cluster need one token; set PENSRV_TOKEN to the same for all")
        self.token = token
        self.journal = NatsJournal(settings.nats, settings.nats_token)
        self.tokens = SharedTokens(self.journal)
        self.routes: list[BaseRoute] = [Route("/healthz", self._healthz)]
        self._due: dict[str, Callable[[], Awaitable[object]]] = {}  # by log
        self._news = asyncio.Event()
        self._checks: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def joined(self, hub: Hub) -> AsyncGenerator[None]:
        self._hub, hub.shelf.shared = hub, True
        self.journal.watchers.append(self._hear)
        async with self.journal:
            await self.tokens.refresh()
            yield

    async def run(self, hub: Hub) -> None:
        tasks = [asyncio.create_task(work()) for work in (self._follow_news, self._audit_sessions)]
        try:
            while not self.journal.stream.closed:
                self._hear(LOG)
                for profile in self._profiles_in_use():
                    self._due[f"{PROFILE}.{profile}"] = partial(hub.profiles.open, profile)
                await asyncio.sleep(AUDIT_SECONDS)
            raise JournalError("NATS closed the connection for good; its log says why")
        finally:
            for task in (*tasks, *self._checks):
                task.cancel()

    async def _healthz(self, request: Request) -> Response:
        if self.journal.stream.seconds_cut_off > CUT_OFF_SECONDS:
            return PlainTextResponse("no NATS server answers\n", 503)
        return PlainTextResponse("ok\n")

    def _hear(self, name: str) -> None:
        if name == LOG:
            self._due[name] = self.tokens.refresh
        elif kind_of(name) == PROFILE and (profile := name.partition(".")[2]) in self._profiles_in_use():
            self._due[name] = partial(self._hub.profiles.open, profile)
        elif room := self._hub.rooms.get(name):
            self._checks.add(check := asyncio.create_task(_check(room)))  # the news may be older than our own claim
            check.add_done_callback(self._checks.discard)
        self._news.set()

    def _profiles_in_use(self) -> set[str]:
        """Any other is read when it is next needed."""
        return {name for room in self._hub.rooms.values() if (name := room.session.canvas.config.profile)}

    async def _follow_news(self) -> None:
        while await self._news.wait():
            self._news.clear()
            while self._due:
                with suppress(JournalError, Refused):  # the next audit tries again
                    await self._due.pop(next(iter(self._due)))()

    async def _audit_sessions(self) -> None:
        while True:
            await asyncio.sleep(AUDIT_SECONDS)
            for room in list(self._hub.rooms.values()):
                if room.visitors and not room.diary.busy:  # one that is about to append will find out by that
                    await _check(room)
                await asyncio.sleep(PACE_SECONDS if room.visitors else 0)


async def _check(room: Room) -> None:
    with suppress(JournalError):  # the next audit tries again
        if not room.session.fault and await room.diary.outdated():
            room.diary.abandon()
