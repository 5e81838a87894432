"""The settings that the daemon and its clients share, so that they find each other by themselves."""

import ipaddress
import os
import ssl
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote, urlsplit

import msgspec
import platformdirs

TOKEN_FILE = "token"
ADDRESS_FILE = "address"  # `[host, port]` as JSON
CERTIFICATE_FILE = "certificate-{port}.pem"
CLUSTER_FOLDER = "cluster"
SYSTEM_FOLDER = Path("/run/pensrv")


class BadSettings(ValueError):
    """The message names the file, variable or option, and the cause."""


class TabletSettings(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    """The table for one device, under its name."""

    session: str | None = None
    size: str | None = None
    rotate: int | None = None
    pressure_floor: float | None = None
    axes: str | None = None


class Settings(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    host: Annotated[str, msgspec.Meta(min_length=1)] = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8765
    url: str | None = None
    token: str | None = None
    state_dir: str | None = None
    device: str | list[str] = "auto"
    always_read: bool = False
    grab: bool = False
    page_button: Literal[1, 2, 3] | None = None
    page_idle: Annotated[float, msgspec.Meta(ge=1)] | None = None
    size: str | None = None
    rotate: int | None = None
    pressure_floor: float | None = None
    axes: str | None = None
    tablet: dict[str, TabletSettings] = {}
    model: str | None = None
    studies: bool = False
    nats: list[str] = []
    nats_token: str | None = None
    front: str | None = None
    allow_host: list[str] = []
    allow_origin: list[str] = []
    tls_cert: str | None = None
    tls_key: str | None = None
    mqtt: str | None = None
    mqtt_password: str | None = None
    mqtt_ca: str | None = None
    mqtt_cert: str | None = None
    mqtt_key: str | None = None
    mqtt_format: Literal["json", "msgpack"] = "json"

    def __repr__(self) -> str:
        return "Settings(...)"  # it holds secrets

    @property
    def state_folder(self) -> Path:
        return Path(self.state_dir).expanduser() if self.state_dir else platformdirs.user_state_path("pensrv")

    @property
    def model_file(self) -> Path | None:
        return Path(self.model).expanduser() if self.model else None

    @property
    def daemon_url(self) -> str:
        """Where a client connects."""
        return "wss" + self._address.removeprefix("ws") if not self.url and self._certificate() else self._address

    @property
    def _address(self) -> str:
        if self.url:
            url = self.url.rstrip("/")
            return "ws" + url.removeprefix("http") if url.startswith(("http://", "https://")) else url
        host, port = self._place()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        return f"ws://[{host}]:{port}" if ":" in host else f"ws://{host}:{port}"

    def _place(self) -> tuple[str, int]:
        return self.host, self.port

    @property
    def local(self) -> bool:
        """Whether `daemon_url` is the daemon that these settings start. No other is shown the stored token."""
        host = urlsplit(self._address).hostname
        try:
            return host in ("localhost", self._place()[0]) or ipaddress.ip_address(host or "").is_loopback
        except ValueError:
            return False

    def client_token(self) -> str | None:
        """What a client shows the daemon. It is read each time, since a daemon makes it at its first start."""
        return self.token or self.system_token() or (stored_token(self.state_folder) if self.local else None)

    def system_token(self) -> str | None:
        """The system service's token, if that is the daemon meant and this user is in its group."""
        if self.state_dir or not self.local:
            return None
        try:
            return read_secret(system_token_file(self._port()))
        except OSError, ValueError:
            return None

    def board_link(self, session: str, token: str) -> str:
        """It opens the whiteboard. A browser sends the part after `#` to no server, so no access log has it."""
        return f"http{self.daemon_url.removeprefix('ws')}/#board={session}&token={quote(token.strip(), safe='')}"

    def client_tls(self) -> ssl.SSLContext | None:
        """How a client checks the daemon, if `daemon_url` is encrypted."""
        if not self.daemon_url.startswith("wss://"):
            return None
        if not (certificate := self._certificate()):
            return ssl.create_default_context()
        # Only this very certificate passes, so neither its issuer nor the names in it matter.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        context.load_verify_locations(cadata=certificate)
        return context

    def _certificate(self) -> str | None:
        """What a local daemon that serves TLS left beside its token."""
        folder = SYSTEM_FOLDER if self.system_token() else self.state_folder
        try:
            return read_secret(folder / CERTIFICATE_FILE.format(port=self._port())) if self.local else None
        except OSError, ValueError:
            return None

    def _port(self) -> int:
        address = urlsplit(self._address)
        return address.port or (443 if address.scheme == "wss" else 80)


class _Unplaced(Settings):
    """They name no address, so a client goes where the state folder's daemon last listened."""

    def _place(self) -> tuple[str, int]:
        try:
            return msgspec.json.decode((self.state_folder / ADDRESS_FILE).read_bytes(), type=tuple[str, int])
        except OSError, msgspec.DecodeError:
            return self.host, self.port


def load_settings(config: Path | None = None, **options: Any) -> Settings:
    """Options that are given win over `PENSRV_*` variables, and those over the TOML file. Raises `BadSettings`."""
    values = _checked(*_read_file(config))
    for field in msgspec.structs.fields(Settings):
        variable = f"PENSRV_{field.name.upper()}"
        if text := os.environ.get(variable):
            value = text.replace(",", " ").split() if field.type == list[str] else text
            values |= _checked({field.name: value}, variable)
    given = {name: value for name, value in options.items() if value not in (None, ())}
    values |= _checked({name: str(v) if isinstance(v, Path) else v for name, v in given.items()}, "options")
    settings = msgspec.convert(values, Settings, strict=False)
    placed = settings.url or "host" in values or (settings.port and "port" in values)
    # With no folder named, a token of one's own or the system service's stands for the daemon at the usual address.
    if placed or (not settings.state_dir and (settings.token or settings.system_token())):
        return settings
    return msgspec.convert(values, _Unplaced, strict=False)


def system_token_file(port: int) -> Path:
    """The port is in the name so that no other daemon is shown this token."""
    return SYSTEM_FOLDER / f"{TOKEN_FILE}-{port}"


def stored_token(state_dir: Path) -> str | None:
    return read_secret(state_dir / TOKEN_FILE)


def read_secret(path: Path) -> str | None:
    try:
        return path.read_text("utf-8-sig").strip()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise BadSettings(f"{path}: the text is not UTF-8") from None


def _read_file(config: Path | None) -> tuple[dict[str, Any], str]:
    named = config or os.environ.get("PENSRV_CONFIG")
    path = Path(named) if named else platformdirs.user_config_path("pensrv") / "config.toml"
    try:
        table = tomllib.loads(path.read_text("utf-8-sig")) if named or os.path.exists(path) else {}
    except (OSError, ValueError, RecursionError) as error:
        raise BadSettings(f"{path}: {getattr(error, 'strerror', error)}") from None
    return {key.replace("-", "_"): value for key, value in table.items()}, str(path)


def _checked(values: Mapping[str, Any], source: str) -> dict[str, Any]:
    try:
        msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise BadSettings(f"{source}: {error}") from None
    return dict(values)
