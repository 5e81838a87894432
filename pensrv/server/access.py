"""Who may talk to the daemon."""

import hmac
import ipaddress
import os
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pensrv_clients.settings import TOKEN_FILE, stored_token
from pensrv_protocol.errors import Refused


@dataclass(frozen=True)
class Access:
    token: str = field(repr=False)
    hosts: Sequence[str] = ()
    origins: Sequence[str] = ()

    def check_token(self, token: str | None) -> None:
        if not hmac.compare_digest((token or "").encode(), self.token.encode()):
            raise Refused("unauthorized", "the token is missing or wrong")

    def check_headers(self, host: str, origin: str | None) -> None:
        """Keep out the pages of other sites. Scripts send no Origin, and pass."""
        if not self._is_ours(host):
            raise Refused("unauthorized", "this Host is not allowed; start the daemon with --allow-host to add it")
        if origin is not None and origin.lower() not in (*self.origins, f"http://{host}", f"https://{host}"):
            raise Refused("unauthorized", "this Origin is not allowed; start the daemon with --allow-origin to add it")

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
    if token := stored_token(state_dir):
        return token
    # The temporary file is private from the start, and the rename means that no client reads half a token.
    descriptor, temporary = tempfile.mkstemp(dir=state_dir)
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(token := secrets.token_urlsafe(32))
        os.replace(temporary, state_dir / TOKEN_FILE)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
    return token
