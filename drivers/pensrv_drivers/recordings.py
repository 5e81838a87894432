"""Recordings: a stream of MessagePack values. A header comes first, then `[milliseconds, client message]` pairs."""

import gzip
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader
from pathlib import Path
from typing import IO, Annotated, NamedTuple

import msgpack
import msgspec

from pensrv_drivers.files import STDIN, BadFile, naming
from pensrv_protocol.codec import MSGPACK, UNREADABLE, explain
from pensrv_protocol.messages import MAX_CLIENT_BYTES, Event

VERSION = 1
HEADER = ("pensrv recording", VERSION)
MAGIC = MSGPACK.encode(HEADER)[:-1]  # all but the version


class Timed(NamedTuple):
    ms: Annotated[float, msgspec.Meta(ge=0, le=1e12)]  # since the recording began
    event: Event


@contextmanager
def create_recording(path: Path, replace: bool = False) -> Iterator[Callable[[Timed], None]]:
    """A function that appends an event. The file is private, and whole after each event. Raises `BadFile`."""
    with ExitStack() as stack:
        with naming(path):
            file: IO[bytes] | gzip.GzipFile = sys.stdout.buffer
            if path != STDIN:
                file = stack.enter_context(open(path, "wb" if replace else "xb", opener=_private))
            if path.suffix.lower() == ".gz":
                file = stack.enter_context(gzip.GzipFile(fileobj=file, mode="wb"))

        def write(value: object) -> None:
            with naming(path):
                file.write(MSGPACK.encode(value))
                file.flush()

        write(HEADER)
        yield write


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def is_recording(file: BufferedReader) -> bool:
    """Looks without consuming. No UTF-8 text starts with this byte, and a pipe promises no more than one."""
    return file.peek(1)[:1] == MAGIC[:1]


def parse_recording(file: BufferedReader, path: Path) -> Iterator[Timed]:
    """Raises `BadFile` at the first event that is not valid, after yielding those before it."""
    with naming(path):
        if file.read(len(MAGIC)) != MAGIC:
            raise BadFile(path, "neither a sketch file nor a recording")
        if file.read(1) != MSGPACK.encode(VERSION):
            raise BadFile(path, f"this pensrv reads only recordings of version {VERSION}")
        unpacker = msgpack.Unpacker(max_buffer_size=2 * MAX_CLIENT_BYTES)
        number, fed, used = 1, 0, 0
        try:
            while chunk := file.read1(2**16):
                unpacker.feed(chunk)
                fed += len(chunk)
                for value in unpacker:
                    yield msgspec.convert(value, Timed)
                    number, used = number + 1, unpacker.tell()
        except (*UNREADABLE, msgpack.UnpackException) as error:
            raise BadFile(path, explain(error) or "the data is damaged", f"event {number}") from None
        if used < fed:
            raise BadFile(path, "the recording is cut short", f"event {number}")
