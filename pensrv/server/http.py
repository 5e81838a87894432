"""The daemon's HTTP routes."""

from collections.abc import Callable, Collection, Iterator
from typing import Annotated

import msgspec
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from pensrv import oneshot
from pensrv.server.access import Access
from pensrv.sessions.lane import finish
from pensrv_protocol.codec import JSON, UNREADABLE, explain
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_STROKES, Stroke
from pensrv_protocol.messages import Error, Labels
from pensrv_protocol.results import check_labels
from pensrv_recognizer.board import Board

MAX_BODY_BYTES = 8 * 2**20

NewBoard = Callable[[Collection[str] | None], Board]


class Posted(msgspec.Struct):
    """A sketch whose strokes are decoded later, one at a time."""

    strokes: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MAX_STROKES)]
    labels: Labels | None = None
    domain: None = None


_decode_posted = msgspec.json.Decoder(Posted).decode
_decode_stroke = msgspec.json.Decoder(Stroke).decode


def make_app(access: Access, new_board: NewBoard) -> Starlette:
    async def healthz(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def recognize(request: Request) -> Response:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        access.check_token(token.strip() if scheme.lower() == "bearer" else None)
        posted = await _read_sketch(request)
        answer = bytearray()
        await finish(_answer(new_board(posted.labels), posted, answer))
        return Response(bytes(answer), media_type="application/json")

    return Starlette(
        routes=[Route("/healthz", healthz), Route("/v1/recognize", recognize, methods=["POST"])],
        middleware=[
            Middleware(_guard, access),
            Middleware(CORSMiddleware, access.origins, allow_methods=["POST"], allow_headers=["authorization"]),
        ],
        exception_handlers={Refused: _on_refused, HTTPException: _on_no_route},
    )


async def _read_sketch(request: Request) -> Posted:
    too_large = Refused("too_large", f"a posted sketch may take up to {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise Refused("bad_message", "the body was cut short") from None
    try:
        posted = _decode_posted(body)
    except UNREADABLE as error:
        raise Refused("bad_message", explain(error)) from None
    check_labels(posted.labels or ())
    return posted


def _answer(board: Board, posted: Posted, out: bytearray) -> Iterator[None]:
    yield from oneshot.fill(board, oneshot.checked(posted.strokes, _decode_stroke))
    reading = oneshot.reading(board)
    shapes = []
    for shape in reading.shapes:
        shapes.append(msgspec.Raw(JSON.encode(shape)))
        yield
    out += JSON.encode(msgspec.structs.replace(reading, shapes=shapes))


def _guard(app: ASGIApp, access: Access) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            access.check_headers(headers.get("host", ""), headers.get("origin"))
        except Refused as why:
            await _error(why, 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


async def _on_refused(request: Request, why: Exception) -> Response:
    assert isinstance(why, Refused)
    if why.code == "unauthorized":
        return _error(why, 401, {"WWW-Authenticate": "Bearer"})
    return _error(why, 413 if why.code == "too_large" else 400)


async def _on_no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    why = Refused("not_found", "the routes are GET /healthz, POST /v1/recognize and the websocket /v1/sessions/NAME")
    return _error(why, error.status_code, dict(error.headers or {}))


def _error(why: Refused, status: int, headers: dict[str, str] | None = None) -> Response:
    return Response(JSON.encode(Error(why.code, str(why))), status, headers, "application/json")
