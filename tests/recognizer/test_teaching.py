"""Taught symbols and corrected habits, on a board."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_ink import (
    FIGURES,
    TAU,
    T,
    arrow,
    bend,
    box,
    box_sides,
    reading,
    ring,
    settle,
    shaken,
    stroke,
    through,
    writing,
)

from pensrv_recognizer.board import Board, Pin
from pensrv_recognizer.teaching.profile import Example, Profile
from pensrv_recognizer.training.hand import Dice

HEART = 64 * np.sin(TAU * T) ** 3 - 4j * sum(k * np.cos(n * TAU * T) for n, k in enumerate((13, -5, -2, -1), 1))
SYMBOLS = {
    "heart": [HEART],
    "asterisk": [through(-60 * way, 60 * way) for way in np.exp(1j * TAU * np.arange(3) / 6)],
    "bang": [through(-60j, 25j), through(55j, 1 + 56j)],
    "null": [ring(0, 45), through(60 - 60j, -60 + 60j)],
    "tee": [through(-50 - 50j, 50 - 50j), through(-50j, 50j)],
    "beam": [through(-50 - 50j, 50 - 50j), through(-50j, 50j), through(-50 + 50j, 50 + 50j)],
    "smile": [through(-30 - 40j, -30 - 15j), through(30 - 40j, 30 - 15j), bend(0, 60, 0.4, 2.3)],
}
TICK = through(0, 3 + 4j, 10 - 6j, step=1)
DIAGRAM = [box(0, 200 + 100j), *arrow(205 + 50j, 395 + 50j), ring(460 + 50j, 60), *writing("hello", 40 + 60j)]


def profile_of(symbols, corrected=False):
    profile = Profile()
    for label, paths in symbols.items():
        profile.add(Example(label, label, [stroke(shaken(z, 99)) for z in paths], corrected))
    return profile


def board_of(paths, profile, labels=None, zoom=1.0):
    board = Board(labels)
    board.adapt(profile)
    for order, z in enumerate(paths):
        board.put(str(order), stroke(shaken(z, order) / zoom, zoom), order)
        settle(board)
    return board


def ranked(paths, profile, **options):
    [shape] = board_of(paths, profile, **options).shapes.values()
    return shape.interpretations


@pytest.mark.parametrize("label", SYMBOLS)
@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_one_example_serves_for_any_order_direction_count_and_size(label, seed):
    dice, (first, *rest) = Dice(seed), SYMBOLS[label]
    pieces = [*np.array_split(first, dice.choice((1, 2, 3))), *rest]
    dice.shuffle(pieces)
    factor = dice.spread(0.5, 2.5) * np.exp(1j * dice.uniform(-0.1, 0.1))
    found = ranked([z[:: dice.choice((1, -1))] * factor for z in pieces], profile_of(SYMBOLS), zoom=dice.choice((1, 4)))
    assert (found[0].label, found[0].taught, found[0].path) == (label, True, None)
    assert found[0].confidence > 0.5 and sum(each.confidence for each in found) <= 1


@pytest.mark.parametrize("label", SYMBOLS)
def test_a_symbol_is_found_beside_a_diagram_which_stays_as_it_was(label):
    paths = [*DIAGRAM, *(0.7 * z + 100 + 170j for z in SYMBOLS[label])]
    own = tuple(range(len(DIAGRAM), len(paths)))
    assert reading(board_of(paths, profile_of(SYMBOLS))) == reading(board_of(DIAGRAM, None)) | {own: label}


@pytest.mark.parametrize("label", ["heart", "null"])
@pytest.mark.parametrize("wire", [[through(0, 45)], arrow(150, 0)], ids=["line", "arrow"])
def test_a_symbol_does_not_swallow_what_runs_into_it(label, wire):
    ink = np.concatenate(SYMBOLS[label])
    paths = [*SYMBOLS[label], *(z + ink[(ink.real - abs(ink.imag)).argmax()] + 4 for z in wire)]
    assert reading(board_of(paths, profile_of(SYMBOLS)))[tuple(range(len(SYMBOLS[label])))] == label


def test_a_large_symbol_may_end_far_from_the_stroke_before():
    upper, lower = np.array_split(SYMBOLS["bang"][0], 2)
    assert ranked([2.4 * z for z in (lower, SYMBOLS["bang"][1], upper)], profile_of(SYMBOLS))[0].label == "bang"


def test_symbols_in_a_row_stay_apart():
    paths = [0.6 * z + 90 * place for place, own in enumerate(SYMBOLS.values()) for z in own]
    assert [label for _, label in sorted(reading(board_of(paths, profile_of(SYMBOLS))).items())] == list(SYMBOLS)


def test_a_loose_copy_is_doubted_more_among_few_symbols_and_against_steady_examples():
    def chance(profile):
        return sum(each.confidence for each in ranked([HEART * np.exp(0.45j)], profile) if each.label == "heart")

    def hearts(*turns):
        profile = Profile()
        for turn in turns:
            profile.add(Example(str(turn), "heart", [stroke(HEART * np.exp(1j * turn))]))
        return profile

    assert chance(profile_of({"heart": [HEART]})) < chance(profile_of(SYMBOLS))
    assert chance(hearts(0, -0.01, -0.02)) < chance(hearts(0))


def test_built_in_shapes_keep_their_names_unless_they_are_what_was_taught():
    profile = profile_of(SYMBOLS)
    assert [ranked([z], profile)[0].label for z in FIGURES.values()] == [
        ranked([z], None)[0].label for z in FIGURES.values()
    ]
    profile = profile_of({"crate": [box(0, 100 + 70j)]})
    for paths in ([box(0, 200 + 130j)], box_sides(0, 200 + 130j)):
        assert ranked(paths, profile)[0].label == "crate"
    taught, built_in, *_ = ranked([box(0, 200 + 100j)], profile)
    assert built_in.label == "rectangle" and built_in.path
    assert taught.geometry["box"] == pytest.approx([0, 0, 200, 100], abs=4)


def test_a_label_that_is_off_takes_nothing():
    profile = profile_of(SYMBOLS)
    assert ranked(SYMBOLS["null"], profile, labels=["null"])[0].label == "null"
    assert reading(board_of(SYMBOLS["null"], profile, ["circle", "line", "heart"])) == {(0,): "circle", (1,): "line"}


def test_a_preview_knows_taught_symbols():
    board = board_of([], profile_of(SYMBOLS))
    assert [board.guess(stroke(z))[0].label for z in (HEART * 1.5, ring(0, 70))] == ["heart", "circle"]


def test_a_pinned_stroke_is_in_no_match():
    board = board_of(SYMBOLS["null"], profile_of(SYMBOLS))
    board.put("1", stroke(SYMBOLS["null"][1]), 1, Pin("key", "bang"))
    assert reading(settle(board)) == {(0,): "circle", (1,): "bang"}


def test_a_tick_corrected_to_a_dot_is_one_from_then_on_but_a_large_one_is_not():
    profile = profile_of({"dot": [TICK]}, corrected=True)
    assert ranked([TICK * 1.2], None)[0].label != "dot"
    dot = ranked([TICK * 1.2], profile)[0]
    assert (dot.label, dot.taught, "radius" in dot.geometry) == ("dot", False, True)
    assert reading(board_of([*DIAGRAM, TICK + 460 + 80j], profile))[len(DIAGRAM),] == "dot"
    assert ranked([TICK * 12], profile)[0].label == ranked([TICK * 12], None)[0].label


def test_a_tick_taught_as_a_dot_leaves_large_ticks_alone_too():
    profile = profile_of({"dot": [TICK]})
    assert [ranked([TICK * size], profile)[0].label == "dot" for size in (1.5, 12)] == [True, False]


def test_a_corrected_arrow_may_point_any_way():
    paths = [through(0, 150), ring(160, 10)]
    turned = [z * 1.1j for z in paths]
    assert reading(board_of(turned, None)) != {(0, 1): "arrow"}
    assert reading(board_of(turned, profile_of({"arrow": paths}, corrected=True))) == {(0, 1): "arrow"}


def test_one_slip_of_a_correction_does_not_spoil_a_diagram():
    profile = profile_of({"ellipse": [box(0, 190 + 110j)], "rectangle": arrow(0, 170)}, corrected=True)
    assert reading(board_of(DIAGRAM, profile)) == reading(board_of(DIAGRAM, None))


def test_a_board_follows_its_profile_only_at_adapt_and_an_unchanged_one_costs_no_step():
    profile = profile_of(SYMBOLS)
    board = board_of([HEART], profile)
    board.adapt(profile)
    assert not list(board.settle())
    profile.remove("heart")
    board.put("1", stroke(HEART + 900), 1)
    assert list(reading(settle(board)).values()) == ["heart", "heart"]
    board.adapt(profile)
    assert "heart" not in reading(settle(board)).values()


def test_teaching_leaves_the_evidence_for_symbols_alone():
    def evidence(profile):
        marks = board_of([*DIAGRAM, *(z + 300j for z in box_sides(0, 90 + 60j))], profile).marks.values()
        return [(mark.text, mark.group and [each.id for each in mark.group.marks]) for mark in marks]

    assert evidence(profile_of({"crate": [box(0, 100 + 70j)], "bar": [through(0, 90)]})) == evidence(None)


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("label", ["mine", "arrow", "star", "complex"])
def test_degenerate_ink_can_be_taught_and_drawn(label, corrected):
    for paths in ([[5]], [[5, 5]] * 3, [[0, 1e-9]], [[0, 1e7], [1e7j]], [[0, 50j]] * 24):
        profile, board = Profile(), Board()
        profile.add(Example("a", label, [stroke(np.array(z)) for z in paths], corrected))
        board.adapt(profile)
        for order, z in enumerate(paths):
            board.put(str(order), stroke(np.array(z)), order)
        shapes = settle(board).shapes.values()
        assert sum(len(shape.strokes) for shape in shapes) == len(paths)
        assert all(0 <= each.confidence <= 1 for shape in shapes for each in shape.interpretations)
