"""Keeping a digitizer's wild samples out of a stroke."""

from math import hypot

from pensrv_drivers.tablets.surface import MM
from pensrv_drivers.tablets.trails import EraserTrail, InkTrail, Point

LEAP = 10 * MM  # a shorter step is never doubted
LEAP_STEPS = 4  # nor is one in keeping with the step before it
HAND_SPEED = 2 * MM  # a millisecond; nor one that a hand could have made in the time
MOST_STRAYS = 3  # in a row; a pen that stays away longer is really there


def apart(a: Point, b: Point) -> float:
    return hypot(a[0] - b[0], a[1] - b[1])


class Steadied:
    """Passes points on to a trail. A leap waits for what follows, and is dropped if the pen comes back or leaves."""

    def __init__(self, trail: InkTrail | EraserTrail, first: Point) -> None:
        self.last = first
        self.trail = trail
        self._step: float | None = None
        self._doubted: list[Point] = []
        trail.add(first)

    def leaps_to(self, point: Point) -> bool:
        return apart(self.last, point) > max(LEAP, LEAP_STEPS * (self._step or 0))

    def add(self, point: Point) -> None:
        if self._doubted:
            near = apart(self.last, self._doubted[0]) / 3
            if apart(self.last, point) < near:
                self._doubted.clear()
            elif apart(self._doubted[0], point) < near and len(self._doubted) < MOST_STRAYS:
                self._doubted.append(point)
                return
            else:
                self._believe()
        step = apart(self.last, point)
        if step > LEAP and self.leaps_to(point) and step > HAND_SPEED * (point[2] - self.last[2]):
            self._doubted.append(point)
        else:
            self.last, self._step = point, step
            self.trail.add(point)

    def end(self) -> None:
        if self._step is None:  # with one point before it, nothing says which of the two is the stray
            self._believe()
        self.trail.end()

    def _believe(self) -> None:
        for point in self._doubted:
            self.last, self._step = point, apart(self.last, point)
            self.trail.add(point)
        self._doubted.clear()
