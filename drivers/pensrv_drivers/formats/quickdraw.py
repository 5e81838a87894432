"""Quick, Draw! ndjson, raw or simplified: one doodle a line, each stroke a list of x, of y, and perhaps of times."""

from typing import Annotated

import msgspec

from pensrv_drivers.formats.scale import extent
from pensrv_drivers.formats.strokes import place
from pensrv_protocol.ink import MAX_STROKES, Labelled, Sketch, Stroke

SIZE = 255  # that of the simplified files; the raw ones are in the units of whatever device was used

Channels = Annotated[list[list[float]], msgspec.Meta(min_length=2, max_length=3)]


class Doodle(msgspec.Struct):
    drawing: Annotated[list[Channels], msgspec.Meta(max_length=MAX_STROKES)]
    key_id: str | int | None = None
    word: str | None = None


def decode(line: str) -> Sketch:
    doodle = msgspec.json.decode(line, type=Doodle)
    strokes = [Stroke(x, y, list(t[0]) if t else None) for x, y, *t in doodle.drawing if x or y]
    place(strokes, SIZE / (extent(strokes) or SIZE))
    # The word is what was asked for, and no label of ours: its "diamond" is a gem.
    objects = [Labelled(list(range(len(strokes))), source_label=doodle.word)] if doodle.word else []
    return Sketch(strokes, doodle.key_id, objects=objects)
