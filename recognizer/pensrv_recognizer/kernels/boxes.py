"""Searching boxes, each a low and a high corner, that are kept in blocks with a box around each block."""

import math

import numpy as np

from .compiler import Indexes, PointRows, inner, kernel

BLOCK = 64
NOWHERE = complex(math.inf, math.inf)  # with its negative, a box that overlaps nothing


@inner
def _overlaps(boxes: PointRows, row: int, low: complex, high: complex) -> bool:
    a, b = boxes[row, 0], boxes[row, 1]
    return bool((a.real <= high.real) & (a.imag <= high.imag) & (b.real >= low.real) & (b.imag >= low.imag))


@kernel
def place(boxes: PointRows, blocks: PointRows, row: int, low: complex, high: complex) -> None:
    boxes[row, 0], boxes[row, 1] = low, high
    for i in range(row - row % BLOCK, row - row % BLOCK + BLOCK):
        low = complex(min(low.real, boxes[i, 0].real), min(low.imag, boxes[i, 0].imag))
        high = complex(max(high.real, boxes[i, 1].real), max(high.imag, boxes[i, 1].imag))
    blocks[row // BLOCK, 0], blocks[row // BLOCK, 1] = low, high


@kernel
def overlapping(
    boxes: PointRows, blocks: PointRows, keys: Indexes, low: complex, high: complex, above: int, below: int, most: int
) -> Indexes:
    """The rows that overlap a box and have keys between the two given.

    If `most` is not 0, only that many: those with the highest keys, in falling order.
    """
    rows, count = np.empty(most + 1 if most else len(keys), np.int64), 0
    for block in range(len(blocks) - 1, -1, -1):
        if _overlaps(blocks, block, low, high):
            for row in range((block + 1) * BLOCK - 1, block * BLOCK - 1, -1):
                if above < keys[row] < below and _overlaps(boxes, row, low, high):
                    at = count
                    while most and at and keys[rows[at - 1]] < keys[row]:
                        rows[at] = rows[at - 1]
                        at -= 1
                    rows[at] = row
                    count += count < most or not most
    return rows[:count]
