"""The daemon's HTTP routes."""

import asyncio
from collections.abc import Sequence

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

from pensrv import metrics
from pensrv.journal.base import JournalError
from pensrv.server import files, page, profiles, recognizing, sharing
from pensrv.server.access import Access
from pensrv.server.recognizing import NewBoard as NewBoard
from pensrv.server.web import bearer, json_response, trickled
from pensrv.sessions import shelving
from pensrv.sessions.hub import Hub
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Error

STATUSES = {"too_large": 413, "storage": 507, "internal": 500}


def make_app(access: Access, new_board: NewBoard, hub: Hub, more: Sequence[BaseRoute] = ()) -> Starlette:
    async def healthz(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def domains(request: Request) -> Response:
        access.check_any(bearer(request))
        return json_response(await asyncio.to_thread(hub.library.domains.offers))

    async def scrape(request: Request) -> Response:
        access.check_owner(bearer(request))
        metrics.sessions.set(len(hub.rooms))
        metrics.ink.set(hub.library.memory.used)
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
            *more,  # first, so that they can replace ours
            Route("/healthz", healthz),
            Route("/metrics", scrape),
            Route("/v1/domains", domains),
            Route("/v1/sessions", sessions),
            Route("/v1/sessions/{name}", export),
            Route("/v1/sessions/{name}", delete, methods=["DELETE"]),
            *recognizing.routes(access, new_board, hub),
            *files.routes(access, hub),
            *sharing.routes(access),
            *profiles.routes(access, hub.profiles),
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
