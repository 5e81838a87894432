"""What symbols connect to."""

import random

import pytest
from pencil import Pencil
from schematics import circuit, flowchart, hopping, logic, right

from pensrv_recognizer.board import Board
from pensrv_recognizer.symbols.domain import BLANK, SHIPPED, load


def steady(*paths, **how):
    pencil = Pencil(0, slop=0.1, **how)
    for path in paths:
        pencil.stroke((pencil.new("wire"), path))
    return pencil


def links(pencil):
    """Pairs of the symbols' numbers. Each link is stated at both of its ends."""
    numbers = pencil.numbers(page := pencil.page())
    pairs = {(numbers[each.id], numbers[other]) for each in page.reading.symbols for other in each.connects or ()}
    assert pairs == {(b, a) for a, b in pairs}
    return {(a, b) for a, b in pairs if a < b}


@pytest.mark.parametrize("zoom", [1, 0.01, 50])
@pytest.mark.parametrize(
    ("path", "joined"),
    [
        pytest.param([-2j, 0], True, id="T"),
        pytest.param([-2j, -0.15j], True, id="short"),
        pytest.param([-2j, 0.12j], True, id="overshot"),
        pytest.param([2.1, 4], True, id="continued"),
        pytest.param([-2j, 0, 0.1 - 2j], True, id="there and back"),
        pytest.param([-2j, -0.6j], False, id="too short"),
        pytest.param([-2j, 2j], False, id="crossing"),
        pytest.param(hopping(-2j, 2j, [0]), False, id="hop"),
        pytest.param([-2 + 0.15j, 2 + 0.15j], False, id="alongside"),
    ],
)
def test_two_wires(path, joined, zoom):
    assert bool(links(steady([-2, 2], path, zoom=zoom))) == joined


def test_a_dot_joins_a_crossing():
    pencil = steady([-2, 2], [-2j, 2j])
    pencil.dot(0)
    assert links(pencil) == {(0, 2), (1, 2)}


def test_a_part_joins_what_ends_at_it_and_not_what_passes():
    pencil = steady([-2, -0.25], [0.12, 2], [-2 + 0.55j, 2 + 0.55j])
    pencil.symbol("capacitor", 0)
    assert links(pencil) == {(0, 3), (1, 3)}
    geometry = pencil.board().symbols["y3.0"].interpretations[0].geometry
    assert [each / abs(pencil.scale) for each in geometry["box"]] == pytest.approx([-0.12, -0.4, 0.12, 0.4], abs=0.03)
    assert [(id, round(x / abs(pencil.scale), 1)) for id, x, _ in geometry["contacts"]] == [
        ("y0.0", -0.1),
        ("y1.0", 0.1),
    ]


def test_parts_touch_each_other_and_a_rail_without_wires():
    pencil = steady([1.8 - 2j, 1.8 + 2j])
    pencil.symbol("resistor", 0), pencil.symbol("resistor", 1.2), pencil.symbol("resistor", 0.8j)
    assert links(pencil) == {(1, 2), (0, 2)}


def test_a_wire_is_its_corners():
    [wire] = steady([0, 2, 2 + 2j]).board().symbols.values()
    (a, b), (c, d), (e, f) = wire.interpretations[0].geometry["points"]
    assert (wire.interpretations[0].path, wire.connects) == (f"M{a} {b}L{c} {d}L{e} {f}", None)


def test_arrows_are_followed_into_one_another_and_words_label_what_they_are_by():
    for seed in range(8):
        arrows, words = flowchart(pencil := Pencil(seed, slop=0.5))
        numbers = pencil.numbers(page := pencil.page())
        assert {(numbers[each.from_], numbers[each.to]) for each in page.reading.symbols if each.to} == arrows
        assert {numbers[each.id]: numbers[each.of] for each in page.reading.symbols if each.of} == words


def test_the_last_bend_of_a_line_with_no_head_is_no_head():
    pencil = Pencil(0, slop=0.1)
    start, end = pencil.symbol("decision", 2j)[1][1], pencil.symbol("process", 0)[1][1]
    pencil.stroke((pencil.new("arrow"), [start, start + 1.5, end + 1.5, end]))
    numbers = pencil.numbers(page := pencil.page())
    assert [(numbers.get(each.from_), numbers.get(each.to)) for each in page.reading.symbols if each.to] == [(0, 1)]


@pytest.mark.parametrize("kind", [circuit, logic, flowchart])
def test_nets_come_out_right_from_a_sloppy_hand(kind):
    assert sum(right(kind, Pencil(seed, turned=kind is not flowchart)) for seed in range(30)) >= 28


@pytest.mark.parametrize(("kind", "size"), [(circuit, 75), (logic, 45), (flowchart, 100)])
def test_the_shipped_domains_give_whole_netlists(kind, size):
    domain = load(SHIPPED / f"{kind.__name__}.npz")
    assert sum(right(kind, Pencil(seed, size), domain) for seed in range(12)) >= 3


def heap(pencil):
    for _ in range(55):
        pencil.wire(pencil.dice.offset(0.3), pencil.dice.offset(0.3))


@pytest.mark.parametrize("kind", [circuit, logic, flowchart, heap])
@pytest.mark.parametrize("seed", range(2))
def test_links_depend_only_on_what_is_present_and_changes_tell_all(kind, seed):
    kind(pencil := Pencil(seed))
    chance, board, mirror = random.Random(seed), Board(), {}
    board.use(BLANK)
    orders = range(len(pencil.strokes))
    for order in (*chance.choices(orders, k=2 * len(orders)), None):
        if str(order) in board.marks:
            board.remove(str(order))
            wanted = []
        else:
            wanted = [each for each in orders if str(each) not in board.marks] if order is None else [order]
        for each in wanted:
            board.put(str(each), pencil.strokes[each], each, claims=pencil.claims[each])
        list(board.settle())
        changed, gone = board.symbol_changes()
        mirror = {id: each for id, each in mirror.items() if id not in gone} | {each.id: each for each in changed}
        assert all(other in mirror for each in mirror.values() for other in each.connects or ())
    assert mirror == pencil.board().symbols


def test_more_ink_on_a_heap_changes_nothing_below_it():
    pencil = steady(*[[0, 2]] * 60)
    assert max(len(each.connects or ()) for each in pencil.board().symbols.values()) < 40
