"""Filling a feature vector. Each call gives the next free place."""

import math

from .compiler import Vector, inner


@inner
def put(out: Vector, at: int, value: float) -> int:
    out[at] = value
    return at + 1


@inner
def put_log(out: Vector, at: int, value: float, floor: float) -> int:
    return put(out, at, math.log(abs(value) + floor))
