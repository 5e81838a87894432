"""A board's shapes depend on the ink that is there, and on nothing else."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_ink import box_sides, settle, shaken, stroke, through

from pensrv_recognizer.board import Board, Pin
from pensrv_recognizer.boards.index import Index
from pensrv_recognizer.boards.partition import best_partition
from pensrv_recognizer.teaching.profile import Example, Profile
from pensrv_recognizer.training.diagrams import diagram
from pensrv_recognizer.training.hand import Dice
from pensrv_recognizer.training.lettering import Writer
from pensrv_recognizer.training.page import Page, Stock

seeds = st.integers(0, 10**6)


def page(seed):
    drawn = Page(Stock(Writer([]), []), Dice(seed))
    diagram(drawn)
    return [z for thing in drawn.things for z in thing.strokes][:90]


def fresh(state, profile=None, labels=None):
    board = Board(labels)
    board.adapt(profile)
    for id, entry in sorted(state.items(), key=lambda item: item[1][1]):
        board.put(id, *entry)
    return settle(board).shapes


def edit_at_random(paths, dice, edits, taught=False):
    """Draw, erase, restore, move, pin and teach, checking that the reported changes add up to a fresh reading."""
    board, state, mirror, profile, labels = Board(), {}, {}, Profile(), None

    def teach():
        nonlocal labels
        start, label = dice.randrange(len(paths)), dice.choice(("mine", "yours", "arrow", "dot", "text"))
        ink = [stroke(shaken(z)) for z in paths[start : start + dice.choice((1, 1, 2, 3))]]
        profile.add(Example(str(dice.randrange(12)), label, ink, corrected=dice.chance(0.5)))
        if dice.chance(0.2):
            profile.remove(dice.choice(sorted(profile.examples)))
        if dice.chance(0.15):
            board.limit(labels := dice.choice((None, ("mine", "text", "line"))))
        board.adapt(profile)

    def put(order, offset=0, pin=None):
        state[str(order)] = stroke(paths[order] + offset), order, pin
        board.put(str(order), *state[str(order)])

    def report():
        changed, removed = settle(board).changes()
        assert all(mirror.get(shape.id) != shape for shape in changed)
        mirror.update({shape.id: shape for shape in changed})
        for id in removed:
            del mirror[id]

    for order in range(len(paths)):
        put(order)
        if taught and (order < 5 or dice.chance(0.05)):
            teach()
        report()
    for _ in range(edits):
        start, kind = dice.randrange(len(paths)), dice.choice(("erase", "erase", "restore", "move", "pin"))
        offset, pin = dice.offset(40), Pin(str(start), dice.choice(("text", "arrow", "circle")))
        for order in range(start, min(start + dice.choice((1, 1, 4)), len(paths))):
            if kind != "erase":
                put(order, offset if kind == "move" else 0, pin if kind == "pin" else None)
            elif state.pop(str(order), None):
                board.remove(str(order))
        if taught and dice.chance(0.2):
            teach()
        report()
    assert sorted(id for shape in mirror.values() for id in shape.strokes) == sorted(state)
    assert mirror == board.shapes == fresh(state, profile, labels)
    board.adapt(None)
    report()
    assert mirror == fresh(state, None, labels)


@pytest.mark.parametrize("taught", [False, True])
@settings(max_examples=30)
@given(seeds, st.integers(0, 25))
def test_edits_give_exactly_what_drawing_the_result_gives(taught, seed, edits):
    edit_at_random(page(seed), Dice(seed), edits, taught)


@pytest.mark.parametrize("crowd", ["heap", "grid", "boxes", "dashes"])
@pytest.mark.parametrize("taught", [False, True])
def test_the_same_holds_in_crowds_that_exceed_every_limit(crowd, taught):
    dice = Dice(crowd)
    cells = [complex(x, y) * 40 for y in range(9) for x in range(9)]
    paths = {
        "heap": [through(dice.offset(20), dice.offset(20), dice.offset(20)) for _ in range(250)],
        "grid": [through(cell, cell + side) + dice.offset(1) for cell in cells for side in (40, 40j)],
        "boxes": [z + dice.offset(1) for cell in cells[:45] for z in box_sides(2 * cell, 80 + 80j)],
        "dashes": [through(30 * k, 30 * k + 18) + dice.offset(0.5) for k in range(130)],
    }[crowd]
    edit_at_random(paths, dice, 25, taught)


@settings(max_examples=15)
@given(seeds)
def test_two_pens_far_apart_get_what_each_gets_alone(seed):
    pens = [
        {f"{pen}.{k}": (stroke(z + 5000 * pen), 2 * k + pen, None) for k, z in enumerate(page(seed + pen))}
        for pen in (0, 1)
    ]
    assert fresh(pens[0] | pens[1]) == fresh(pens[0]) | fresh(pens[1])


def test_a_pen_up_reports_nothing_far_away():
    board, paths = Board(), page(4)
    for order, z in enumerate(paths):
        board.put(str(order), stroke(z), order)
    settle(board).changes()
    board.put("far", stroke(through(3000, 3200)), len(paths))
    changed, removed = settle(board).changes()
    assert ([shape.strokes for shape in changed], removed) == ([["far"]], [])


def test_the_partition_is_the_best_and_not_the_greedy_one():
    chosen = dict(best_partition(4, [(0b0110, 3.0), (0b0011, 2.0), (0b1100, 2.0)]))
    weights = 1 + math.exp(3) + 2 * math.exp(2) + math.exp(4)
    assert chosen == pytest.approx(dict.fromkeys((0b0011, 0b1100), (math.exp(2) + math.exp(4)) / weights))


@given(st.dictionaries(st.integers(3, 63).filter(lambda mask: mask.bit_count() > 1), st.floats(-3, 9), max_size=7))
def test_the_partition_matches_a_search_of_all(gains):
    subsets = (masks for count in range(4) for masks in combinations(gains, count))
    best = max(
        sum(map(gains.get, masks)) for masks in subsets if sum(masks).bit_count() == sum(map(int.bit_count, masks))
    )
    chosen = [mask for mask, _ in best_partition(6, list(gains.items()))]
    assert sum(chosen) == 63
    assert sum(gains.get(mask, 0) for mask in chosen) == pytest.approx(best)


@settings(max_examples=20)
@given(seeds)
def test_the_index_finds_what_a_scan_finds(seed):
    dice, index, boxes = Dice(seed), Index(), {}
    for key in range(300):
        low = dice.offset(300)
        box = low, low + complex(dice.spread(1, 300), dice.spread(1, 300))
        boxes[index.add(key, box, key)] = key, box
        if dice.chance(0.3):
            index.remove(row := dice.choice(list(boxes)))
            del boxes[row]
    overlap = np.array(
        [[(b + 50 + 50j).real, (b + 50 + 50j).imag, 90 - a.real, 90 - a.imag] for _, (a, b) in boxes.values()]
    )
    expected = sorted((key for (key, _), hit in zip(boxes.values(), overlap.min(1) >= 0) if hit), reverse=True)
    assert sorted(index.find((-50 - 50j, 90 + 90j)), reverse=True) == expected
    assert index.find((-50 - 50j, 90 + 90j), below=200, most=5) == [key for key in expected if key < 200][:5]
