"""What real pens do, and what the decoder makes of it."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pens import AXES, KEYS, PEN, SCREEN, SINGLE_TOUCH, Script, Seen, changed, circle, decode, decoder, device, line

from pensrv_drivers.tablets import codes as c
from pensrv_drivers.tablets.description import Description, State
from pensrv_protocol.codec import JSON
from pensrv_protocol.ink import MAX_POINTS
from pensrv_protocol.messages import Ink

A, B = line(), line(9000, 9000, 9000, 13000)


def extent(points):
    return tuple(max(axis) - min(axis) for axis in zip(*points))


@pytest.mark.parametrize("frame", [{"touch": 1, "x": 700, "y": 800, "p": 9}, {"x": 700, "y": 800, "p": 9, "touch": 1}])
def test_order_inside_a_frame_does_not_matter(frame):
    assert decode(Script().frame(pen=1, x=1, y=1).frame(**frame)).strokes == [[(700, 800)]]


def test_a_frame_without_its_report_has_no_effect():
    assert decode(Script().press(A).set(x=5050)).strokes == [A]


def test_a_pen_down_frame_may_lack_the_position():
    script = Script().press(A).frame(touch=0, p=0).frame(100, touch=1, p=300).frame(y=1100)
    assert decode(script).strokes == [A, [A[-1], (5000, 1100)]]


def test_frames_that_change_one_axis_draw_straight_lines():
    script = Script().press([(100, 100)]).frame(x=200).frame(x=300).frame(y=200).frame(y=300)
    assert decode(script).strokes == [[(100, 100), (200, 100), (300, 100), (300, 200), (300, 300)]]


def test_no_point_is_made_up_before_the_position_is_known():
    assert decode(Script().frame(touch=1, p=300, x=500).frame(y=600)).strokes == [[(500, 600)]]


def test_opening_in_mid_stroke_starts_from_the_devices_state():
    machine = decoder()
    machine.sync(State({c.BTN_TOOL_PEN, c.BTN_TOUCH}, {c.ABS_X: 100, c.ABS_Y: 900, c.ABS_PRESSURE: 500}))
    events = Script().frame(x=200).frame(x=300).frame(touch=0, p=0, pen=0).events
    assert Seen(machine.feed(events)).strokes == [[(200, 900), (300, 900)]]


def test_taps_that_are_drained_in_one_read_all_count():
    script = Script().frame(pen=1, x=500, y=500)
    for _ in range(3):
        script.frame(0, touch=1, p=300).frame(0, touch=0, p=0)
    assert decode(script).strokes == [[(500, 500)]] * 3


class TestDroppedEvents:
    def test_a_lost_pen_up_ends_the_stroke_and_hovering_draws_nothing(self):
        script = Script().press(A).drop().frame(x=7000, y=7000).frame(x=7100).stroke(B)
        assert decode(script).strokes == [A, B]

    def test_a_lost_pen_down_is_made_up_for_by_pressure(self):
        assert decode(Script().frame(pen=1, x=5, y=5).drop().move(B).frame(touch=0, p=0)).strokes == [B]

    def test_reading_goes_on_after_each_resync(self):
        machine, script, batches = decoder(), Script().press(A), []
        for _ in range(3):
            batches.append(machine.feed(script.drop().drop().take()))
            assert machine.lost
            batches.append(machine.sync(State({c.BTN_TOOL_PEN, c.BTN_TOUCH}, {c.ABS_X: 9000, c.ABS_PRESSURE: 9})))
            assert not machine.lost
            batches.append(machine.feed(script.frame(y=50).frame(y=60).take()))
        assert Seen(*batches, machine.finish()).strokes == [A] + [[(9000, 50), (9000, 60)]] * 3

    def test_a_resync_ends_a_stroke_whose_pen_up_it_swallowed(self):
        machine = decoder()
        before = machine.feed(Script().drop().move(A).events)
        assert Seen(before, machine.sync(State({c.BTN_TOOL_PEN})), machine.expire(machine.deadline_ms)).strokes == [A]

    def test_nothing_is_erased_until_the_tool_is_known_again(self):
        assert decode(Script().frame(rubber=1).drop().move(A)).rubs == []


class TestTools:
    @pytest.mark.parametrize("tool", ["pen", "pencil", "airbrush"])
    def test_these_draw(self, tool):
        assert decode(Script().stroke(A, tool)).strokes == [A]

    def test_a_pen_that_names_no_tool_draws(self):
        assert decode(Script().set(touch=1).move(A)).strokes == [A]

    def test_hovering_and_pucks_do_not(self):
        assert decode(Script().frame(pen=1).move(A).frame(pen=0).stroke(B, "lens")).strokes == []

    def test_the_eraser_wins_when_both_are_in_range(self):
        seen = decode(Script().frame(pen=1).stroke(A, "rubber"))
        assert (seen.strokes, seen.rubs) == ([], [A])

    def test_a_barrel_button_that_poses_as_an_eraser_erases_nothing(self):
        script = Script().frame(pen=1, x=500, y=500).frame(pen=0, rubber=1, touch=1).frame(x=900)
        seen = decode(script.frame(rubber=0, pen=1, touch=0))
        assert (seen.strokes, seen.rubs) == ([], [])

    def test_an_erase_button_works_with_the_tip_down(self):
        away, on = line(5400, 1000, 9400, 1000), line(9500, 1000, 9500, 5000)
        script = Script().press(A).frame(pen=0, rubber=1).move(away).set(rubber=0, pen=1).move(on)
        seen = decode(script)
        assert (seen.strokes, seen.rubs) == ([A, on], [away])  # the eraser starts clear of the stroke that it ended

    def test_a_button_that_breaks_contact_neither_splits_nor_erases(self):
        script = Script().press(A[:9]).frame(touch=0, p=0).frame(8, touch=1, button2=1, p=300, x=A[9][0])
        seen = decode(script.move(A[10:]))
        assert (seen.strokes, seen.rubs, seen.clicks) == ([A], [], [])

    def test_a_button_clicks_in_the_air(self):
        script = Script().frame(pen=1).frame(button2=1).frame(x=5).frame(button2=0).press(A).frame(button1=1)
        assert decode(script).clicks == [2]


class TestPressure:
    def test_pressure_in_the_air_is_no_contact(self):
        script = Script().frame(pen=1, x=1, y=1, p=1).frame(p=0).press(A).frame(touch=0, p=250).frame(x=6000)
        assert decode(script.press(B)).strokes == [A, B]

    @pytest.mark.parametrize("description", [PEN, changed(PEN, p=None)])
    def test_a_pen_may_send_none(self, description):
        script = Script().frame(pen=1, touch=1, x=1, y=2).frame(x=3)
        assert decode(script, description).strokes == [[(1, 2), (3, 2)]]

    def test_without_a_tip_switch_pressure_decides_with_hysteresis(self):
        script = Script().frame(pen=1, y=0)
        for x, p in enumerate([40, 60, 20, 5, 40]):
            script.frame(50, x=x, p=p)
        assert decode(script, replace(PEN, keys={c.BTN_TOOL_PEN})).strokes == [[(1, 0), (2, 0)]]

    def test_one_frame_without_pressure_does_not_split_a_stroke(self):
        assert decode(Script().press(A[:9]).frame(p=0).move(A[9:])).strokes == [A]

    def test_a_worn_nib_does_not_draw_in_the_air(self):
        script = Script().frame(pen=1, touch=1, p=150, distance=55, x=1, y=1).frame(x=900, distance=20)
        seen = decode(script.move(A).frame(p=152).frame(50, x=8000).move(B))
        assert seen.strokes == [A, B]
        assert seen.pressures[0] == pytest.approx(350 / 850, abs=1e-3)

    def test_wear_is_lowered_on_seeing_less(self):
        script = Script().frame(pen=1, touch=1, p=150, distance=55, x=1, y=1).frame(p=50).frame(p=120, x=7)
        assert decode(script).strokes == [[(7, 1)]]

    @pytest.mark.parametrize("arrival", [{"p": 150, "distance": 10}, {"p": 300, "distance": 55}])
    def test_a_pen_that_arrives_close_or_pressed_hard_is_not_worn(self, arrival):
        assert decode(Script().frame(pen=1, touch=1, x=1, y=1, **arrival)).strokes == [[(1, 1)]]

    def test_the_floor_can_be_given(self):
        script = Script().frame(pen=1, touch=1, p=300, x=1, y=1).move(A).frame(p=300).frame(50, x=1)
        assert decode(script, pressure_floor=0.3).strokes == [A]


class TestLeaving:
    @pytest.mark.parametrize("frame", [{"touch": 0, "p": 0}, {}])
    def test_the_frame_that_leaves_range_ends_the_stroke_and_adds_no_point(self, frame):
        assert Seen(decoder().feed(Script().press(A).frame(x=0, y=0, pen=0, **frame).events)).strokes == [A]

    def test_a_tip_that_sticks_does_not_draw_when_the_pen_returns(self):
        script = Script().press(A).frame(pen=0).frame(900, pen=1, x=7000, y=7000).frame(x=7100).move(B)
        assert decode(script).strokes == [A, B]

    def test_a_pen_that_never_leaves_range_ends_its_stroke_a_moment_after_the_lift(self):
        machine, script = decoder(), Script().press(A).frame(touch=0, p=0)
        drawn = machine.feed(script.events)
        assert Seen(drawn, machine.expire(script.ms + 30)).strokes == [A]
        assert machine.deadline_ms == math.inf

    def test_silence_is_not_pen_up(self):
        machine, script = decoder(), Script().press(A[:9])
        first = machine.feed(script.take()), machine.expire(script.ms + 1500)
        script.ms += 1500
        assert Seen(*first, machine.feed(script.move(A[9:]).events), machine.finish()).strokes == [A]

    def test_a_pen_that_vanishes_with_its_tip_down_has_its_stroke_finished(self):
        machine, script = decoder(), Script().press(A)
        first = machine.feed(script.take()), machine.expire(script.ms + 3000)
        assert Seen(*first).strokes == [A]
        script.frame(9000, x=7000, y=7000).frame(touch=0, p=0).stroke(B)
        assert Seen(*first, machine.feed(script.events)).strokes == [A, B]

    def test_and_is_not_joined_to_where_it_turns_up(self):
        assert decode(Script().press(A).frame(600, x=9000, y=8900).move(B)).strokes == [A, B]

    def test_unplugging_finishes_the_stroke(self):
        machine = decoder()
        drawn = machine.feed(Script().press(A).events)
        assert (Seen(drawn).strokes, Seen(drawn, machine.finish()).strokes) == ([], [A])


class TestStrays:
    @pytest.mark.parametrize("frames", [1, 3])
    def test_a_far_off_sample_is_left_out(self, frames):
        assert decode(Script().press(A[:9]).move([(19000, 14000)] * frames).move(A[9:])).strokes == [A]

    def test_also_just_before_the_pen_leaves(self):
        assert decode(Script().press(A).frame(x=19000, y=14000).frame(pen=0, touch=0)).strokes == [A]

    @pytest.mark.parametrize("points", [A + B, line(0, 0, 20000, 0, 5), [(0, 0), (9000, 0), (0, 9000), (0, 0)]])
    def test_real_leaps_are_kept(self, points):
        assert decode(Script().stroke(points)).strokes == [points]


class TestGeometry:
    def test_each_axis_has_its_own_resolution(self):
        script = Script().stroke([(x * 2, y * 3) for x, y in circle()])
        assert decode(script, changed(PEN, x=(0, 32767, 200), y=(0, 32767, 300))).strokes == [circle()]

    @pytest.mark.parametrize("resolutions", [(0, 0), (2832, 2064)])
    def test_a_missing_or_absurd_resolution_gives_square_units_and_a_usual_size(self, resolutions):
        description = changed(PEN, x=(0, 12500, resolutions[0]), y=(0, 10000, resolutions[1]))
        assert extent(decode(Script().stroke(line(0, 0, 500, 500)), description).strokes[0]) == (1000, 1000)
        assert decoder(description).surface.guessed

    def test_the_size_can_be_given(self):
        description = changed(PEN, x=(0, 32000, 0), y=(0, 32000, 0))
        [stroke] = decode(Script().stroke(line(0, 0, 3200, 3200)), description, size="254x158.7").strokes
        assert extent(stroke) == (2540, 1587)

    @pytest.mark.parametrize(("degrees", "point"), [(90, (13000, 1000)), (180, (19000, 13000)), (270, (2000, 19000))])
    def test_rotation_is_clockwise(self, degrees, point):
        assert decode(Script().stroke([(1000, 2000)]), rotate=degrees).strokes == [[point]]

    def test_ranges_need_not_start_at_zero_or_hold(self):
        seen = decode(Script().frame(pen=1, touch=1, x=400, y=300, p=5000), changed(PEN, x=(400, 20000, 100)))
        assert (seen.strokes, seen.pressures) == ([[(0, 300)]], [1.0])

    def test_raw_events_need_their_ranges_for_a_size_and_for_pressure(self):
        script = Script().stroke(A)
        assert (decode(script, Description()).strokes, decode(script, Description()).pressures) == ([A], [])
        seen = decode(script, Description(), size="100x100", axes="20000x20000x800")
        assert (extent(seen.strokes[0]), seen.pressures[0]) == ((2000, 0), 0.5)
        with pytest.raises(ValueError, match="--axes"):
            decoder(Description(), size="100x100")

    def test_a_screen_may_send_its_position_on_the_next_two_axes(self):
        description = device("Shifted", "touch", x=(0, 9), y=(0, 9), z=(0, 20000, 100), rx=(0, 15000, 100))
        assert decode(Script().frame(touch=1, z=500, rx=600).frame(z=700), description).strokes == [
            [(500, 600), (700, 600)]
        ]

    @pytest.mark.parametrize(
        "bad", [{"size": "10"}, {"size": "0x5"}, {"size": "nanxinf"}, {"rotate": 45}, {"pressure_floor": math.nan}]
    )
    def test_bad_overrides_are_named(self, bad):
        with pytest.raises(ValueError, match=next(iter(bad)).replace("_", "-")):
            decoder(**bad)


def test_an_endless_stroke_goes_on_as_another():
    seen = decode(Script().press([(i % 50, 0) for i in range(MAX_POINTS + 5)]))
    assert list(map(len, seen.strokes)) == [MAX_POINTS, 5]


ANY_EVENT = st.one_of(
    st.tuples(st.just(c.EV_KEY), st.sampled_from(list(KEYS.values())), st.integers(0, 1)),
    st.tuples(st.just(c.EV_ABS), st.sampled_from(list(AXES.values())), st.sampled_from([-1, 0, 1, 2, 700, 2**31 - 1])),
    st.tuples(st.just(c.EV_SYN), st.sampled_from([0] * 9 + [c.SYN_DROPPED]), st.sampled_from([-900, 0, 5, 4000])),
)


@given(
    st.sampled_from([PEN, SCREEN, SINGLE_TOUCH, Description()]), st.lists(ANY_EVENT, max_size=80), st.integers(0, 99)
)
def test_any_events_give_valid_whole_strokes_however_they_are_read(description, noise, cut):
    script = Script(10**6).press(A[:3]).swipe(B[:3])
    for kind, code, value in noise:
        script.ms += 0 if kind else value
        script.add(kind, code, value)
    machine = decoder(description)
    actions = machine.feed(script.events[:cut]) + machine.feed(script.events[cut:]) + machine.finish()
    seen = Seen(actions)
    assert vars(seen) == vars(decode(script, description))
    assert not seen.open and all(seen.strokes) and machine.deadline_ms == math.inf
    assert all(JSON.decode_client(JSON.encode(ink)) == ink for ink in actions if isinstance(ink, Ink))
    assert all(0 <= p <= 1 for p in seen.pressures)
