"""Putting the daemon together."""

import gc
import socket
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn

from pensrv.server.access import Access
from pensrv.server.connection import MAX_CONNECTIONS, Connection
from pensrv.server.http import NewBoard, make_app
from pensrv.sessions.hub import Hub


def bind(host: str, port: int) -> socket.socket:
    """Claim the address without listening yet: a taken port shows at once, and nobody connects to a cold daemon."""
    family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    sock = socket.socket(family, kind, protocol)
    try:
        if not hasattr(socket, "SO_EXCLUSIVEADDRUSE"):  # on Windows, reuse would let two daemons share the port
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind(address)
    except OSError:
        sock.close()
        raise
    return sock


def make_server(access: Access, new_board: NewBoard) -> uvicorn.Server:
    """A server to `run` or `serve` on sockets from `bind`, after the recognizer's `warm_up`."""
    websocket: Any = partial(Connection, Hub(partial(new_board, None)), access)
    config = uvicorn.Config(
        make_app(access, new_board),
        ws=websocket,
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


def keep_collections_short() -> None:
    """A full garbage collection walks every shape of every board while the pens wait, and boards leave few cycles."""
    gc.collect()
    gc.freeze()  # nor need it ever walk numba again
    gc.set_threshold(*gc.get_threshold()[:2], 200)


def allow_many_connections() -> None:
    """Many systems start a process with room for only 1,024 open files."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = MAX_CONNECTIONS + 200
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
