"""Reading the other formats, telling them all apart, and refusing what is bad."""

import gzip
import io
import json
import math
import os
import struct
import zipfile
from pathlib import Path

import pytest
from documents import diagram, inkml, notebook, points, read, scene, written, zipped
from hypothesis import given
from hypothesis import strategies as st

from pensrv_drivers.files import STDIN, BadFile
from pensrv_drivers.formats import packing
from pensrv_drivers.formats.detect import read_ink
from pensrv_drivers.formats.scale import extent
from pensrv_drivers.sources import events_of, read_sources

PEN = '<stroke tool="pen" color="#000000ff" width="3 1.5 nan">0 0 3 6 9 9</stroke>'
NOTEBOOK = notebook(PEN + "<text>typed</text>", '<stroke color="#ffff007f" width="9">3 3 6 3</stroke>')
FREEHAND = {"type": "freedraw", "x": 10, "y": 20, "points": [[0, 0], [40, 0]], "strokeColor": "#1e1e1e"}
DOODLE = {"word": "kite", "key_id": "7", "drawing": [[[0, 255], [0, 100]], [[5], [6]]]}
SAMPLES = [written(diagram(), "inkml"), NOTEBOOK, scene(FREEHAND), json.dumps(DOODLE)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
def test_a_notebook_has_its_pages_one_below_another(tmp_path, caplog, pack):
    [sketch] = read(tmp_path, pack(NOTEBOOK.encode()), "notes.xopp")
    assert (sketch.id, points(sketch)) == ("notes.xopp", [[(0, 0), (4, 8), (12, 12)], [(4, 444), (8, 444)]])
    assert [stroke.p for stroke in sketch.strokes] == [[0.5, None, None], None]
    assert [each.meta for each in sketch.strokes] == [{"width": 4}, {"color": "#ffff00", "width": 12, "opacity": 0.5}]
    assert "left out: 1 'text'" in caplog.text


def test_freehand_is_placed_and_turned_as_excalidraw_shows_it(tmp_path, caplog):
    turned = FREEHAND | {"angle": math.pi / 2, "pressures": [0.1, 0.9], "strokeColor": "#f00", "strokeWidth": 2}
    [sketch] = read(tmp_path, scene(FREEHAND, FREEHAND | {"isDeleted": True}, {"type": "image"}, turned))
    assert points(sketch) == [[(10, 20), (50, 20)], [(30, 0), (30, 40)]]
    assert (sketch.strokes[1].p, sketch.strokes[1].meta) == ([0.1, 0.9], {"color": "#ff0000", "width": 8.5})
    assert "left out: 1 'image'" in caplog.text


def test_raw_and_simplified_doodles_come_out_alike(tmp_path):
    raw = DOODLE | {"drawing": [[[30, 1050], [8, 408], [0, 90]], [[50], [32], [200]]]}
    first, second = read(tmp_path, f"{json.dumps(DOODLE)}\n{json.dumps(raw)}\n")
    assert points(first) == points(second) == [[(0, 0), (255, 100)], [(5, 6)]]
    assert (first.id, first.objects[0].source_label, second.strokes[0].t) == ("7", "kite", [0, 90])


@pytest.mark.parametrize("text", SAMPLES, ids=range(4))
@pytest.mark.parametrize("save", [lambda t: "\ufeff" + t.replace("\n", "\r\n"), lambda t: f"\n {t}\n\n"])
def test_files_as_people_save_them(tmp_path, text, save):
    assert read(tmp_path, save(text)) == read(tmp_path, text) == read(tmp_path, gzip.compress(text.encode()))


def test_typed_text_does_not_make_a_notebook_a_capture(tmp_path):
    (path := tmp_path / "quiz.xopp").write_text(notebook("<text>Q: 6 x 7\nA: 42</text>" + PEN))
    [sketch] = read_sources(path)
    assert points(sketch) == [[(0, 0), (4, 8), (12, 12)]]


class Trickle(io.RawIOBase):
    """A pipe whose writer sends five bytes at a time."""

    def __init__(self, data):
        self.data = io.BytesIO(data)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.data.readinto(memoryview(buffer)[:5])


TAP = [(1, 320, 1), (3, 0, 500), (3, 1, 500), (1, 330, 1), (0, 0, 0), (1, 330, 0), (0, 0, 0)]
RAW = [b"".join(struct.pack(layout, 9, 0, *event) for event in TAP) for layout in ("<qqHHi", "<IIHHi")]


@pytest.mark.parametrize("data", [scene(FREEHAND).encode(), gzip.compress(NOTEBOOK.encode()), *RAW], ids=range(4))
def test_a_slow_pipe_is_read_like_a_file(tmp_path, monkeypatch, data):
    (path := tmp_path / "file").write_bytes(data)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(Trickle(data))))
    piped, filed = ([event for source in read_sources(each) for event in events_of(source)] for each in (STDIN, path))
    assert piped == filed != []


def test_a_short_sketch_in_a_pipe_does_not_wait_for_the_next(monkeypatch):
    text = b'{"strokes": []}\n'
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(pipe := Trickle(text * 9))))
    assert next(read_sources(STDIN)).strokes == []
    assert pipe.data.tell() < 2 * len(text)


def test_xml_may_be_utf_16(tmp_path):
    assert read(tmp_path, NOTEBOOK.encode("utf-16")) == read(tmp_path, NOTEBOOK)


BAD = [
    ('<!DOCTYPE ink [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><ink>&b;</ink>', "XML entities are refused"),
    ('<!DOCTYPE ink [<!ENTITY a SYSTEM "other.txt">]><ink>&a;</ink>', "XML entities are refused"),
    ("<ink>" * 200, "nested up to 100 deep"),
    ("\n<ink>\n<trace></ink>", "line 3: bad XML: mismatched tag"),
    ('<?xml version="1.0" encoding="runes"?><ink/>', "line 1: unknown encoding"),
    ("<svg/>", "neither InkML nor Xournal"),
    (inkml("<trace>1 2</trace><trace>1 2, 3 four</trace>"), "trace 2: point 2 has 'four'"),
    (inkml("<trace>1,5 2,5</trace>"), "trace 1: point 1 is '1'; expected X Y"),
    (inkml("<trace>1 2, 3 4 5 6</trace>"), "point 2 is '3 4 5 6'"),
    (inkml("<trace>'1 '2</trace>"), "a difference needs a value"),
    (inkml("<trace>1e99 2</trace>"), "trace 1: a point lies beyond"),
    (inkml("<trace>1e999 2, 1 1</trace>", None), "a point lies beyond"),
    (inkml(f"<trace>{'1 2,' * 20_001}</trace>"), "trace 1: a stroke holds up to 20,000"),
    (inkml('<trace contextRef="#gone">1 2</trace>'), "trace 1: there is no context '#gone'"),
    (inkml('<context xml:id="a" contextRef="#a"/>'), "in a circle"),
    (inkml('<traceView xml:id="a" traceDataRef="#a"/>'), "traceView 1: views run in a circle"),
    (inkml('<canvasTransform><mapping type="mathml"/></canvasTransform>'), "only affine"),
    (notebook("", "<stroke>1 2 3</stroke>"), "page 2, stroke 1: expected pairs"),
    (notebook("<stroke>1,5 2</stroke>"), "'1,5' is not a number"),
    (scene(FREEHAND | {"x": "left"}), r"elements\[0\].x"),
    (json.dumps(DOODLE) + '\n{"drawing": [[[1, 2], [1]]]}', "line 2: `x` has 2 values but `y` has 1"),
    (zipped("", "readme.txt"), "it has no content.xml"),
    (zipped(NOTEBOOK, method=zipfile.ZIP_BZIP2), "other than deflate"),
    (zipped(NOTEBOOK)[:-30], "zip archive cannot be read"),
    (gzip.compress(NOTEBOOK.encode())[:-30], "ended before"),
]


@pytest.mark.parametrize(("data", "message"), BAD, ids=range(len(BAD)))
def test_errors_name_the_file_the_place_and_the_cause(tmp_path, data, message):
    with pytest.raises(BadFile, match=f"bad file.*{message}"):
        read(tmp_path, data, "bad file")


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_a_zip_bomb_is_refused(tmp_path, pack):
    with pytest.raises(BadFile, match="up to 64 MiB, unpacked"):
        read(tmp_path, pack(b"<xournal>" + b" " * packing.MAX_BYTES))


@given(
    st.sampled_from([*map(str.encode, SAMPLES), zipped(NOTEBOOK)]),
    st.integers(0, 9999),
    st.integers(0, 9),
    st.binary(max_size=3) | st.sampled_from([b"e999", b"-", b"?", b"'", b",", b"nan", b"0", b"[]", b"#"]),
)
def test_a_damaged_document_is_read_or_refused_in_one_line(tmp_path_factory, data, start, length, noise):
    start %= len(data)
    try:
        sketches = read(tmp_path_factory.getbasetemp(), data[:start] + noise + data[start + length :], "damaged")
        assert all(math.isfinite(extent(sketch.strokes)) for sketch in sketches)
    except BadFile as error:
        assert "damaged" in str(error) and "\n" not in str(error)


def test_other_programs_files_are_read_at_a_size_for_a_screen():
    folder = Path(os.environ.get("PENSRV_SHARED") or pytest.skip("PENSRV_SHARED is not set")) / "formats"
    sketches = {path.stem: next(read_ink(path)) for path in folder.iterdir() if path.suffix != ".md"}
    assert all(100 < extent(sketch.strokes) < 3000 for sketch in sketches.values() if sketch.strokes)
    assert sketches["wacom_paper_plain"].strokes == sketches["wacom_paper_difference"].strokes != []
    assert points(sketches["wacom_reference"]) == points(sketches["office_inkmljs_1"]) != []
