"""Sketch files and recordings."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import line, ring

from pensrv_drivers.files import BadFile
from pensrv_drivers.recordings import MAGIC, Timed, create_recording
from pensrv_drivers.sketches import read_sketches
from pensrv_drivers.sources import events_of, read_sources
from pensrv_protocol.ink import Sketch, Stroke
from pensrv_protocol.messages import Erase, Ink

GOOD = json.dumps({"id": "é", "strokes": [line()]}, ensure_ascii=False).encode()
EVENTS = [Timed(0, Ink("a", **ring(), end=True)), Timed(20.5, Erase(["a"]))]


def everything(path):
    return [timed for source in read_sources(path) for timed in events_of(source)]


def recording(path):
    with create_recording(path, replace=True) as write:
        for timed in EVENTS:
            write(timed)
    return path


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.jsonl", b"\xef\xbb\xbf" + GOOD + b"\r\n\r\n \r\n" + GOOD), ("a.jsonl.gz", gzip.compress(GOOD + b"\n" + GOOD))],
)
def test_sketch_files_as_people_save_them(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert list(read_sketches(tmp_path / name)) == [Sketch([Stroke(**line())], "é")] * 2


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonl", GOOD + b"\n\n{", "a.jsonl, line 3: .*one whole JSON sketch a line"),
        ("a.jsonl", b'{"strokes": [{"x": [1], "y": ["1"]}]}', r"line 1: .*strokes\[0\].y\[0\]"),
        ("a.jsonl", GOOD.decode().encode("utf-16"), "line 1: .*not UTF-8"),
        ("a.jsonl", b'{"a":' + b"[" * 10**6, "nested too deeply"),
        ("a.jsonl", b'{"strokes": [{"x": [NaN], "y": [1]}]}', "line 1: .* at 'NaN"),
        ("a.jsonl.gz", GOOD, "a.jsonl.gz: Not a gzipped file"),
        ("a.jsonl.gz", gzip.compress(GOOD)[:-12], "a.jsonl.gz: .*ended before"),
        ("a.rec", MAGIC + b"\x02", "only recordings of version 1"),
        ("a.rec", MAGIC + b"\x01\x92\x00", "event 1: the recording is cut short"),
        ("a.rec", MAGIC + b"\x01\x92\x00\x80", "event 1: .*`type`"),
    ],
    ids=range(10),
)
def test_errors_name_the_file_the_place_and_the_cause(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(BadFile, match=message):
        everything(tmp_path / name)


@pytest.mark.parametrize("name", ["a.rec", "a.rec.gz"])
def test_a_recording_is_private_reads_back_and_is_not_overwritten(tmp_path, name):
    path = recording(tmp_path / name)
    with pytest.raises(BadFile, match="exists"), create_recording(path):
        pass
    assert everything(path) == EVENTS
    assert path.stat().st_mode & 0o077 == 0


@given(st.booleans(), st.integers(0, 999), st.integers(0, 999), st.binary(max_size=6))
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path_factory, is_recording, start, length, noise):
    path = tmp_path_factory.getbasetemp() / "damaged"
    data = recording(path).read_bytes() if is_recording else GOOD
    start %= len(data)
    path.write_bytes(data[:start] + noise + data[start + length :])
    try:
        assert all(ms >= 0 for ms, _ in everything(path))
    except BadFile as error:
        assert str(error).startswith(str(path))


@given(st.lists(st.lists(st.none() | st.floats(), min_size=1, max_size=9), max_size=4))
def test_a_sketch_streams_whole_and_forward_whatever_its_times(times):
    strokes = [Stroke(list(range(len(t))), [0] * len(t), t) for t in times]
    events = list(events_of(Sketch(strokes)))
    clock = [ms for ms, _ in events]
    assert clock == sorted(clock)
    assert all(0 <= ms <= 2000 * 36 for ms in clock)
    assert [x for _, ink in events for x in ink.x] == [x for stroke in strokes for x in stroke.x]
    assert [ink.stroke for _, ink in events if ink.end] == [str(number) for number in range(len(strokes))]
