"""The pictures of shapes. Only raster formats are taken, since an SVG file may hold a script."""

import re

from pensrv_protocol.errors import Refused

MAX_PICTURE_BYTES = 2**20
SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
}


def media_type(picture: bytes) -> str:
    for kind, signature in SIGNATURES.items():
        if re.match(signature, picture, re.DOTALL):
            return kind
    raise Refused("bad_message", "a picture must be PNG, JPEG, GIF or WebP")
