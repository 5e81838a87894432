"""The kernels that find where symbols meet. Importing this package compiles them all."""

from . import touch

__all__ = ["touch"]
