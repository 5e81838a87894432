"""Limits on how often something may be tried."""

import math
import time
from collections.abc import Callable, Hashable

from pensrv_protocol.errors import Refused

WINDOW_SECONDS = 15 * 60
MAX_KEYS = 50_000


class Attempts:
    """Each key gets `limit` attempts in the 15 minutes that its first one starts."""

    def __init__(self, limit: int, what: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit = limit
        self._what = what
        self._clock = clock
        self._windows: dict[Hashable, tuple[float, int]] = {}  # an end and a count; the oldest comes first

    def count(self, key: Hashable) -> None:
        now = self._clock()
        while self._windows and next(iter(self._windows.values()))[0] <= now:
            del self._windows[next(iter(self._windows))]
        end, count = self._windows.get(key, (now + WINDOW_SECONDS, 0))
        # When full it refuses: forgetting a key would let a flood of others wipe its count.
        if count >= self._limit or (not count and len(self._windows) >= MAX_KEYS):
            raise Refused("limit", f"too many {self._what}; try again in {math.ceil((end - now) / 60)} min")
        self._windows[key] = end, count + 1

    def forgive(self, key: Hashable) -> None:
        """Take one back. An attempt is counted before its outcome is known, so that many at once gain nothing."""
        end, count = self._windows.get(key, (0, 0))
        if count > 1:
            self._windows[key] = end, count - 1
        else:
            self._windows.pop(key, None)
