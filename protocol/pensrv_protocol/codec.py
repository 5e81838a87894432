"""Messages to bytes and back, as JSON or MessagePack."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import msgspec

from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import ClientMessage, Id, Ref, ServerMessage

UNREADABLE = (ValueError, msgspec.DecodeError, RecursionError)


def explain(error: Exception) -> str:
    """One short line for an `UNREADABLE` error, which may quote any amount of its input."""
    if isinstance(error, RecursionError):
        return "the data is nested too deeply"
    if isinstance(error, UnicodeDecodeError):
        return "the text is not UTF-8"
    text = str(error)
    return text if len(text) <= 400 else f"{text[:200]}...{text[-100:]}"


def from_numpy(value: Any) -> Any:
    """An `enc_hook` for arrays and their scalars, which needs no import of numpy."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be read as ink")


class Envelope(msgspec.Struct):
    """What can still be learned from a message that is not valid."""

    type: Any = None
    stroke: Id | None = None
    ref: Ref | None = None


class Codec:
    def __init__(self, form: ModuleType) -> None:
        self.encode: Callable[[Any], bytes] = form.Encoder(enc_hook=from_numpy).encode
        self.decode_server: Callable[[bytes], ServerMessage] = form.Decoder(ServerMessage).decode
        self._client: Callable[[bytes], ClientMessage] = form.Decoder(ClientMessage).decode
        self._envelope: Callable[[bytes], Envelope] = form.Decoder(Envelope).decode

    def decode_client(self, data: bytes) -> ClientMessage:
        """Raises `Refused`."""
        try:
            return self._client(data)
        except UNREADABLE as error:
            raise Refused("bad_message", explain(error)) from None

    def envelope(self, data: bytes) -> Envelope:
        try:
            return self._envelope(data)
        except UNREADABLE:
            return Envelope()


JSON = Codec(msgspec.json)
MSGPACK = Codec(msgspec.msgpack)
