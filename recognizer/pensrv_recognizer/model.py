"""The trained networks, and the file that holds them: plain versioned arrays, never pickles."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from pensrv_protocol.codec import explain

from .kernels.compiler import Indexes, Rows, Vector
from .kernels.features import STROKE_FEATURES
from .kernels.forward import forward, forward_each
from .kernels.groups import GROUP_FEATURES
from .kernels.layout import PAIR_FEATURES, PAIRS, ROLE_FEATURES, ROLES

FORMAT = 1
SHIPPED = Path(__file__).parent / "models" / "shapes.npz"
MAX_BYTES = 2**26
MAX_WEIGHT = 1e4  # trained ones stay below 100, and much larger ones overflow
INPUTS = {
    "stroke": STROKE_FEATURES,
    "solo": STROKE_FEATURES,
    "pair": PAIR_FEATURES,
    "role": ROLE_FEATURES,
    "group": GROUP_FEATURES,
}
FIXED_CLASSES = {"solo": ROLES, "pair": PAIRS, "role": ROLES}


@dataclass(frozen=True, eq=False)
class Network:
    """A multi-layer perceptron. Scaling of the inputs and calibration are folded into its weights."""

    classes: tuple[str, ...]
    weights: Vector
    widths: Indexes

    def __call__(self, features: Vector) -> Vector:
        return forward(features, self.weights, self.widths)

    def each(self, features: Rows) -> Rows:
        return forward_each(features, self.weights, self.widths)


Model = dict[str, Network]


def arrays_of(model: Model) -> dict[str, NDArray[Any]]:
    return {f"{name}.{field}": np.asarray(value) for name, net in model.items() for field, value in vars(net).items()}


def save(model: Model, path: Path) -> None:
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, format=FORMAT, **arrays_of(model))


def load(path: Path | None = None) -> Model:
    """Read a model file, or the shipped one. Raises ValueError if it is not one that this version can use."""
    return _read(path, path.stat().st_mtime_ns) if path else _read(SHIPPED, 0)


@lru_cache(4)
def _read(path: Path, modified: int) -> Model:
    try:
        _, arrays = read_arrays(path)
        if arrays["format"] != FORMAT:
            raise ValueError(f"it has format {arrays['format']}, and this version reads format {FORMAT}")
        model = {name: network_from(arrays, name, inputs, FIXED_CLASSES.get(name)) for name, inputs in INPUTS.items()}
        strokes, groups = model["stroke"].classes, model["group"].classes
        named = all(re.fullmatch(r"[a-z]+(/\w+)?", name) for name in strokes + groups)
        if not named or "text" not in strokes or groups[0] != "none":
            raise ValueError("its classes are damaged")
        return model
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path}: not a pensrv model: {explain(error)}") from None


def read_arrays(path: Path) -> tuple[bytes, dict[str, NDArray[Any]]]:
    """An `.npz` file's bytes, and its arrays of real numbers or of text. Raises OSError or ValueError."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
    data = path.read_bytes()
    try:
        if sum(member.file_size for member in ZipFile(BytesIO(data)).infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
        arrays = dict(np.load(BytesIO(data)))
    except Exception as error:  # zipfile and numpy raise many kinds, down to MemoryError and TokenError
        raise ValueError(error) from None
    for name, array in arrays.items():
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "biufU":
            raise ValueError(f"its {name} holds neither real numbers nor text")
    return data, arrays


def network_from(
    arrays: Mapping[str, NDArray[Any]], name: str, inputs: int, expected: tuple[str, ...] | None = None
) -> Network:
    """The kernels check no bounds, so a network's sizes must be right. `expected` are its classes, if fixed."""
    classes, weights, widths = (arrays[f"{name}.{field.name}"] for field in fields(Network))
    if classes.ndim != 1 or widths.dtype.kind not in "iu" or not (abs(weights) < MAX_WEIGHT).all():
        raise ValueError(f"its {name} network is damaged")
    network = Network(tuple(classes.tolist()), weights.astype(np.float32).ravel(), widths.astype(np.int64).ravel())
    sizes = network.widths.tolist()
    if (
        len(sizes) < 2
        or min(sizes) < 1
        or (sizes[0], sizes[-1]) != (inputs, len(network.classes))
        or network.classes != (expected or network.classes)
        or len(network.weights) != sum((below + 1) * above for below, above in pairwise(sizes))
    ):
        raise ValueError(f"its {name} network is damaged")
    return network
