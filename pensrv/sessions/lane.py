"""Running long work on the event loop in slices, so that it delays no pen."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Generator, Iterator
from time import perf_counter
from typing import TypeVar

SLICE_SECONDS = 0.001

T = TypeVar("T")

log = logging.getLogger(__name__)


class Lane:
    """Runs jobs one after another. A job that finds the lane free starts at once, with no task and no wait."""

    def __init__(self) -> None:
        self._jobs: deque[Iterator[None] | asyncio.Future[None]] = deque()

    def run(self, job: Iterator[None] | asyncio.Future[None], urgent: bool = False) -> None:
        """An urgent job comes straight after the one at hand."""
        if urgent:
            self._jobs.insert(1, job)
        else:
            self._jobs.append(job)
        if len(self._jobs) == 1:
            self._work()

    def hold(self, work: Callable[[], Awaitable[T]], urgent: bool = False) -> asyncio.Task[T]:
        """Queue a job that has to wait for something. Later jobs wait too. Do not cancel it."""

        async def held() -> T:
            await turn
            try:
                return await work()
            finally:
                self._jobs.popleft()
                self._work()

        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.run(turn, urgent)
        return asyncio.create_task(held())

    def _work(self) -> None:
        deadline = perf_counter() + SLICE_SECONDS
        while self._jobs:
            job = self._jobs[0]
            if isinstance(job, asyncio.Future):
                if not job.cancelled():
                    job.set_result(None)
                return
            try:
                if perf_counter() > deadline or not _advance(job, deadline):
                    asyncio.get_running_loop().call_soon(self._work)
                    return
            except Exception:
                log.exception("A session's work failed")
            self._jobs.popleft()


async def finish(job: Iterator[None]) -> None:
    """Run one job that belongs to no lane."""
    while not _advance(job, perf_counter() + SLICE_SECONDS):
        await asyncio.sleep(0)


async def result_of(job: Generator[None, None, T]) -> T:
    """Like `finish`, for a job that returns something."""
    results: list[T] = []

    def keeping() -> Iterator[None]:
        results.append((yield from job))

    await finish(keeping())
    return results[0]


def _advance(job: Iterator[None], deadline: float) -> bool:
    """Whether the job ended before the deadline."""
    for _ in job:  # noqa: SIM110 (`all` would add a generator to every pen-up)
        if perf_counter() > deadline:
            return False
    return True
