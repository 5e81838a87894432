"""Whole boards: grouping, text and links."""

import numpy as np
import pytest
from plain_ink import (
    FIGURES,
    TAU,
    T,
    arrow,
    barbs,
    bend,
    board_of,
    box,
    box_sides,
    points,
    reading,
    ring,
    settle,
    shaken,
    stray,
    stroke,
    through,
    writing,
)

from pensrv_recognizer.board import Pin

SIDES = box_sides(0, 200 + 120j)
LEFT, TIP, RIGHT = barbs(0, 200)
exact_or_not = pytest.mark.parametrize("shake", [0, 0.4])
CURVED = bend(0, 120, 3.5, 2.2)


def dashes(z, count):
    return [piece[: int(len(piece) * 0.6) + 1] for piece in np.array_split(z, count)]


GROUPS = {
    "a box in four strokes": (SIDES, "rectangle"),
    "the same, out of order": ([SIDES[0], SIDES[2][::-1], SIDES[3], SIDES[1]], "rectangle"),
    "a triangle in three": ([through(0, 90 - 140j), through(90 - 140j, 180), through(0, 180)], "triangle"),
    "a diamond in two": ([through(-60j, -100, 60j), through(-60j, 100, 60j)], "diamond"),
    "a circle in halves": ([bend(0, 70, -1.6, -3.2), bend(0, 70, -1.6, 3.2)], "circle"),
    "a continued line": ([through(0, 150), through(146, 290)], "line"),
    "a continued arc": ([bend(0, 140, 0, 1.3), bend(0, 140, 1.27, 1.3)], "arc"),
    "a touch-up": ([box(0, 200 + 120j)[:-7], through(38j, -2j)], "rectangle"),
    "an overtraced circle": ([ring(0, 70), ring(1 + 1j, 71)], "circle"),
    "an overtraced side": ([*SIDES, SIDES[0] + 1.5j], "rectangle"),
    "a line drawn twice": ([through(0, 220 + 40j), through(1j, 220 + 41j)], "line"),
    "an arc drawn twice": ([CURVED, CURVED + 1], "arc"),
    "an elbow drawn twice": ([through(0, 120j, 160 + 120j), through(1, 1 + 121j, 160 + 121j)], "polyline"),
    "an open head": (arrow(0, 200), "arrow"),
    "a head first": (arrow(0, 200)[::-1], "arrow"),
    "two barbs": ([through(0, 200), through(LEFT, TIP), through(RIGHT, TIP)], "arrow"),
    "one barb": ([through(0, 200), through(TIP, LEFT)], "arrow"),
    "a closed head": ([through(0, 183), through(LEFT, TIP, RIGHT, LEFT, step=2)], "arrow"),
    "an elbow in pieces": ([through(-90j, 0), through(0, 200), through(LEFT, TIP), through(RIGHT, TIP)], "arrow"),
    "a curved shaft": ([CURVED, through(*barbs(CURVED[-5], CURVED[-1]), step=2)], "arrow"),
}


@exact_or_not
@pytest.mark.parametrize("name", GROUPS)
def test_strokes_that_make_one_shape(name, shake):
    paths, label = GROUPS[name]
    board = board_of(paths, shake)
    assert reading(board) == {tuple(range(len(paths))): label}
    found = board.shapes["s0"].interpretations[0]
    assert stray(found.path, np.concatenate(paths)) < 0.1
    assert "dashed" not in found.geometry


@pytest.mark.parametrize(
    ("z", "count", "label"),
    [
        (through(0, 320, step=1), 8, "line"),
        (box(0, 240 + 160j, step=1), 20, "rectangle"),
        (bend(0, 90, 0, TAU, 600), 14, "circle"),
    ],
)
@exact_or_not
def test_dashes_make_one_dashed_shape(z, count, label, shake):
    board = board_of(dashes(z, count), shake)
    assert reading(board) == {tuple(range(count)): label}
    found = board.shapes["s0"].interpretations[0]
    assert found.geometry["dashed"]
    assert stray(found.path, z) < 0.06


def test_an_arrow_runs_from_tail_to_tip_and_counts_its_heads():
    elbow = board_of([through(200, 0, -90j), through(LEFT, TIP, RIGHT)]).shapes["s0"].interpretations[0]
    assert points(elbow.geometry) == pytest.approx([-90j, 0, 200], abs=5)
    double = board_of([*arrow(0, 200), through(*barbs(200, 0))]).shapes["s0"].interpretations[0]
    assert (elbow.geometry["heads"], double.geometry["heads"]) == (1, 2)
    assert len(double.geometry["points"]) == 2


APART = {
    "a T": ([through(0, 160), through(80, 80 + 150j)], {(0,): "line", (1,): "line"}),
    "a cross": ([through(0, 140 + 140j), through(140, 140j)], {(0,): "line", (1,): "line"}),
    "a line through a ring": ([ring(0, 60), through(-90 - 70j, 90 + 70j)], {(0,): "circle", (1,): "line"}),
    "boxes that share a corner": (
        SIDES + box_sides(200 + 120j, 160 + 100j),
        {(0, 1, 2, 3): "rectangle", (4, 5, 6, 7): "rectangle"},
    ),
    "boxes that share a side": ([box(0, 120 + 90j), box(120, 120 + 90j)], {(0,): "rectangle", (1,): "rectangle"}),
    "nested boxes": (SIDES + box_sides(25 + 25j, 150 + 70j), {(0, 1, 2, 3): "rectangle", (4, 5, 6, 7): "rectangle"}),
    "an arrow that meets a box": (SIDES + arrow(-150 + 60j, -2 + 60j), {(0, 1, 2, 3): "rectangle", (4, 5): "arrow"}),
    "a circle's centre": ([ring(0, 50), np.array([0j])], {(0,): "circle", (1,): "dot"}),
    "a table": (
        [box(0, 300 + 150j), through(50j, 300 + 50j), through(100j, 300 + 100j), through(150, 150 + 150j)],
        {(0,): "rectangle", (1,): "line", (2,): "line", (3,): "line"},
    ),
}


@exact_or_not
@pytest.mark.parametrize("name", APART)
def test_strokes_that_only_touch(name, shake):
    paths, expected = APART[name]
    assert reading(board_of(paths, shake)) == expected


@pytest.mark.parametrize("label", ["helix", "wave", "dot", "spiral", "star", "infinity"])
def test_rarer_shapes_hold_beside_other_ink(label):
    z = FIGURES[label]
    assert reading(board_of([box(0, 160 + 100j), z - z.real.min() + 185 + 50j]))[1,] == label


def test_other_ink_may_come_between_a_shapes_strokes():
    shaft, head = arrow(203 + 60j, 380 + 60j)
    text = writing("start", 50 + 70j)
    found = reading(board_of([*SIDES[:3], shaft, *text, ring(440 + 60j, 55), SIDES[3], head]))
    assert found[0, 1, 2, len(text) + 5] == "rectangle"
    assert found[3, len(text) + 6] == "arrow"


@pytest.mark.parametrize("height", [16, 24, 48])
@pytest.mark.parametrize("text", ["little", "cool", "HELLO", "x=10"])
def test_printed_words_are_text_and_stay_as_drawn(text, height):
    board = board_of(writing(text, 0, height))
    assert set(reading(board).values()) == {"text"}
    assert len(board.shapes) <= 2
    assert all(shape.interpretations[0].path is None for shape in board.shapes.values())


def test_the_same_ring_is_a_letter_in_a_word_and_a_circle_after_an_arrow():
    before, after = writing("w", 0, 40), writing("rd", 70, 40)
    assert set(reading(board_of([*before, ring(52 - 12j, 12), *after])).values()) == {"text"}
    assert reading(board_of([*arrow(-120 - 12j, 37 - 12j), ring(52 - 12j, 12)]))[2,] == "circle"


def flowchart():
    return [box(0, 160 + 80j), ring(420 + 40j, 50), *arrow(163 + 40j, 366 + 40j)]


def test_text_names_the_box_or_arrow_that_it_labels():
    inside, above = writing("begin", 30 + 50j), writing("yes", 230 + 26j, 18)
    frame = box(-60 - 70j, 600 + 220j)
    board = board_of([*flowchart(), *inside, *above, frame, *writing("note", 900)])
    labelled = {shape.id: shape.of for shape in board.shapes.values() if shape.interpretations[0].label == "text"}
    assert labelled["s4"] == "s0"
    assert labelled[f"s{4 + len(inside)}"] == "s2"
    assert labelled[f"s{5 + len(inside) + len(above)}"] is None


def test_links_follow_as_shapes_go_and_come():
    board = board_of(flowchart())
    assert (board.shapes["s2"].from_, board.shapes["s2"].to) == ("s0", "s1")
    board.changes()
    board.remove("1")
    changed, removed = settle(board).changes()
    assert (removed, [(shape.from_, shape.to) for shape in changed if shape.id == "s2"]) == (["s1"], [("s0", None)])
    board.put("new", stroke(box(370, 120 + 80j)), 9)
    assert settle(board).shapes["s2"].to == "snew"


def test_a_line_that_ends_just_short_is_joined_and_one_that_ends_far_off_is_not():
    board = board_of([box(0, 100 + 80j), box(400, 100 + 80j), through(103 + 40j, 320 + 40j)])
    assert (board.shapes["s2"].from_, board.shapes["s2"].to) == ("s0", None)


def test_an_arrow_into_another_arrow_shares_its_target():
    board = board_of([*flowchart(), box(210 + 200j, 110 + 70j), *arrow(265 + 197j, 265 + 43j)])
    assert (board.shapes["s5"].from_, board.shapes["s5"].to) == ("s4", "s1")


def test_a_pin_holds_a_grouping_and_label_until_it_is_lifted():
    board, strokes = board_of(SIDES), [stroke(shaken(z, seed)) for seed, z in enumerate(SIDES)]
    for order in (0, 1):
        board.put(str(order), strokes[order], order, Pin("k", "polyline"))
    assert reading(settle(board)) == {(0, 1): "polyline", (2,): "line", (3,): "line"}
    assert board.shapes["s0"].interpretations[0].confidence == 1
    for order in (0, 1):
        board.put(str(order), strokes[order], order)
    assert settle(board).shapes == board_of(SIDES).shapes


def zigzag(corner, size, passes):
    return through(*(corner + size.real * k / passes + 1j * size.imag * (k % 2) for k in range(passes + 1)), step=2)


@pytest.mark.parametrize("margin", [5, 10, 20])
def test_a_scribble_that_covers_a_box_erases_it(margin):
    scribble = zigzag(-margin * (1 + 1j), 100 + 60j + 2 * margin * (1 + 1j), 10)
    assert board_of(box_sides(0, 100 + 60j)).scratched(stroke(scribble)) == ["0", "1", "2", "3"]


def test_a_line_is_scratched_out_along_it_or_across_it_but_not_by_a_plotted_wave():
    board = board_of([through(0, 200)])
    assert board.scratched(stroke(through(20, 180 + 2j, 25 - 3j, 175 + 4j, 15 - 1j, 185 + 3j, 20))) == ["0"]
    assert board.scratched(stroke(zigzag(-10j, 200 + 20j, 8))) == ["0"]
    assert board.scratched(stroke(200 * T + 20j * np.sin(4 * TAU * T))) == []


def test_only_a_scribble_over_ink_scratches_it_out():
    text = writing("wrong", 300 + 40j)
    board = board_of([box(0, 200 + 120j), *text, through(300j, 400 + 300j)])
    width = np.concatenate(text).real.max() - 290
    assert board.scratched(stroke(zigzag(295 + 10j, width + 42j, 12))) == [str(k + 1) for k in range(len(text))]
    assert board.scratched(stroke(zigzag(150 + 280j, 90 + 40j, 8))) == [str(len(text) + 1)]
    harmless = {
        "shading": zigzag(2 - 1j, 196 + 122j, 24),
        "mmm beside the ink": 215 + 75 * T + 1j * (100 - 16 * np.abs(np.sin(9 * np.pi * T))),
        "ringing a word": 340 + 30j + 70 * np.cos(3 * TAU * T) + 35j * np.sin(3 * TAU * T),
        "a line through it": through(280 + 32j, 420 + 32j),
    }
    assert {name: board.scratched(stroke(z)) for name, z in harmless.items()} == {name: [] for name in harmless}
