"""What every request under /studies shares: the cookie, the check against forged requests, headers and errors."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from pensrv.journal.base import JournalError
from pensrv.server import page
from pensrv.server.access import Access
from pensrv.server.web import bearer, json_response
from pensrv.studies.attempts import Attempts
from pensrv.studies.office import Office
from pensrv.studies.pages.templates import load_templates
from pensrv.studies.pages.visit import COOKIE, Visit
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import Error

POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
)
HEADERS = page.HEADERS | {
    "Content-Security-Policy": "; ".join(POLICY),
    "Referrer-Policy": "same-origin",  # links hold secrets; but with none at all, a form's Origin would be "null"
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
STATUSES = {
    "unauthorized": 403,
    "not_found": 404,
    "conflict": 409,
    "too_large": 413,
    "limit": 429,
    "internal": 500,
    "storage": 507,
}

Handler = Callable[[Visit], Awaitable[Response]]
# What shows that a change is meant: a token from our page, a participant's own link, or the daemon's token.
Proof = Literal["page", "link", "token"]


class Site:
    def __init__(self, office: Office, access: Access) -> None:
        self.office = office
        self.access = access
        self.templates = load_templates()
        self.guesses_here = Attempts(5, "wrong passwords")  # for a name, from one address
        self.guesses_at = Attempts(50, "wrong passwords")  # for a name, from anywhere
        self.guesses_from = Attempts(100, "failed attempts")  # from an address
        self.joins = Attempts(300, "people have started from your address")  # a lecture hall may share one
        self.downloads = Attempts(30, "downloads")  # of others' studies
        self.converting = {own: asyncio.Lock() for own in (True, False)}  # so strangers never keep an owner waiting
        self.uploading = defaultdict[str, asyncio.Lock](asyncio.Lock)  # by account
        self.sending = 0  # downloads of others' studies

    async def answer(self, handler: Handler, proof: Proof, request: Request) -> Response:
        visit = Visit(self, request, request.cookies.get(COOKIE) or secrets.token_urlsafe())
        try:
            if proof == "token":
                self.access.check_owner(bearer(request))
            elif proof == "page":
                visit.account = await self.office.accounts.signed_in(visit.cookie)
                if request.method not in ("GET", "HEAD"):
                    await visit.check_not_forged()
            response = await handler(visit)
        except Refused as why:
            response = _refusal(visit, why)
        except JournalError as why:
            response = _refusal(visit, Refused("storage", f"the journal failed: {why}"))
        response.headers.update(HEADERS)
        if proof == "page" and visit.cookie != request.cookies.get(COOKIE):
            visit.set_cookie(response, COOKIE, visit.cookie)
        return response


class Pages:
    """Collects a module's handlers."""

    def __init__(self) -> None:
        self.handlers: list[tuple[str, str, Proof, Handler]] = []

    def on(self, method: str, path: str, proof: Proof = "page") -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.handlers.append((method, path, proof, handler))
            return handler

        return add

    def routes(self, site: Site) -> list[BaseRoute]:
        return [
            Route(f"/studies{path}", partial(site.answer, handler, proof), methods=[method])
            for method, path, proof, handler in self.handlers
        ]


def status_of(why: Refused) -> int:
    return STATUSES.get(why.code, 400)


def _refusal(visit: Visit, why: Refused) -> Response:
    if "text/html" in visit.request.headers.get("accept", ""):
        return visit.page("error", status_of(why), error=why)
    return json_response(Error(why.code, str(why)), status_of(why))
