"""Streaming shape recognition for pen devices. Each name loads on first use, so that a client never waits for numba."""

lazy from pensrv.oneshot import recognize
lazy from pensrv.profiles.loading import load_profile
lazy from pensrv_clients.client import connect
lazy from pensrv_protocol.errors import Refused

__all__ = ["Refused", "connect", "load_profile", "recognize"]
