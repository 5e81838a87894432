"""A file of ink, or a zip archive of such files, as samples."""

import re
import zipfile
from collections.abc import Iterator
from io import BufferedReader, BytesIO
from pathlib import Path

import msgspec

from pensrv.exports.printable import printable
from pensrv.studies.data import QUOTA_BYTES, Sample, digest, packed_ink
from pensrv.studies.design import MAX_LABEL
from pensrv.studies.rows import ROW_BYTES, Row
from pensrv_drivers.files import BadFile, naming
from pensrv_drivers.formats.detect import parse_ink
from pensrv_protocol.ink import Pen, Sketch

MAX_SKETCH_BYTES = 4 * 2**20  # packed
MAX_UNPACKED_BYTES = 256 * 2**20
INK = re.compile(r"\.(inkml|jsonl|ndjson|xopp|excalidraw)(\.gz)?$", re.IGNORECASE)


def read(file: bytes, name: str) -> Iterator[Row]:
    """A sample's id comes from its content, so a file that is sent twice adds nothing. Raises `BadFile`."""
    size = 0
    for path, number, sketch in _sketches(file, Path(name)):
        if not sketch.strokes:
            continue
        if fault := _fault(sketch):
            raise BadFile(path, fault, f"sketch {number}")
        for stroke in sketch.strokes:
            stroke.meta = Pen.of(stroke.meta).as_meta()
        ink, objects = packed_ink(msgspec.json.encode(sketch.strokes)), msgspec.json.encode(sketch.objects)
        if len(ink) + len(objects) > MAX_SKETCH_BYTES:
            raise BadFile(path, f"a sketch may take up to {MAX_SKETCH_BYTES // 2**20} MiB, packed", f"sketch {number}")
        if (size := size + len(ink) + len(objects) + 2 * ROW_BYTES) > QUOTA_BYTES:
            raise BadFile(path, f"a study holds up to {QUOTA_BYTES // 2**20} MiB")
        writer, source_id = _text(sketch.writer, 100), _text(sketch.id, 200)
        label = _text(sketch.objects[0].label or sketch.objects[0].source_label) if len(sketch.objects) == 1 else ""
        id = "u" + digest(ink + objects + f"{writer}\n{source_id}".encode())[:16]
        yield "ink", id, ink
        yield "samples", id, Sample(writer, label, len(sketch.strokes), digest(ink), "", "", name, source_id, objects)
    if not size:
        raise BadFile(Path(name), "there is no ink in it")


def _sketches(file: bytes, name: Path) -> Iterator[tuple[Path, int, Sketch]]:
    for path, content in _members(file, name) if name.suffix.lower() == ".zip" else [(name, file)]:
        for number, sketch in enumerate(parse_ink(BufferedReader(BytesIO(content)), path), 1):
            yield path, number, sketch


def _members(file: bytes, name: Path) -> Iterator[tuple[Path, bytes]]:
    """Those named like ink, as a data set also has a licence, and macOS adds hidden files."""
    room = MAX_UNPACKED_BYTES
    try:
        with naming(name), zipfile.ZipFile(BytesIO(file)) as archive:
            for entry in archive.infolist():
                path = Path(f"{name}/{entry.filename}")
                if entry.is_dir() or path.name.startswith(".") or not INK.search(path.name):
                    continue
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # only these are bounded
                    raise BadFile(path, "it is packed by a method other than deflate")
                if (room := room - entry.file_size) < 0:
                    raise BadFile(name, f"an archive may take up to {MAX_UNPACKED_BYTES // 2**20} MiB, unpacked")
                with archive.open(entry) as member:
                    yield path, member.read(entry.file_size)
    except (zipfile.BadZipFile, RuntimeError, UnicodeDecodeError) as error:
        raise BadFile(name, f"the zip archive cannot be read: {error}") from None


def _text(value: object, length: int = MAX_LABEL) -> str:
    return "" if value is None else printable(value)[:length].strip()


def _fault(sketch: Sketch) -> str | None:
    for thing in sketch.objects:
        for stroke in (*thing.strokes, *(stroke for stroke, _, _ in thing.spans)):
            if not 0 <= stroke < len(sketch.strokes):
                return f"an object names stroke {stroke}, which is not there"
        for stroke, first, last in thing.spans:
            if not 0 <= first <= last < len(sketch.strokes[stroke].x):
                return f"stroke {stroke} has no points {first} to {last}"
    return None
