"""A domain, and the file that holds it: plain versioned arrays, never pickles."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from pensrv_protocol.codec import explain

from ..model import read_arrays
from .calibration import Calibration
from .combined import Combined
from .sheet import Method, Vocabulary
from .temporal import Temporal

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "models" / "domains"  # NAME.npz
METHODS: dict[str, type[Method]] = {method.name: method for method in (Combined, Temporal)}


@dataclass(frozen=True, eq=False)
class Domain:
    vocabulary: Vocabulary
    method: Method | None  # with none, only corrections are symbols
    digest: str = ""  # of its file
    calibrations: tuple[Calibration, Calibration] = Calibration(), Calibration()  # of fixed labels, and of loose ones


BLANK = Domain(Vocabulary((), frozenset(("wire", "text")), 60.0), None, "blank")


def save(domain: Domain, path: Path) -> None:
    vocabulary, method = domain.vocabulary, domain.method
    assert method
    about = {"labels": vocabulary.labels, "loose": vocabulary.is_loose, "unit": vocabulary.unit, "method": method.name}
    arrays = {name: np.asarray(value) for name, value in about.items()} | method.arrays()
    new = path.with_name(f"{path.name}.new")  # a running daemon must never see half of it
    with new.open("wb") as file:
        np.savez(file, allow_pickle=False, domain_format=FORMAT, calibrations=domain.calibrations, **arrays)
    new.replace(path)


def load(path: Path) -> Domain:
    """Raises OSError, or ValueError if the file is no domain that this version can use."""
    status = path.stat()
    return _read(path, status.st_mtime_ns, status.st_size)


@lru_cache(32)
def _read(path: Path, modified: int, size: int) -> Domain:
    try:
        data, arrays = read_arrays(path)
        if arrays["domain_format"] != FORMAT:
            raise ValueError(f"it has format {arrays['domain_format']}, and this version reads format {FORMAT}")
        labels = tuple(map(str, arrays["labels"]))
        loose = frozenset(label for label, flag in zip(labels, arrays["loose"], strict=True) if flag)
        vocabulary = Vocabulary(labels, loose, float(arrays["unit"]))
        lines = arrays["calibrations"].astype(float).reshape(2, 2)
        if not labels or not 1e-6 < vocabulary.unit < 1e9 or not (abs(lines) < 10).all():
            raise ValueError("its labels, unit or calibration are damaged")
        fixed, others = (Calibration(*line) for line in lines.tolist())
        method = METHODS[str(arrays["method"])].from_arrays(arrays, vocabulary)
        return Domain(vocabulary, method, hashlib.blake2b(data, digest_size=16).hexdigest(), (fixed, others))
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path}: not a pensrv domain: {explain(error)}") from None
