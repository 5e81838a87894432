"""Corner finding: the best division of an evenly sampled path into lines, or into lines and arcs."""

import math

import numpy as np

from .compiler import Indexes, Points, Rows, inner, kernel
from .plane import TINY, extent, length, mean, moved

LEAST_SWEEP = 0.7  # radians; a flatter arc is a bowed line
ARC_COST = 2e-5  # for each point, so that a line wins where it fits nearly as well


@kernel
def piece_costs(path: Points, arcs: bool) -> Rows:
    """`costs[j, i]`: the squared error of points i to j as one piece, with the path scaled to a diagonal of 1.

    It is negated where an arc fits better than a line. The pieces of one length go together and in real numbers, which
    lets the loops vectorise.
    """
    n = len(path)
    z = moved(path, mean(path), 1 / (extent(path) + TINY))
    step, costs = length(z) / (n - 1), np.empty((n, n), np.float32)
    xs, ys, found = np.zeros(n), np.zeros(n), np.zeros(n)
    for i in range(n):
        xs[i], ys[i] = z[i].real, z[i].imag
    # For the piece that ends at each point, with its points q as seen from there: the sums of q, of q times its place,
    # of |q|², and for arcs of q², q|q|² and |q|⁴.
    tx, ty, mx, my, spread = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    sx, sy, kx, ky, fourth = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    for back in range(1, n):
        m, shift = back + 1.0, np.uint64(back)
        share, pace, span = 1 / m, 12 / (m * (m * m - 1)), (step * back) ** 2 * (m > 4)
        for j in range(shift, np.uint64(n)):
            x, y = xs[j - shift] - xs[j], ys[j - shift] - ys[j]
            tx[j], ty[j], spread[j] = tx[j] + x, ty[j] + y, spread[j] + x * x + y * y
            mx[j], my[j] = mx[j] + x * (m - 1), my[j] + y * (m - 1)
            # A line is travelled at a steady pace, so that going back over it is an error.
            x, y = mx[j] - tx[j] * (m - 1) / 2, my[j] - ty[j] * (m - 1) / 2
            cost = spread[j] - (tx[j] * tx[j] + ty[j] * ty[j]) * share - (x * x + y * y) * pace
            found[j] = cost if cost > 0 else 0.0
        for j in range(shift, np.uint64(n * arcs)):
            x, y = xs[j - shift] - xs[j], ys[j - shift] - ys[j]
            w = x * x + y * y
            sx[j], sy[j], kx[j], ky[j] = sx[j] + x * x - y * y, sy[j] + 2 * x * y, kx[j] + x * w, ky[j] + y * w
            fourth[j] += w * w
            x, y = tx[j] * share, ty[j] * share
            scatter, ax, ay = spread[j] - x * tx[j] - y * ty[j], sx[j] - x * tx[j] + y * ty[j], sy[j] - 2 * x * ty[j]
            bx, by = kx[j] - x * spread[j], ky[j] - y * spread[j]
            scale = 1 / (scatter * scatter - ax * ax - ay * ay + 1e-18)
            cx, cy = (bx * (scatter - ax) - ay * by) * scale, (by * (scatter + ax) - ay * bx) * scale  # the centre
            radius2 = scatter * share + (cx - x) * (cx - x) + (cy - y) * (cy - y)
            residue = fourth[j] - spread[j] * spread[j] * share - 2 * (bx * cx + by * cy)
            arc = abs(residue) / (4 * radius2 + TINY) + ARC_COST * m
            fits = (arc < found[j]) & (LEAST_SWEEP**2 * radius2 < span) & (span < 80 * radius2)
            found[j] = -arc if fits else found[j]
        for j in range(shift, np.uint64(n)):
            costs[j, j - shift] = found[j]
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
            for i in range(np.uint64(1), np.uint64(j if k else 0)):
                error = errors[k - 1, i] + abs(costs[j, i])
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
