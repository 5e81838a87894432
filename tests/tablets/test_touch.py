"""Fingers and palms."""

import pytest
from pens import PEN, SCREEN, SINGLE_TOUCH, Script, Seen, changed, decode, decoder, line

from pensrv_drivers.tablets import codes as c
from pensrv_drivers.tablets.description import Description, State
from pensrv_drivers.tablets.pen import Hand

A, B = line(), line(9000, 9000, 9000, 13000)


@pytest.mark.parametrize("description", [SCREEN, Description()])
def test_each_slot_is_a_stroke_and_the_pointer_that_echoes_them_is_none(description):
    script = Script().set(id=7, slot=1).set(id=8, touch=1)
    for (ax, ay), (bx, by) in zip(A, B):
        script.set(slot=0, mx=ax, my=ay).frame(slot=1, mx=bx, my=by, x=ax, y=ay)
    script.frame(id=-1).frame(slot=0, id=-1, touch=0)  # the first of these is for slot 1, which is still current
    assert Seen(decoder(description).feed(script.events)).strokes == [B, A]


def test_a_new_contact_keeps_the_axis_that_it_does_not_send():
    script = Script().swipe([(500, 600)]).frame(id=-1).frame(id=2, my=900).frame(id=-1)
    assert decode(script, SCREEN).strokes == [[(500, 600)], [(500, 900)]]


def test_slots_start_from_the_devices_state():
    machine = decoder(SCREEN)
    held = {c.ABS_MT_TRACKING_ID: 4, c.ABS_MT_POSITION_X: 700, c.ABS_MT_POSITION_Y: 1}
    machine.sync(State({c.BTN_TOUCH}, {c.ABS_MT_SLOT: 1}, [{c.ABS_MT_TRACKING_ID: -1}, held]))
    assert Seen(machine.feed(Script().frame(my=50).frame(id=-1).events)).strokes == [[(700, 50)]]


def test_a_slot_may_pass_straight_to_another_finger():
    assert decode(Script().swipe(A, id=1).swipe(B, id=2), SCREEN).strokes == [A, B]


def test_a_drop_ends_every_contact():
    assert decode(Script().swipe(A).drop().frame(mx=9000, my=9000).frame(id=-1), SCREEN).strokes == [A, [B[0]]]


def test_a_screen_without_slots_draws_with_its_first_finger():
    script = Script().set(id=1, mx=5, my=6).add(c.EV_SYN, c.SYN_MT_REPORT, 0).frame(touch=1, x=5, y=6)
    assert decode(script, changed(SCREEN, slot=None)).strokes == [[(5, 6)]]


@pytest.mark.parametrize("description", [SCREEN, SINGLE_TOUCH])
def test_a_finger_may_rest_for_long_but_is_finished_before_the_session_gives_up(description):
    machine = decoder(description)
    script = Script().swipe([(5, 6)]) if description is SCREEN else Script().frame(touch=1, x=5, y=6)
    drawn = machine.feed(script.events)
    assert machine.expire(script.ms + 8000) == []
    assert Seen(drawn, machine.expire(script.ms + 50_000)).strokes == [[(5, 6)]]


@pytest.mark.parametrize("sign", [{"tool": c.MT_TOOL_PALM}, {"major": 4000}])
def test_a_contact_that_turns_into_a_palm_is_withdrawn(sign):
    script = Script().swipe(A).frame(**sign).frame(mx=6000, tool=0, major=900).frame(id=-1).swipe(B, id=2)
    seen = decode(script, SCREEN)
    assert (seen.cancelled, seen.strokes) == ([A], [B])


@pytest.mark.parametrize("description", [SCREEN, SINGLE_TOUCH])
@pytest.mark.parametrize("leaving", [{"pen": 0}, {"x": 2}], ids=["says so", "falls silent"])
def test_touches_near_a_pen_are_its_hand(description, leaving):
    def down(x, after=5):
        return script.frame(
            after, **({"id": x, "mx": x, "my": x} if description is SCREEN else {"touch": 1, "x": x, "y": x})
        )

    def up():
        return script.frame(**({"id": -1} if description is SCREEN else {"touch": 0}))

    hand, script = Hand(), Script()
    pen, screen = decoder(PEN, hand), decoder(description, hand)
    actions = screen.feed(down(100).take())  # the palm lands first
    pen.feed(script.frame(pen=1, x=1, y=1).take())
    actions += screen.feed(up().take()) + screen.feed(down(200).take())
    pen.feed(script.frame(**leaving).take())
    actions += screen.feed(up().take()) + screen.feed(down(300, after=600).take()) + screen.feed(up().take())
    assert (Seen(actions).cancelled, Seen(actions).strokes) == ([[(100, 100)]], [[(300, 300)]])


def test_a_node_with_pen_and_fingers_gives_its_fingers_only_when_asked():
    both = Description("Both", PEN.keys, SCREEN.axes | PEN.axes)
    script = Script().set(touch=1, x=1, y=1).swipe(B).frame(id=-1, touch=0).stroke(A)
    assert (decode(script, both).strokes, decode(script, both, touch=False).strokes) == ([B, A], [A])
