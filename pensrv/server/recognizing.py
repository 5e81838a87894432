"""`POST /v1/recognize`."""

import asyncio
from collections.abc import Callable, Collection, Generator
from contextlib import nullcontext
from typing import Annotated, Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pensrv import oneshot
from pensrv.profiles import acts
from pensrv.server.access import Access
from pensrv.server.web import bearer, read_body
from pensrv.sessions.batches import dismantle
from pensrv.sessions.hub import Hub
from pensrv.sessions.lane import Lane, result_of
from pensrv_protocol.codec import JSON, UNREADABLE, explain
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_STROKES, Stroke
from pensrv_protocol.messages import Id, Labels
from pensrv_protocol.results import Reading, check_labels
from pensrv_recognizer.board import Board

MAX_BODY_BYTES = 8 * 2**20
FEW_STROKES = 200
LARGE_AT_ONCE = 2  # a board takes far more memory than its body, and more at once would end no sooner

NewBoard = Callable[[Collection[str] | None], Board]


class Posted(msgspec.Struct):
    """A sketch whose strokes are decoded later, one at a time."""

    strokes: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MAX_STROKES)]
    labels: Labels | None = None
    domain: Id | None = None
    profile: Id | None = None


_decode_posted = msgspec.json.Decoder(Posted).decode
_decode_stroke = msgspec.json.Decoder(Stroke).decode


def routes(access: Access, new_board: NewBoard, hub: Hub) -> list[Route]:
    large = asyncio.Semaphore(LARGE_AT_ONCE)

    async def recognize(request: Request) -> Response:
        access.check_owner(bearer(request))
        size = int(request.headers.get("content-length", MAX_BODY_BYTES))
        with hub.library.memory.holding(min(size, MAX_BODY_BYTES)):
            posted = await _read_sketch(request)
            async with large if len(posted.strokes) > FEW_STROKES else nullcontext():
                return Response(await read(posted), media_type="application/json")

    async def read(posted: Posted) -> bytes:
        book = await acts.existing(hub.profiles, posted.profile) if posted.profile else None
        check_labels(posted.labels or (), book.profile.labels if book else ())
        board = new_board(posted.labels)
        if book:
            board.adapt(book.profile)
        if posted.domain:
            board.use(await asyncio.to_thread(hub.library.domains.get, posted.domain))
        try:
            return await result_of(_answer(board, posted), credit=0)  # a caller has no past to have earned any in
        finally:
            Lane().run(dismantle(board))

    return [Route("/v1/recognize", recognize, methods=["POST"])]


async def _read_sketch(request: Request) -> Posted:
    body = await read_body(request, MAX_BODY_BYTES, "a posted sketch")
    try:
        return _decode_posted(body)
    except UNREADABLE as error:
        raise Refused("bad_message", explain(error)) from None


def _answer(board: Board, posted: Posted) -> Generator[None, None, bytes]:
    yield from oneshot.fill(board, oneshot.checked(posted.strokes, _decode_stroke))
    reading = oneshot.reading(board)
    lists: tuple[list[Any], list[Any]] = [], []
    for encoded, shapes in zip(lists, (reading.shapes, reading.symbols)):
        for shape in shapes:
            encoded.append(msgspec.Raw(JSON.encode(shape)))
            yield
    return JSON.encode(Reading(*lists))
