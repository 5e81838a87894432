"""What the HTTP routes share."""

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused


def bearer(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def read_body(request: Request, limit: int, what: str) -> bytearray:
    too_large = Refused("too_large", f"{what} may take up to {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    except ClientDisconnect:
        raise Refused("bad_message", "the body was cut short") from None
    return body


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(JSON.encode(value), status, headers, "application/json")
