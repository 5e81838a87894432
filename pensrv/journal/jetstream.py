"""One JetStream stream, asked again while it has no leader. Every answer comes from the leader, never a replica."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec
from nats import errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import Header
from nats.js.errors import APIError, NoStreamResponseError

from pensrv.journal.base import JournalError, Unreachable

STREAM = "PENSRV"
NEWS = "pensrv-news"
ANSWER_SECONDS = 1.5
PATIENCE_SECONDS = 20.0  # the servers elect a leader within 4 to 9 s, and may need a second round
PAUSE_SECONDS = 0.1

NO_PEERS, NO_LEADER, STREAM_EXISTS, OFFLINE = 10005, 10008, 10058, 10118
NO_MESSAGE, NO_STREAM, WRONG_SEQUENCE, NOT_CLUSTERED = 10037, 10059, 10071, 10074
SILENCE = (errors.TimeoutError, errors.NoRespondersError, errors.OutboundBufferLimitError, NoStreamResponseError)


log = logging.getLogger(__name__)


class Stored(NamedTuple):
    seq: int
    data: bytes


class Stream:
    """`hear` gets what other connections `announce`, at most once. Methods raise `JournalError`."""

    def __init__(self, hear: Callable[[str], None]) -> None:
        self._hear = hear
        self._client = Client()
        self._js = self._client.jetstream(timeout=ANSWER_SECONDS)
        self._lost_at = 0.0
        self._complaint = ""

    @property
    def seconds_cut_off(self) -> float:
        return 0.0 if self._client.is_connected else time.monotonic() - self._lost_at

    @property
    def closed(self) -> bool:
        """A server that hangs up with an error is not called again."""
        return self._client.is_closed

    async def open(self, urls: Sequence[str], token: str | None) -> None:
        """Connect, and make the stream unless it is there."""
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._client.connect(
                    list(urls),
                    token=token,
                    name="pensrv",
                    no_echo=True,
                    max_reconnect_attempts=-1,
                    reconnect_time_wait=PAUSE_SECONDS,  # type: ignore[arg-type]
                    ping_interval=1,
                    max_outstanding_pings=3,
                    error_cb=self._note_error,
                    disconnected_cb=self._note_loss,
                )
        except TimeoutError:
            raise Unreachable(f"no NATS server answers: {self._complaint}") from None
        except errors.Error as error:
            raise JournalError(str(error)) from None
        await self._client.subscribe(NEWS, cb=self._note_news)
        await _patiently(self._make)

    async def close(self) -> None:
        self._lost_at = time.monotonic()
        if self._client.is_connected or self._client.is_reconnecting:
            with suppress(errors.Error, OSError):
                await self._client.close()

    async def announce(self, text: str) -> None:
        with suppress(errors.Error):
            await self._client.publish(NEWS, text.encode())

    async def publish(self, subject: str, data: bytes) -> int:
        """It may be stored more than once."""
        return (await _patiently(partial(self._js.publish, subject, data))).seq

    async def offer(self, subject: str, data: bytes, expected: int) -> None:
        """Publish once, unless the subject has gone past `expected`. Only reading tells what came of it.

        The leader checks an expected 0, like a `Nats-Msg-Id`, only after replicating the message. Version 2.9.10 loses
        count of such refusals, and stores other messages twice after a restart. So neither is ever sent.
        """
        headers = {Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value: str(expected)} if expected else None
        with suppress(Unreachable):
            await _once(partial(self._js.publish, subject, data, headers=headers), WRONG_SEQUENCE)

    async def at(self, seq: int) -> Stored | None:
        return await self._get(seq=seq)

    async def last(self, subject: str) -> Stored | None:
        return await self._get(subject=subject)

    async def first_after(self, subject: str, seq: int) -> Stored | None:
        return await self._get(subject=subject, seq=seq + 1, next=True)

    async def purge(self, subject: str, before: int) -> None:
        if before > 1:  # to the server, 1 means all
            await _patiently(partial(self._js.purge_stream, STREAM, before, subject))

    async def subjects(self, pattern: str) -> list[str]:
        """nats-py would ask for only the first page of them."""

        async def page() -> Any:
            request = msgspec.json.encode({"subjects_filter": pattern, "offset": len(found)})
            answer = await self._client.request(f"$JS.API.STREAM.INFO.{STREAM}", request, ANSWER_SECONDS)
            if "error" in (info := msgspec.json.decode(answer.data)):
                APIError.from_error(info["error"])
            return info

        found: list[str] = []
        while True:
            info = await _patiently(page)
            found += info["state"].get("subjects", ())
            if len(found) >= info["total"]:
                return found

    async def _get(self, **which: Any) -> Stored | None:
        message = await _patiently(partial(_once, partial(self._js.get_msg, STREAM, **which), NO_MESSAGE))
        return Stored(message.seq or 0, message.data or b"") if message else None

    async def _make(self) -> None:
        if not await _once(partial(self._js.stream_info, STREAM), NO_STREAM):
            make = partial(self._js.add_stream, name=STREAM, subjects=["pensrv.>"], description="pensrv's journal")
            if not await _once(partial(make, num_replicas=3), NOT_CLUSTERED):
                await make(num_replicas=1)

    async def _note_news(self, message: Msg) -> None:
        self._hear(message.data.decode(errors="replace"))

    async def _note_error(self, error: Exception) -> None:
        self._complaint = str(error) or type(error).__name__
        if not self._lost_at and "authorization" in self._complaint.lower():  # this ends the first `connect`
            raise JournalError("NATS refused the daemon; set PENSRV_NATS_TOKEN to its secret")

    async def _note_loss(self) -> None:
        self._lost_at = time.monotonic()
        if not self.closed:
            log.warning("Lost the connection to a NATS server; trying all of them")


async def _once[T](ask: Callable[[], Awaitable[T]], foreseen: int | None = None) -> T | None:
    """A foreseen refusal gives None."""
    try:
        return await ask()
    except APIError as error:
        if foreseen and error.err_code == foreseen:
            return None
        if error.err_code in (None, NO_LEADER, NO_PEERS, OFFLINE, STREAM_EXISTS):
            raise Unreachable(f"NATS is not ready: {error.description or 'JetStream does not answer'}") from None
        raise JournalError(f"NATS refused: {error.description}") from None
    except SILENCE:
        raise Unreachable("NATS does not answer") from None
    except errors.Error as error:
        raise JournalError(str(error)) from None


async def _patiently[T](ask: Callable[[], Awaitable[T]]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return await _once(ask)  # type: ignore[return-value]
        except Unreachable:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(PAUSE_SECONDS)
