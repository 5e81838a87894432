"""Ink over a real websocket: streaming, resends, listeners, and bad messages."""

import json

import pytest
from kit import by_id, gathered, line, owned, part, ring
from websockets.exceptions import ConnectionClosed

import pensrv


@pytest.mark.parametrize("binary", [False, True])
def test_a_stroke_gets_what_the_library_says(join, binary):
    pen = join(binary=binary)
    epoch = pen.pages[0]["epoch"]
    blank = {"epoch": epoch, "rev": 0, "saved": 0, "config": {}, "shapes": [], "symbols": [], "page": 0, "more": False}
    assert pen.pages == [{"type": "snapshot", **blank}]
    shapes = json.loads(json.dumps(pensrv.recognize([ring()])["shapes"]))
    expected = {"epoch": epoch, "rev": 1, "ref": "0", "shapes": shapes, "symbols": [], "removed": [], "erased": []}
    assert pen.draw("0", ring(), novelty=True) == {"type": "update", **expected}


def test_streamed_points_are_joined_and_overlaps_ignored(join):
    pen, stroke = join(), ring()
    pen.send("ink", stroke="a", **part(stroke, 0, 10), zoom=2, meta={"colour": "red"})
    pen.send("ink", stroke="a", **part(stroke, 5, 20), at=5, t=list(range(5, 20)))
    pen.send("ink", stroke="a", **part(stroke, 2, 4), at=2)
    pen.send("ink", stroke="a", **part(stroke, 20))
    assert pen.ask("ink", stroke="a", end=True)["rev"] == 1
    times = [None] * 10 + list(range(10, 20)) + [None] * 20
    assert join(ink=True).pages[0]["strokes"] == [
        {"id": "a", **stroke, "t": times, "zoom": 2, "meta": {"colour": "red"}}
    ]


def test_listeners_get_what_they_asked_for_in_their_own_form(join):
    pen, plain, inky, elsewhere = join(), join(), join(ink=True, binary=True), join("other")
    pen.send("ink", stroke="a", **part(ring(), 0, 10))
    update = pen.draw("a", part(ring(), 10))
    assert plain.drain() == [update]
    assert inky.drain() == [
        {"type": "ink", "stroke": "a", **part(ring(), 0, 10), "at": 0},
        {"type": "ink", "stroke": "a", **part(ring(), 10), "at": 10, "end": True},
        update,
    ]
    assert elsewhere.drain() == []


def test_a_listener_who_joins_mid_stroke_gets_all_of_it(join):
    pen = join()
    pen.send("ink", stroke="a", **part(ring(), 0, 10))
    pen.drain()
    late = join(ink=True)
    pen.draw("a", part(ring(), 10))
    assert late.recv() == {"type": "ink", "stroke": "a", **ring(), "at": 0, "end": True}


def test_a_resend_changes_nothing_even_after_a_move_or_an_erasure(join):
    pen, listener = join(), join()
    pen.draw("a", ring())
    for rev, edit in [(1, None), (2, {"type": "transform", "matrix": [1, 0, 0, 1, 9, 9]}), (3, {"type": "erase"})]:
        if edit:
            pen.ask(**edit, strokes=["a"])
        listener.drain()
        pen.send("ink", stroke="a", **part(ring(), 0, 10), at=0)
        for again in (pen.draw("a", part(ring(), 10)), pen.draw("a", part(ring(), 30), at=30)):
            assert (again["rev"], again["ref"], again["shapes"], again["erased"]) == (rev, "a", [], [])
        assert pen.draw("a", line())["code"] == "conflict"
        assert pen.draw("a", line(), at=40)["code"] == "conflict"
        assert listener.drain() == []


@pytest.mark.parametrize("ending", ["cancel", "drop", "gap", "malformed"])
def test_an_unfinished_stroke_is_discarded(join, ending):
    pen, listener = join(), join(ink=True)
    pen.send("ink", stroke="a", **part(ring(), 0, 10))
    assert listener.recv()["type"] == "ink"
    if ending == "cancel":
        pen.send("cancel", stroke="a")
    elif ending == "drop":
        pen.drop()
    else:
        error = pen.ask("ink", stroke="a", x=[1], y=[1] if ending == "gap" else ["one"], at=11)
        assert (error["type"], error["ref"]) == ("error", "a")
    assert listener.recv() == {"type": "cancel", "stroke": "a"}
    join().draw("a", line())
    assert join(ink=True).pages[0]["strokes"] == [{"id": "a", **line()}]


def test_only_at_zero_takes_a_stroke_from_another_connection(join):
    old, new = join(), join()
    old.send("ink", stroke="a", **line())
    old.drain()
    assert new.ask("ink", stroke="a", x=[1], y=[1])["code"] == "conflict"
    new.send("ink", stroke="a", **part(ring(), 0, 10), at=0)
    new.drain()
    old.send("cancel", stroke="a")
    old.socket.close()
    new.draw("a", part(ring(), 10))
    assert join(ink=True).pages[0]["strokes"] == [{"id": "a", **ring()}]


def test_previews_guess_and_notice_a_hold(join):
    pen = join(previews=True)
    stroke = ring() | {"t": [8 * i for i in range(40)]}
    moving = pen.ask("ink", stroke="a", **stroke)
    assert (moving["type"], moving["stroke"], moving["held"]) == ("preview", "a", False)
    assert moving["interpretations"][0]["label"]
    assert pen.ask("ink", stroke="a", x=[150.5], y=[100.5], t=[1200])["held"]
    assert join().pages[0]["rev"] == 0


def test_a_pen_that_sends_nothing_counts_as_held(join):
    pen = join(previews=True)
    assert not pen.ask("ink", stroke="a", **ring())["held"]
    assert pen.recv()["held"]


BAD = [
    "",
    "{",
    "[]",
    '{"type": "dance"}',
    '{"type": "' + "x" * 900_000 + '"}',
    '{"type": "ink", "stroke": "b", "x": [], "y": [], "end": true}',
    '{"type": "ink", "stroke": "b", "x": [1, 2], "y": [1], "end": true}',
    '{"type": "ink", "stroke": "b", "x": [1], "y": [1], "t": [], "end": true}',
    '{"type": "ink", "stroke": "b", "x": [NaN], "y": [1], "end": true}',
    '{"type": "ink", "stroke": "b", "x": [1e10], "y": [1], "end": true}',
    '{"type": "ink", "stroke": "b", "x": [1], "y": [1], "zoom": 0, "end": true}',
    '{"type": "ink", "stroke": "b", "x": [1], "y": [1], "at": -1}',
    '{"type": "ink", "stroke": 7, "x": [1], "y": [1], "end": true}',
    '{"type": "ink", "stroke": "b", "x": [1], "y": [1], "meta": 99999999999999999999999}',
    json.dumps({"type": "ink", "stroke": "b", "x": [1], "y": [1], "meta": "m" * 1100}),
    json.dumps({"type": "ink", "stroke": "b", "x": [1] * 20_001, "y": [1] * 20_001}),
    '{"type": "clear", "extra": ' + "[" * 200_000 + "}",
    '{"type": "erase", "strokes": "a"}',
    '{"type": "transform", "strokes": ["a"], "matrix": [1, 0, 0, 1]}',
    '{"type": "transform", "strokes": ["a"], "matrix": [1e9, 0, 0, 1, 0, 0]}',
    '{"type": "correct", "strokes": ["a"], "label": "banana"}',
    '{"type": "correct", "strokes": ["a", "b"], "label": "line"}',
    '{"type": "correct", "strokes": ["a"], "label": "line", "symbol": true}',
    '{"type": "configure", "labels": ["banana"]}',
    '{"type": "configure", "domain": "../model"}',
    b"\xc1",
    b"\x84\xa4type\xa3ink\xa6stroke\xa1b\xa1x\x91\xca\x7f\xc0\x00\x00\xa1y\x91\x01",  # x is NaN
    b"\x83\xa4type\xa3ink\xa6stroke\xa1b\xa4meta\xc4\x01m",  # bytes, which JSON cannot return untouched
]


def test_bad_messages_get_a_short_error_and_disturb_nothing(join):
    pen, listener = join(), join(ink=True)
    pen.draw("a", ring())
    pen.until_saved(1)
    before = join(ink=True).pages
    listener.drain()
    for frame in BAD:
        pen.socket.send(frame)
        error = pen.recv()
        assert error["type"] == "error", frame[:80]
        assert error["code"] != "internal"
        assert 0 < len(error["message"]) < 500
    assert join(ink=True).pages == before
    assert [message for message in listener.drain() if message["type"] != "cancel"] == []
    assert owned(pen.draw("b", {"x": [900], "y": [900]})["shapes"]) == ["b"]


def test_an_error_names_the_edit(join):
    assert join().ask("erase", strokes=5, ref="mine")["ref"] == "mine"


def test_a_stroke_may_not_grow_past_its_limit(join):
    pen = join()
    pen.send("ink", stroke="a", **line(points=20_000))
    assert pen.draw("a", {"x": [1], "y": [1]})["code"] == "limit"


def test_a_connection_may_not_open_endless_strokes(join):
    pen = join()
    for number in range(257):
        pen.send("ink", stroke=str(number), x=[1], y=[1])
    assert [(error["code"], error["ref"]) for error in pen.drain()] == [("limit", "256")]


def test_an_oversized_frame_is_explained_and_ends_the_connection(join):
    pen = join()
    pen.socket.send("x" * (2**20 + 1))
    assert pen.recv()["code"] == "too_large"
    with pytest.raises(ConnectionClosed, match="1009"):
        pen.recv()


def test_fragments_and_pings_are_understood(join):
    pen = join()
    assert pen.socket.ping().wait(60)
    text = json.dumps({"type": "ink", "stroke": "a", **ring(), "end": True})
    pen.socket.send([text[:10], text[10:500], text[500:]])
    assert pen.recv()["ref"] == "a"


def test_a_flood_that_ends_in_a_close_loses_nothing(join):
    pen, listener = join(), join()
    for number in range(300):
        pen.send("ink", stroke=str(number), **line(0, 300 * number, 200, 300 * number), end=True)
    pen.socket.close()
    assert [listener.recv()["rev"] for _ in range(300)] == list(range(1, 301))


def test_long_strokes_and_big_boards_come_in_pieces(join):
    pen, listener = join(binary=True), join(ink=True)
    long = ring(points=20_000) | {"t": [i / 7 for i in range(20_000)], "p": [1 / 3] * 20_000}
    pen.draw("long", long)
    *inks, update = listener.drain()
    assert update["ref"] == "long"
    assert [ink.get("end") for ink in inks] == [None] * (len(inks) - 1) + [True]
    pen.ask("clear")
    assert listener.recv()["erased"] == ["long"]
    small = pen.ask("undo", ref="back")
    pages = listener.snapshot()
    assert small["type"] == "update"
    assert {(page["ref"], page["rev"]) for page in pages} == {("back", 3)}
    assert by_id(gathered(pages, "shapes")) == by_id(small["shapes"])
    for pieces in (inks, gathered(pages, "strokes")):
        assert [piece.get("at", 0) for piece in pieces] == list(range(0, 20_000, 4_000))
        assert {channel: gathered(pieces, channel) for channel in "xytp"} == long
