"""The daemon's HTTP routes."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Annotated, Any

import msgspec
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from pensrv import metrics, oneshot
from pensrv.journal.base import JournalError
from pensrv.profiles import acts
from pensrv.server import files, page, profiles, sharing
from pensrv.server.access import Access
from pensrv.server.web import bearer, json_response, read_body, trickled
from pensrv.sessions import shelving
from pensrv.sessions.hub import Hub
from pensrv.sessions.lane import finish
from pensrv_protocol.codec import JSON, UNREADABLE, explain
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_STROKES, Stroke
from pensrv_protocol.messages import Error, Id, Labels
from pensrv_protocol.results import Reading, check_labels
from pensrv_recognizer.board import Board

MAX_BODY_BYTES = 8 * 2**20
STATUSES = {"too_large": 413, "storage": 507, "internal": 500}

NewBoard = Callable[[Collection[str] | None], Board]


class Posted(msgspec.Struct):
    """A sketch whose strokes are decoded later, one at a time."""

    strokes: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MAX_STROKES)]
    labels: Labels | None = None
    domain: Id | None = None
    profile: Id | None = None


_decode_posted = msgspec.json.Decoder(Posted).decode
_decode_stroke = msgspec.json.Decoder(Stroke).decode


def make_app(access: Access, new_board: NewBoard, hub: Hub, more: Sequence[BaseRoute] = ()) -> Starlette:
    async def healthz(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def recognize(request: Request) -> Response:
        access.check_owner(bearer(request))
        posted = await _read_sketch(request)
        book = await acts.existing(hub.profiles, posted.profile) if posted.profile else None
        check_labels(posted.labels or (), book.profile.labels if book else ())
        board, answer = new_board(posted.labels), bytearray()
        if book:
            board.adapt(book.profile)
        if posted.domain:
            board.use(await asyncio.to_thread(hub.library.domains.get, posted.domain))
        await finish(_answer(board, posted, answer))
        return Response(bytes(answer), media_type="application/json")

    async def domains(request: Request) -> Response:
        access.check_any(bearer(request))
        return json_response(await asyncio.to_thread(hub.library.domains.offers))

    async def scrape(request: Request) -> Response:
        access.check_owner(bearer(request))
        metrics.sessions.set(len(hub.rooms))
        metrics.unsaved.set(hub.shelf.unsaved)
        return Response(generate_latest(metrics.REGISTRY), media_type=CONTENT_TYPE_LATEST)

    async def sessions(request: Request) -> Response:
        access.check_owner(bearer(request))
        return json_response(await hub.shelf.journal.summaries())

    async def export(request: Request) -> Response:
        name = request.path_params["name"]
        access.check_session(bearer(request), name)
        return trickled(await shelving.export(hub, name), "application/json")

    async def delete(request: Request) -> Response:
        access.check_owner(bearer(request))
        name = request.path_params["name"]
        shared = await access.tokens.revoke_all(name)  # first, so that no guest draws the session back to life
        try:
            await shelving.delete(hub, name)
        except Refused as why:
            if why.code != "not_found" or not shared:  # a session may have tokens before it has ink
                raise
        return Response(status_code=204)

    return Starlette(
        routes=[
            Route("/healthz", healthz),
            Route("/metrics", scrape),
            Route("/v1/recognize", recognize, methods=["POST"]),
            Route("/v1/domains", domains),
            Route("/v1/sessions", sessions),
            Route("/v1/sessions/{name}", export),
            Route("/v1/sessions/{name}", delete, methods=["DELETE"]),
            *files.routes(access, hub),
            *sharing.routes(access),
            *profiles.routes(access, hub.profiles),
            *more,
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


async def _read_sketch(request: Request) -> Posted:
    body = await read_body(request, MAX_BODY_BYTES, "a posted sketch")
    try:
        return _decode_posted(body)
    except UNREADABLE as error:
        raise Refused("bad_message", explain(error)) from None


def _answer(board: Board, posted: Posted, out: bytearray) -> Iterator[None]:
    yield from oneshot.fill(board, oneshot.checked(posted.strokes, _decode_stroke))
    reading = oneshot.reading(board)
    lists: tuple[list[Any], list[Any]] = [], []
    for encoded, shapes in zip(lists, (reading.shapes, reading.symbols)):
        for shape in shapes:
            encoded.append(msgspec.Raw(JSON.encode(shape)))
            yield
    out += JSON.encode(Reading(*lists))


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
    if why.code == "not_found" and request.path_params:  # the path names it, and not the body
        return _error(why, 404)
    return _error(why, STATUSES.get(why.code, 400))


async def _on_no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    why = Refused("not_found", f"there is no route or file for {request.method} {request.scope['path']!r:.80}")
    return _error(why, error.status_code, dict(error.headers or {}))


def _error(why: Refused, status: int, headers: dict[str, str] | None = None) -> Response:
    return json_response(Error(why.code, str(why)), status, headers)
