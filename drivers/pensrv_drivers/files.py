"""Opening the files that users name."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any, cast

from pensrv_protocol.codec import UNREADABLE, explain

STDIN = Path("-")
TELLING_BYTES = 48  # enough to know a format by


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


class _Pipe(RawIOBase):
    """Its first read waits for enough to tell the format, or for a whole line of JSON, however the writer cuts it."""

    def __init__(self, file: BufferedReader) -> None:
        self._file = file
        self._least = TELLING_BYTES

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while more := self._file.read1(len(buffer) - len(data)):
            data += more
            if len(data) >= self._least or data.rstrip().endswith(b"}"):
                break
        self._least = 0
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedReader]:
    """A file's bytes, unpacked if its name ends in `.gz`; `-` is standard input. Raises `BadFile`."""
    with naming(path), ExitStack() as stack:
        file = cast(BufferedReader, sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb")))
        if not file.seekable():
            file = BufferedReader(_Pipe(file))
        if path.suffix.lower() == ".gz":
            file = cast(BufferedReader, stack.enter_context(gzip.open(file)))
        yield file
