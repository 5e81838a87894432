"""A page as a picture, at its own size: clean shapes, and handwriting as it was written."""

from collections.abc import Iterator

from pensrv.exports.figures import Figure, Look, figures
from pensrv.exports.page import Page
from pensrv.exports.paths import decimal, span, trace
from pensrv.exports.printable import xml_text

MARGIN = 16


def write(page: Page) -> Iterator[str]:
    drawn = figures(page)
    corner, size = span(z for figure in drawn for run in figure.runs for z in run)
    margin = MARGIN + max((Look.of(stroke).width for stroke in page.strokes), default=0) / 2
    left, top = decimal(corner.real - margin), decimal(corner.imag - margin)
    width, height = decimal(size.real + 2 * margin), decimal(size.imag + 2 * margin)
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
    yield f' viewBox="{left} {top} {width} {height}" fill="none" stroke-linecap="round" stroke-linejoin="round">\n'
    yield f"<title>{xml_text(page.id)}</title>\n"
    for figure in drawn:
        yield f'<g id="{figure.id}" data-label="{xml_text(figure.label)}">{"".join(_paths(figure))}</g>\n'
    yield "</svg>\n"


def _paths(figure: Figure) -> Iterator[str]:
    if not figure.path:
        yield from (_path(trace(stroke), Look.of(stroke)) for stroke in figure.strokes)
        return
    look, path = figure.look, figure.path
    if figure.geometry.get("dashed"):
        # An arrow's heads follow its shaft, and stay unbroken.
        path, move, heads = path[1:].partition("M") if figure.label == "arrow" else (path[1:], "", "")
        yield _path("M" + path, look, f' stroke-dasharray="{decimal(4 * look.width)}"')
        path = move + heads
    if path:
        yield _path(path, look, f' fill="{look.color}"' if figure.filled else "")


def _path(data: str, look: Look, more: str = "") -> str:
    more += f' opacity="{decimal(look.opacity)}"' if look.opacity < 1 else ""
    return f'<path d="{xml_text(data)}" stroke="{look.color}" stroke-width="{decimal(look.width)}"{more}/>'
