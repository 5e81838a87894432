"""Sketch files: one JSON sketch a line, in UTF-8."""

import re
from collections.abc import Callable, Iterator
from io import BufferedReader
from pathlib import Path

import msgspec

from pensrv_drivers.files import BadFile, open_bytes
from pensrv_protocol.codec import UNREADABLE, explain
from pensrv_protocol.ink import Sketch

MAX_LINE_BYTES = 256 * 2**20

_decoder = msgspec.json.Decoder(Sketch)


def read_sketches(path: Path) -> Iterator[Sketch]:
    """The sketches of a `.jsonl` or `.jsonl.gz` file, or of standard input (`-`), as they are read.

    Raises `BadFile` at the first line that is no sketch.
    """
    with open_bytes(path) as file:
        yield from parse_sketches(file, path)


def parse_sketches(file: BufferedReader, path: Path) -> Iterator[Sketch]:
    return parse_lines(file, path, _decoder.decode)


def parse_lines(file: BufferedReader, path: Path, decode: Callable[[str], Sketch]) -> Iterator[Sketch]:
    """For any format with one JSON drawing a line."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
        if len(line) > MAX_LINE_BYTES:
            raise BadFile(path, f"a sketch may take up to {MAX_LINE_BYTES // 2**20} MiB", f"line {number}")
        try:
            if text := line.decode("utf-8-sig").strip():
                yield decode(text)
        except UNREADABLE as error:
            raise BadFile(path, _cause(error, line), f"line {number}") from None


def _cause(error: Exception, line: bytes) -> str:
    if type(error) is not msgspec.DecodeError:
        return explain(error)
    at = re.search(r"byte (\d+)", str(error))
    near = f" at {line.strip()[int(at[1]) :][:12].decode(errors='replace')!r}" if at else ""
    return f"{error}{near}; expected one whole JSON sketch a line"
