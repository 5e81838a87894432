"""Turning what a listener hears into the messages that would do the same to another session."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator

from pensrv_clients.client import Client
from pensrv_protocol import messages as m
from pensrv_protocol.messages import Event
from pensrv_protocol.results import LABELS

IDS_A_MESSAGE = 900  # even the longest ids then fit
BYTES_A_POINT, BYTES_A_STROKE, BYTES_A_CLAIM = 36, 5_000, 1_100  # at most, in MessagePack


async def record(
    client: Client, examples_of: Callable[[str], Awaitable[list[m.Example]]] | None = None
) -> AsyncIterator[Event]:
    """The board as it stands, then all that happens to it. The client must have asked for ink.

    Undo and redo come out as what they did, because a replay has neither their clients nor their history. Nor has it
    the session's profile, so `examples_of` is asked for that whenever it changes, and its examples are recorded.
    """
    recorder = Recorder()
    async for message in client:
        if isinstance(message, m.Snapshot) or (isinstance(message, m.Update) and message.taught):
            profile = message.config.profile if message.config else recorder.config.profile
            for event in recorder.learn(await examples_of(profile) if profile and examples_of else []):
                yield event
        for event in recorder.hear(message):
            yield event


class Recorder:
    def __init__(self) -> None:
        self.config = m.Config()
        self._configured = m.Configure(None, None, True)
        self._examples: dict[str, m.Example] = {}
        self._present: dict[str, None] = {}
        self._open: set[str] = set()
        self._started = False

    def learn(self, examples: list[m.Example]) -> Iterator[Event]:
        """Takes all that the session's profile now has. The profile's name is not recorded, so no replay changes it."""
        old, self._examples = self._examples, {example.id or "": example for example in examples}
        if gone := [id for id in old if id not in self._examples]:
            yield m.Put([], forget=gone)
        yield from (m.Put([], [example]) for id, example in self._examples.items() if example != old.get(id))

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
            yield from self._change(snapshot.config, [], [])
            for stroke in strokes:
                yield from self.hear(stroke.as_ink(end=True))
            yield from self._change(None, [], [stroke for stroke in strokes if stroke.correction or stroke.claims])
        else:
            kept = {stroke.id for stroke in strokes}
            yield from self._change(snapshot.config, [id for id in self._present if id not in kept], strokes)

    def _change(self, config: m.Config | None, erased: list[str], placed: list[m.StoredStroke]) -> Iterator[Event]:
        self.config = config = config or self.config
        known = {*LABELS, *(example.label for example in self._examples.values())} if config.labels else ()
        labels = config.labels and [label for label in config.labels if label in known]  # a replay refuses others
        if (wanted := m.Configure(labels, config.domain, config.tidy)) != self._configured:
            self._configured = wanted
            yield wanted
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
        cost = BYTES_A_STROKE + BYTES_A_POINT * len(stroke.x) + BYTES_A_CLAIM * len(stroke.claims)
        if size + cost > m.MAX_CLIENT_BYTES:
            yield m.Put(batch)
            batch, size = [], 0
        batch.append(stroke)
        size += cost
    if batch:
        yield m.Put(batch)
