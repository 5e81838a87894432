"""One session's pair of topics: the feeds that publish to `in`, and the one peer that stands for all on `out`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from pensrv.sessions.outbox import Outbox
from pensrv.sessions.peer import Peer
from pensrv.sessions.room import Room
from pensrv_protocol.codec import JSON, MSGPACK, UNREADABLE, Codec, explain
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import MAX_CLIENT_BYTES, Hello, Id

DEFAULT_CLIENT = "mqtt"
MAX_FEEDS = 256  # that are in the middle of a stroke, and as many that chose something in a `hello`
WINDOW_FRAMES, WINDOW_BYTES = 64, 2**20  # unconfirmed by the broker; the rest waits in the outbox


class Sender(msgspec.Struct):
    type: Any = None
    client: Id | None = None


_decode_sender = {JSON: msgspec.json.Decoder(Sender).decode, MSGPACK: msgspec.msgpack.Decoder(Sender).decode}


def codec_of(payload: bytes) -> Codec:
    """A MessagePack map starts with a byte that starts no JSON."""
    return MSGPACK if payload[:1] >= b"\x80" else JSON


class Channel:
    """`publish` takes each frame for `out`, and whoever gave it calls `sent` when that is confirmed or lost."""

    def __init__(
        self, room: Room, codec: Codec, hellos: dict[str, Hello], publish: Callable[[Channel, bytes], None]
    ) -> None:
        self.room = room
        self.hellos = hellos  # by client
        self.waiting = 0  # bytes from `in` that are queued in the lane
        self.flooded = False
        self.run = ""  # in a cluster, it changes whenever messages from `in` may have been lost on the way
        self.out = Peer(Outbox(self._write, self.catch_up), codec, self._wishes())
        self._publish = publish
        self._feeds: dict[str, Peer] = {}
        self._frames = self._bytes = 0
        room.session.peers.add(self.out)
        room.session.live.subscribe(self.out)

    def catch_up(self) -> None:
        self.room.lane.run(self.room.catch_up(self.out))

    def sent(self, frame: bytes) -> None:
        was_full = self._full
        self._frames -= 1
        self._bytes -= len(frame)
        if was_full and not self._full:
            self.out.outbox.resume()

    def answer(self, payload: bytes) -> Iterator[None]:
        """The job for one message from `in`."""
        codec = codec_of(payload)
        try:
            sender = _sender(codec, payload)
            client = sender.client or DEFAULT_CLIENT
            feed = self._feed(client)
        except Refused as why:
            self.refuse(payload, why)
            return
        hello = None
        if sender.type == "hello":
            with suppress(Refused):  # the room reports it below
                hello = codec.decode_client(payload)
        if isinstance(hello, Hello):
            feed.hello = self._choose(client, hello)
            yield from self.room.act(self.out, self._wishes())
        else:
            yield from self.room.answer(feed, codec, payload)
        self._part_if_done(client)

    def refuse(self, payload: bytes, why: Refused) -> None:
        about = codec_of(payload).envelope(payload if len(payload) <= 2 * MAX_CLIENT_BYTES else b"")
        self.room.refuse(self.out, why, about.stroke or about.ref)

    def drop_strokes(self) -> Iterator[None]:
        """The job for when messages were lost: an unfinished stroke may have a hole."""
        while self._feeds:
            self.room.session.leave(self._feeds.popitem()[1])
            yield

    @property
    def _full(self) -> bool:
        return self._frames >= WINDOW_FRAMES or self._bytes >= WINDOW_BYTES

    def _write(self, frame: bytes) -> None:
        self._frames += 1
        self._bytes += len(frame)
        if self._full:
            self.out.outbox.pause()
        self._publish(self, frame)

    def _feed(self, client: str) -> Peer:
        if client not in self._feeds:
            if len(self._feeds) >= MAX_FEEDS:
                for other in list(self._feeds):
                    self._part_if_done(other)
            if len(self._feeds) >= MAX_FEEDS:
                raise Refused("limit", f"up to {MAX_FEEDS} feeds may be in the middle of a stroke")
            self._feeds[client] = Peer(self.out.outbox, self.out.codec, self.hellos.get(client, Hello(client=client)))
        return self._feeds[client]

    def _part_if_done(self, client: str) -> None:
        if not self.room.session.live.is_drawing(self._feeds[client]):
            self.room.session.leave(self._feeds.pop(client))

    def _choose(self, client: str, hello: Hello) -> Hello:
        hello = replace(hello, token=None, client=client)
        self.hellos.pop(client, None)
        if hello != Hello(client=client):
            self.hellos[client] = hello
            if len(self.hellos) > MAX_FEEDS:
                del self.hellos[next(iter(self.hellos))]
        return hello

    def _wishes(self) -> Hello:
        """All share `out`, so it carries what any of them asked for."""
        hellos = self.hellos.values()
        return Hello(ink=any(hello.ink for hello in hellos), previews=any(hello.previews for hello in hellos))


def _sender(codec: Codec, payload: bytes) -> Sender:
    if len(payload) > MAX_CLIENT_BYTES:
        raise Refused("too_large", f"a message may take up to {MAX_CLIENT_BYTES:,} bytes")
    try:
        return _decode_sender[codec](payload)
    except UNREADABLE as error:
        raise Refused("bad_message", explain(error)) from None
