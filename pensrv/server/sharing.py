"""The HTTP routes that make, list and revoke a session's tokens."""

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from pensrv.server.access import Access
from pensrv.server.web import bearer, json_response, read_body
from pensrv_protocol.codec import UNREADABLE, explain
from pensrv_protocol.errors import Refused

MAX_BODY_BYTES = 2**10


class Wanted(msgspec.Struct, forbid_unknown_fields=True):
    """Unknown fields are refused, as a misspelt `listen_only` would give a token that draws."""

    listen_only: bool = False


def routes(access: Access) -> list[BaseRoute]:
    async def tokens(request: Request) -> Response:
        access.check_owner(bearer(request))
        name = request.path_params["name"]
        if request.method != "POST":
            return json_response(access.tokens.of(name))
        body = await read_body(request, MAX_BODY_BYTES, "a request for a token")
        try:
            wanted = msgspec.json.decode(body or b"{}", type=Wanted)
        except UNREADABLE as error:
            raise Refused("bad_message", explain(error)) from None
        return json_response(await access.tokens.issue(name, wanted.listen_only), 201, {"Cache-Control": "no-store"})

    async def revoke(request: Request) -> Response:
        access.check_owner(bearer(request))
        await access.tokens.revoke(request.path_params["name"], request.path_params["id"])
        return Response(status_code=204)

    return [
        Route("/v1/sessions/{name}/tokens", tokens, methods=["GET", "POST"]),
        Route("/v1/sessions/{name}/tokens/{id}", revoke, methods=["DELETE"]),
    ]
