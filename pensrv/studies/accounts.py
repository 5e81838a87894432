"""Owners' accounts, their logins, and invitations. Only digests of passwords, cookies and codes are stored."""

import asyncio
import re
import secrets
import time
import unicodedata
from collections.abc import Callable, Iterator

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from msgspec import Struct
from msgspec.structs import replace

from pensrv.journal.base import Journal
from pensrv.studies.data import digest
from pensrv.studies.rows import Row
from pensrv.studies.table import Table
from pensrv_protocol.errors import Refused

MAX_ACCOUNTS = 1000
MAX_LOGINS = 20  # of one account; a new one ends the oldest
MAX_HASHING = 16  # one at a time, as each takes 64 MiB; the rest wait
LOGIN_SECONDS = 30 * 86400
INVITATION_SECONDS = 7 * 86400
PASSWORD_LENGTHS = range(10, 257)


class Account(Struct, frozen=True):
    password: str | None  # None from a reset until its link is used
    created: float


class Pass(Struct, frozen=True):
    """A login; or an invitation, which with an account sets that one's password."""

    account: str | None
    expires: float
    uses: int = 1


class Register(Struct):
    accounts: dict[str, Account] = {}
    logins: dict[str, Pass] = {}
    invitations: dict[str, Pass] = {}


class Accounts:
    def __init__(self, journal: Journal) -> None:
        self._table = Table(journal, "accounts.index", Register)
        self._hasher = PasswordHasher()
        self._turn = asyncio.Lock()
        self._hashing = 0

    async def all(self) -> dict[str, Account]:
        return dict((await self._table.read()).accounts)

    async def signed_in(self, cookie: str) -> str | None:
        login = _valid((await self._table.read()).logins, cookie)
        return login.account if login else None

    async def invite(self, uses: int = 1) -> str:
        code = secrets.token_urlsafe(18)
        invitation = Pass(None, time.time() + INVITATION_SECONDS, uses)
        await self._table.change(lambda register: [*_expired(register), ("invitations", digest(code), invitation)])
        return code

    async def invitation(self, code: str) -> Pass:
        return _invitation(await self._table.read(), code)

    async def reset(self, name: str) -> str:
        """End an account's password and logins. Returns the invitation that sets a new password."""
        code = secrets.token_urlsafe(18)

        def decide(register: Register) -> Iterator[Row]:
            yield from _passes_of(register, name)
            yield "accounts", name, replace(_account(register, name), password=None)
            yield "invitations", digest(code), Pass(name, time.time() + INVITATION_SECONDS)

        await self._table.change(decide, wipe=True)
        return code

    async def remove(self, name: str) -> None:
        await self._table.change(lambda register: [*_passes_of(register, name), ("accounts", name, None)], wipe=True)

    async def sign_up(self, name: str, password: str, code: str | None) -> str:
        """Returns a login's cookie. No code is for a caller who has seen the daemon's token."""
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,31}", name):
            raise Refused("bad_message", "a name is 1 to 32 plain letters or digits, with any of . _ - after the first")
        hashed, cookie = await self._hash(password), secrets.token_urlsafe()

        def decide(register: Register) -> Iterator[Row]:
            invitation = Pass(None, 0) if code is None else _invitation(register, code)
            if invitation.account not in (None, name):
                raise Refused("unauthorized", "this link is for another account")
            if not invitation.account and name in register.accounts:
                raise Refused("conflict", "this name is taken")
            if not invitation.account and len(register.accounts) >= MAX_ACCOUNTS:
                raise Refused("conflict", f"a daemon has up to {MAX_ACCOUNTS:,} accounts")
            if code is not None:
                left = invitation.uses - 1
                yield "invitations", digest(code), replace(invitation, uses=left) if left else None
            yield "accounts", name, replace(register.accounts.get(name, Account(None, time.time())), password=hashed)
            yield _login(name, cookie)

        await self._table.change(decide)
        return cookie

    async def sign_in(self, name: str, password: str) -> str:
        account, cookie = await self._verify(name, password), secrets.token_urlsafe()

        def decide(register: Register) -> Iterator[Row]:
            _check_unchanged(register, name, account)
            yield from _expired(register)
            own = [key for key, login in register.logins.items() if login.account == name]
            yield from (("logins", key, None) for key in own[: 1 - MAX_LOGINS])
            yield _login(name, cookie)

        await self._table.change(decide)
        return cookie

    async def sign_out(self, cookie: str) -> None:
        key = digest(cookie)
        await self._table.change(lambda register: [("logins", key, None)] if key in register.logins else [])

    async def change_password(self, name: str, old: str, new: str) -> str:
        """It ends every login, and returns a new one."""
        account = await self._verify(name, old)
        hashed, cookie = await self._hash(new), secrets.token_urlsafe()

        def decide(register: Register) -> Iterator[Row]:
            _check_unchanged(register, name, account)
            yield from _passes_of(register, name)
            yield from (("accounts", name, replace(account, password=hashed)), _login(name, cookie))

        await self._table.change(decide, wipe=True)
        return cookie

    async def _hash(self, password: str) -> str:
        if len(password) not in PASSWORD_LENGTHS:
            raise Refused("bad_message", f"a password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters")
        return await self._in_turn(self._hasher.hash, _normal(password))

    async def _verify(self, name: str, password: str) -> Account:
        account = (await self._table.read()).accounts.get(name)
        if not account or not account.password:
            # So that the time does not tell which names exist.
            await self._in_turn(self._hasher.hash, _normal(password))
            raise _wrong()
        try:
            await self._in_turn(self._hasher.verify, account.password, _normal(password))
        except VerificationError:
            raise _wrong() from None
        return account

    async def _in_turn[T](self, work: Callable[..., T], *arguments: str) -> T:
        if self._hashing >= MAX_HASHING:
            raise Refused("limit", "too many people are signing in; try again in a moment")
        self._hashing += 1
        try:
            async with self._turn:
                return await asyncio.to_thread(work, *arguments)
        finally:
            self._hashing -= 1


def _normal(password: str) -> str:
    """Keyboards differ in how they compose an accent."""
    return unicodedata.normalize("NFKC", password[: PASSWORD_LENGTHS.stop])


def _wrong() -> Refused:
    return Refused("unauthorized", "the name or the password is wrong")


def _check_unchanged(register: Register, name: str, account: Account) -> None:
    """A password may be reset while it is being verified."""
    if register.accounts.get(name) != account:
        raise _wrong()


def _account(register: Register, name: str) -> Account:
    if name not in register.accounts:
        raise Refused("not_found", f"there is no account {name!r:.40}")
    return register.accounts[name]


def _valid(passes: dict[str, Pass], secret: str) -> Pass | None:
    found = passes.get(digest(secret))
    return found if found and found.expires > time.time() else None


def _invitation(register: Register, code: str) -> Pass:
    if not (invitation := _valid(register.invitations, code)):
        raise Refused("unauthorized", "this invitation is wrong, used up or expired")
    return invitation


def _login(name: str, cookie: str) -> Row:
    return "logins", digest(cookie), Pass(name, time.time() + LOGIN_SECONDS)


def _ending(register: Register, ends: Callable[[Pass], bool]) -> Iterator[Row]:
    for field, passes in (("logins", register.logins), ("invitations", register.invitations)):
        yield from ((field, key, None) for key, each in passes.items() if ends(each))


def _expired(register: Register) -> Iterator[Row]:
    return _ending(register, lambda each: each.expires <= time.time())


def _passes_of(register: Register, name: str) -> Iterator[Row]:
    return _ending(register, lambda each: each.account == name)
