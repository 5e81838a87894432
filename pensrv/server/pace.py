"""How fast a connection is read while others are drawing."""

import math
from time import monotonic

BYTES_PER_SECOND = 2**21  # more than a core can recognize, unless the strokes are huge
BURST_BYTES = 2**22
COMPANY_SECONDS = 1.0


class Pace:
    """Decoding or storing a huge message cannot be cut into short steps, so such steps are made rare."""

    _reads = 0  # of all connections

    def __init__(self) -> None:
        self.alone = False  # whether no other connection has been read lately
        self._seen = Pace._reads
        self._company = self._paid = -math.inf

    def rest_after(self, size: int) -> float:
        """Seconds to leave the connection unread, after so many bytes. None are due unless it is positive."""
        now = monotonic()
        if self._seen != Pace._reads:
            self._company = now
        Pace._reads = self._seen = Pace._reads + 1
        self.alone = now - self._company > COMPANY_SECONDS
        if self.alone:
            return 0
        self._paid = max(self._paid, now - BURST_BYTES / BYTES_PER_SECOND) + size / BYTES_PER_SECOND
        return self._paid - now
