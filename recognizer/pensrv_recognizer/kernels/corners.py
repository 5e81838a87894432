"""Corner finding: the best division of an evenly sampled path into lines, or into lines and arcs."""

import math

import numpy as np

from .compiler import Indexes, Points, Rows, inner, kernel
from .plane import TINY, extent, length, mean, moved, square

LEAST_SWEEP = 0.7  # radians; a flatter arc is a bowed line
ARC_COST = 2e-5  # for each point, so that a line wins where it fits nearly as well


@kernel
def piece_costs(path: Points, arcs: bool) -> Rows:
    """`costs[j, i]`: the squared error of points i to j as one piece, with the path scaled to a diagonal of 1.

    It is negated where an arc fits better than a line.
    """
    n = len(path)
    z = moved(path, mean(path), 1 / (extent(path) + TINY))
    step = length(z) / (n - 1)
    costs = np.empty((n, n), np.float32)
    for j in range(1, n):
        total = moment = squares = skew = 0j
        spread = fourth = 0.0
        for i in range(j - 1, -1, -1):
            q, m = z[i] - z[j], j - i + 1.0
            w, share = square(q), 1 / m
            total, moment, spread = total + q, moment + q * (m - 1), spread + w
            # A line is travelled at a steady pace, so that going back over it is an error.
            scatter = spread - square(total) * share
            cost = max(scatter - square(moment - total * ((m - 1) / 2)) * 12 / (m * (m * m - 1)), 0.0)
            if arcs:
                squares, skew, fourth = squares + q * q, skew + q * w, fourth + w * w
                a, b = squares - total * total * share, skew - total * (spread * share)
                centre = (b * scatter - a * b.conjugate()) * (1 / (scatter * scatter - square(a) + 1e-18))
                radius2 = scatter * share + square(centre - total * share)
                residue = fourth - spread * spread * share - 2 * (b * centre.conjugate()).real
                arc = abs(residue) / (4 * radius2 + TINY) + ARC_COST * m
                if m > 4 and arc < cost and LEAST_SWEEP**2 * radius2 < (step * (m - 1)) ** 2 < 80 * radius2:
                    cost = -arc
            costs[j, i] = cost
    return costs


@kernel
def least_errors(costs: Rows, most: int) -> Rows:
    """`errors[k, j]`: the least error of the points up to j, in at most k + 1 pieces."""
    n = len(costs)
    errors = np.empty((most, n), np.float32)
    for k in range(most):
        errors[k, 0] = 0
        for j in range(1, n):
            least = abs(costs[j, 0])
            if k:
                before, cost = errors[k - 1], costs[j]
                for i in range(1, j):
                    error = before[i] + abs(cost[i])
                    least = error if error < least else least
            errors[k, j] = least
    return errors


@inner
def _worthwhile(errors: Rows, price: float, noise: float) -> int:
    best, least = 1, math.inf
    for k in range(len(errors)):
        value = math.log(errors[k, -1] / errors.shape[1] + noise * noise) + price * k
        if value < least:
            best, least = k + 1, value
    return best


@kernel
def breaks(costs: Rows, most: int, price: float, noise: float) -> Indexes:
    """The indexes at which the best pieces meet, both ends included.

    Each of up to `most` pieces must lower the log of the mean squared error, plus `noise` squared, by `price`.
    """
    errors = least_errors(costs, most)
    count = _worthwhile(errors, price, noise)
    found = np.empty(count + 1, np.int64)
    found[count] = len(costs) - 1
    while found[count]:
        j, best = found[count], 0
        least = abs(costs[j, 0])
        for i in range(1, j if count > 1 else 0):
            error = errors[count - 2, i] + abs(costs[j, i])
            if error < least:
                best, least = i, error
        count -= 1
        found[count] = best
    return found[count:]
