"""A decoder on the event loop: its actions go to a feed, and its deadlines get a timer."""

import asyncio
import math
import secrets
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from time import monotonic

from pensrv_drivers.tablets.codes import Event
from pensrv_drivers.tablets.decoder import Decoder
from pensrv_drivers.tablets.trails import Action


def stroke_ids() -> Iterator[str]:
    """Unlike those of any other opening, as the session outlasts them all."""
    stem = secrets.token_hex(5)
    return (f"{stem}-{number}" for number in count())


class Pump:
    """`catch_up` is called before silence is believed: it may be this process that was not listening."""

    def __init__(
        self, decoder: Decoder, send: Callable[[list[Action]], None], catch_up: Callable[[], None] = lambda: None
    ) -> None:
        self._decoder, self._send, self._catch_up = decoder, send, catch_up
        self._offset = 0.0  # our clock less the events', in seconds
        self._due = math.inf
        self._timer: asyncio.TimerHandle | None = None

    def take(self, events: Iterable[Event]) -> None:
        actions = self._decoder.feed(events)
        self._offset = monotonic() - self._decoder.now_ms / 1000
        self._pass_on(actions)

    def finish(self) -> None:
        self._pass_on(self._decoder.finish())

    def _pass_on(self, actions: list[Action]) -> None:
        # While a pen moves its deadline only recedes, so the timer is set again when it rings, and not every frame.
        due = self._decoder.deadline_ms / 1000 + self._offset
        if due < self._due or due == math.inf:
            if self._timer:
                self._timer.cancel()
            self._due, self._timer = due, None
            if due < math.inf:
                self._timer = asyncio.get_running_loop().call_later(max(due - monotonic(), 0.001), self._ring)
        self._send(actions)

    def _ring(self) -> None:
        self._due, self._timer = math.inf, None
        self._catch_up()
        self._pass_on(self._decoder.expire((monotonic() - self._offset) * 1000))
