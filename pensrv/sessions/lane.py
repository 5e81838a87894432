"""Running long work on the event loop in slices, so that it delays no pen."""

import asyncio
import logging
from collections import deque
from collections.abc import Iterator
from time import perf_counter

SLICE_SECONDS = 0.001

log = logging.getLogger(__name__)


class Lane:
    """Runs jobs one after another. A job that finds the lane free starts at once, with no task and no wait."""

    def __init__(self) -> None:
        self._jobs: deque[Iterator[None]] = deque()

    def run(self, job: Iterator[None]) -> None:
        self._jobs.append(job)
        if len(self._jobs) == 1:
            self._work()

    def _work(self) -> None:
        deadline = perf_counter() + SLICE_SECONDS
        while self._jobs:
            try:
                if perf_counter() > deadline or not _advance(self._jobs[0], deadline):
                    asyncio.get_running_loop().call_soon(self._work)
                    return
            except Exception:
                log.exception("A session's work failed")
            self._jobs.popleft()


async def finish(job: Iterator[None]) -> None:
    """Run one job that belongs to no lane."""
    while not _advance(job, perf_counter() + SLICE_SECONDS):
        await asyncio.sleep(0)


def _advance(job: Iterator[None], deadline: float) -> bool:
    """Whether the job ended before the deadline."""
    for _ in job:  # noqa: SIM110 (`all` would add a generator to every pen-up)
        if perf_counter() > deadline:
            return False
    return True
