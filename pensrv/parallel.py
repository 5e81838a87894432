"""Reading many sketches on all cores, with the very results and errors of reading them one after another."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from time import perf_counter
lazy import multiprocessing
lazy from concurrent.futures import Future
lazy from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

import msgspec

from pensrv.exports.page import Page
from pensrv.offline import Reader
from pensrv_drivers.files import STDIN
from pensrv_drivers.sources import Recording, read_sources
from pensrv_protocol.codec import MSGPACK
from pensrv_protocol.ink import Sketch
from pensrv_protocol.messages import StoredStroke
from pensrv_protocol.results import Reading

ALONE_SECONDS = 0.2  # a job that ends sooner would not repay the start of workers
BATCH_STROKES = 100

Task = Sketch | Path | Exception  # a path is a recording's, and an exception is what ended the input
Result = tuple[str | int | None, bytes, Reading]  # with a recording's strokes, whose defaults a pickle would spell out

_work: Callable[[list[Task]], Iterator[Page]]  # in a worker


def read_files(paths: Sequence[Path], reader: Reader) -> Iterator[Page]:
    """Raises `BadFile`. Workers are forks, which start warm; that is safe only on Linux.

    Pipes are not read ahead, as their writers may be waiting for an answer.
    """
    cores = os.process_cpu_count() or 1
    piped = any(path == STDIN or (path.exists() and not path.is_file()) for path in paths)
    if cores == 1 or piped or sys.platform != "linux":
        for path in paths:
            yield from reader.file(path)
        return

    def work(tasks: list[Task]) -> Iterator[Page]:
        for task in tasks:
            if isinstance(task, Exception):
                raise task
            yield from reader.file(task) if isinstance(task, Path) else [reader.sketch(task)]

    batches, began = _batches(paths, reader), perf_counter()
    for batch in batches:
        if perf_counter() - began < ALONE_SECONDS:
            yield from work(batch)
        else:
            yield from _spread(chain([batch], batches), work, cores)


def _batches(paths: Sequence[Path], reader: Reader) -> Iterator[list[Task]]:
    batch: list[Task] = []
    strokes = 0
    try:
        for path in paths:
            for source in read_sources(path, reader.overrides):
                batch.append(path if isinstance(source, Recording) else source)
                strokes += BATCH_STROKES if isinstance(source, Recording) else len(source.strokes) + 1
                if strokes >= BATCH_STROKES:
                    yield batch
                    batch, strokes = [], 0
    except Exception as error:
        yield batch
        batch = [error]
    yield batch


def _spread(batches: Iterator[list[Task]], work: Callable[[list[Task]], Iterator[Page]], cores: int) -> Iterator[Page]:
    def collect() -> Iterator[Page]:
        batch, future = pending.popleft()
        if not future or (results := future.result()) is None:
            yield from work(batch)  # what failed there fails here, in its turn
            return
        for task, (id, ink, reading) in zip(batch, results):
            if isinstance(task, Sketch):
                yield Page(id, task.strokes, reading, task.objects)
            else:
                yield Page(id, msgspec.msgpack.decode(ink, type=list[StoredStroke]), reading)

    gc.freeze()  # so that the forks keep sharing our memory
    pending: deque[tuple[list[Task], Future[list[Result] | None] | None]] = deque()
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("fork"), _begin, (work,))
    try:
        for batch in batches:
            pending.append((batch, None if not batch or isinstance(batch[0], Exception) else pool.submit(_do, batch)))
            if len(pending) > 8 * cores:
                yield from collect()
        while pending:
            yield from collect()
    except BrokenProcessPool:
        raise OSError("a worker process was killed, perhaps for want of memory") from None
    finally:
        pool.terminate_workers()


def _begin(work: Callable[[list[Task]], Iterator[Page]]) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _do(batch: list[Task]) -> list[Result] | None:
    try:
        return [
            (page.id, MSGPACK.encode(page.strokes if isinstance(task, Path) else ()), page.reading)
            for task, page in zip(batch, _work(batch))
        ]
    except Exception:
        return None
