import numpy as np
import pytest
from plain_ink import TAU, T, arrow, barbs, bend, board_of, box, points, ring, settle, stray, through


def tidy(board, id="s0"):
    return board.shapes[id].tidy


@pytest.mark.parametrize(("drawn", "meant"), [(2, 0), (43, 45), (93, 90), (20, 20)])
def test_a_line_snaps_to_level_plumb_or_45_degrees(drawn, meant):
    shape = board_of([through(0, 300 * np.exp(1j * np.radians(drawn)))]).shapes["s0"]
    angle = np.degrees(np.angle(np.diff(points((shape.tidy or shape.interpretations[0]).geometry))[0]))
    assert angle == pytest.approx(meant, abs=0.01 if drawn != meant else 0.5)
    as_drawn = np.degrees(np.angle(np.diff(points(shape.interpretations[0].geometry))[0]))
    assert as_drawn == pytest.approx(drawn, abs=0.5)


def test_a_nearly_level_box_is_levelled_and_a_tilted_one_is_left():
    z = box(0, 200 + 120j)
    a, b, c, _ = points(tidy(board_of([z * np.exp(0.07j)])).geometry)
    assert (a.imag, b.real) == pytest.approx((b.imag, c.real), abs=0.011)
    assert tidy(board_of([z * np.exp(0.35j)])) is None


def test_an_elbow_gets_square_corners():
    a, b, c = points(tidy(board_of(arrow(0, 8 + 120j, 200 + 110j))).geometry)
    assert (a.real, b.imag) == pytest.approx((b.real, c.imag), abs=0.011)


def test_an_arrow_ends_on_the_outlines_that_it_joins():
    board = board_of([box(0, 160 + 80j), ring(420 + 40j, 50), *arrow(168 + 38j, 358 + 43j)])
    tail, tip = points(tidy(board, "s2").geometry)
    circle = board.shapes["s1"].interpretations[0].geometry
    assert tail.real == pytest.approx(points(tidy(board).geometry).real.max(), abs=0.02)
    assert abs(tip - complex(*circle["center"])) == pytest.approx(circle["radius"], abs=0.2)
    assert tail.imag == pytest.approx(tip.imag, abs=0.011)


def test_a_curved_arrow_stays_curved():
    z = bend(0, 150, 3.4, 2.4)
    board = board_of([box(z[-1] + 8j - 40, 120 + 80j), z, through(*barbs(z[-5], z[-1]), step=2)])
    assert "C" in tidy(board, "s1").path
    assert stray(tidy(board, "s1").path, z) < 0.08


def test_near_equal_boxes_line_up_and_come_apart_again():
    paths = [box(0, 160 + 90j), box(230 + 7j, 150 + 96j), box(450 - 5j, 168 + 85j), box(240 + 170j, 60 + 60j)]
    board = board_of(paths)
    boxes = [points(tidy(board, f"s{k}").geometry) for k in range(4)]
    for other in boxes[1:3]:
        assert other - other[0].real == pytest.approx(boxes[0] - boxes[0][0].real, abs=0.05)
    assert np.ptp(boxes[3].real) == pytest.approx(60, abs=3)
    board.remove("0")
    assert np.ptp(points(tidy(settle(board), "s2").geometry).real) == pytest.approx(150, abs=3)


def test_near_equal_ellipses_line_up():
    oval = np.cos(TAU * T) * 90 + 40j * np.sin(TAU * T)
    board = board_of([oval * np.exp(0.06j), oval * 1.08 + 6 + 140j])
    one, two = (tidy(board, id).geometry for id in ("s0", "s1"))
    assert (one["center"][0], one["radii"], np.sin(one["angle"])) == (two["center"][0], two["radii"], 0)


def test_tidying_can_be_switched_off_and_on():
    board = board_of([box(0, 160 + 80j), *arrow(168 + 38j, 358 + 43j)])
    before = dict(board.shapes)
    board.tidy(False)
    assert [shape.tidy for shape in settle(board).shapes.values()] == [None, None]
    board.tidy(True)
    assert settle(board).shapes == before
