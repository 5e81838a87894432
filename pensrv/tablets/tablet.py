"""One device, from plugging in to unplugging. Linux only."""

import asyncio
import errno
import logging

from pensrv.tablets.feed import Feed
from pensrv.tablets.permissions import remedy
from pensrv.tablets.plan import Plan
from pensrv.tablets.pump import Pump, stroke_ids
from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.decoder import Decoder
from pensrv_drivers.tablets.node import Node
from pensrv_drivers.tablets.pen import Hand
from pensrv_drivers.tablets.sysfs import Plugged

UDEV_SECONDS = 3  # a new node is root's alone until udev has dealt with it
DROP = [(0, 0, codes.EV_SYN, codes.SYN_DROPPED, 0), (0, 0, codes.EV_SYN, codes.SYN_REPORT, 0)]

log = logging.getLogger(__name__)


class Tablet:
    """Set `nudge` when its listeners or the nodes' permissions may have changed."""

    def __init__(self, device: Plugged, feed: Feed, plan: Plan, hand: Hand) -> None:
        self.feed = feed
        self.nudge = asyncio.Event()
        self.label = f"{device.name!r} ({device.node})"  # repr keeps a name's control characters out of the log
        self._device, self._plan, self._hand = device, plan, hand
        self._complaint: asyncio.TimerHandle | None = None
        self._said: set[str] = set()

    async def run(self) -> None:
        try:
            while True:
                self.nudge.clear()
                if self.feed.wanted and await self._try_reading():
                    continue
                await self.nudge.wait()
        finally:
            self._withdraw_complaint()

    async def _try_reading(self) -> bool:
        """Read for as long as that is wanted. False if the device stood in the way."""
        try:
            node = await asyncio.to_thread(Node, self._device.node)
            try:
                self._withdraw_complaint()
                await self._read(node)
            finally:
                await asyncio.to_thread(node.close)
        except OSError as error:
            if not self._complaint:  # by then an unplugged device has been forgotten
                self._complaint = asyncio.get_running_loop().call_later(UDEV_SECONDS, self._complain, error)
            return False
        return True

    async def _read(self, node: Node) -> None:
        loop, device = asyncio.get_running_loop(), self._device
        overrides = self._plan.overrides(device.name)
        decoder = Decoder(node.description, overrides, stroke_ids(), self._hand, device.node in self._plan.paths)
        failures: list[OSError] = []

        def readable() -> None:
            try:
                if events := node.read():
                    pump.take(DROP if self.feed.crowded else events)
                if decoder.lost and not self.feed.crowded:
                    self._warn_once("%s sent events faster than they were read, so a stroke may be cut short.")
                    self.feed.send(decoder.sync(node.state()))
                    pump.take(())
            except OSError as error:
                loop.remove_reader(node.fd)
                failures.append(error)
                self.nudge.set()

        pump = Pump(decoder, self.feed.send, catch_up=readable)
        if self._plan.settings.grab:
            self._grab(node)
        decoder.sync(node.state())
        if decoder.surface.guessed:
            self._warn_once("%s does not tell its size. If shapes come out stretched, give it with --size.")
        loop.add_reader(node.fd, readable)
        log.info("Reading %s into session %s.", self.label, self.feed.session)
        try:
            while self.feed.wanted and not failures:
                await self.nudge.wait()
                self.nudge.clear()
        finally:
            loop.remove_reader(node.fd)
            pump.finish()
            log.info("Stopped reading %s.", self.label)
        if failures:
            raise failures[0]

    def _grab(self, node: Node) -> None:
        try:
            node.grab()
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            log.warning("Another program has grabbed %s. No ink comes from it until that one lets go.", self.label)

    def _complain(self, error: OSError) -> None:
        advice = remedy(self._device) if isinstance(error, PermissionError | FileNotFoundError) else ""
        log.warning("Cannot read %s: %s. %s", self.label, error.strerror, advice)

    def _withdraw_complaint(self) -> None:
        if self._complaint:
            self._complaint.cancel()
        self._complaint = None

    def _warn_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.warning(message, self.label)
