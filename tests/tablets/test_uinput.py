"""Tablets on a real kernel. A desktop takes them for real too, and its pointer will move and click."""

import asyncio
import errno
import json
import os
import time
from contextlib import closing
from dataclasses import replace

import pytest
from kit import run
from pens import PEN, SCREEN, circle, line
from rig import Uinput, holds, needs_uinput, until

from pensrv.tablets.permissions import remedy
from pensrv.tablets.plan import Plan
from pensrv_clients.settings import BadSettings, load_settings
from pensrv_drivers.tablets import codes as c
from pensrv_drivers.tablets.description import Description
from pensrv_drivers.tablets.sysfs import plugged_in

pytestmark = needs_uinput

A, B = line(), line(15000, 9000, 15000, 13000)
KEYBOARD = Description("Test Keyboard", set(range(1, 100)))


@pytest.fixture
def plug(caplog):
    if any(device.kind == "pen" for device in plugged_in()):
        pytest.skip("a real tablet is plugged in, and these tests would read it")
    caplog.set_level("INFO", "pensrv")
    devices = []

    def plug(description=PEN):
        devices.append(Uinput(description))
        return devices[-1]

    yield plug
    for device in devices:
        device.unplug()


@pytest.fixture
def opened(caplog):
    """Waits until the daemon has started reading so many times."""
    return lambda times=1: until(lambda: caplog.text.count("Reading '") >= times)


def open_node(device):
    from pensrv_drivers.tablets.node import Node

    return closing(Node(device.node))


def test_auto_opens_only_the_pen_and_only_for_a_listener(plug, reading, opened, caplog):
    others, pen = [plug(KEYBOARD), plug(SCREEN)], plug()
    daemon = reading(device="auto")
    until(lambda: "feeds session pen" in caplog.text)
    pen.stroke(A)
    assert not holds("self", pen.node)
    listener = daemon.listen()
    opened()
    pen.draw(circle(), listener)
    assert (listener.pages[0]["strokes"], listener.next_labels()) == ([], ["circle"])
    assert not any(holds("self", other.node) for other in others)
    listener.drop()
    until(lambda: not holds("self", pen.node))


def test_opening_in_mid_stroke_knows_where_the_pen_is(plug, reading, opened):
    pen = plug().press(A[:3])
    listener = reading(device="auto").listen()
    opened()
    pen.frame(x=1600).frame(x=1800).frame(pen=0, touch=0)
    assert listener.next_stroke() == A[3:5]


def test_an_overflow_loses_no_pen_up_and_reading_goes_on(plug, reading, opened, caplog):
    async def stall():
        pen.overflow()

    pen, daemon = plug(), reading(device="auto")
    listener = daemon.listen()
    opened()
    for points in (A, B):
        pen.draw(points, listener, lift=False)
        daemon.call(stall())
        assert listener.next_stroke() == points
    assert caplog.text.count("faster than they were read") == 1


def test_a_pen_that_is_still_down_after_an_overflow_draws_on(plug, reading, opened):
    async def stall():
        pen.move([(1000 + step, 5000) for step in range(600)])

    pen, daemon = plug(), reading(device="auto")
    listener = daemon.listen()
    opened()
    pen.draw(A, listener, lift=False)
    daemon.call(stall())
    assert listener.next_stroke() == A
    daemon.call(asyncio.sleep(0))
    pen.frame(x=1700).frame(pen=0, touch=0)  # neither the contact nor y is told again
    assert listener.next_stroke()[-1] == (1700, 5000)


def test_unplugging_finishes_the_stroke_and_only_a_pen_is_read_on_that_node_again(plug, reading, opened, caplog):
    listener, pen = reading(device="auto").listen(), plug()
    opened()
    pen.draw(A, listener, lift=False).unplug()
    assert listener.next_stroke() == A
    until(lambda: "Stopped reading" in caplog.text and "unplugged" in caplog.text)
    keyboard, pen = plug(KEYBOARD), plug()
    opened(2)
    pen.draw(B, listener)
    assert listener.next_stroke() == B
    assert not holds("self", keyboard.node)


def test_a_second_pen_has_a_session_of_its_own(plug, reading, opened):
    _, second = plug(), plug(replace(PEN, name="Other\x1b[2J Pen"))
    rows = [json.loads(row) for row in run("devices", "--device", "auto", "--format", "jsonl").stdout.splitlines()]
    first_session, session = [row["session"] for row in rows if "session" in row]
    assert first_session == "pen" and session.startswith("other-2j-pen-")
    assert rf"Other\x1b[2J Pen: feeds session {session}" in run("devices", "--device", "auto").stdout
    listener = reading(device="auto").listen(session)
    opened()
    second.draw(A, listener)
    assert listener.next_stroke() == A


def test_a_touchscreen_is_read_by_path_but_not_under_a_pen(plug, reading, opened, tmp_path):
    screen, pen = plug(SCREEN), plug()
    screen.swipe([(700, 800)]).frame(id=-1)
    (tmp_path / "link").symlink_to(screen.node)
    both = {"Test Screen": {"session": "pen"}}
    listener = reading(device=["auto", str(tmp_path / "link")], tablet=both).listen()
    opened(2)
    screen.frame(id=2, mx=700, my=900)  # the kernel leaves out the x, which the slot has from before the opening
    listener.hear_point((700, 900))
    pen.frame(pen=1, x=5, y=5).frame(pen=0)
    time.sleep(0.2)  # nothing orders the events of two devices
    screen.frame(id=-1)
    listener.next("cancel")
    screen.swipe(B[:3], id=3).frame(id=-1)
    assert listener.next_stroke() == B[:3]


def test_a_keyboard_is_refused_even_by_path(plug):
    with pytest.raises(BadSettings, match="a keyboard"):
        Plan(load_settings(device=str(plug(KEYBOARD).node)))


def test_grabbing_starves_other_readers_and_a_second_grab_is_reported(plug, reading, opened, caplog):
    pen = plug()
    with open_node(pen) as desktop:
        listener = reading(device="auto", grab=True).listen()
        opened()
        pen.draw(A, listener)
        assert (listener.next_stroke(), desktop.read()) == (A, [])
        reading(device="auto", grab=True, always_read=True)
        opened(2)
    assert "Another program has grabbed" in caplog.text


def test_times_are_monotonic_and_reading_takes_no_key_away(plug):
    pen = plug()
    with open_node(pen) as node:
        before = time.monotonic()
        pen.frame(touch=1).frame(touch=0)
        events = node.read()
    assert [event[4] for event in events if event[3] == c.BTN_TOUCH] == [1, 0]
    assert before - 0.001 <= events[0][0] + events[0][1] / 1e6 <= time.monotonic()


def test_an_unplugged_node_says_so_however_it_is_asked(plug):
    pen = plug()
    with open_node(pen) as node:
        [device] = [device for device in plugged_in() if device.node == pen.node]
        assert "pensrv install udev" in remedy(device)
        pen.unplug()
        for ask in (node.read, node.state):
            with pytest.raises(OSError, match=os.strerror(errno.ENODEV)):
                ask()
    assert "node is missing" in remedy(device)
