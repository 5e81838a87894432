"""From raw events in a pipe to a session's listeners."""

import logging
import os
import re
import subprocess
import time

import kit
import pytest
from pens import Script, circle, line, raw32, raw64
from rig import Listener, until

from pensrv.tablets.plan import Plan
from pensrv_clients.settings import load_settings

A, B = line(), line(15000, 9000, 15000, 13000)


@pytest.fixture
def pipe(tmp_path, caplog):
    """A named pipe. Its `play` writes a script, and returns when the daemon has read to the end."""
    if not hasattr(os, "mkfifo"):
        pytest.skip("there are no named pipes here")
    caplog.set_level(logging.INFO, "pensrv")

    class Pipe:
        path = str(tmp_path / "pipe")

        def play(self, data):
            ends = caplog.text.count("has ended")
            with open(self.path, "wb") as file:
                file.write(data if isinstance(data, bytes) else raw64(data.events))
            until(lambda: caplog.text.count("has ended") > ends)

    os.mkfifo(Pipe.path)
    return Pipe()


def archives(caplog):
    return re.findall(r"The last one is session (pen-\d{8}-\d{6}[-\d]*)\.", caplog.text)


def test_standard_input_is_drawn_live_and_its_end_finishes_the_stroke(serve, monkeypatch):
    monkeypatch.setenv("PENSRV_TOKEN", "t")
    served = serve("--device", "-", stdin=subprocess.PIPE)
    listener, stdin = Listener(served.url, "t"), served.process.stdin.buffer
    stdin.write(raw32(Script().press(circle()).frame(touch=0, p=0).events))  # only the timer can end this one
    stdin.flush()
    assert listener.next_labels() == ["circle"]
    stdin.write(raw32(Script(5000).press(A).events))
    stdin.close()
    assert listener.next_stroke() == A
    served.process.terminate()
    assert served.process.wait() == 0


def test_nothing_is_kept_while_nobody_listens(reading, pipe, caplog):
    daemon = reading(device=pipe.path, mqtt="mqtt://127.0.0.1")
    pipe.play(Script().stroke(A))
    listener = daemon.listen()
    pipe.play(Script().stroke(B))
    assert (listener.pages[0]["strokes"], listener.next_stroke()) == ([], B)
    assert "--mqtt alone does not open a tablet" in caplog.text


def test_always_read_needs_no_listener(reading, pipe):
    daemon = reading(device=pipe.path, always_read=True)
    pipe.play(Script().stroke(A).stroke(B))
    assert len(daemon.listen().pages[0]["strokes"]) == 2


def test_the_eraser_erases_anyones_ink_in_one_edit_that_can_be_undone(reading, pipe):
    daemon = reading(device=pipe.path)
    listener = daemon.listen()
    listener.draw("theirs", kit.line(0, 60, 200, 60))
    pipe.play(Script().stroke(A).stroke(B).stroke(line(3000, 100, 3000, 2100), "rubber"))
    first, _, rub = (listener.next() for _ in range(3))
    assert sorted(rub["erased"]) == sorted([first["ref"], "theirs"])
    listener.send("hello", token=daemon.token, client="tablet", ink=True)
    listener.next("snapshot")
    listener.send("undo")
    assert len(listener.next()["strokes"]) == 2


def test_a_button_starts_a_new_page_and_the_old_ones_are_kept(reading, pipe, caplog):
    daemon = reading(device=pipe.path, page_button=2)
    listener, script = daemon.listen(), Script().frame(pen=1, button2=1).frame(button2=0)  # a blank page stays
    for points in (A, B):
        script.stroke(points).frame(pen=1, button1=1).frame(button1=0, button2=1).frame(button2=0)
    pipe.play(script.stroke(A))
    for points in (A, B):
        assert listener.next_stroke() == points
        assert listener.next("snapshot")["shapes"] == []
    assert listener.next_stroke() == A
    assert [len(daemon.listen(name).pages[0]["strokes"]) for name in archives(caplog)] == [1, 1]


def test_drawing_after_a_long_pause_starts_a_new_page(reading, pipe, caplog):
    daemon = reading(device=pipe.path, page_idle=1)
    listener = daemon.listen()
    pipe.play(Script().stroke(A))
    assert listener.next_stroke() == A
    time.sleep(1.1)
    pipe.play(Script().stroke(B))
    assert (listener.next("snapshot")["shapes"], listener.next_stroke()) == ([], B)
    assert len(daemon.listen(archives(caplog)[0]).pages[0]["strokes"]) == 1


def test_garbage_is_reported_and_the_next_writer_is_read(reading, pipe, caplog):
    listener = reading(device=pipe.path).listen()
    pipe.play(b"Permission denied, please try again. " * 3)
    pipe.play(Script().stroke(A))
    assert listener.next_stroke() == A
    assert "byte 0: these are not raw input events" in caplog.text


def test_a_device_has_a_table_of_its_own(reading, pipe, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text(
        f"rotate = 90\naxes = '20000x15000'\nsize = '200x150'\n[tablet.'{pipe.path}']\nsession = 'desk'\nrotate = 180\n"
    )
    listener = reading(config=config, device=pipe.path).listen("desk")
    pipe.play(Script().stroke([(1000, 2000)]))
    assert listener.next_stroke() == [(19000, 13000)]


def test_the_first_pen_feeds_pen_and_the_others_keep_names_of_their_own():
    plan = Plan(load_settings())
    assert plan.session("Some Pen", "usb-1", []) == "pen"
    second = plan.session("Ä Pen\x1b/" + "x" * 99, "usb-2", ["pen"])
    assert re.fullmatch(r"pen-x{28}-[0-9a-f]{4}", second)
    assert plan.session("Ä Pen\x1b/" + "x" * 99, "usb-2", []) == second  # replugged, with the first one gone
    assert Plan(load_settings()).session("Ä Pen\x1b/" + "x" * 99, "usb-2", ["pen", second]) == f"{second}-2"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--device", "nowhere"], "cannot read device"),
        (["--device", __file__], "cannot read device"),
        (["--device", os.devnull], "cannot read device"),
        (["--device", "-", "--size", "100x100"], "--axes"),
        (["--rotate", "45"], "rotate is 0, 90"),
        (["--page-button", "7"], "page_button"),
    ],
)
def test_what_cannot_be_read_stops_the_start(options, message):
    result = kit.run("serve", *options)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert message in result.stderr
