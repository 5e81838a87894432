"""Single strokes: labels, fits, and the habits that break other recognizers."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_ink import FIGURES, TAU, T, bend, best, board_of, box, points, regular, ring, shaken, stray, stroke, through

from pensrv_protocol.results import SHAPE_LABELS
from pensrv_recognizer.board import Board, Pin, read_alone
from pensrv_recognizer.training.figures import drawn
from pensrv_recognizer.training.hand import Dice, Hand

CLOSED = ("triangle", "rectangle", "diamond", "polygon", "star", "circle", "ellipse")
each_label = pytest.mark.parametrize("label", SHAPE_LABELS)


@each_label
def test_each_label_is_read_and_fitted_near_its_ink(label):
    for seed, way in enumerate((1, -1)):
        z = shaken(FIGURES[label][::way], seed, 0.3) + 500 - 70j
        found = best(z)
        assert found.label == label
        assert stray(found.path, z) < (0.36 if label == "dot" else 0.1)


@pytest.mark.parametrize("label", sorted(set(SHAPE_LABELS) - {"dot", "diamond"}))
def test_size_and_angle_do_not_matter(label):
    assert {best(shaken(FIGURES[label]) * pose).label for pose in (0.6j, -1, 2 + 1j, 25)} == {label}


@each_label
def test_exact_ink_is_read_too(label):
    assert best(FIGURES[label]).label == label


@pytest.mark.parametrize("way", [1, -1, 1j, -1j, 1 + 1j, 1 - 1j])
def test_an_exactly_straight_line_is_a_line(way):
    assert {best(np.linspace(0, size, count) * way).label for size in (30, 120, 480) for count in (2, 11, 97)} == {
        "line"
    }


def test_a_noisy_sensor_does_not_make_a_line_a_wave_or_an_arrow():
    random = np.random.default_rng(0)
    cases = [(60, 4, 0.1), (60, 4, 0.5), (120, 2, 1), (120, 4, 1.5), (300, 5, 2)] * 10
    lines = [
        (z := through(0, size, step=step)) + random.normal(0, sigma, 2 * len(z)).view(complex)
        for size, step, sigma in cases
    ]
    assert sum(best(z).label == "line" for z in lines) >= 46


@pytest.mark.parametrize("label", CLOSED)
def test_a_closed_shape_may_start_anywhere_and_be_overtraced(label):
    z = np.roll(FIGURES[label], len(FIGURES[label]) // 7)
    for ink in (z, np.concatenate([z, z * 1.02 + 1])):
        found = best(shaken(ink))
        assert found.label == label
        assert stray(found.path, ink) < 0.08


@each_label
def test_a_trembling_hold_changes_nothing(label):
    z, random = shaken(FIGURES[label]), np.random.default_rng(1)
    assert (
        best(np.append(z, z[-1] + random.normal(0, 0.7 if label == "dot" else 1.8, 400).view(complex))).label == label
    )


@pytest.mark.parametrize("label", ["line", "polyline", "arc", "rectangle", "circle"])
def test_hooks_are_ignored(label):
    z = shaken(FIGURES[label])
    assert best(np.concatenate([z[0] + np.array([6j, 3j]), z, z[-1] - np.array([2 + 2j, 4 + 5j])])).label == label


@pytest.mark.parametrize("label", ["line", "polyline", "arc", "curve", "wave", "helix", "spiral", "gull"])
def test_open_shapes_keep_their_drawn_ends(label):
    z = shaken(FIGURES[label])
    numbers = [float(text) for text in re.findall(r"-?[\d.]+", best(z).path)]
    assert complex(*numbers[:2]) == pytest.approx(z[0], abs=0.02)
    assert complex(*numbers[-2:]) == pytest.approx(z[-1], abs=0.02)


@pytest.mark.parametrize("size", [400 + 30j, 240 + 60j])
def test_a_thin_box_is_a_rectangle(size):
    z = shaken(box(0, size))
    assert best(z).label == "rectangle"
    assert stray(best(z).path, z) < 0.02


def test_sampling_rate_hardly_moves_the_corners():
    z = shaken(box(0, 200 + 120j, step=2))
    fast, slow = best(z), best(z[::4])
    assert fast.label == slow.label == "rectangle"
    assert np.abs(points(fast.geometry) - points(slow.geometry)).max() < 2


def test_a_small_circle_under_zoom_is_no_dot():
    z = ring(1000 + 1000j, 2)
    assert best(z).label == "dot"
    assert best(z, zoom=20).label == "circle"
    assert best(z, zoom=20).geometry["radius"] == pytest.approx(2, abs=0.05)


def test_a_cursive_word_is_text():
    words = [drawn("text", Hand.random(Dice(seed), 0.7), 150) for seed in range(20)]
    flat = [150 * z.real / np.ptp(z.real) + 16j * z.imag / np.ptp(z.imag) for z in words]
    assert sum(best(z).label == "text" for z in flat) >= 19
    assert all(best(z).path is None for z in flat if best(z).label == "text")


def test_a_bowed_line_keeps_its_ends():
    found = best(300 * T + 9j * np.sin(np.pi * T))
    assert (found.label, found.geometry) == ("line", {"points": [[0, 0], [300, 0]]})


def test_a_shaft_with_one_barb_is_an_arrow():
    found = best(shaken(through(0, 200, 172 - 17j)))
    assert (found.label, found.geometry["heads"]) == ("arrow", 1)
    assert points(found.geometry) == pytest.approx([0, 200], abs=4)


@pytest.mark.parametrize(
    ("z", "label", "kind", "corners"),
    [
        (regular(5), "polygon", "pentagon", 5),
        (regular(6), "polygon", "hexagon", 6),
        (through(50, 250, 200 + 90j, 90j, 50), "polygon", "parallelogram", 4),
        (through(60, 180, 240 + 90j, 90j, 60), "polygon", "trapezoid", 4),
        (through(0, 80, 80 + 90j, 190 + 90j, 190 + 170j, 170j, 0), "polygon", "hexagon", 6),
        (through(0, 160, 110j, 0), "triangle", "right", 3),
        (box(0, 120 + 120j), "rectangle", "square", 4),
    ],
)
def test_kinds(z, label, kind, corners):
    found = best(shaken(z))
    assert (found.label, found.geometry["kind"], len(found.geometry["points"])) == (label, kind, corners)
    assert stray(found.path, z) < 0.04


def test_a_tilted_box_stays_tilted_and_a_square_on_its_corner_is_a_diamond():
    found = best(shaken(box(0, 200 + 110j)) * np.exp(0.35j))
    assert found.label == "rectangle"
    assert np.angle(np.diff(points(found.geometry))[0]) == pytest.approx(0.35, abs=0.02)
    assert best(shaken(box(0, 120 + 120j)) * np.exp(1j * TAU / 8)).label == "diamond"


def test_three_sides_of_a_box_stay_open():
    found = best(shaken(through(0, 120j, 160 + 120j, 160)))
    assert (found.label, len(found.geometry["points"])) == ("polyline", 4)
    assert "Z" not in found.path


@pytest.mark.parametrize(
    ("pieces", "labels"),
    [
        ([through(-170, -60), bend(0, 60, np.pi, np.pi), through(60, 170)], ["line", "arc", "line"]),
        ([through(-60 + 130j, -60), bend(0, 60, np.pi, np.pi), through(60, 60 + 130j)], ["line", "arc", "line"]),
        ([through(200, 50), bend(0, 50, 0, TAU)], ["line", "circle"]),
    ],
)
def test_a_complex_stroke_is_split_into_its_parts(pieces, labels):
    found, ends = best(shaken(np.concatenate(pieces))), np.cumsum([len(piece) for piece in pieces])
    assert [part["label"] for part in found.geometry["parts"]] == labels
    assert [part["range"][1] for part in found.geometry["parts"]] == pytest.approx(ends, abs=7)


def test_a_scrawl_is_no_shape():
    random = np.random.default_rng(3)
    scrawls = [
        np.convolve(np.repeat(random.normal(0, 60, 28).view(complex), 20), np.ones(25) / 25, "valid") for _ in range(20)
    ]
    assert sum(best(z).label == "unknown" for z in scrawls) >= 17


def test_a_label_that_is_off_gives_way_to_a_broader_one_or_to_unknown():
    assert best(ring(0, 80), labels=["ellipse", "line"]).label == "ellipse"
    assert best(regular(3), labels=["polygon"]).label == "polygon"
    assert best(regular(3), labels=["circle"]).label == "unknown"


@each_label
def test_a_stroke_alone_reads_as_on_a_board(label):
    assert [read_alone(stroke(shaken(FIGURES[label])))] == list(board_of([FIGURES[label]]).shapes.values())


coordinates = st.one_of(st.floats(-1e9, 1e9), st.floats(-300, 300), st.sampled_from([0.0, 1.0, 1e-300, 50.0]))
any_ink = st.lists(st.builds(complex, coordinates, coordinates), min_size=1, max_size=12)


@pytest.mark.filterwarnings("error")
@settings(max_examples=120)
@given(st.lists(any_ink, min_size=1, max_size=3), st.sampled_from([1.0, 1.0, 1e-6, 20.0, 1e6]))
def test_any_ink_has_a_finite_fit_as_every_label(paths, zoom):
    for label in (None, *SHAPE_LABELS):
        board = Board()
        for order, z in enumerate(paths):
            board.put(str(order), stroke(z, zoom), order, label and Pin("k", label))
        list(board.settle())
        for shape in board.shapes.values():
            confidences = [found.confidence for found in shape.interpretations]
            assert 1 <= len(confidences) <= 5
            assert confidences == sorted(confidences, reverse=True)
            assert 0 <= confidences[-1] <= sum(confidences) <= 1
            for found in shape.interpretations:
                json.dumps(found.geometry, allow_nan=False)
                assert found.label in ("text", "unknown") or re.fullmatch(r"M[MLCZ\d.e +-]+", found.path)
