"""Large imports and exports, and how long another session waits meanwhile: `python -m benchmarks.files`."""

import asyncio
import gc
import gzip
import math
from http.client import HTTPConnection
from statistics import median
from time import perf_counter

import uvloop

from benchmarks.rig import BIG_BOARD, Daemon, ask, daemon, draw, show
from pensrv_drivers.formats.packing import MAX_BYTES
from pensrv_protocol.ink import Stroke
from pensrv_protocol.messages import Erase

DRAWINGS = ("svg", "inkml", "json", "excalidraw", "drawio")
ANGLES = [math.tau * step / 99 for step in range(100)]


def ring(number: int) -> Stroke:
    x, y = number % 100 * 300, number // 100 * 300
    return Stroke([round(x + 50 * math.cos(a), 2) for a in ANGLES], [round(y + 50 * math.sin(a), 2) for a in ANGLES])


def fetch(served: Daemon, route: str, body: bytes | None) -> tuple[int, bytes]:
    connection = HTTPConnection(served.url.removeprefix("ws://"))
    headers = {"Authorization": f"Bearer {served.token}"}
    connection.request("POST" if body else "GET", f"/v1/sessions/big/{route}", body, headers)
    with connection.getresponse() as response:
        return response.status, response.read()


async def measure(served: Daemon, name: str, route: str, body: bytes | None = None) -> bytes:
    async with served.session() as other:
        began, waits = perf_counter(), []
        call = asyncio.create_task(asyncio.to_thread(fetch, served, route, body))
        while not call.done():
            waits.append(1000 * await ask(other, Erase([])))
            await asyncio.sleep(0.002)
    status, answer = call.result()
    size, seconds = len(body or answer) / 1e6, perf_counter() - began
    show(
        name, f"{status}, {size:.1f} MB, {seconds:.1f} s; others wait {median(waits):.2f} ms, at most {max(waits):.0f}"
    )
    return answer


async def main() -> None:
    strokes = list(map(ring, range(BIG_BOARD)))
    gc.freeze()  # so that the client's pauses are not taken for the daemon's
    with daemon() as served:
        async with served.session("big") as pen:
            await draw(pen, strokes)
        files = {form: await measure(served, f"export {form}", f"export?format={form}") for form in DRAWINGS}
        await measure(served, "import inkml", "convert", files["inkml"])
        await measure(served, "refuse a gzip bomb of 1 GiB", "convert", gzip.compress(bytes(MAX_BYTES)) * 16)


if __name__ == "__main__":
    uvloop.run(main())
