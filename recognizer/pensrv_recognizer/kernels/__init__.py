"""The compiled loops. A point is a complex number, in screen pixels.

Kernels use plain loops: array expressions and slice assignment take numba seconds to compile.
"""

from .cache import fill

fill()
