"""Every session's topics, whether or not the broker can be reached."""

import asyncio
from collections.abc import Iterator
from typing import NamedTuple

from pensrv.journal.base import JournalError
from pensrv.mqtt.channel import Channel
from pensrv.sessions.hub import MAX_SESSIONS, Hub
from pensrv.sessions.lane import finish
from pensrv.sessions.room import Room
from pensrv_protocol.codec import Codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Error, Hello

SESSION_BYTES, ALL_BYTES = 32 * 2**20, 128 * 2**20  # may wait from `in`; a broker cannot be asked to slow one feed
MESSAGE_BYTES = 1_000  # what a waiting message costs beside its payload
BUSY_FRAMES = 100  # with more to publish, what can wait does
CATCH_UP_WAITS = (0, 3, 12, 45)  # seconds; subscribers that lost the broker too come back at their own pace


class Outgoing(NamedTuple):
    name: str
    frame: bytes
    channel: Channel | None


class Topics:
    """An observer of the hub. Between `connect` and `disconnect`, frames to publish appear in `outgoing`."""

    def __init__(self, hub: Hub, codec: Codec) -> None:
        self.outgoing: asyncio.Queue[Outgoing] = asyncio.Queue()  # bounded by each channel's window
        self._hub = hub
        self._codec = codec
        self._online = False
        self._channels: dict[str, Channel] = {}
        self._hellos: dict[str, dict[str, Hello]] = {}  # of sessions that have left memory
        self._stale: dict[str, None] = {}  # sessions whose subscribers have missed something
        self._waiting = 0
        hub.observers.append(self)
        for room in hub.rooms.values():
            self.opened(room)

    def opened(self, room: Room) -> None:
        self._channels[room.name] = Channel(room, self._codec, self._hellos.pop(room.name, {}), self._publish)

    def closed(self, room: Room) -> None:
        channel = self._channels.pop(room.name)
        if channel.hellos:
            remember(self._hellos, room.name, channel.hellos)
        if room.diary.abandoned:  # another daemon speaks for it now
            channel.out.outbox.close()
            self._stale.pop(room.name, None)

    async def connect(self) -> None:
        """Bring subscribers up to date, one session at a time, as some must come back from the journal."""
        self._online = True
        # Whoever lost the broker as we did may have missed even what it confirmed.
        self._stale |= dict.fromkeys(name for name, room in self._hub.rooms.items() if room.session.rev)
        names = list(self._stale)
        for wait in CATCH_UP_WAITS if names else ():
            await asyncio.sleep(wait)
            await self._catch_up([name for name in names if name in self._stale or name in self._hub.rooms])

    async def _catch_up(self, names: list[str]) -> None:
        for name in names:
            try:
                await self._hub.visit(name, lambda room: finish(room.catch_up(self._channels[room.name].out)))
            except Refused, JournalError:  # it cannot be opened; its subscribers will notice the gap in `rev`
                continue
            self._stale.pop(name, None)
            while self.outgoing.qsize() > BUSY_FRAMES:
                await asyncio.sleep(0.01)

    def disconnect(self) -> None:
        self._online = False
        while not self.outgoing.empty():
            self.settle(self.outgoing.get_nowait(), delivered=False)
        for channel in self._channels.values():
            channel.room.lane.run(channel.drop_strokes())

    def settle(self, item: Outgoing, delivered: bool) -> None:
        if item.channel:
            item.channel.sent(item.frame)
            if not delivered and not item.channel.room.diary.abandoned:
                remember(self._stale, item.name, None)

    def receive(self, name: str, payload: bytes, run: str = "") -> None:
        try:
            room = self._hub.enter(name)
        except Refused as why:
            if len(name) <= 256 and self.outgoing.qsize() < BUSY_FRAMES:
                self.outgoing.put_nowait(Outgoing(name, self._codec.encode(Error(why.code, str(why))), None))
            return
        channel, cost = self._channels[name], len(payload) + MESSAGE_BYTES
        if run != channel.run:
            channel.run = run
            room.lane.run(channel.drop_strokes())
        if channel.waiting and (channel.flooded or channel.waiting > SESSION_BYTES or self._waiting > ALL_BYTES):
            channel.flooded = True  # until the queue is empty, so that no stroke goes on after a hole
            channel.refuse(payload, Refused("limit", "the session is too far behind its feeds; send this again"))
            self._hub.leave(room)
        else:
            channel.waiting += cost
            self._waiting += cost
            room.lane.run(self._answer(channel, payload, cost))

    def _answer(self, channel: Channel, payload: bytes, cost: int) -> Iterator[None]:
        try:
            yield from channel.answer(payload)
            if channel.flooded and channel.waiting == cost:
                yield from channel.drop_strokes()
                channel.flooded = False
        finally:
            channel.waiting -= cost
            self._waiting -= cost
            self._hub.leave(channel.room)

    def _publish(self, channel: Channel, frame: bytes) -> None:
        item = Outgoing(channel.room.name, frame, channel)
        if self._online:
            self.outgoing.put_nowait(item)
        else:
            self.settle(item, delivered=False)


def remember[T](table: dict[str, T], name: str, value: T) -> None:
    table[name] = value
    if len(table) > MAX_SESSIONS:
        del table[next(iter(table))]
