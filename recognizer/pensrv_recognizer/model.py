"""The trained networks, and the file that holds them: plain versioned arrays, never pickles."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from .kernels.compiler import Indexes, Rows, Vector
from .kernels.features import STROKE_FEATURES
from .kernels.forward import forward, forward_each
from .kernels.groups import GROUP_FEATURES
from .kernels.layout import PAIR_FEATURES, PAIRS, ROLE_FEATURES, ROLES

FORMAT = 1
SHIPPED = Path(__file__).parent / "models" / "shapes.npz"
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
        with ZipFile(path), np.load(path) as arrays:
            if arrays["format"] != FORMAT:
                raise ValueError(f"it has format {arrays['format']}, and this version reads format {FORMAT}")
            return {
                name: network_from(arrays, name, inputs, FIXED_CLASSES.get(name)) for name, inputs in INPUTS.items()
            }
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise ValueError(f"{path}: not a pensrv model: {error}") from None


def network_from(
    arrays: Mapping[str, NDArray[Any]], name: str, inputs: int, expected: tuple[str, ...] | None = None
) -> Network:
    """The kernels check no bounds, so a network's sizes must be right. `expected` are its classes, if they are fixed."""
    classes, weights, widths = (arrays[f"{name}.{field.name}"] for field in fields(Network))
    network = Network(tuple(classes.tolist()), weights.astype(np.float32).ravel(), widths.astype(np.int64).ravel())
    sizes = network.widths.tolist()
    if (
        len(sizes) < 2
        or min(sizes) < 1
        or (sizes[0], sizes[-1]) != (inputs, len(network.classes))
        or network.classes != (expected or network.classes)
        or len(network.weights) != sum((below + 1) * above for below, above in pairwise(sizes))
        or not np.isfinite(network.weights).all()
    ):
        raise ValueError(f"its {name} network is damaged")
    return network
