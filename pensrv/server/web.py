"""What the HTTP routes share."""

import asyncio
from collections.abc import AsyncIterator, Iterable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused

CHUNK_BYTES = 2**18


def bearer(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def read_body(request: Request, limit: int, what: str) -> bytes:
    """A large one is joined in a thread, as copying it would hold the loop. A join of bytes frees the GIL."""
    too_large = Refused("too_large", f"{what} may take up to {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    chunks: list[bytes] = []
    size = 0
    try:
        async for chunk in request.stream():
            chunks.append(chunk)
            if (size := size + len(chunk)) > limit:
                raise too_large
    except ClientDisconnect:
        raise Refused("bad_message", "the body was cut short") from None
    return b"".join(chunks) if size <= CHUNK_BYTES else await asyncio.to_thread(b"".join, chunks)


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(JSON.encode(value), status, headers, "application/json")


def trickled(pieces: Iterable[bytes], media_type: str, headers: dict[str, str] | None = None) -> Response:
    """A large body, sent in chunks between which the pens have their turn."""

    async def chunks() -> AsyncIterator[bytes]:
        for piece in pieces:
            for start in range(0, len(piece), CHUNK_BYTES):
                yield piece[start : start + CHUNK_BYTES]
                await asyncio.sleep(0)

    return StreamingResponse(chunks(), headers=headers, media_type=media_type)
