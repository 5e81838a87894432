"""Lone symbols laid out on pages. A domain learns where a symbol ends only from seeing it beside others."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

from msgspec.structs import replace

from pensrv_protocol.ink import Labelled, Sketch, bounds

COLUMNS, ROWS = 4, 3
GAPS = 0.15, 0.9  # of a symbol's size
PAUSES_MS = 300, 1500


def on_pages(sketches: Sequence[Sketch]) -> list[Sketch]:
    """Whole diagrams stay as they are. A page has one writer, so that writers can still be held out."""
    dice, pages, lone = random.Random(0), list[Sketch](), defaultdict[str | int | None, list[Sketch]](list)
    for sketch in sketches:
        (lone[sketch.writer] if _is_lone(sketch) else pages).append(sketch)
    for symbols in lone.values():
        dice.shuffle(symbols)
        pages += [_page(some, dice) for some in batched(symbols, COLUMNS * ROWS, strict=False)]
    return pages


def _is_lone(sketch: Sketch) -> bool:
    return [(each.spans, len(set(each.strokes))) for each in sketch.objects] == [([], len(sketch.strokes))]


def _page(symbols: Sequence[Sketch], dice: random.Random) -> Sketch:
    page, top, now = Sketch([], writer=symbols[0].writer), 0.0, 0.0
    for row in batched(symbols, COLUMNS, strict=False):
        left, below = 0.0, top
        for symbol in row:
            x0, y0, x1, y1 = bounds(symbol.strokes)
            times = [t for stroke in symbol.strokes for t in stroke.t or () if t is not None] or [0.0]
            delay, numbers = now - min(times), range(len(page.strokes), len(page.strokes) + len(symbol.strokes))
            page.objects.append(Labelled(list(numbers), symbol.objects[0].label, also=symbol.objects[0].also))
            for stroke in symbol.strokes:
                x, y = [x - x0 + left for x in stroke.x], [y - y0 + top for y in stroke.y]
                t = stroke.t and [None if t is None else t + delay for t in stroke.t]
                page.strokes.append(replace(stroke, x=x, y=y, t=t))
            gap = dice.uniform(*GAPS) * max(x1 - x0, y1 - y0, 20)
            left, below = left + x1 - x0 + gap, max(below, top + y1 - y0 + gap)
            now = max(times) + delay + dice.uniform(*PAUSES_MS)
        top = below
    return page
