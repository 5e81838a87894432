"""Telling a file's format from its content, since pipes have no names and people rename files."""

import re
from collections.abc import Iterator
from io import BufferedReader, BytesIO
from pathlib import Path

from pensrv_drivers.files import BadFile, blaming, naming, open_bytes
from pensrv_drivers.formats import excalidraw, quickdraw, xmltree, xournal
from pensrv_drivers.formats.inkml import document
from pensrv_drivers.formats.packing import is_packed, read_whole, unpacked
from pensrv_drivers.sketches import parse_lines, parse_sketches
from pensrv_protocol.ink import MAX_STROKES, Sketch

HEAD_BYTES = 4096
XML = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*<")  # after a byte order mark, if any
TELLING_KEY = re.compile(rb'"(strokes|drawing|elements)"\s*:\s*\[|"type"\s*:\s*"(excalidraw)')


def read_ink(path: Path) -> Iterator[Sketch]:
    """The sketches of a sketch file, or of InkML, Xournal++, Excalidraw or Quick, Draw!. Raises `BadFile`."""
    with open_bytes(path) as file:
        yield from parse_ink(file, path)


def parse_ink(file: BufferedReader, path: Path) -> Iterator[Sketch]:
    with naming(path), blaming(path):
        if is_packed(file.peek(HEAD_BYTES)):
            file = BufferedReader(BytesIO(unpacked(file)))
        head = file.peek(HEAD_BYTES)
        key = found[found.lastindex or 0] if (found := TELLING_KEY.search(head)) else None
        suffix = path.suffix.lower()
        if XML.match(head):
            yield _named(_parse_xml(read_whole(file), path), path)
        elif key in (b"elements", b"excalidraw") or (head and suffix == ".excalidraw"):
            yield _named(excalidraw.parse(read_whole(file), path), path)
        elif key == b"drawing":
            yield from parse_lines(file, path, quickdraw.decode)
        elif suffix in (".inkml", ".xopp", ".excalidraw"):
            raise BadFile(path, "expected XML" if head else "the file is empty")
        else:
            yield from parse_sketches(file, path)


def _parse_xml(data: bytes, path: Path) -> Sketch:
    root = xmltree.parse(data, path)
    if root.tag == "xournal":
        return xournal.parse(root, path)
    if next(root.iter("ink"), None) is None:
        raise BadFile(path, f"this XML is neither InkML nor Xournal++: it is <{root.tag:.40}>, with no <ink> in it")
    return document.parse(root, path)


def _named(sketch: Sketch, path: Path) -> Sketch:
    if len(sketch.strokes) > MAX_STROKES:
        raise BadFile(path, f"a sketch holds up to {MAX_STROKES:,} strokes")
    sketch.id = path.name
    return sketch
