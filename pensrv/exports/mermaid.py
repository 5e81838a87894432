"""A page as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from pensrv.exports.graph import Graph
from pensrv.exports.page import Page
from pensrv.exports.printable import printable

BRACKETS = {
    "box": ("[", "]"),
    "diamond": ("{", "}"),
    "oval": ("([", "])"),
    "parallelogram": ("[/", "/]"),
    "circle": ("((", "))"),
    "point": ("((", "))"),
}
LINKS = ("---", "-->", "<-->")


def write(page: Page) -> Iterator[str]:
    graph = Graph(page)
    yield f"flowchart {'LR' if graph.sideways else 'TD'}\n"
    for name, outline, caption in graph.nodes.values():
        start, end = BRACKETS[outline]
        yield f'  {name}{start}"{_text(caption) or " "}"{end}\n'
    for tail, tip, heads in graph.edges:
        yield f"  {tail} {LINKS[heads]} {tip}\n"


def _text(caption: str) -> str:
    """Entity codes keep out markup, Markdown and directives. An underscore within a word is none of those."""
    return re.sub(r"[^\w ]|(?<![a-z])_|_(?![a-z])", lambda found: f"#{ord(found[0])};", printable(caption))
