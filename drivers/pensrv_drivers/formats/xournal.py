"""Xournal++ notebooks. The pages go one below another, as the program shows them."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from pensrv_drivers.files import blaming
from pensrv_drivers.formats.strokes import PIXELS, check_count, finished, look, number, warn_of
from pensrv_protocol.ink import Sketch, Stroke

POINT = PIXELS["pt"]
PAGE_GAP = 40  # pixels


def parse(root: Element, path: Path) -> Sketch:
    strokes, top = [], 0.0
    for page_number, page in enumerate(root.iterfind("page"), 1):
        for stroke_number, element in enumerate(page.iter("stroke"), 1):
            with blaming(path, f"page {page_number}, stroke {stroke_number}"):
                if values := (element.text or "").split():
                    strokes.append(_stroke(element, values, top))
        with blaming(path, f"the height of page {page_number}"):
            top += number(page.get("height", "")) * POINT + PAGE_GAP
    warn_of((item.tag for item in root.iterfind("page/layer/*") if item.tag in ("text", "image", "teximage")), path)
    return Sketch(strokes)


def _stroke(element: Element, values: list[str], top: float) -> Stroke:
    check_count(len(values) // 2)
    if len(values) % 2:
        raise ValueError(f"expected pairs of x and y, but there are {len(values)} numbers")
    stroke = Stroke([number(x) * POINT for x in values[::2]], [number(y) * POINT + top for y in values[1::2]])
    # The pen's own width comes first. With pressure, that of each segment follows, and may be "nan".
    width, *widths = map(float, element.get("width", "").split() or ["0"])
    if widths and width > 0:
        widths += widths[-1:] * (len(stroke.x) - len(widths))
        stroke.p = [each / width for each in widths[: len(stroke.x)]]
    color = re.fullmatch("(#[0-9a-f]{6})([0-9a-f]{2})?", element.get("color", "").lower())
    opacity = int(color[2], 16) / 255 if color and color[2] else 1
    stroke.meta = look(color[1] if color else None, width * POINT, opacity)
    return finished(stroke)
