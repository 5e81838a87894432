"""The formats that a page can be saved in. A writer is imported when it is used, so that `--help` is quick."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pensrv.exports.page import Page

# Each name is also the file's suffix, and the module with its `write`.
MEDIA_TYPES = {
    "svg": "image/svg+xml",
    "inkml": "application/inkml+xml",
    "json": "application/json",
    "excalidraw": "application/vnd.excalidraw+json",
    "drawio": "application/vnd.jgraph.mxfile",
}


def document(page: "Page", form: str) -> Iterator[str]:
    pieces: Iterator[str] = import_module(f"pensrv.exports.{form}").write(page)
    return pieces
