"""The formats that a page can be saved in. A writer is imported when it is used, so that `--help` is quick."""

from collections.abc import Iterator
from importlib import import_module
from itertools import chain

lazy from pensrv.exports.page import Page

# Each name is also the module with its `write`, and the file's suffix unless another is given below.
MEDIA_TYPES = {
    "svg": "image/svg+xml",
    "inkml": "application/inkml+xml",
    "json": "application/json",
    "excalidraw": "application/vnd.excalidraw+json",
    "drawio": "application/vnd.jgraph.mxfile",
    "spice": "text/plain; charset=utf-8",
    "verilog": "text/plain; charset=utf-8",
    "mermaid": "text/vnd.mermaid; charset=utf-8",
    "dot": "text/vnd.graphviz; charset=utf-8",
}
SUFFIXES = {"spice": "cir", "verilog": "v", "mermaid": "mmd"}


def filename(stem: str, form: str) -> str:
    return f"{stem}.{SUFFIXES.get(form, form)}"


def document(page: Page, form: str) -> Iterator[str]:
    """Raises `Refused`, before it gives any piece, if the page has nothing that the format can hold."""
    pieces: Iterator[str] = import_module(f"pensrv.exports.{form}").write(page)
    return chain([next(pieces)], pieces)
