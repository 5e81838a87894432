"""The HTTP routes that list, show, add to and delete profiles. A session's token reaches the one of that name."""

from typing import Annotated

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from pensrv.profiles import acts
from pensrv.profiles.listing import listed
from pensrv.profiles.store import Profiles
from pensrv.server.access import Access
from pensrv.server.web import bearer, json_response, read_body, trickled
from pensrv_protocol.codec import UNREADABLE, explain
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Example
from pensrv_recognizer.teaching.profile import MOST_EXAMPLES

MAX_BODY_BYTES = 32 * 2**20  # a full profile, as JSON
MAX_EXAMPLE_BYTES = 2 * 2**20  # the most points, with the longest numbers


class Posted(msgspec.Struct):
    """Examples that are decoded later, one at a time."""

    examples: Annotated[list[msgspec.Raw], msgspec.Meta(min_length=1, max_length=MOST_EXAMPLES)]


def routes(access: Access, profiles: Profiles) -> list[BaseRoute]:
    def checked_name(request: Request, draw: bool) -> str:
        name: str = request.path_params["name"]
        access.check_session(bearer(request), name, draw)
        return name

    async def index(request: Request) -> Response:
        access.check_owner(bearer(request))
        return json_response(await listed(profiles.journal))

    async def show(request: Request) -> Response:
        return trickled(await acts.contents(profiles, checked_name(request, draw=False)), "application/json")

    async def add(request: Request) -> Response:
        name = checked_name(request, draw=True)
        body = await read_body(request, MAX_BODY_BYTES, "posted examples")
        try:
            posted = msgspec.json.decode(body, type=Posted)
        except UNREADABLE as error:
            raise Refused("bad_message", explain(error)) from None
        return json_response({"ids": await acts.add(profiles, name, map(_example, posted.examples))}, 201)

    async def delete(request: Request) -> Response:
        name, id = checked_name(request, draw=True), request.path_params.get("id")
        if set(request.query_params) - (set() if id else {"label"}):  # a misspelt `label` would delete them all
            raise Refused("bad_message", "the only parameter is `label`, for a whole profile")
        await acts.delete(profiles, name, id, request.query_params.get("label"))
        return Response(status_code=204)

    return [
        Route("/v1/profiles", index),
        Route("/v1/profiles/{name}", show),
        Route("/v1/profiles/{name}", add, methods=["POST"]),
        Route("/v1/profiles/{name}", delete, methods=["DELETE"]),
        Route("/v1/profiles/{name}/examples/{id}", delete, methods=["DELETE"]),
    ]


def _example(raw: msgspec.Raw) -> Example:
    if len(raw) > MAX_EXAMPLE_BYTES:
        raise Refused("too_large", f"it may take up to {MAX_EXAMPLE_BYTES:,} bytes")
    return msgspec.json.decode(raw, type=Example)
