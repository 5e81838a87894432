"""The Python client: `async with connect(name) as client`, then `async for message in client`."""

import asyncio
import secrets
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from pensrv_clients.link import Link
from pensrv_clients.mirror import Mirror
from pensrv_clients.requests import Request, Requests
from pensrv_clients.settings import Settings, load_settings
from pensrv_protocol import messages as m
from pensrv_protocol.codec import MSGPACK
from pensrv_protocol.errors import Refused
from pensrv_protocol.results import Shape

MAX_UNANSWERED = 256
MAX_UNSAVED = 10_000
MAX_UNREAD = 10_000
CLOSE_SECONDS = 30

Numbers = Sequence[float] | Any  # or a numpy array
Span = tuple[str, int, int]  # a stroke, and its first and last point


def connect(
    session: str,
    *,
    url: str | None = None,
    token: str | None = None,
    state_dir: str | Path | None = None,
    client: str | None = None,
    ink: bool = False,
    previews: bool = False,
    scratch: bool = False,
) -> Client:
    """A client of this session, for `async with`. What is not given comes from the daemon's own settings."""
    settings = load_settings(url=url, token=token, state_dir=state_dir)
    return Client(settings, session, m.Hello(None, client, ink, previews, scratch))


class Client:
    """It reconnects by itself, and resends what was not saved. Only the first connection, and a refusal, raise."""

    def __init__(self, settings: Settings, session: str, hello: m.Hello) -> None:
        m.check_session_name(session)
        self.mirror = Mirror()
        self._hello = replace(hello, client=hello.client or new_id())
        self._link = Link(settings, session, self._hello, self._receive)
        self._requests = Requests()
        self._unread: deque[m.ServerMessage] = deque()
        self._news = asyncio.Event()
        self._trouble: Refused | None = None  # why the daemon cannot save

    @property
    def shapes(self) -> dict[str, Shape]:
        """The session's shapes by id, as of the latest message from the daemon."""
        return self.mirror.shapes

    @property
    def symbols(self) -> dict[str, Shape]:
        """Likewise its symbols, if it has a domain."""
        return self.mirror.symbols

    async def __aenter__(self) -> Self:
        await self._link.open()
        self._task = asyncio.create_task(self._link.run(), name="pensrv client")
        self._task.add_done_callback(lambda _: self._news.set())
        try:
            while not self.mirror.epoch:
                await self._wait()
        except BaseException:
            self._task.cancel()
            raise
        return self

    async def __aexit__(self, error: object, *_: object) -> None:
        try:
            if not error:
                await asyncio.wait_for(self.flush(), CLOSE_SECONDS)
        except TimeoutError:
            raise ConnectionError(f"the daemon left {len(self._requests)} requests unsaved") from None
        finally:
            self._task.cancel()
            await asyncio.wait([self._task])

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> m.ServerMessage:
        while not self._unread:
            if self._task.cancelled():
                raise StopAsyncIteration
            await self._wait()
        return self._unread.popleft()

    async def draw(self, x: Numbers, y: Numbers, *, stroke: str | None = None, **fields: Any) -> m.Update:
        """Draw a whole stroke, or finish one that `send` began. The other fields are `t`, `p`, `zoom` and `meta`."""
        return await self.request(m.Ink(stroke or new_id(), _listed(x), _listed(y), end=True, **fields))

    async def erase(self, strokes: Sequence[str]) -> m.Update:
        return await self.request(m.Erase(list(strokes)))

    async def clear(self) -> m.Update:
        return await self.request(m.Clear())

    async def transform(self, strokes: Sequence[str], matrix: Numbers) -> m.Update:
        return await self.request(m.Transform(list(strokes), _listed(matrix)))

    async def correct(
        self, strokes: Sequence[str], label: str, *, symbol: bool = False, spans: Sequence[Span] | None = None
    ) -> m.Update:
        return await self.request(m.Correct(list(strokes), label, symbol, None if spans is None else list(spans)))

    async def teach(self, strokes: Sequence[str], label: str) -> m.Update:
        return await self.request(m.Teach(list(strokes), label))

    async def configure(
        self,
        labels: Sequence[str] | UnsetType | None = UNSET,
        *,
        domain: str | UnsetType | None = UNSET,
        profile: str | UnsetType | None = UNSET,
    ) -> m.Update:
        """None takes a choice back; what is left out stays."""
        listed = labels if labels is None or labels is UNSET else list(labels)
        return await self.request(m.Configure(listed, domain, profile=profile))

    async def tidy(self, on: bool) -> m.Update:
        return await self.request(m.Configure(tidy=on))

    async def undo(self) -> m.Update:
        return await self.request(m.Undo())

    async def redo(self) -> m.Update:
        return await self.request(m.Redo())

    async def request(self, message: m.Ink | m.EditMessage) -> m.Update:
        """Send a pen-up or an edit, and return its update. Raises `Refused`."""
        if isinstance(message, m.Ink) and not message.end:
            raise ValueError("only a pen-up is answered; use `send` for the points before it")
        request = await self._submit(message)
        while not request.answer:
            await self._wait()
        if isinstance(request.answer, Refused):
            raise request.answer
        return request.answer

    async def send(self, message: m.Event) -> None:
        """Send without waiting for the answer, which comes through `async for`."""
        if not isinstance(message, m.Cancel):
            await self._submit(message)
        elif self._requests.open.pop(message.stroke, None):
            await self._link.send(MSGPACK.encode(message))

    async def flush(self) -> None:
        """Wait until every pen-up and edit sent so far is saved. Raises `Refused` while the daemon cannot save."""
        while self._requests:
            if self._trouble and not self._requests.waiting:
                raise self._trouble
            await self._wait()

    async def _submit(self, message: m.Ink | m.EditMessage) -> Request:
        if isinstance(message, m.Ink):
            ref: m.Ref = message.stroke
        else:
            message = replace(message, ref=(ref := new_id() if message.ref is None else message.ref))
        while self._task.done() or ref in self._requests.waiting or self._crowded():
            await self._wait()
        request, frame = self._requests.add(ref, message)
        await self._link.send(frame)
        return request

    def _crowded(self) -> bool:
        return len(self._requests.waiting) >= MAX_UNANSWERED or len(self._requests) >= MAX_UNSAVED

    def _receive(self, received: m.ServerMessage) -> None:
        if self._hello.ink and isinstance(received, m.Update) and received.rev > self.mirror.rev:
            own = None if received.ref is None else self._requests.waiting.get(received.ref)
            self.mirror.add_own(own.inks if own else [])
        if not (message := self.mirror.apply(received)):
            return
        if isinstance(message, m.Update | m.Snapshot | m.Error) and message.ref is not None:
            self._requests.answer(message.ref, message)
        elif isinstance(message, m.Error) and message.code == "storage":
            self._trouble = Refused(message.code, message.message)
        elif isinstance(message, m.Snapshot | m.Saved):
            self._trouble = None
        self._requests.settle(self.mirror.epoch, self.mirror.saved)
        if isinstance(message, m.Snapshot) and message.ref is None:
            # This follows a reconnect, or stands in for a backlog. Either way, answers may have been lost.
            self._link.resume(self._requests.frames())
        self._news.set()
        if isinstance(message, m.Saved):
            return
        if len(self._unread) < MAX_UNREAD:
            self._unread.append(message)
        else:
            self._unread = deque([self.mirror.snapshot(self._hello.ink)])

    async def _wait(self) -> None:
        """Until the next message."""
        if self._task.done():
            raise (not self._task.cancelled() and self._task.exception()) or ConnectionError("the client is closed")
        self._news.clear()
        await self._news.wait()


def new_id() -> str:
    return secrets.token_hex(8)


def _listed(numbers: Numbers) -> Any:
    return numbers.tolist() if hasattr(numbers, "tolist") else list(numbers)
