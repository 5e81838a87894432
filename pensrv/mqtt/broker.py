"""Where the broker is, and how to get in."""

import hashlib
import socket
import ssl
from dataclasses import dataclass, field
from os.path import expanduser
from urllib.parse import unquote, urlsplit

from pensrv_clients.settings import BadSettings, Settings

PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    user: str | None
    password: str | None = field(repr=False)
    tls: ssl.SSLContext | None
    identifier: str

    def __str__(self) -> str:
        return f"{self.host} port {self.port}"


def find_broker(settings: Settings) -> Broker:
    """Raises `BadSettings`, which never quotes the URL: it may hold a password."""
    try:
        url = urlsplit(settings.mqtt or "")
        if url.scheme not in PORTS or not url.hostname or url.path.strip("/") or url.query or url.fragment:
            raise ValueError
        url.hostname.encode("idna")
        port = url.port or PORTS[url.scheme]
    except ValueError:
        raise BadSettings("mqtt: expected a URL like mqtt://HOST:1883 or mqtts://USER@HOST:8883") from None
    user = unquote(url.username) if url.username else None
    password = unquote(url.password) if url.password else settings.mqtt_password
    if password and not user:
        raise BadSettings("mqtt: a password needs a user, as in mqtts://USER@HOST")
    if url.scheme == "mqtt" and (settings.mqtt_ca or settings.mqtt_cert or settings.mqtt_key):
        raise BadSettings("mqtt: certificates need a URL that starts with mqtts://")
    # With a lasting name, the broker ends a dead connection as we come back, and its will cannot undo our `online`.
    place = f"{socket.gethostname()} {settings.state_folder.resolve()}".encode(errors="replace")
    identifier = "pensrv" + hashlib.blake2b(place, digest_size=8).hexdigest()
    return Broker(url.hostname, port, user, password, _tls(settings) if url.scheme == "mqtts" else None, identifier)


def _tls(settings: Settings) -> ssl.SSLContext:
    ca, cert, key = (path and expanduser(path) for path in (settings.mqtt_ca, settings.mqtt_cert, settings.mqtt_key))
    if key and not cert:
        raise BadSettings("mqtt: a key needs its certificate")
    files = ca
    try:
        context = ssl.create_default_context(cafile=ca)
        if cert:
            files = f"{cert} and {key}" if key else cert
            context.load_cert_chain(cert, key, password="")  # a daemon has nobody to ask for a pass phrase
    except OSError as error:
        raise BadSettings(f"{files}: cannot be used for TLS: {error.strerror}") from None
    return context
