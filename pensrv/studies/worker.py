"""Downloads and uploads run in a process of their own, since a thread would share the interpreter's lock with pens.

`python -m pensrv.studies.worker out FORMAT` turns a snapshot's records into a file, and `... in FILENAME` a file into
records. For input that it refuses, it writes the reason and ends with `REFUSED`.
"""

import asyncio
import logging
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterable, Iterator
from typing import IO

from pensrv.exports.printable import printable
from pensrv.studies.data import Data
from pensrv.studies.pace import closed_in_a_thread, paced
from pensrv.studies.rows import Rows, pack
from pensrv_protocol.errors import Refused
lazy from pensrv.studies import downloads, uploads
lazy from pensrv_drivers.files import BadFile

REFUSED = 65
PATIENCE_SECONDS = 300


async def download(records: AsyncIterable[bytes], form: str) -> IO[bytes]:
    """A temporary file, for the caller to close."""
    return await _convert((_framed(record) async for record in records), "out", form)


async def upload(file: bytes, name: str) -> Data:
    rows = Rows(Data)
    async with closed_in_a_thread(await _convert(paced([file]), "in", name)) as output:
        async for record in paced(_unframed(output)):
            rows.feed(record)
    return rows.state


def _framed(record: bytes) -> bytes:
    return len(record).to_bytes(4) + record


def _unframed(file: IO[bytes]) -> Iterator[bytes]:
    while length := file.read(4):
        yield file.read(int.from_bytes(length))


async def _convert(pieces: AsyncIterable[bytes], *arguments: str) -> IO[bytes]:
    try:
        async with closed_in_a_thread(tempfile.TemporaryFile()) as given:
            async for piece in pieces:
                await asyncio.to_thread(given.write, piece)
            return await asyncio.to_thread(_run, given, *arguments)
    except subprocess.TimeoutExpired:
        raise Refused("timeout", f"the file took over {PATIENCE_SECONDS} seconds to convert") from None
    except OSError as error:
        raise Refused("storage", f"the file could not be converted: {error.strerror or error}") from None


def _run(given: IO[bytes], *arguments: str) -> IO[bytes]:
    command = [sys.executable, "-P", "-m", __name__, *arguments]  # -P: no imports from the current folder
    given.seek(0)
    output = tempfile.TemporaryFile()  # noqa: SIM115
    status = subprocess.run(command, stdin=given, stdout=output, timeout=PATIENCE_SECONDS).returncode
    output.seek(0)
    if not status:
        return output
    with output:
        if status == REFUSED:
            raise Refused("bad_message", output.read().decode())
        raise Refused("internal", f"the converter ended with status {status}")


def main(direction: str, argument: str) -> int:
    logging.disable(logging.WARNING)  # what a file holds is no matter for the daemon's log
    given, out = sys.stdin.buffer, sys.stdout.buffer
    if direction == "out":
        downloads.write(Rows(Data, _unframed(given)).state, argument, out)
        return 0
    try:
        records = list(pack(uploads.read(given.read(), argument)))
    except BadFile as why:
        out.write(printable(why).encode())
        return REFUSED
    out.writelines(map(_framed, records))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
