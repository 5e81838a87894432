"""What the decoder puts out, and the contacts that make it."""

from collections.abc import Iterator
from typing import NamedTuple

from pensrv_drivers.tablets.surface import MM
from pensrv_protocol.ink import MAX_POINTS
from pensrv_protocol.messages import Cancel, Ink

ERASER_RADIUS = 1.5 * MM

Point = tuple[float, float, float, float | None]  # x, y, milliseconds, pressure


class Rub(NamedTuple):
    """The whole path of an eraser."""

    x: list[float]
    y: list[float]


class Click(NamedTuple):
    """A barrel button (1, 2 or 3) was pressed with the tip in the air."""

    button: int


Action = Ink | Cancel | Rub | Click


class Output:
    def __init__(self, ids: Iterator[str]) -> None:
        self.ids = ids
        self.actions: list[Action] = []

    def take(self) -> list[Action]:
        actions, self.actions = self.actions, []
        return actions


class InkTrail:
    """A stroke. One that reaches the limit of points goes on as another."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._id = ""
        self._count = 0

    def add(self, point: Point) -> None:
        if self._count == MAX_POINTS:
            self.end()
        if not self._count:
            self._id = next(self._output.ids)
        x, y, t, p = point
        if ink := self._untaken():
            ink.x.append(x)
            ink.y.append(y)
            if ink.t:
                ink.t.append(t)
            if ink.p:
                ink.p.append(p)
        else:
            self._output.actions.append(Ink(self._id, [x], [y], [t], None if p is None else [p]))
        self._count += 1

    def end(self) -> None:
        if ink := self._untaken():
            ink.end = True
        elif self._count:
            self._output.actions.append(Ink(self._id, end=True))
        self._count = 0

    def cancel(self) -> None:
        if self._count:
            self._output.actions.append(Cancel(self._id))
        self._count = 0

    def _untaken(self) -> Ink | None:
        """The message that further points can still join."""
        actions = self._output.actions
        last = actions[-1] if actions and self._count else None
        return last if type(last) is Ink and last.stroke == self._id else None


class EraserTrail:
    """An eraser's path, put out whole so that it makes one edit."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._rub = Rub([], [])

    def add(self, point: Point) -> None:
        if len(self._rub.x) == MAX_POINTS:
            self.end()
        self._rub.x.append(point[0])
        self._rub.y.append(point[1])

    def end(self) -> None:
        if self._rub.x:
            self._output.actions.append(self._rub)
        self._rub = Rub([], [])

    def cancel(self) -> None:
        self._rub = Rub([], [])
