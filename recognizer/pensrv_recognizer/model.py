"""The trained networks, and the file that holds them: plain versioned arrays, never pickles."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from .kernels.compiler import Indexes, Vector
from .kernels.forward import forward

FORMAT = 1
SHIPPED = Path(__file__).parent / "models" / "shapes.npz"


@dataclass(frozen=True, eq=False)
class Network:
    """A multi-layer perceptron. Scaling of the inputs and calibration are folded into its weights."""

    classes: tuple[str, ...]
    weights: Vector
    widths: Indexes

    def __call__(self, features: Vector) -> Vector:
        return forward(features, self.weights, self.widths)


Model = dict[str, Network]


def save(model: Model, path: Path) -> None:
    arrays = {f"{name}.{field}": np.asarray(value) for name, net in model.items() for field, value in vars(net).items()}
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, format=FORMAT, **arrays)


def load(path: Path) -> Model:
    """Read a model file. Raises ValueError if it is not one that this version can use."""
    try:
        with np.load(path) as arrays:
            if arrays["format"] != FORMAT:
                raise ValueError(f"it has format {arrays['format']}, and this version reads format {FORMAT}")
            names = {key.partition(".")[0] for key in arrays if "." in key}
            return {
                name: Network(tuple(arrays[f"{name}.classes"].tolist()), arrays[f"{name}.weights"], arrays[f"{name}.widths"])
                for name in names
            }
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise ValueError(f"{path}: not a pensrv model: {error}") from None


@cache
def shipped() -> Model:
    return load(SHIPPED)
