"""Playing timed events into a session."""

import asyncio
from collections.abc import Iterable

from pensrv_clients.client import Client
from pensrv_drivers.recordings import Timed
from pensrv_protocol.messages import Cancel, Ink
from pensrv_protocol.results import Reading


async def replay(client: Client, events: Iterable[Timed], speed: float | None = None) -> Reading:
    """Send the events at `speed` times their pace, or flat out, and return the session's reading. Raises `Refused`."""
    loop = asyncio.get_running_loop()
    began = loop.time()
    for ms, event in events:
        if speed:
            await asyncio.sleep(began + ms / 1000 / speed - loop.time())
        if isinstance(event, Cancel) or (isinstance(event, Ink) and not event.end):
            await client.send(event)
        else:
            await client.request(event)
    return Reading(list(client.shapes.values()), list(client.symbols.values()))
