"""The memory that all sessions together take for ink, by estimate."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pensrv_protocol.errors import Refused

# Half of the machine's. Windows does not tell it so simply.
MAX_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2 if hasattr(os, "sysconf") else 4 * 2**30
SMALL_BYTES = 16 * 2**20
STROKE_BYTES = 6_000  # what a board keeps for a stroke
ID_BYTES = 300  # a ref or an erased stroke, remembered for resends
OPEN_POINT_BYTES = 130  # four of Python's floats


class Memory:
    """The last quarter is kept for small sessions, so that those who fill the rest do not stop everyone."""

    def __init__(self) -> None:
        self.used = 0

    @property
    def tight(self) -> bool:
        return self.used > MAX_BYTES * 3 // 4

    def check(self, held: int = 0) -> None:
        """Raises `Refused` unless whoever holds this much may take more."""
        if self.used > MAX_BYTES or (held > SMALL_BYTES and self.tight):
            full = f"the daemon's {MAX_BYTES // 2**20:,} MiB for ink are running out"
            raise Refused("limit", f"{full}; delete sessions, or wait until idle ones have left memory")

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        """Raises `Refused`."""
        self.check(size)
        self.used += size
        try:
            yield
        finally:
            self.used -= size
