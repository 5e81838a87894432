"""Signing up, in and out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from starlette.responses import Response

from pensrv.studies.pages.site import Pages, status_of
from pensrv.studies.pages.visit import Visit, go
from pensrv_protocol.errors import Refused

pages = Pages()


@pages.on("GET", "/signup")
async def signup_form(visit: Visit) -> Response:
    code = visit.query("invitation")
    account = (await visit.site.office.accounts.invitation(code)).account if code else None
    return visit.page("signup", name=account or "", resetting=bool(account), code=code, error=None)


@pages.on("POST", "/signup")
async def sign_up(visit: Visit) -> Response:
    form, accounts = await visit.form(), visit.site.office.accounts
    name, given = _name(form), form.get("invitation", "").strip().rpartition("invitation=")[2]
    code: str | None = given
    account = None
    try:
        visit.site.guesses_from.count(visit.address)
        with suppress(Refused):
            visit.site.access.check_owner(given)
            code = None
        if code is not None:
            account = (await accounts.invitation(code)).account  # before a password is worth hashing
        visit.site.guesses_from.forgive(visit.address)
        visit.cookie = await accounts.sign_up(name, form.get("password", ""), code)
    except Refused as why:
        kept = code if code and why.code != "unauthorized" else ""  # the daemon's token goes into no page
        return visit.page("signup", status_of(why), name=name, resetting=bool(account), code=kept, error=why)
    return go()


@pages.on("GET", "/signin")
async def signin_form(visit: Visit) -> Response:
    return visit.page("signin", name="", next=visit.query("next"), error=None)


@pages.on("POST", "/signin")
async def sign_in(visit: Visit) -> Response:
    form = await visit.form()
    name, next = _name(form), form.get("next", "")
    try:
        with _guessing(visit, name):
            visit.cookie = await visit.site.office.accounts.sign_in(name, form.get("password", ""))
    except Refused as why:
        return visit.page("signin", status_of(why), name=name, next=next, error=why)
    return go(next if re.fullmatch(r"(/[a-z0-9]+)+", next) else "")


@pages.on("POST", "/signout")
async def sign_out(visit: Visit) -> Response:
    await visit.site.office.accounts.sign_out(visit.cookie)
    return go()


@pages.on("GET", "/account")
async def account(visit: Visit) -> Response:
    visit.signed_in()
    return visit.page("account", changed=bool(visit.query("changed")), error=None)


@pages.on("POST", "/account")
async def change_password(visit: Visit) -> Response:
    name, form = visit.signed_in(), await visit.form()
    try:
        with _guessing(visit, name):
            old, new = form.get("old", ""), form.get("password", "")
            visit.cookie = await visit.site.office.accounts.change_password(name, old, new)
    except Refused as why:
        return visit.page("account", status_of(why), changed=False, error=why)
    return go("/account?changed=1")


def _name(form: dict[str, str]) -> str:
    return form.get("name", "").strip().lower()[:40]


@contextmanager
def _guessing(visit: Visit, name: str) -> Iterator[None]:
    """Only a wrong password stays counted, so one address cannot use up a name's attempts for everyone."""
    site, address = visit.site, visit.address
    limits = [(site.guesses_from, address), (site.guesses_here, (name, address)), (site.guesses_at, name)]
    counted = []
    try:
        for attempts, key in limits:
            attempts.count(key)
            counted.append((attempts, key))
        yield
    except Refused as why:
        if why.code == "unauthorized":
            counted.clear()
        raise
    finally:
        for attempts, key in counted:
            attempts.forgive(key)
