"""A stroke between pen-down and pen-up."""

import math

from pensrv.sessions.peer import Peer
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_POINTS
from pensrv_protocol.messages import Ink, StoredStroke

HOLD_SECONDS = 0.4
HOLD_PIXELS = 6.0  # on screen: wider than a resting hand trembles
GUESS_GROWTH = 1 / 16  # guessing again only after this much growth keeps a long stroke's total cost linear


class Draft:
    def __init__(self, owner: Peer, first: Ink, now: float, resent: bool) -> None:
        self.owner = owner
        self.stroke = StoredStroke(first.x, first.y, first.t, first.p, id=first.stroke, meta=first.meta)
        if first.zoom:  # msgspec leaves a default out only if it is that very object
            self.stroke.zoom = first.zoom
        self.resent = resent  # the id is already finished, so nobody else needs to see these points
        self.heard = now
        self.followers: set[Peer] = set()  # who has been sent every point so far
        self.shown = 0  # how many points they have
        self.unshown = False  # whether a message has come since
        self.shown_at = -math.inf
        self.weight = 0  # in the daemon's memory
        self.held = False
        self._guessed = self._scanned = self._rest = 0
        self._rest_since = now

    def extend(self, ink: Ink, now: float) -> None:
        stroke, count = self.stroke, len(self.stroke.x)
        at = count if ink.at is None else ink.at
        if at > count:
            raise Refused("gap", f"`at` is {at}, but the stroke has {count} points so far")
        if at + len(ink.x) > MAX_POINTS:
            raise Refused("limit", f"a stroke holds up to {MAX_POINTS:,} points")
        stroke.extend(ink, skip=count - at)
        self.heard = now

    def guess_is_due(self, now: float) -> bool:
        """Whether it has grown, come to rest or moved on since this was last true."""
        count = len(self.stroke.x)
        if not count or self.resent:
            return False
        held = self._rested(now) >= HOLD_SECONDS
        if held == self.held and count <= self._guessed * (1 + GUESS_GROWTH):
            return False
        self.held, self._guessed = held, count
        return True

    def _rested(self, now: float) -> float:
        """Seconds on one spot: by the pen's clock, or by ours, as a mouse that lies still sends nothing."""
        x, y, t = self.stroke.x, self.stroke.y, self.stroke.t
        reach = HOLD_PIXELS / self.stroke.zoom
        for index in range(self._scanned, len(x)):
            if math.hypot(x[index] - x[self._rest], y[index] - y[self._rest]) > reach:
                self._rest, self._rest_since = index, self.heard
        self._scanned = len(x)
        first, last = (t[self._rest], t[-1]) if t else (None, None)
        return max(now - self._rest_since, 0 if first is None or last is None else (last - first) / 1000)
