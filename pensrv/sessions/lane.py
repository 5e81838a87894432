"""Running long work on the event loop in slices, so that it delays no pen."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Generator, Iterator
from time import perf_counter
from typing import Any, cast

SLICE_SECONDS = 0.001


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

    def hold[T](self, work: Callable[[], Awaitable[T]], urgent: bool = False) -> asyncio.Task[T]:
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
                ended = perf_counter() <= deadline and _advance(job, deadline)
                if isinstance(ended, asyncio.Future):
                    ended.add_done_callback(lambda _: self._work())
                    return
                if not ended:
                    asyncio.get_running_loop().call_soon(self._work)
                    return
            except Exception:
                log.exception("A session's work failed")
            self._jobs.popleft()


async def finish(job: Iterator[None]) -> None:
    """Run one job that belongs to no lane."""
    while (ended := _advance(job, perf_counter() + SLICE_SECONDS)) is not True:
        await (asyncio.wait([ended]) if ended else asyncio.sleep(0))


async def result_of[T](job: Generator[None, None, T]) -> T:
    """Like `finish`, for a job that returns something."""
    results: list[T] = []

    def keeping() -> Iterator[None]:
        results.append((yield from job))

    await finish(keeping())
    return results[0]


def awaited[T](work: Awaitable[T]) -> Generator[None, None, T]:
    """The step of a job that has to wait for something. Later jobs of its lane wait too."""
    future = asyncio.ensure_future(work)
    while not future.done():
        yield cast(None, future)  # only `_advance` looks at what a job yields
    return future.result()


def _advance(job: Iterator[Any], deadline: float) -> bool | asyncio.Future[Any]:
    """Whether the job ended before the deadline, or else what it waits for."""
    for future in job:
        if future is not None:
            return cast("asyncio.Future[Any]", future)
        if perf_counter() > deadline:
            return False
    return True
