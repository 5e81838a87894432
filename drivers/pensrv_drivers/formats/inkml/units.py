"""From a trace's own numbers to pixels, milliseconds and pressure."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple, cast

from pensrv_drivers.formats.inkml.contexts import Context
from pensrv_drivers.formats.inkml.traces import Columns
from pensrv_drivers.formats.strokes import PIXELS, look, number
from pensrv_protocol.ink import Stroke

MILLISECONDS = {"s": 1000, "ms": 1}
FASTEST_STEP = 0.25  # no pen reports every quarter of a millisecond, so smaller steps are in seconds


class Trace(NamedTuple):
    number: int
    columns: Columns
    context: Context
    time_offset: float


class Units:
    """What a file leaves unsaid is judged from all of its traces, so that they are all read alike."""

    def __init__(self, traces: Sequence[Trace]) -> None:
        self._fractions = any(x and x % 1 for trace in traces for x in trace.columns["X"])
        self._hardest = max([1.0, *(force or 0 for trace in traces for force in trace.columns.get("F", ()))])
        times = ([t for t in trace.columns.get("T", ()) if t is not None] for trace in traces)
        steps = [(t[-1] - t[0]) / (len(t) - 1) for t in times if t and t[-1] > t[0]]
        self._tick = 1000 if steps and median(steps) < FASTEST_STEP else 1
        self.stated = all(self._pixels(trace.context, name) for trace in traces for name in "XY")

    def stroke(self, trace: Trace) -> Stroke:
        """In pixels if the file has `stated` its units."""
        context, brush = trace.context, trace.context.brush
        x, y = cast(tuple[list[float], list[float]], (trace.columns["X"], trace.columns["Y"]))
        axes = context.channels
        if context.matrix:
            x, y = (_mapped(row, list(context.channels), x, y) for row in context.matrix)
            axes = context.canvas
        scale_x, scale_y = (
            (self._pixels(context, name) or 1) * (-1 if axes.get(name, {}).get("orientation") == "-ve" else 1)
            for name in "XY"
        )
        meta = look(brush.get("color"), brush.get("width") if self.stated else None, brush.get("opacity", 1))
        x, y = [value * scale_x for value in x], [value * scale_y for value in y]
        return Stroke(x, y, self._times(trace), self._pressures(trace), meta=meta)

    def _pixels(self, context: Context, name: str) -> float | None:
        if context.matrix and (on_canvas := PIXELS.get(context.canvas.get(name, {}).get("units", ""))):
            return on_canvas
        unit, resolution = PIXELS.get(context.channels[name].get("units", "")), context.resolutions.get(name, {})
        # Office and Wacom write whole steps of the resolution, whatever unit they give the channel.
        per = PIXELS.get(resolution.get("units", "").removeprefix("1/"))
        if per and not (unit and self._fractions) and (steps := number(resolution.get("value", "0"))) > 0:
            return per / steps
        return unit

    def _times(self, trace: Trace) -> list[float | None] | None:
        if (channel := trace.context.channels.get("T")) is None:
            return None
        tick = MILLISECONDS.get(channel.get("units", ""), self._tick)
        start = 0 if "respectTo" in channel else trace.time_offset
        return [None if t is None else start + t * tick for t in trace.columns["T"]]

    def _pressures(self, trace: Trace) -> list[float | None] | None:
        if (channel := trace.context.channels.get("F")) is None:
            return None
        low, high = number(channel.get("min", "0")), number(channel.get("max", "0"))
        low, high = (low, high) if high > low else (0, self._hardest)
        return [None if force is None else (force - low) / (high - low) for force in trace.columns["F"]]


def _mapped(row: list[float], names: list[str], xs: list[float], ys: list[float]) -> list[float]:
    """A row has a factor for each channel, or for X and Y alone, and then an offset."""
    a, b = (row[names.index("X")], row[names.index("Y")]) if len(row) > len(names) else row[:2]
    offset = row[-1] if len(row) > 2 else 0
    return [a * x + b * y + offset for x, y in zip(xs, ys)]
