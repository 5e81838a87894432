"""A state that lives in one log of the journal."""

import asyncio
import random
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec

from pensrv.journal.base import Append, Journal, JournalError, Overtaken, Summary
from pensrv.studies.pace import paced
from pensrv.studies.rows import ROW_BYTES, Row, Rows, pack
from pensrv_protocol.errors import Refused

TRIES = 10
BACK_OFF_SECONDS = 0.005  # at most, and doubled after each try
SLACK_BYTES = 2**18  # a small log is not worth compacting


class Table[S: msgspec.Struct]:
    """Memory only ever holds what the journal has. Other daemons may write the same log.

    The journal's list of logs shows how many rows the `counted` fields have.
    """

    def __init__(self, journal: Journal, name: str, kind: type[S], counted: Collection[str] = ()) -> None:
        self._journal = journal
        self._name = name
        self._kind = kind
        self._counted = counted
        self._rows = Rows(kind)
        self._last: int | None = None  # None while memory may differ from the log
        self._lock = asyncio.Lock()

    @property
    def size(self) -> int:
        return self._rows.size

    async def read(self) -> S:
        async with self._lock:
            await self._catch_up()
            return self._rows.state

    async def change(self, decide: Callable[[S], Iterable[Row]], quota: int | None = None, wipe: bool = False) -> None:
        """Store the rows that `decide` gives for the current state, all or none. It may be asked again, or refuse.

        With `wipe`, what they replace or delete leaves the log at once.
        """
        async with self._lock:
            for tried in range(TRIES):
                await self._catch_up()
                if not (rows := [row async for row in paced(decide(self._rows.state))]):
                    return
                if quota is not None:
                    await self._check_room(rows, quota)
                try:
                    return await self._store(rows, wipe)
                except Overtaken:  # who has to read the log again would lose each race with a busy writer
                    await asyncio.sleep(random.uniform(0, BACK_OFF_SECONDS * 2**tried))
        raise JournalError("other daemons keep changing this; try again")

    async def delete(self) -> None:
        async with self._lock:
            self._last = None
            await self._journal.delete(self._name)

    async def _catch_up(self) -> None:
        if self._last != await self._journal.last(self._name):
            rows, last = Rows(self._kind), 0
            async for number, record in self._journal.read(self._name):
                rows.feed(record)
                last = number
                await asyncio.sleep(0)
            self._rows, self._last = rows, last

    async def _check_room(self, rows: list[Row], quota: int) -> None:
        growth = 0
        async for name, key, value in paced(rows):
            growth += 0 if value is None else len(msgspec.msgpack.encode(value)) + ROW_BYTES
            growth -= self._rows.size_of(name, key)
        if growth > 0 and self.size + growth > quota:
            raise Refused("too_large", f"there is no room for this: a study holds up to {quota // 2**20} MiB")

    async def _store(self, rows: list[Row], wipe: bool) -> None:
        after, self._last = self._last or 0, None
        state = self._rows.state
        changed = {name: dict[str, Any]() for name in state.__struct_fields__}
        async for name, key, value in paced(rows):
            changed[name][key] = value
        count = sum(len(getattr(state, name)) for name in self._counted)
        for name in self._counted:
            async for key, value in paced(changed[name].items()):
                count += (value is not None) - (key in getattr(state, name))
        records = changes = [record async for record in paced(pack(rows))]
        if compact := wipe or self._rows.logged > 2 * self.size + SLACK_BYTES:
            records = [record async for record in paced(pack(_overlaid(state, changed), fresh=True))]
        summary = Summary(self._name, 0, count, time.time())
        last = await self._journal.append(Append(summary, after, records, replace=compact))
        async for record in paced(changes):
            self._rows.feed(record)
        if compact:
            self._rows.logged = self.size
        self._last = last


def _overlaid(state: msgspec.Struct, changed: dict[str, dict[str, Any]]) -> Iterator[Row]:
    """The state's rows as they will be, in their order. Copying a large state would hold the loop."""
    for name, new in changed.items():
        old = getattr(state, name)
        for key in chain(old, (key for key in new if key not in old)):
            if (value := new.get(key, old.get(key))) is not None:
                yield name, key, value
