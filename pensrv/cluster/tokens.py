"""The sessions' tokens in the journal, where every daemon of a cluster finds them."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from pensrv.journal.base import Append, Journal, Overtaken, Summary
from pensrv.server.tokens import Grant, Issued, Register, decoded

LOG = "tokens.all"
ATTEMPTS = 30


class SharedTokens(Register):
    """The log has one record, with what the file of a single daemon has. Call `refresh` before the first use."""

    def __init__(self, journal: Journal) -> None:
        super().__init__({})
        self._journal = journal
        self._last = 0
        self._turn = asyncio.Lock()

    async def refresh(self) -> None:
        """Take over what other daemons did, and dismiss whoever uses a token that they revoked."""
        async with self._changing:
            if await self._journal.last(LOG) != self._last:
                last, grants = 0, {}
                async for last, record in self._journal.read(LOG):  # noqa: B007
                    grants = decoded(record, "the journal's tokens")
                if not 0 < last < self._last:  # a new leader may still lag, and must not undo a revocation
                    self._last = last
                    self._adopt(grants)

    async def issue(self, session: str, listen_only: bool) -> Issued:
        return await self._on_latest(partial(super().issue, session, listen_only))

    async def _revoke(self, session: str, chosen: Callable[[Grant], bool]) -> bool:
        return await self._on_latest(partial(super()._revoke, session, chosen))

    async def _store(self, data: bytes) -> None:
        append = Append(Summary(LOG, 0, 0, time.time()), self._last, [data], replace=True)
        self._last = await self._journal.append(append)

    async def _on_latest[T](self, change: Callable[[], Awaitable[T]]) -> T:
        async with self._turn:
            for attempt in range(ATTEMPTS):
                await self.refresh()
                with suppress(Overtaken):
                    return await change()
                await asyncio.sleep(random.uniform(0, 0.005 * attempt))
        raise Overtaken("other daemons keep changing the tokens; try again")
