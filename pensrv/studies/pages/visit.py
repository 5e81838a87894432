"""One request, and who made it."""

import asyncio
import hmac
import ipaddress
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from pensrv.server.web import read_body
from pensrv.studies.accounts import LOGIN_SECONDS
from pensrv.studies.data import digest
from pensrv.studies.design import Study
from pensrv.studies.library import Library, no_study
from pensrv_protocol.codec import UNREADABLE, explain
from pensrv_protocol.errors import Refused

if TYPE_CHECKING:
    from pensrv.studies.pages.site import Site

COOKIE = "pensrv_studies"
FORM_BYTES = 2**17
JSON_BYTES = 2**18
LOOPBACK = ("127.0.0.1", "::1", "::ffff:127.0.0.1")


@dataclass
class Visit:
    site: Site
    request: Request
    cookie: str  # random; signing in or out replaces it
    account: str | None = None
    _form: dict[str, str] | None = field(default=None, init=False)

    @property
    def library(self) -> Library:
        return self.site.office.library

    @property
    def path(self) -> dict[str, str]:
        return self.request.path_params

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "")[:200]

    @property
    def secure(self) -> bool:
        return "https" in (self.request.url.scheme, self.request.headers.get("x-forwarded-proto"))

    @property
    def origin(self) -> str:
        return f"{'https' if self.secure else 'http'}://{self.request.url.netloc}"

    @property
    def address(self) -> str:
        """For limits. A proxy on this machine names its client last, and one IPv6 host may use a whole /64."""
        host = self.request.client.host if self.request.client else ""
        if host in LOOPBACK and (forwarded := self.request.headers.getlist("x-forwarded-for")):
            host = forwarded[-1].rpartition(",")[2].strip()[:64]
        with suppress(ValueError):
            address = ipaddress.IPv6Address(host)
            return str(address.ipv4_mapped or int(address) >> 64)
        return host

    @property
    def csrf(self) -> str:
        return digest(f"csrf {self.cookie}")

    async def check_not_forged(self) -> None:
        """Another site can make a browser send the cookie, but can read neither it nor our pages."""
        token = self.request.headers.get("x-csrf-token") or (await self.form()).get("csrf", "")
        if not hmac.compare_digest(token.encode(), self.csrf.encode()):
            raise Refused("unauthorized", "this page is out of date, or cookies are off; reload it and try again")

    async def form(self) -> dict[str, str]:
        if self._form is None:
            body = await read_body(self.request, FORM_BYTES, "a form")
            try:
                self._form = dict(await asyncio.to_thread(parse_qsl, body.decode(), max_num_fields=100))
            except ValueError:
                raise Refused("bad_message", "the form cannot be read") from None
        return self._form

    async def json[T](self, kind: type[T], what: str, limit: int = JSON_BYTES) -> T:
        body = await read_body(self.request, limit, what)
        try:
            return msgspec.json.decode(body, type=kind)
        except UNREADABLE as error:
            raise Refused("bad_message", explain(error)) from None

    def signed_in(self) -> str:
        if not self.account:
            raise Refused("unauthorized", "please sign in first")
        return self.account

    async def own_study(self) -> Study:
        if (study := await self.library.study(self.path["id"])).owner != self.account:
            raise no_study()
        return study

    async def study_with_data(self) -> Study:
        """One whose sketches this visitor may see."""
        if (study := await self.library.study(self.path["id"])).owner != self.account and not study.public_data:
            raise no_study()
        return study

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        return HTMLResponse(self.site.templates[template].render(values, visit=self), status)

    def set_cookie(self, response: Response, name: str, value: str) -> None:
        """An empty value removes it."""
        age = LOGIN_SECONDS if value else 0
        response.set_cookie(name, value, age, path="/studies", secure=self.secure, httponly=True, samesite="lax")


def go(path: str = "") -> Response:
    return RedirectResponse(f"/studies{path}", 303)
