"""Who may talk to the daemon."""

import hmac
import ipaddress
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pensrv.server.private import write_private
from pensrv.server.tokens import Grant, Register
from pensrv_clients.settings import TOKEN_FILE, stored_token
from pensrv_protocol.errors import Refused

WRONG = "the token is missing, wrong or revoked"


@dataclass(frozen=True)
class Access:
    token: str = field(repr=False)
    tokens: Register
    hosts: Sequence[str] = ()
    origins: Sequence[str] = ()

    def check_owner(self, token: str | None) -> None:
        """Pass only the daemon's own token."""
        if not self._is_owner(token):
            why = "this needs the daemon's own token" if self.tokens.find(token or "") else WRONG
            raise Refused("unauthorized", why)

    def check_any(self, token: str | None) -> None:
        """Pass the daemon's own token, and any session's."""
        if not self._is_owner(token) and not self.tokens.find(token or ""):
            raise Refused("unauthorized", WRONG)

    def check_session(self, token: str | None, session: str, draw: bool = False) -> Grant | None:
        """Pass a token that may listen to this session, or draw in it. The daemon's own needs no grant."""
        if self._is_owner(token):
            return None
        if not (grant := self.tokens.find(token or "")):
            raise Refused("unauthorized", WRONG)
        if grant.session != session:
            raise Refused("unauthorized", "this token is for another session")
        if draw and grant.listen_only:
            raise Refused("unauthorized", "this token may only listen")
        return grant

    def check_headers(self, host: str, origin: str | None) -> None:
        """Keep out the pages of other sites. Scripts send no Origin, and pass."""
        if not self._is_ours(host):
            raise Refused("unauthorized", "this Host is not allowed; start the daemon with --allow-host to add it")
        if origin is not None and origin.lower() not in (*self.origins, f"http://{host}", f"https://{host}"):
            raise Refused("unauthorized", "this Origin is not allowed; start the daemon with --allow-origin to add it")

    def _is_owner(self, token: str | None) -> bool:
        return hmac.compare_digest((token or "").encode(), self.token.encode())

    def _is_ours(self, host: str) -> bool:
        """Any other name may be a hostile site's, whose DNS now points here."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name == "localhost" or name in self.hosts or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


def keep_token(state_dir: Path) -> str:
    """The token in the state folder, made at the first start."""
    state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (token := stored_token(state_dir)):
        token = secrets.token_urlsafe(32)
        write_private(state_dir / TOKEN_FILE, token.encode())
    return token
