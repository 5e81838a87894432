"""Turning what a listener hears into the messages that would do the same to another session."""

from collections.abc import AsyncIterator, Iterator

from pensrv_clients.client import Client
from pensrv_protocol import messages as m
from pensrv_protocol.messages import Event

IDS_A_MESSAGE = 900  # even the longest ids then fit
BYTES_A_POINT, BYTES_A_STROKE = 36, 5_000  # at most, in MessagePack


async def record(client: Client) -> AsyncIterator[Event]:
    """The board as it stands, then all that happens to it. The client must have asked for ink.

    Undo and redo come out as what they did, because a replay has neither their clients nor their history.
    """
    recorder = Recorder()
    async for message in client:
        for event in recorder.hear(message):
            yield event


class Recorder:
    def __init__(self) -> None:
        self._config = m.Config()
        self._present: dict[str, None] = {}
        self._open: set[str] = set()
        self._started = False

    def hear(self, message: m.ServerMessage) -> Iterator[Event]:
        """Takes messages as `Client` gives them, with whole snapshots and strokes."""
        if isinstance(message, m.Ink):
            self._open.add(message.stroke)
            if message.end:
                self._open.remove(message.stroke)
                self._present[message.stroke] = None
            yield message
        elif isinstance(message, m.Cancel):
            self._open.discard(message.stroke)
            yield message
        elif isinstance(message, m.Update):
            yield from self._change(message.config, message.erased, message.strokes or [])
        elif isinstance(message, m.Snapshot):
            yield from self._snapshot(message)

    def _snapshot(self, snapshot: m.Snapshot) -> Iterator[Event]:
        strokes = snapshot.strokes or []
        while self._open:
            yield m.Cancel(self._open.pop())
        if not self._started:
            self._started = True
            for stroke in strokes:
                yield from self.hear(stroke.as_ink(end=True))
            yield from self._change(snapshot.config, [], [stroke for stroke in strokes if stroke.correction])
        else:
            kept = {stroke.id for stroke in strokes}
            yield from self._change(snapshot.config, [id for id in self._present if id not in kept], strokes)

    def _change(self, config: m.Config | None, erased: list[str], placed: list[m.StoredStroke]) -> Iterator[Event]:
        if config and config != self._config:
            self._config = config
            yield m.Configure(config.labels, tidy=config.tidy)
        for id in erased:
            self._present.pop(id, None)
        for start in range(0, len(erased), IDS_A_MESSAGE):
            yield m.Erase(erased[start : start + IDS_A_MESSAGE])
        self._present.update((stroke.id, None) for stroke in placed)
        yield from _puts(placed)


def _puts(strokes: list[m.StoredStroke]) -> Iterator[m.Put]:
    batch: list[m.StoredStroke] = []
    size = 0
    for stroke in strokes:
        cost = BYTES_A_STROKE + BYTES_A_POINT * len(stroke.x)
        if size + cost > m.MAX_CLIENT_BYTES:
            yield m.Put(batch)
            batch, size = [], 0
        batch.append(stroke)
        size += cost
    if batch:
        yield m.Put(batch)
