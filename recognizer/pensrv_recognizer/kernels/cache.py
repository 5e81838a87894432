"""Where the compiled kernels are kept, and filling that place on the first start."""

import hashlib
import logging
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba
from platformdirs import user_cache_path

HERE = Path(__file__).parent
HALVES = (  # of equal compile time
    ("groups", "boxes", "diagrams"),
    ("relations", "fitting", "heads", "cleaning", "forward", "examples", "contacts"),
)
WORKER = "PENSRV_COMPILING"
ROOT = Path(numba.config.CACHE_DIR or user_cache_path("pensrv"))


@cache
def cache_of(folder: Path) -> Path:
    """numba misses a change to a kernel that another file's kernel calls, so all their sources name the place."""
    sources = b"".join(path.read_bytes() for path in sorted({*HERE.glob("*.py"), *folder.glob("*.py")}))
    digest = hashlib.sha256(f"{folder} {sys.version} {numba.__version__}".encode() + sources).hexdigest()
    return ROOT / f"kernels-{digest[:16]}"


def fill() -> None:
    """Compile in two other processes: that is quicker, and the compiler's 100 MB do not stay in this one.

    Whatever they leave undone is compiled here, as it is imported.
    """
    marks = [cache_of(package.parent) / "filled" for package in HERE.rglob("__init__.py")]
    if WORKER in os.environ or all(mark.exists() for mark in marks):
        return
    logging.getLogger("pensrv").warning("Compiling the recognizer. This happens once, and takes under a minute.")
    environment = os.environ | {WORKER: "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    with suppress(OSError):
        commands = ([sys.executable, "-c", f"from {__package__} import {', '.join(half)}"] for half in HALVES)
        workers = [subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) for command in commands]
        if {worker.wait() for worker in workers} == {0}:
            for mark in marks:
                mark.parent.mkdir(exist_ok=True)
                mark.touch()
