"""Running long work on the event loop in slices, so that it delays no pen."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Generator, Iterator, Sized
from time import perf_counter
from typing import Any, cast
from weakref import WeakKeyDictionary

SLICE_SECONDS = 0.004  # nearly every pen-up ends within it, on a slow machine too
SHORT_SLICE_SECONDS = 0.0002  # for a lane without credit: a small part of a pen-up
CREDIT_SECONDS = 0.025
DEBT_SECONDS = 0.05  # a lane that is halfway there has to give way
CREDIT_RATE = 0.1  # seconds of work earned by a second of rest
CROWDED, MOST_TURNS = 2, 10  # strangers wait while more lanes than this are new or in debt, but only so many turns

log = logging.getLogger(__name__)


class Lane:
    """Runs jobs one after another. A job that finds the lane free and in credit starts at once, with no task or wait.

    Work spends credit, and rest earns it; waiting only pays off debt.

    Lanes wait in three lines: those in credit, those that are new or a little in debt, and those that give way. Each
    line gets one slice for each turn of the loop, so a pen waits no longer for a thousand busy lanes than for one, and
    a busy lane gets all the time that others leave.

    Strangers, who have not joined a session yet, wait in a fourth line that gives way to the second. Or a stream of
    them would keep that one so long that a pen which has just joined could never catch up and rest.
    """

    def __init__(self, credit: float = 0, stranger: bool = False) -> None:
        self._jobs: deque[Iterator[None] | asyncio.Future[None]] = deque()
        self._credit = credit
        self._stranger = stranger
        self._flooded = False
        self._rested = perf_counter()

    def run(self, job: Iterator[None] | asyncio.Future[None], urgent: bool = False, later: bool = False) -> None:
        """An urgent job comes straight after the one at hand. With `later`, it never starts within this call."""
        if urgent:
            self._jobs.insert(1, job)
        else:
            self._jobs.append(job)
        if len(self._jobs) == 1:
            now = perf_counter()
            self._credit = min(self._credit + (now - self._rested) * CREDIT_RATE, CREDIT_SECONDS)
            self._rested = now
            if later or self._stranger or self._credit < SHORT_SLICE_SECONDS:
                self._wait()
            else:
                self._work()

    def hold[T](self, work: Callable[[], Awaitable[T]], urgent: bool = False) -> asyncio.Task[T]:
        """Queue a job that has to wait for something. Later jobs wait too. Do not cancel it."""

        async def held() -> T:
            await turn
            try:
                return await work()
            finally:
                self._jobs.popleft()
                self._rested = perf_counter()
                if self._jobs:
                    self._wait()

        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.run(turn, urgent)
        return asyncio.create_task(held())

    def lend(self) -> None:
        """Let the next job start at once, with a whole slice. Call it when nobody else is about."""
        if not self._jobs:
            self._credit = max(self._credit, SLICE_SECONDS)

    def give_way(self) -> None:
        """Until it has nothing left to do. Call it when far more work is on its way."""
        self._credit, self._flooded = -DEBT_SECONDS, True

    def _wait(self, _: object = None) -> None:
        loop = asyncio.get_running_loop()
        if not (lines := _lines.get(loop)):
            lines = _lines[loop] = deque(), deque(), deque(), deque()
        rank = 3 if self._stranger else (self._credit < SHORT_SLICE_SECONDS) + (self._credit < -DEBT_SECONDS / 2)
        line = lines[rank]
        line.append(self._work)
        if len(line) == 1:
            loop.call_soon(_serve, line, lines[1] if self._stranger else ())

    def _work(self) -> None:
        began = perf_counter()
        if self._credit < 0 and not self._flooded:  # or a pen that once fell behind many floods would never catch up
            self._credit = min(self._credit + (began - self._rested) * CREDIT_RATE, 0)
        ended = self._work_until(began + min(max(self._credit, SHORT_SLICE_SECONDS), SLICE_SECONDS))
        self._rested = perf_counter()
        # Much more than a slice means that the system ran something else, which the lane should not pay for.
        self._credit = max(self._credit - min(self._rested - began, 2 * SLICE_SECONDS), -DEBT_SECONDS)
        self._flooded &= bool(self._jobs)
        if ended is False:
            self._wait()
        elif ended is not True:
            ended.add_done_callback(self._wait)

    def _work_until(self, deadline: float) -> bool | asyncio.Future[Any]:
        """Whether nothing is left to do now, or else what a job waits for."""
        while self._jobs:
            job: Iterator[Any] | asyncio.Future[None] = self._jobs[0]
            if isinstance(job, asyncio.Future):
                if not job.cancelled():
                    job.set_result(None)
                return True
            try:
                for future in job:
                    if future is not None:
                        return cast("asyncio.Future[Any]", future)
                    if perf_counter() > deadline:
                        return False
            except Exception:
                log.exception("A session's work failed")
            self._jobs.popleft()
            if self._jobs and perf_counter() > deadline:
                return False
        return True


Line = deque[Callable[[], None]]
_lines: WeakKeyDictionary[asyncio.AbstractEventLoop, tuple[Line, ...]] = WeakKeyDictionary()


def _serve(line: Line, ahead: Sized, waited: int = 0) -> None:
    if len(ahead) > CROWDED and waited < MOST_TURNS:
        asyncio.get_running_loop().call_soon(_serve, line, ahead, waited + 1)
        return
    try:
        line[0]()
    finally:
        line.popleft()
        if line:
            asyncio.get_running_loop().call_soon(_serve, line, ahead)


async def finish(job: Iterator[None], credit: float = SLICE_SECONDS) -> None:
    """Run one job that belongs to no lane."""
    await result_of(cast(Generator[None], job), credit)


async def result_of[T](job: Generator[None, None, T], credit: float = SLICE_SECONDS) -> T:
    """Like `finish`, for a job that returns something."""

    def steps() -> Iterator[None]:
        try:
            while not done.cancelled():
                yield next(job)
        except StopIteration as end:
            done.set_result(end.value)
        except Exception as error:
            done.set_exception(error)

    done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    Lane(credit).run(steps())
    return await done


def awaited[T](work: Awaitable[T]) -> Generator[None, None, T]:
    """The step of a job that has to wait for something. Later jobs of its lane wait too."""
    future = asyncio.ensure_future(work)
    while not future.done():
        yield cast(None, future)  # only a lane looks at what a job yields
    return future.result()
