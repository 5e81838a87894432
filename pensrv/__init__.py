"""Streaming shape recognition for pen devices."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pensrv.oneshot import recognize
    from pensrv.profiles.loading import load_profile
    from pensrv_clients.client import connect
    from pensrv_protocol.errors import Refused

__all__ = ["Refused", "connect", "load_profile", "recognize"]

_HOMES = {
    "Refused": "pensrv_protocol.errors",
    "connect": "pensrv_clients.client",
    "load_profile": "pensrv.profiles.loading",
    "recognize": "pensrv.oneshot",
}


def __getattr__(name: str) -> Any:
    """Load each name on first use, so that a client or `--help` never waits for numba."""
    if name not in _HOMES:
        raise AttributeError(f"module 'pensrv' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value
