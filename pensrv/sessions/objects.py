"""A board's labels as a sketch file has them, to train or teach from."""

from collections.abc import Generator, Sequence

from pensrv.sessions.canvas import Canvas
from pensrv_protocol.ink import Labelled
from pensrv_protocol.messages import Correction
from pensrv_protocol.results import Shape


def objects_of(canvas: Canvas, symbols: Sequence[Shape]) -> Generator[None, None, list[Labelled]]:
    """The symbols, then the corrected shapes.

    With a domain, a shape's label is only a `source_label`, or training would take it for one of the domain's.
    """
    numbers: dict[str, int] = {}
    groups: dict[Correction, list[int]] = {}
    for id, entry in sorted(canvas.entries.items(), key=lambda item: item[1].order):
        numbers[id] = len(numbers)
        if entry.correction:
            groups.setdefault(entry.correction, []).append(numbers[id])
        yield
    known = [symbol for symbol in symbols if symbol.interpretations[0].label != "unknown"]
    places: dict[str | None, int] = {symbol.id: place for place, symbol in enumerate(known)}
    objects = []
    for symbol in known:
        spans = [
            (numbers[id], first, last)
            for id, first, last in symbol.spans or ()
            if first or last + 1 < len(canvas.entries[id].stroke().x)
        ]
        strokes, label = [numbers[id] for id in symbol.strokes], symbol.interpretations[0].label
        start, end = places.get(symbol.from_), places.get(symbol.to)
        objects.append(Labelled(strokes, label, spans=spans, from_=start, to=end, corrected=symbol.corrected))
        yield
    for correction, strokes in groups.items():
        label = correction.label
        objects.append(Labelled(strokes, source_label=label) if canvas.config.domain else Labelled(strokes, label))
        yield
    return objects
