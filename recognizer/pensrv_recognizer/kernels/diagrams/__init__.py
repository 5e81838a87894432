"""The kernels that read a domain's symbols. Importing this package compiles them all."""

from . import choice, maps, pieces, proposals, segments, views

__all__ = ["choice", "maps", "pieces", "proposals", "segments", "views"]
