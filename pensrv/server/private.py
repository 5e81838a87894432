"""Writing the small files of the state folder."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from pensrv_clients.settings import ADDRESS_FILE


def leave_address(state_folder: Path, host: str, port: int) -> None:
    """For clients that name only the folder. It stays after a stop, so that they keep trying the same place."""
    with suppress(OSError):  # a daemon must start on a full disk too
        write_private(state_folder / ADDRESS_FILE, json.dumps([host, port]).encode())


def write_private(path: Path, data: bytes) -> None:
    """Replace a file for good. It has mode 0600 from the start, and nobody ever reads half of it."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    if os.name == "posix":  # or a power cut could undo the rename, and bring back a revoked token
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
