"""The daemon's HTTP routes."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from typing import Annotated

import msgspec
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from pensrv import metrics, oneshot
from pensrv.journal.base import JournalError
from pensrv.server import page
from pensrv.server.access import Access
from pensrv.sessions import shelving
from pensrv.sessions.hub import Hub
from pensrv.sessions.lane import finish
from pensrv_protocol.codec import JSON, UNREADABLE, explain
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_STROKES, Stroke
from pensrv_protocol.messages import Error, Labels
from pensrv_protocol.results import check_labels
from pensrv_recognizer.board import Board

MAX_BODY_BYTES = 8 * 2**20
STATUSES = {"too_large": 413, "storage": 507, "internal": 500}

NewBoard = Callable[[Collection[str] | None], Board]


class Posted(msgspec.Struct):
    """A sketch whose strokes are decoded later, one at a time."""

    strokes: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MAX_STROKES)]
    labels: Labels | None = None
    domain: None = None


_decode_posted = msgspec.json.Decoder(Posted).decode
_decode_stroke = msgspec.json.Decoder(Stroke).decode


def make_app(access: Access, new_board: NewBoard, hub: Hub) -> Starlette:
    def authorize(request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        access.check_token(token.strip() if scheme.lower() == "bearer" else None)

    async def healthz(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def recognize(request: Request) -> Response:
        authorize(request)
        posted = await _read_sketch(request)
        answer = bytearray()
        await finish(_answer(new_board(posted.labels), posted, answer))
        return Response(bytes(answer), media_type="application/json")

    async def scrape(request: Request) -> Response:
        authorize(request)
        metrics.sessions.set(len(hub.rooms))
        metrics.unsaved.set(hub.shelf.unsaved)
        return Response(generate_latest(metrics.REGISTRY), media_type=CONTENT_TYPE_LATEST)

    async def sessions(request: Request) -> Response:
        authorize(request)
        return Response(JSON.encode(await hub.shelf.journal.summaries()), media_type="application/json")

    async def session(request: Request) -> Response:
        authorize(request)
        name = request.path_params["name"]
        try:
            if request.method == "DELETE":
                await shelving.delete(hub, name)
                return Response(status_code=204)
            return StreamingResponse(_trickle(await shelving.export(hub, name)), media_type="application/json")
        except Refused as why:
            if why.code != "not_found":
                raise
            return _error(why, 404)

    return Starlette(
        routes=[
            Route("/healthz", healthz),
            Route("/metrics", scrape),
            Route("/v1/recognize", recognize, methods=["POST"]),
            Route("/v1/sessions", sessions),
            Route("/v1/sessions/{name}", session, methods=["GET", "DELETE"]),
            *page.routes(),
        ],
        middleware=[
            Middleware(_guard, access),
            Middleware(
                CORSMiddleware,
                access.origins,
                allow_methods=["GET", "POST", "DELETE"],
                allow_headers=["authorization"],
                expose_headers=["content-disposition"],
            ),
        ],
        exception_handlers={Refused: _on_refused, JournalError: _on_refused, HTTPException: _on_no_route},
    )


async def _trickle(pieces: list[bytes]) -> AsyncIterator[bytes]:
    for piece in pieces:
        yield piece
        await asyncio.sleep(0)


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
    if not isinstance(why, Refused):
        why = Refused("storage", f"the journal failed: {why}")
    if why.code == "unauthorized":
        return _error(why, 401, {"WWW-Authenticate": "Bearer"})
    return _error(why, STATUSES.get(why.code, 400))


async def _on_no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    why = Refused(
        "not_found", "the routes are /healthz, /metrics, POST /v1/recognize, /v1/sessions and /v1/sessions/NAME"
    )
    return _error(why, error.status_code, dict(error.headers or {}))


def _error(why: Refused, status: int, headers: dict[str, str] | None = None) -> Response:
    return Response(JSON.encode(Error(why.code, str(why))), status, headers, "application/json")
