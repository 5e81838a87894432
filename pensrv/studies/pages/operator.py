"""The routes of `pensrv studies`, for the daemon's own token."""

from typing import Annotated

from msgspec import Meta, Struct
from starlette.responses import Response

from pensrv.server.web import json_response
from pensrv.studies.accounts import MAX_ACCOUNTS
from pensrv.studies.pages.files import Download
from pensrv.studies.pages.site import Pages
from pensrv.studies.pages.visit import Visit

pages = Pages()


class Invitation(Struct):
    uses: Annotated[int, Meta(ge=1, le=MAX_ACCOUNTS)] = 1


@pages.on("GET", "/api/studies", "token")
async def studies(visit: Visit) -> Response:
    return json_response(await visit.site.office.studies())


@pages.on("GET", "/api/export", "token")
async def export(visit: Visit) -> Response:
    id, form = visit.query("id"), visit.query("format") or "jsonl"
    async with visit.site.converting[True]:
        return Download(await visit.site.office.export(id, visit.query("revision") or None, form), f"study-{id}", form)


@pages.on("GET", "/api/accounts", "token")
async def accounts(visit: Visit) -> Response:
    return json_response(await visit.site.office.members())


@pages.on("POST", "/api/invitations", "token")
async def invite(visit: Visit) -> Response:
    return json_response(await visit.site.office.invite((await visit.json(Invitation, "an invitation")).uses))


@pages.on("POST", "/api/resets", "token")
async def reset(visit: Visit) -> Response:
    return json_response(await visit.site.office.reset(visit.query("name")))


@pages.on("DELETE", "/api/accounts", "token")
async def remove(visit: Visit) -> Response:
    await visit.site.office.remove(visit.query("name"))
    return Response(status_code=204)
