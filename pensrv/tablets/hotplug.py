"""Waiting, without polling, for device nodes to come, go or change hands. Linux only."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Collection
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags

POLL_SECONDS = 2

log = logging.getLogger(__name__)


async def changes(folders: Collection[Path]) -> AsyncGenerator[None]:
    """Yields at once, and after each change. inotify works where there is no udev, as in a container."""
    loop, changed = asyncio.get_running_loop(), asyncio.Event()

    def readable() -> None:
        inotify.read(timeout=0)
        changed.set()

    try:
        with await asyncio.to_thread(INotify) as inotify:  # it runs a program to find libc
            loop.add_reader(inotify.fileno(), readable)
            try:
                watches: set[int] = set()
                while True:
                    changed.clear()
                    watches, old = {_watch(inotify, folder) for folder in folders}, watches
                    for watch in old - watches:
                        with suppress(OSError):  # it went with its folder
                            inotify.rm_watch(watch)
                    yield
                    await changed.wait()
            finally:
                loop.remove_reader(inotify.fileno())
    except OSError as error:
        log.warning("Looking for tablets every %d s, because inotify failed: %s", POLL_SECONDS, error.strerror)
    while True:
        yield
        await asyncio.sleep(POLL_SECONDS)


def _watch(inotify: INotify, folder: Path) -> int:
    """A folder of nodes exists only while it has some, so its parent may have to stand in."""
    try:
        return int(inotify.add_watch(folder, flags.CREATE | flags.DELETE | flags.ATTRIB | flags.MOVED_TO))
    except FileNotFoundError:
        watch = _watch(inotify, folder.parent)
        return _watch(inotify, folder) if folder.exists() else watch
