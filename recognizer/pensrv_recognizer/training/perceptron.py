"""Fitting and calibrating a perceptron with scikit-learn."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from ..kernels.compiler import Rows, Vector
from ..model import Network


@dataclass
class Examples:
    classes: tuple[str, ...]
    features: list[Vector] = field(default_factory=list)
    answers: list[int] = field(default_factory=list)

    def add(self, features: Vector, name: str) -> None:
        self.features.append(features.copy())
        self.answers.append(self.classes.index(name))


def exported(
    mlp: MLPClassifier, classes: tuple[str, ...], mean: Vector, scale: Vector, temperature: float = 1
) -> Network:
    """The network that gives, for raw features, what `mlp` gives for `(features - mean) / scale`."""
    layers = [np.vstack([bias, matrix]) for bias, matrix in zip(mlp.intercepts_, mlp.coefs_)]
    layers[0][1:] /= scale[:, None]
    layers[0][0] -= mean @ layers[0][1:]
    if len(classes) == 2:  # scikit-learn then has one output, the log odds
        layers[-1] = np.hstack([layers[-1] * 0, layers[-1]])
    layers[-1] /= temperature
    weights = np.concatenate([layer.ravel() for layer in layers]).astype(np.float32)
    weights[np.abs(weights) < 1e-12] = 0  # subnormal numbers are very slow to multiply
    return Network(classes, weights, np.array([len(mean), *(m.shape[1] for m in layers)]))


def _temperature(probabilities: Rows, truth: Rows) -> float:
    """The divisor of the logits that makes the true classes most likely."""

    def loss(temperature: float) -> float:
        tempered = probabilities.astype(float) ** (1 / temperature)
        return float(-np.log((tempered * truth).sum(1) / tempered.sum(1) + 1e-4).mean())

    return min((0.5 + k / 20 for k in range(40)), key=loss)


def fit(
    name: str,
    examples: Examples,
    unseen: Examples,
    hidden: Sequence[int],
    epochs: int,
    seed: int,
    dropout: float = 0.08,
) -> Network:
    """Learn from `examples`, and calibrate on `unseen`. Inputs drop out at random, so that none is relied on."""
    for absent in sorted(set(range(len(examples.classes))) - set(examples.answers)):  # each class needs its output
        examples.add(examples.features[0] * 0, examples.classes[absent])
    x, y = np.array(examples.features), np.array(examples.answers)
    mean, scale = x.mean(0), x.std(0) + np.float32(1e-2)
    x = (x - mean) / scale
    random = np.random.default_rng(seed)
    mlp = MLPClassifier(hidden, alpha=0.01, batch_size=min(512, len(x)), max_iter=1, warm_start=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for epoch in tqdm(range(epochs), f"learning {name}", disable=None):
            left = 1 - epoch / epochs
            kept = random.random(x.shape, np.float32) >= dropout * min(1, 0.2 + 2 * left)
            mlp.set_params(learning_rate_init=0.003 * left**1.5, random_state=seed + epoch).fit(x * kept, y)
    probabilities = mlp.predict_proba((np.array(unseen.features) - mean) / scale)
    return exported(
        mlp,
        examples.classes,
        mean,
        scale,
        _temperature(probabilities, np.array(unseen.answers)[:, None] == mlp.classes_),
    )
