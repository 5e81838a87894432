"""Downloads and uploads run in a process of their own, since a thread would share the interpreter's lock with pens.

`python -m pensrv.studies.worker out FORMAT` turns a snapshot's records into a file, and `... in FILENAME` a file into
records. For input that it refuses, it writes the reason and ends with `REFUSED`.
"""

import asyncio
import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

from pensrv.exports.printable import printable
from pensrv.studies.data import Data
from pensrv.studies.pace import paced
from pensrv.studies.rows import Rows, pack
from pensrv_protocol.errors import Refused
lazy from pensrv.studies import downloads, uploads
lazy from pensrv_drivers.files import BadFile

REFUSED = 65
PATIENCE_SECONDS = 300


async def download(records: list[bytes], form: str) -> IO[bytes]:
    """A temporary file, for the caller to close. It uses up the records."""
    file = await asyncio.to_thread(_run, _framed(records), "out", form)
    async for _ in paced(range(len(records))):
        records.pop()  # freeing them all at once would hold the loop
    return file


async def upload(file: bytes | bytearray, name: str) -> Data:
    rows = Rows(Data)
    with await asyncio.to_thread(_run, [file], "in", name) as output:
        async for record in paced(_unframed(output)):
            rows.feed(record)
    return rows.state


def _framed(records: Iterable[bytes]) -> Iterator[bytes]:
    return (len(record).to_bytes(4) + record for record in records)


def _unframed(file: IO[bytes]) -> Iterator[bytes]:
    while length := file.read(4):
        yield file.read(int.from_bytes(length))


def _run(pieces: Iterable[bytes | bytearray], *arguments: str) -> IO[bytes]:
    command = [sys.executable, "-P", "-m", __name__, *arguments]  # -P: no imports from the current folder
    try:
        with tempfile.TemporaryFile() as given:
            given.writelines(pieces)
            given.seek(0)
            output = tempfile.TemporaryFile()  # noqa: SIM115
            status = subprocess.run(command, stdin=given, stdout=output, timeout=PATIENCE_SECONDS).returncode
    except subprocess.TimeoutExpired:
        raise Refused("timeout", f"the file took over {PATIENCE_SECONDS} seconds to convert") from None
    except OSError as error:
        raise Refused("storage", f"the file could not be converted: {error.strerror}") from None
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
    out.writelines(_framed(records))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
