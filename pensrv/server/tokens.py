"""Tokens that open one session each."""

import asyncio
import hashlib
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from pensrv.server.private import write_private
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import check_session_name

FILE = "tokens.json"
FORMAT = 1
MAX_TOKENS = 10_000  # the file is written whole, and so many take a few milliseconds to encode
MAX_SESSION_TOKENS = 1_000


class Grant(Struct, frozen=True, gc=False):
    """What a token allows. Nothing in it is secret."""

    id: str
    session: str
    listen_only: bool
    created: float  # seconds since 1970


class Issued(Struct, frozen=True):
    id: str
    token: str


class _Versioned(Struct):
    format: int


class _Stored(_Versioned):
    grants: dict[str, Grant]  # by the hash of the token


class Register(ABC):
    """A change is on disk before it takes effect. One that raises `Refused` has changed nothing."""

    def __init__(self, grants: dict[str, Grant]) -> None:
        self._grants = grants
        self._changing = asyncio.Lock()
        self.users: dict[Callable[[], None], Grant] = {}  # each is called when its grant is revoked

    def find(self, token: str) -> Grant | None:
        return self._grants.get(_hash(token))

    def of(self, session: str) -> list[Grant]:
        """Oldest first."""
        check_session_name(session)
        return [grant for grant in self._grants.values() if grant.session == session]

    async def issue(self, session: str, listen_only: bool) -> Issued:
        async with self._changing:
            if len(self.of(session)) >= MAX_SESSION_TOKENS:
                raise Refused("limit", f"a session may have up to {MAX_SESSION_TOKENS:,} tokens; revoke some")
            if len(self._grants) >= MAX_TOKENS:
                raise Refused("limit", f"the daemon holds up to {MAX_TOKENS:,} tokens; revoke some")
            id = secrets.token_hex(6)
            token = f"{id}-{secrets.token_urlsafe(32)}"  # so that a stray link tells which id to revoke
            await self._keep(self._grants | {_hash(token): Grant(id, session, listen_only, round(time.time()))})
        return Issued(id, token)

    async def revoke(self, session: str, id: str) -> None:
        if not await self._revoke(session, lambda grant: grant.id == id):
            raise Refused("not_found", f"session {session} has no token with this id")

    async def revoke_all(self, session: str) -> bool:
        """Returns whether there were any."""
        return await self._revoke(session, lambda _: True)

    async def _revoke(self, session: str, chosen: Callable[[Grant], bool]) -> bool:
        async with self._changing:
            if gone := {grant.id for grant in self.of(session) if chosen(grant)}:
                await self._keep({key: grant for key, grant in self._grants.items() if grant.id not in gone})
        return bool(gone)

    async def _keep(self, grants: dict[str, Grant]) -> None:
        await self._store(msgspec.json.encode(_Stored(FORMAT, grants)))
        self._adopt(grants)

    def _adopt(self, grants: dict[str, Grant]) -> None:
        gone = {self._grants[key].id for key in self._grants.keys() - grants.keys()}
        self._grants = grants
        for dismiss in [dismiss for dismiss, grant in self.users.items() if grant.id in gone]:
            dismiss()

    @abstractmethod
    async def _store(self, data: bytes) -> None: ...


class Tokens(Register):
    """In a file, which only whoever holds the state folder's journal may use."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / FILE
        try:
            super().__init__(decoded(self._path.read_bytes(), str(self._path)))
        except FileNotFoundError:
            super().__init__({})

    async def _store(self, data: bytes) -> None:
        try:
            await asyncio.to_thread(write_private, self._path, data)
        except OSError as error:
            raise Refused("storage", f"the tokens cannot be saved: {error.strerror}") from None


def _hash(token: str) -> str:
    """A token has 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()


def decoded(data: bytes, place: str) -> dict[str, Grant]:
    try:
        if (version := msgspec.json.decode(data, type=_Versioned).format) > FORMAT:
            raise Refused("storage", f"{place}: it has format {version}, and this pensrv reads up to {FORMAT}")
        return msgspec.json.decode(data, type=_Stored).grants
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refused("storage", f"{place}: {error}; removing the file revokes every session's tokens") from None
