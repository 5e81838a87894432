"""A perceptron's forward pass."""

import math

import numpy as np

from .compiler import Indexes, Rows, Vector, inner, kernel


@inner
def _layer(values: Vector, weights: Vector, at: int, width: int, rectify: bool) -> Vector:
    """Most inputs are 0, so only the others' rows are added, four at a time. Unsigned indexes let that vectorise."""
    sums, rows, count = np.empty(width, np.float32), np.empty(len(values) + 4, np.uint64), 0
    factors = np.empty(len(rows), np.float32)
    for i in range(len(values)):
        rows[count], factors[count] = at + (i + 1) * width, values[i]
        count += (values[i] > 0) | ((values[i] < 0) & (not rectify))
    for k in range(count, count + 4):
        rows[k], factors[k] = at, 0
    for unit in range(width):
        sums[unit] = weights[at + unit]
    for k in range(0, count, 4):
        a, b, c, d = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
        p, q, r, s = factors[k], factors[k + 1], factors[k + 2], factors[k + 3]
        for j in range(np.uint64(width)):
            sums[j] += p * weights[a + j] + q * weights[b + j] + r * weights[c + j] + s * weights[d + j]
    return sums


@kernel
def forward(features: Vector, weights: Vector, widths: Indexes) -> Vector:
    """Class probabilities. `weights` holds each layer's biases, then its matrix with a row for each input."""
    at, values = 0, features
    for layer in range(1, len(widths)):
        values = _layer(values, weights, at, widths[layer], layer > 1)
        at += (widths[layer - 1] + 1) * widths[layer]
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
