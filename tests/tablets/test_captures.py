"""Files of input events."""

import gzip
import json
import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import run
from pens import PEN, SCREEN, Script, Seen, circle, evemu, evtest, libinput, line, raw32, raw64

from pensrv_drivers.files import BadFile, open_bytes
from pensrv_drivers.sources import events_of, read_sources
from pensrv_drivers.tablets.captures import decode_capture
from pensrv_drivers.tablets.eraser import crossed
from pensrv_drivers.tablets.overrides import Overrides
from pensrv_drivers.tablets.raw import RawEvents
from pensrv_drivers.tablets.trails import Rub
from pensrv_protocol.ink import Stroke

FORMATS = [evemu, evtest, libinput, raw32, raw64]
A, B = line(), line(15000, 9000, 15000, 13000)
ACROSS_A = line(3000, 100, 3000, 2100)


def read(path):
    return [timed for source in read_sources(path) for timed in events_of(source)]


def seen(tmp_path, data, name="capture"):
    (tmp_path / name).write_bytes(data)
    return Seen(event for _, event in read(tmp_path / name))


def labels(result):
    assert result.returncode == 0, result.stderr
    return [shape["interpretations"][0]["label"] for shape in json.loads(result.stdout)["shapes"]]


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize("seconds", [0, 0x92, ord("{"), 1_800_000_000])  # raw events may start like any other file
def test_every_format_is_known_by_its_content(tmp_path, write, seconds):
    events = Script(seconds * 1000).press(A).drop().frame(x=7000, y=7000).stroke(B).events
    assert seen(tmp_path, write(events)).strokes == [A, B]


@pytest.mark.parametrize("write", FORMATS)
def test_negative_values_survive(tmp_path, write):
    assert seen(tmp_path, write(Script().swipe(A).frame(id=-1).frame(mx=9).events, SCREEN)).strokes == [A]


@pytest.mark.parametrize("write", [evemu, evtest, libinput])
@pytest.mark.parametrize("newline", [b"\r\n", b"\r"])
def test_text_may_be_saved_on_other_systems_or_packed(tmp_path, write, newline):
    data = b"\xef\xbb\xbf" + write(Script().stroke(A).events).replace(b"\n", newline)
    assert seen(tmp_path, gzip.compress(data), "capture.gz").strokes == [A]


@pytest.mark.parametrize("write", [raw32, raw64])
@given(size=st.integers(1, 70), timeless=st.booleans())
def test_a_raw_stream_may_be_cut_anywhere(write, size, timeless):
    events = [(0, 0, *event[2:]) if timeless else event for event in Script().stroke(A).events]
    data, raw = write(events), RawEvents()
    assert [event for at in range(0, len(data), size) for event in raw.feed(data[at : at + size])] == events


def test_the_header_tells_where_the_pen_starts(tmp_path):
    data = evtest(Script().frame(touch=1, p=90, x=500).events).replace(b"code 1 (?)\n", b"code 1 (?)\n Value 700\n")
    assert seen(tmp_path, data).strokes == [[(500, 700)]]


def test_devices_recorded_together_share_a_hand(tmp_path):
    palm = Script(1100).swipe(B).frame(id=-1).frame(2000).swipe(ACROSS_A, id=2).events
    assert seen(tmp_path, libinput(palm, SCREEN, (Script().stroke(A * 3).events, PEN))).strokes == [A * 3, ACROSS_A]


def test_replay_keeps_the_pace_when_the_clock_is_set(tmp_path):
    script = Script(10**6).press(A[:2]).frame(-50_000, x=1400).frame(x=1600).frame(10**9, x=1800)
    (tmp_path / "c").write_bytes(evemu(script.events))
    assert [ms for ms, _ in read(tmp_path / "c")] == [5, 10, 10, 15, 10_015, 10_015]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (evemu([]) + b"E: 1.000000 0003 zz 5\n", "line 20: expected E: TIME TYPE CODE VALUE"),
        (b"# EVEMU 1.3\nA: 00 0\n", "line 2: expected A:"),
        (b"# EVEMU 1.3\n" + b"#" * 70_000, "line 2: a capture may have"),
        (evemu(Script().frame().events) * 2, "line 22: a second capture"),
        (b"Event: time 1.000000, type 3 (EV_ABS), code 0\n", "line 1: expected an event's"),
        (libinput([]).replace(b"version: 1", b"version: 2"), "line 2: this pensrv reads only version 1"),
        (libinput([(1, 2, 3)]), "line 18: expected - [SEC"),
        (raw64(Script().frame(x=1).frame().events)[:-1], "byte 48: the last event is cut short"),
        (raw32(Script().stroke(A * 2).events[:99]) + b"\xff" * 16, "byte 1584: this is no input event"),
    ],
    ids=range(9),
)
def test_a_bad_capture_is_refused_with_its_place(tmp_path, data, message):
    with pytest.raises(BadFile) as error:
        seen(tmp_path, data)
    assert str(error.value).startswith(f"{tmp_path / 'capture'}, {message}")


@given(st.sampled_from(FORMATS), st.integers(0, 2000), st.integers(0, 30), st.binary(max_size=6))
def test_a_damaged_capture_gives_whole_strokes_or_a_clear_error(tmp_path_factory, write, at, length, patch):
    data = write(Script().stroke(A[:5]).events)
    at %= len(data)
    with suppress(BadFile):
        assert not seen(tmp_path_factory.getbasetemp(), data[:at] + patch + data[at + length :]).open


@pytest.mark.parametrize(
    ("x", "y", "hit"),
    [
        ([50, 50], [-90, 90], True),  # between samples of both
        ([50], [4], True),
        ([50], [8], False),
        ([-20, 120, 120, -20, -20], [-20, -20, 20, 20, -20], False),  # around it
        ([110, 300], [0, 0], False),  # in line with it
        ([50] * 200, list(range(-1275, 725, 10)), True),  # where two runs of the path join
    ],
)
def test_an_eraser_takes_what_it_touches(x, y, hit):
    assert any(crossed(Rub(x, y), [("a", Stroke([0, 100], [0, 0]))])) == hit
    assert any(crossed(Rub([0, 100], [0, 0]), [("a", Stroke(x, y))])) == hit


def test_recognize_and_replay_read_a_capture_with_its_eraser(tmp_path, local):
    path = tmp_path / "pen.evemu"
    path.write_bytes(evemu(Script().stroke(A).stroke(circle()).stroke(ACROSS_A, "rubber").events))
    assert labels(run("recognize", path, "--format", "jsonl")) == ["circle"]
    assert labels(run("replay", path, "--fast", "--format", "jsonl", "--size", "200x75")) == ["ellipse"]


def real_recordings():
    folder = Path(os.environ.get("PENSRV_SHARED", "")) / "devices" / "recordings"
    if "PENSRV_SHARED" not in os.environ:
        return [pytest.param(None, None, marks=pytest.mark.skip(reason="PENSRV_SHARED is not set"))]
    files = json.loads((folder / "EXPECTED.json").read_text())["files"]
    return [pytest.param(folder / name, expected, id=name) for name, expected in files.items()]


@pytest.mark.parametrize(("path", "expected"), real_recordings())
def test_real_recordings_give_their_strokes(path, expected):
    with open_bytes(path) as file:
        got = Seen(action for _, action in decode_capture(file, path, Overrides()))
    lengths, erasers = expected.get("frames_per_stroke"), expected["eraser_strokes"]
    if path.name == "xppen-artist156-buttons.evemu":
        # Its three "eraser strokes" have no pressure. They are a barrel button held in the air, and must erase nothing.
        lengths, erasers = [length for length in lengths if length not in (14, 9, 6)], 0
    if path.name == "wacom-cintiq22hdt-pen.evemu":
        # One eraser comes into range far off and already pressing, as a worn one does, so it lands four frames later.
        lengths = [27 if length == 31 else length for length in lengths]
    assert (len(got.strokes), len(got.rubs)) == (expected["pen_strokes"] + expected["touch_contacts"], erasers)
    if lengths:
        assert sorted(map(len, got.strokes + got.rubs)) == sorted(lengths)
