"""Opening the files that users name."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from pensrv_protocol.codec import UNREADABLE, explain

STDIN = Path("-")


class BadFile(ValueError):
    """A file cannot be read. The message is one line that names the file, the place and the cause."""

    def __init__(self, path: Path, cause: object, place: str | None = None) -> None:
        name = "standard input" if path == STDIN else str(path)
        super().__init__(f"{name}, {place}: {cause}" if place else f"{name}: {cause}")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn the errors of reading or unpacking this file into `BadFile`."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise BadFile(path, getattr(error, "strerror", None) or error) from None


@contextmanager
def blaming(path: Path, place: str | None = None) -> Iterator[None]:
    """Turn the errors of making sense of this part of a file into `BadFile`. The innermost place wins."""
    try:
        yield
    except BadFile:
        raise
    except (*UNREADABLE, OverflowError) as error:
        raise BadFile(path, explain(error), place) from None


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedReader]:
    """A file's bytes, unpacked if its name ends in `.gz`; `-` is standard input. Raises `BadFile`."""
    with naming(path):
        if path == STDIN:
            yield cast(BufferedReader, sys.stdin.buffer)
        else:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield cast(BufferedReader, file)
