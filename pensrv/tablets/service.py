"""All the tablets of a daemon."""

import asyncio
import logging
from contextlib import aclosing
from typing import Protocol

from pensrv.sessions.hub import Hub
from pensrv.tablets.feed import Feed
from pensrv.tablets.plan import Plan
from pensrv.tablets.stream import Stream
from pensrv_clients.settings import BadSettings, Settings
from pensrv_drivers.tablets.description import Description
from pensrv_drivers.tablets.pen import Hand
from pensrv_drivers.tablets.sysfs import NODES, plugged_in
lazy from pensrv.tablets.hotplug import changes
lazy from pensrv.tablets.tablet import Tablet

log = logging.getLogger(__name__)


class Source(Protocol):
    feed: Feed
    nudge: asyncio.Event
    label: str

    async def run(self) -> None: ...


class Tablets:
    """Raises `BadSettings`. `run` is a service of the server."""

    def __init__(self, settings: Settings) -> None:
        self._plan = Plan(settings)
        self._settings = settings
        self._feeds: dict[str, Feed] = {}
        self._running: dict[int | str, tuple[Source, asyncio.Task[None]]] = {}  # by the kernel's number, or by name
        for name in self._plan.streams:
            try:
                self._plan.overrides(name).applied_to(Description())
            except ValueError as error:
                raise BadSettings(f"device {name}: {error}") from None

    async def run(self, hub: Hub) -> None:
        plan = self._plan
        hub.on_audience.append(self._nudge)
        if self._settings.mqtt and not self._settings.always_read and (plan.auto or plan.paths or plan.streams):
            log.warning("--mqtt alone does not open a tablet. Add --always-read to send its ink to the broker.")
        for path in plan.paths:
            if not path.exists():
                log.warning("Waiting for device %s, which is not there.", path)
        async with asyncio.TaskGroup() as group:
            for name, session in plan.stream_sessions().items():
                self._start(group, name, Stream(name, self._feed(hub, session), plan.overrides(name)))
            if plan.auto or plan.paths:
                await self._follow_plugs(group, hub)

    async def _follow_plugs(self, group: asyncio.TaskGroup, hub: Hub) -> None:
        plan, hand = self._plan, Hand()
        async with aclosing(changes({NODES, *(path.parent for path in plan.paths)})) as changed:
            async for _ in changed:
                present = {
                    device.number: device for device in await asyncio.to_thread(lambda: plan.choose(plugged_in()))
                }
                for gone in [key for key in self._running if isinstance(key, int) and key not in present]:
                    source, task = self._running.pop(gone)
                    task.cancel()
                    log.info("%s was unplugged.", source.label)
                for number, device in present.items():
                    if number in self._running:
                        self._running[number][0].nudge.set()
                    else:
                        taken = {source.feed.session for source, _ in self._running.values()}
                        feed = self._feed(hub, plan.session(device.name, device.identity, taken))
                        self._start(group, number, Tablet(device, feed, plan, hand))

    def _start(self, group: asyncio.TaskGroup, key: int | str, source: Source) -> None:
        self._running[key] = source, group.create_task(source.run(), name=f"pensrv {source.label}")
        unless = f", but only while that has a listener, such as `pensrv watch {source.feed.session}`"
        log.info(
            "%s feeds session %s%s.", source.label, source.feed.session, "" if self._settings.always_read else unless
        )

    def _feed(self, hub: Hub, session: str) -> Feed:
        if session not in self._feeds:
            self._feeds[session] = Feed(hub, session, self._settings)
        return self._feeds[session]

    def _nudge(self, session: str, _listening: bool) -> None:
        for source, _ in self._running.values():
            if source.feed.session == session:
                source.nudge.set()
