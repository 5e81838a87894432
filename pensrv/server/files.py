"""The HTTP routes for files in and out.

Parsing and writing run in a process of their own. A thread would share the interpreter's lock with every pen, and a
large file's memory goes back to the system when the process ends.
"""

import asyncio
import subprocess
import sys
from collections.abc import Sequence

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from pensrv import converter
from pensrv.exports.formats import MEDIA_TYPES, filename
from pensrv.exports.printable import printable
from pensrv.server import page
from pensrv.server.access import Access
from pensrv.server.web import bearer, read_body, trickled
from pensrv.sessions import shelving
from pensrv.sessions.hub import Hub
from pensrv_protocol.errors import Refused
from pensrv_protocol.messages import check_session_name

MAX_FILE_BYTES = 32 * 2**20
AT_ONCE = 2
PATIENCE_SECONDS = 120


def routes(access: Access, hub: Hub) -> list[BaseRoute]:
    turns = asyncio.Semaphore(AT_ONCE)

    async def export(request: Request) -> Response:
        name, form = request.path_params["name"], request.query_params.get("format", "json")
        access.check_session(bearer(request), name)
        if form not in MEDIA_TYPES:
            raise Refused("bad_message", f"there is no format {form!r:.40}; the formats are {', '.join(MEDIA_TYPES)}")
        async with turns:
            document = await asyncio.to_thread(_convert, await shelving.export(hub, name), "out", form)
        headers = page.HEADERS | {"Content-Disposition": f'attachment; filename="{filename(name, form)}"'}
        return trickled([document], MEDIA_TYPES[form], headers)

    async def convert(request: Request) -> Response:
        access.check_session(bearer(request), request.path_params["name"], draw=True)
        check_session_name(request.path_params["name"])
        called = printable(request.query_params.get("filename") or "the file")[-200:]
        body = await read_body(request, MAX_FILE_BYTES, f"{called}: a file")
        async with turns:
            return trickled([await asyncio.to_thread(_convert, [body], "in", called)], "application/json")

    return [
        Route("/v1/sessions/{name}/export", export),
        Route("/v1/sessions/{name}/convert", convert, methods=["POST"]),
    ]


def _convert(pieces: Sequence[bytes], *arguments: str) -> bytes:
    command = [sys.executable, "-P", "-m", converter.__name__, *arguments]  # -P: no imports from the current folder
    try:
        done = subprocess.run(command, input=b"".join(pieces), stdout=subprocess.PIPE, timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        raise Refused("timeout", f"the file took over {PATIENCE_SECONDS} seconds to convert") from None
    except OSError as error:
        raise Refused("internal", f"the converter could not start: {error.strerror}") from None
    if done.returncode == converter.REFUSED:
        raise Refused("bad_message", done.stdout.decode())
    if done.returncode:
        raise Refused("internal", f"the converter ended with status {done.returncode}")
    return done.stdout
