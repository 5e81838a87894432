"""The kernels that read a domain's symbols. Importing this package compiles them all."""

from . import segments

__all__ = ["segments"]
