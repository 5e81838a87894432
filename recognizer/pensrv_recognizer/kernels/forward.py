"""A perceptron's forward pass."""

import math

import numpy as np

from .compiler import Indexes, Rows, Vector, kernel


@kernel
def forward(features: Vector, weights: Vector, widths: Indexes) -> Vector:
    """Class probabilities. `weights` holds each layer's biases, then its matrix with a row for each input."""
    at, values = 0, features
    for layer in range(1, len(widths)):
        width = widths[layer]
        sums = np.zeros(width, np.float32)
        for i in range(-1, len(values)):
            value = values[i] if i >= 0 else np.float32(1)
            if value > 0 or (layer == 1 and value < 0):  # the rectifier, which also skips most rows
                row = weights[at : at + width]
                for j in range(width):
                    sums[j] += value * row[j]
            at += width
        values = sums
    top, total = values[0], 0.0
    for value in values:
        top = max(top, value)
    for j in range(len(values)):
        values[j] = math.exp(values[j] - top)
        total += values[j]
    for j in range(len(values)):
        values[j] /= total
    return values


@kernel
def forward_each(features: Rows, weights: Vector, widths: Indexes) -> Rows:
    out = np.empty((len(features), widths[-1]), np.float32)
    for i in range(len(features)):
        values = forward(features[i], weights, widths)
        for j in range(len(values)):
            out[i, j] = values[j]
    return out
