"""What reading a tablet costs, and what waiting for one does. Run `python -m benchmarks.tablets`, on Linux."""

import asyncio
import itertools
import math
import os
import struct
import time

from benchmarks.rig import daemon, show
from pensrv_drivers.tablets import codes
from pensrv_drivers.tablets.decoder import Decoder
from pensrv_drivers.tablets.description import Axis, Description
from pensrv_drivers.tablets.overrides import Overrides

HERTZ = 200
IDLE_SECONDS = 30
EVENT = struct.Struct("<qqHHi")
TILT_X, TILT_Y = 0x1A, 0x1B
PEN = Description(
    "pen",
    {codes.BTN_TOOL_PEN, codes.BTN_TOUCH, codes.BTN_STYLUS},
    {codes.ABS_X: Axis(0, 44800, 200), codes.ABS_Y: Axis(0, 29600, 200), codes.ABS_PRESSURE: Axis(0, 8191)},
)


def frames(seconds: int) -> list[bytes]:
    """A circle a second, with the tip down for 95% of it. Position, pressure and tilt change in every frame."""
    packed = []
    for number in range(seconds * HERTZ):
        second, step = divmod(number, HERTZ)
        angle, down = math.tau * step / 190, step < 190
        x, y = 3000 + 5000 * (second % 8) + 2000 * math.cos(angle), 3000 + 5000 * (second // 8) + 2000 * math.sin(angle)
        axes = {codes.ABS_X: x, codes.ABS_Y: y, codes.ABS_PRESSURE: down * (3000 + step), TILT_X: step, TILT_Y: -step}
        events = [(codes.EV_ABS, code, round(value)) for code, value in axes.items()]
        if step in (0, 190):
            events += [(codes.EV_KEY, codes.BTN_TOOL_PEN, 1), (codes.EV_KEY, codes.BTN_TOUCH, down)]
        events.append((codes.EV_SYN, codes.SYN_REPORT, 0))
        packed.append(b"".join(EVENT.pack(second, step * 10**6 // HERTZ, *event) for event in events))
    return packed


def decoding(seconds: int = 60) -> float:
    """The share of a core that goes from bytes to ink messages, a frame at a time as a live pen is read."""
    decoder, reads = Decoder(PEN, Overrides(), map(str, itertools.count())), frames(seconds)
    began = time.process_time()
    for data in reads:
        decoder.feed(list(EVENT.iter_unpack(data)))
        _ = decoder.deadline_ms
    return (time.process_time() - began) / seconds


async def drawing(seconds: int = 20) -> float:
    """The whole daemon's share while that pen comes live through a pipe: reading, recognition and the journal."""
    source, sink = os.pipe()
    with daemon(device="-", stdin=source) as served:
        async with served.session("pen"):
            before, began = served.usage()[0], time.monotonic()
            for number, data in enumerate(frames(seconds)):
                await asyncio.sleep(began + number / HERTZ - time.monotonic())
                os.write(sink, data)
            return (served.usage()[0] - before) / (time.monotonic() - began)


async def idling(seconds: int = IDLE_SECONDS) -> tuple[float, int]:
    """The share of a core, and the wake-ups of all threads, with `--device auto` and no client."""
    with daemon(device="auto") as served:
        await asyncio.sleep(5)
        before = served.usage()
        await asyncio.sleep(seconds)
        after = served.usage()
    return (after[0] - before[0]) / seconds, after[1] - before[1]


async def main() -> None:
    show(f"decoding a {HERTZ} Hz pen", f"{decoding():.2%} of a core")
    show("the whole daemon, while it draws", f"{await drawing():.2%} of a core")
    share, wakes = await idling()
    show(f"idle for {IDLE_SECONDS} s, with --device auto", f"{wakes} wake-ups, {share:.3%} of a core")


if __name__ == "__main__":
    asyncio.run(main())
