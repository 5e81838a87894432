"""Raw events from standard input or a named pipe. This needs no Linux."""

import asyncio
import logging
import os
import stat
import threading
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from io import FileIO

from pensrv.tablets.feed import Feed
from pensrv.tablets.plan import STDIN
from pensrv.tablets.pump import Pump, stroke_ids
from pensrv_drivers.tablets.decoder import Decoder
from pensrv_drivers.tablets.description import Description
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_drivers.tablets.raw import RawEvents
from pensrv_drivers.tablets.trails import Action

CHUNK_BYTES = 8192  # under a millisecond of decoding
GATHER_SECONDS = 0.012  # waking two threads costs far more than decoding, so a live pen's frames go a few at a time
CROWDED_SECONDS = 0.05

log = logging.getLogger(__name__)


class Stream:
    """What arrives while nobody listens is thrown away. Left in the pipe, it would reach the next listener."""

    def __init__(self, name: str, feed: Feed, overrides: Overrides) -> None:
        self.feed = feed
        self.nudge = asyncio.Event()
        self.label = "Standard input" if name == STDIN else repr(name)
        self._name, self._overrides = name, overrides
        self._passing = False
        self._begin()

    async def run(self) -> None:
        if self._name == STDIN and stat.S_ISREG(os.fstat(0).st_mode):  # a file is not live, and can wait
            while not self.feed.wanted:
                await self._nudged()
        # Reads block, and no event loop can wait for every kind of standard input. A daemon thread delays no exit.
        threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()
        try:
            while True:
                await self._nudged()
                self._follow_listeners()
        finally:
            self._pump.finish()

    async def _nudged(self) -> None:
        await self.nudge.wait()
        self.nudge.clear()

    def _begin(self) -> None:
        self._raw = RawEvents()
        self._pump = Pump(Decoder(Description(), self._overrides, stroke_ids()), self._send)

    def _follow_listeners(self) -> None:
        if self._passing != self.feed.wanted:
            self._pump.finish()  # so that no stroke or eraser path reaches across the change
            self._passing = self.feed.wanted

    def _send(self, actions: list[Action]) -> None:
        if self._passing:
            self.feed.send(actions)

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        """In its own thread. A named pipe is opened again for each writer."""
        with suppress(CancelledError, RuntimeError):  # the daemon has stopped
            try:
                while True:
                    with open(0 if self._name == STDIN else self._name, "rb", 0, closefd=self._name != STDIN) as file:
                        self._pass_chunks(file, loop)
                    # Only once it is closed: what the next writer sent to a pipe that was about to close would be lost.
                    loop.call_soon_threadsafe(self._end)
                    if self._name == STDIN:
                        return
            except OSError as error:
                log.error("%s cannot be read: %s", self.label, error.strerror)

    def _pass_chunks(self, file: FileIO, loop: asyncio.AbstractEventLoop) -> None:
        while (chunk := file.read(CHUNK_BYTES)) and asyncio.run_coroutine_threadsafe(self._take(chunk), loop).result():
            if len(chunk) < CHUNK_BYTES:
                time.sleep(GATHER_SECONDS)

    async def _take(self, chunk: bytes) -> bool:
        """Whether to read on."""
        self._follow_listeners()
        events, sound = [], True
        try:
            for event in self._raw.feed(chunk):
                events.append(event)  # one at a time, as those before a bad one still count
        except ValueError as error:
            log.error("%s, byte %d: %s", self.label, self._raw.offset, error)
            sound = False
        self._pump.take(events)
        while self.feed.crowded:
            await asyncio.sleep(CROWDED_SECONDS)
        return sound

    def _end(self) -> None:
        self._follow_listeners()
        self._pump.finish()
        self._begin()
        log.info("%s has ended.", self.label)
