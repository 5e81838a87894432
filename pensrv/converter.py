"""The program that the daemon starts for each import or export: bytes on standard input, bytes on standard output.

`python -m pensrv.converter in FILENAME` gives a file's strokes, and `... out FORMAT` a session's JSON as a document.
For input that it refuses, it writes the reason and ends with `REFUSED`.
"""

import logging
import math
import sys
from io import BufferedReader, BytesIO
from pathlib import Path

from pensrv.exports.formats import document
from pensrv.exports.page import as_page
from pensrv.exports.printable import printable
from pensrv_drivers.files import BadFile, blaming
from pensrv_drivers.formats.detect import parse_ink
from pensrv_drivers.formats.scale import extent
from pensrv_drivers.formats.strokes import place
from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_STROKES, Pen, Stroke

REFUSED = 65
SPACING = 1.5  # of the sketches in a grid, against the largest of them


def strokes_of(data: bytes, path: Path) -> list[Stroke]:
    """All of a file's ink for one board. Several sketches are laid out in a grid. Raises `BadFile`."""
    sketches, strokes = [], list[Stroke]()
    for sketch in parse_ink(BufferedReader(BytesIO(data)), path):
        sketches += [sketch.strokes] if sketch.strokes else []
        strokes += sketch.strokes
        if len(strokes) > MAX_STROKES:
            raise BadFile(path, f"a board holds up to {MAX_STROKES:,} strokes")
    if len(sketches) > 1:
        columns, cell = math.ceil(math.sqrt(len(sketches))), SPACING * max(map(extent, sketches))
        for number, ink in enumerate(sketches):
            with blaming(path, f"sketch {number + 1}"):
                place(ink, left=number % columns * cell, top=number // columns * cell)
    for stroke in strokes:
        stroke.meta = Pen.of(stroke.meta).as_meta()
    return strokes


def main(direction: str, argument: str) -> int:
    logging.disable(logging.WARNING)  # what a file holds is no matter for the daemon's log
    data, out = sys.stdin.buffer.read(), sys.stdout.buffer
    try:
        if direction == "out":
            out.writelines(map(str.encode, document(as_page(data), argument)))
        else:
            out.write(JSON.encode({"strokes": strokes_of(data, Path(argument))}))
    except (BadFile, Refused) as why:
        out.write(printable(why).encode())
        return REFUSED
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
