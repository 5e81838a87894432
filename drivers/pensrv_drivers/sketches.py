"""Sketch files: one JSON sketch a line, in UTF-8."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from pensrv_drivers.files import BadFile, open_bytes
from pensrv_protocol.ink import Sketch

MAX_LINE_BYTES = 256 * 2**20

_decoder = msgspec.json.Decoder(Sketch)


def read_sketches(path: Path) -> Iterator[Sketch]:
    """The sketches of a `.jsonl` or `.jsonl.gz` file, or of standard input (`-`), as they are read.

    Raises `BadFile` at the first line that is no sketch.
    """
    with open_bytes(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
            try:
                if len(line) > MAX_LINE_BYTES:
                    raise ValueError(f"a sketch may take up to {MAX_LINE_BYTES // 2**20} MiB")
                if text := line.decode("utf-8-sig").strip():
                    yield _decoder.decode(text)
            except UnicodeDecodeError:
                raise BadFile(path, "not UTF-8 text", f"line {number}") from None
            except RecursionError:
                raise BadFile(path, "JSON is nested too deeply", f"line {number}") from None
            except (ValueError, msgspec.DecodeError) as error:
                raise BadFile(path, error, f"line {number}") from None
