"""Long work that shares the event loop with pens."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import IO

SLICE_SECONDS = 0.001


async def paced[T](items: Iterable[T]) -> AsyncIterator[T]:
    """The items, with a turn for everyone else each millisecond. So pass a copy of anything that others may change."""
    due = time.perf_counter() + SLICE_SECONDS
    for item in items:
        yield item
        if time.perf_counter() > due:
            await asyncio.sleep(0)
            due = time.perf_counter() + SLICE_SECONDS


@asynccontextmanager
async def closed_in_a_thread(file: IO[bytes]) -> AsyncIterator[IO[bytes]]:
    """Closing a large temporary file frees all its pages, which takes a while."""
    try:
        yield file
    finally:
        await asyncio.to_thread(file.close)
