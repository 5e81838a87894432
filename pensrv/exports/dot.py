"""A page as a Graphviz graph."""

from collections.abc import Iterator

from pensrv.exports.graph import Graph
from pensrv.exports.page import Page
from pensrv.exports.printable import printable

HEADS = (" [dir=none]", "", " [dir=both]")
ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def write(page: Page) -> Iterator[str]:
    graph = Graph(page)
    yield f"digraph {_text(str(page.id)[:200])} {{\n  rankdir={'LR' if graph.sideways else 'TB'};\n"
    for name, outline, caption in graph.nodes.values():
        yield f"  {name} [shape={outline}, label={_text(caption)}];\n"
    for tail, tip, heads in graph.edges:
        yield f"  {tail} -> {tip}{HEADS[heads]};\n"
    yield "}\n"


def _text(text: str) -> str:
    return f'"{printable(text).translate(ESCAPES)}"'
