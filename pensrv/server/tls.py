"""Serving with TLS, and telling the clients on this machine so."""

import re
import ssl
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from pensrv.server.private import write_private
from pensrv_clients.settings import CERTIFICATE_FILE, BadSettings, Settings


@dataclass(frozen=True)
class Tls:
    context: ssl.SSLContext
    certificate: bytes  # the daemon's own, without the chain or key that may share its file


def load_tls(settings: Settings) -> Tls | None:
    """Raises `BadSettings`, or `OSError` for a file that cannot be read."""
    if not settings.tls_cert:
        if settings.tls_key:
            raise BadSettings("--tls-key needs --tls-cert")
        return None
    cert, key = (Path(name).expanduser() for name in (settings.tls_cert, settings.tls_key or settings.tls_cert))
    own = re.search(rb"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", cert.read_bytes(), re.DOTALL)
    if not own:
        raise BadSettings(f"{cert}: there is no PEM certificate in it")
    if b"PRIVATE KEY-----" not in key.read_bytes():
        raise BadSettings(f"{key}: there is no PEM private key in it; name the key's file with --tls-key")

    def refuse_to_prompt() -> NoReturn:
        raise BadSettings(f"{key}: the key has a passphrase, which a daemon cannot ask for")

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(cert, key, refuse_to_prompt)
    except ssl.SSLError as error:
        why = (error.reason or "damaged PEM data").lower().replace("_", " ")
        raise BadSettings(f"cannot use the certificate {cert} with the key {key}: {why}") from None
    return Tls(context, own[0] + b"\n")


def announce(tls: Tls | None, folder: Path, ports: Iterable[int]) -> None:
    """Leave the certificate beside the token. Clients that find it there use TLS, and trust it alone."""
    for stale in folder.glob(CERTIFICATE_FILE.format(port="*")):
        stale.unlink()
    if tls:
        for port in ports:
            write_private(path := folder / CERTIFICATE_FILE.format(port=port), tls.certificate)
            path.chmod(0o644)  # it is no secret, and the system service's group must read it
