"""Ink and its fits as one SVG sheet, with a cell for each sketch."""

import math
from collections.abc import Iterable, Iterator

from pensrv.exports.page import Page
from pensrv.exports.paths import trace
from pensrv.exports.printable import xml_text
from pensrv_protocol.ink import bounds

SHEET = 1200
SMALLEST_CELL = 200
CAPTION = 18
STYLE = """<style>
path{fill:none;stroke-linecap:round;stroke-linejoin:round}
.ink{stroke:#9aa0a6}.fit{stroke:#1558d6}
text{font-family:sans-serif;fill:#b3261e}.id{fill:#444;font-size:12px}
</style>"""


def sheet(pages: Iterable[Page]) -> Iterator[str]:
    """The grid depends on how many sketches there are, so nothing is written until all are read."""
    drawings = [(page.id, *_drawing(page)) for page in pages]
    columns = max(1, min(math.ceil(math.sqrt(len(drawings))), SHEET // SMALLEST_CELL))
    cell = SHEET // columns
    height = max(1, math.ceil(len(drawings) / columns)) * (cell + CAPTION)
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{SHEET}" height="{height}" viewBox="0 0 {SHEET} {height}">\n'
    yield f'{STYLE}\n<rect width="100%" height="100%" fill="#fff"/>\n'
    for number, (id, (left, top, size), paths, labels) in enumerate(drawings):
        x, y = number % columns * cell, number // columns * (cell + CAPTION)
        scale = cell / size
        yield f'<svg x="{x}" y="{y}" width="{cell}" height="{cell + CAPTION}">\n'
        yield f'<text class="id" x="4" y="14">{xml_text(id)}</text>\n'
        place = f"translate(0 {CAPTION}) scale({scale!r}) translate({-left!r} {-top!r})"
        yield f'<g transform="{place}" stroke-width="{1.5 / scale!r}">\n{paths}</g>\n'
        for label_x, label_y, label in labels:
            at = f'x="{(label_x - left) * scale:.1f}" y="{(label_y - top) * scale + CAPTION - 3:.1f}"'
            yield f'<text {at} font-size="11">{xml_text(label)}</text>\n'
        yield "</svg>\n"
    yield "</svg>\n"


def _drawing(page: Page) -> tuple[tuple[float, float, float], str, list[tuple[float, float, str]]]:
    """The square to show (left, top, size), the paths, and each label with its place."""
    strokes = page.by_id()
    paths = [f'<path class="ink" d="{trace(stroke)}"/>\n' for stroke in page.strokes]
    labels = []
    for shape in page.reading.shapes:
        best = shape.interpretations[0]
        if best.path:
            paths.append(f'<path class="fit" d="{xml_text(best.path)}"/>\n')
        left, top, _, _ = bounds(strokes[id] for id in shape.strokes)
        labels.append((left, top, f"{best.label} {best.confidence:.0%}"))
    left, top, right, bottom = bounds(page.strokes)
    size = 1.2 * max(right - left, bottom - top, 1e-6)
    return ((left + right - size) / 2, (top + bottom - size) / 2, size), "".join(paths), labels
