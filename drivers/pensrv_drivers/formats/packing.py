"""Reading a document whole, and unpacking it, within a limit that no zip bomb gets past."""

import gzip
import zipfile
from io import BufferedIOBase, BytesIO
from typing import IO

MAX_BYTES = 64 * 2**20
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
CONTENT = "content.xml"  # of a Xournal++ archive


def read_whole(file: IO[bytes] | BufferedIOBase) -> bytes:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"a document may take up to {MAX_BYTES // 2**20} MiB, unpacked")
    return data


def is_packed(head: bytes) -> bool:
    return head.startswith((GZIP, ZIP))


def unpacked(file: IO[bytes]) -> bytes:
    """Only one layer comes off, so archives within archives gain nothing."""
    data = read_whole(file)
    if data.startswith(GZIP):
        return read_whole(gzip.GzipFile(fileobj=BytesIO(data)))
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            entry = archive.getinfo(CONTENT)
            # zipfile bounds its output only for these methods.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{CONTENT} is packed by a method other than deflate")
            with archive.open(CONTENT) as content:
                return read_whole(content)
    except KeyError:
        raise ValueError(f"this zip archive is not from Xournal++: it has no {CONTENT}") from None
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise ValueError(f"the zip archive cannot be read: {error}") from None
