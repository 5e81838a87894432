"""The `kernel` decorator, which compiles a function for the types in its annotations."""

from annotationlib import get_annotations
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

from .cache import cache_of

Points = NDArray[np.complex128]
Reals = NDArray[np.float64]
Indexes = NDArray[np.int64]
Flags = NDArray[np.bool_]
Vector = NDArray[np.float32]
Rows = np.ndarray[tuple[int, int], np.dtype[np.float32]]
PointRows = np.ndarray[tuple[int, int], np.dtype[np.complex128]]
IndexRows = np.ndarray[tuple[int, int], np.dtype[np.int32]]
FlagRows = np.ndarray[tuple[int, int], np.dtype[np.bool_]]
RealRows = np.ndarray[tuple[int, int], np.dtype[np.float64]]

TYPES = {
    int: numba.int64,
    float: numba.float64,
    bool: numba.boolean,
    complex: numba.complex128,
    Points: numba.complex128[::1],
    Reals: numba.float64[::1],
    Indexes: numba.int64[::1],
    Flags: numba.boolean[::1],
    FlagRows: numba.boolean[:, ::1],
    RealRows: numba.float64[:, ::1],
    Vector: numba.float32[::1],
    Rows: numba.float32[:, ::1],
    PointRows: numba.complex128[:, ::1],
    IndexRows: numba.int32[:, ::1],
}


def _compile[F: Callable[..., Any]](function: F, **options: bool) -> F:
    arguments = tuple(TYPES[kind] for name, kind in get_annotations(function).items() if name != "return")
    # The setting is read while decorating; a host program's own kernels keep their place.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_of(Path(function.__code__.co_filename).parent))
    try:
        fast = {"reassoc", "contract", "nsz"}
        jit = numba.njit([arguments], cache=True, fastmath=fast, error_model="numpy", no_cfunc_wrapper=True, **options)
        return cast(F, jit(function))
    finally:
        numba.config.CACHE_DIR = theirs


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls."""
    return _compile(function)


def inner[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only kernels may call, which is quicker."""
    return _compile(function, no_cpython_wrapper=True)
