"""Where the compiled kernels are kept, and filling that place on the first start."""

import hashlib
import logging
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numba
from platformdirs import user_cache_path

HERE = Path(__file__).parent
HALVES = (("groups", "boxes"), ("relations", "fitting", "heads", "cleaning", "forward"))  # of equal compile time
WORKER = "PENSRV_COMPILING"

# numba misses a change to a kernel that another file's kernel calls, so all their sources name the folder.
_sources = b"".join(path.read_bytes() for path in sorted(HERE.glob("*.py")))
_digest = hashlib.sha256(f"{HERE} {sys.version} {numba.__version__}".encode() + _sources).hexdigest()
CACHE = Path(numba.config.CACHE_DIR or user_cache_path("pensrv")) / f"kernels-{_digest[:16]}"


def fill() -> None:
    """Compile in two other processes: that is quicker, and the compiler's 100 MB do not stay in this one.

    Whatever they leave undone is compiled here, as it is imported.
    """
    if WORKER in os.environ or (CACHE / "filled").exists():
        return
    logging.getLogger("pensrv").warning("Compiling the recognizer. This happens once, and takes under a minute.")
    environment = os.environ | {WORKER: "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    with suppress(OSError):
        commands = ([sys.executable, "-c", f"from {__package__} import {', '.join(half)}"] for half in HALVES)
        workers = [subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) for command in commands]
        if {worker.wait() for worker in workers} == {0}:
            (CACHE / "filled").touch()
