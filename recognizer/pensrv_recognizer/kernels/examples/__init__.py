"""The kernels that match ink with taught examples. Importing this package compiles them all."""

from . import clouds, search

__all__ = ["clouds", "search"]
