from functools import cache
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from pensrv_protocol.ink import Labelled, Sketch, Stroke
from pensrv_protocol.results import Interpretation, Shape
from pensrv_recognizer.board import Board, Claim
from pensrv_recognizer.kernels.diagrams.choice import choose
from pensrv_recognizer.symbols.calibration import Calibration
from pensrv_recognizer.symbols.domain import SHIPPED, load, save
from pensrv_recognizer.symbols.scoring import Score
from pensrv_recognizer.training.composers import compose
from pensrv_recognizer.training.domains.recipe import symbols_of, train

NAMES = ("circuit", "logic", "flowchart")


def shipped(name):
    return load(SHIPPED / f"{name}.npz")


@cache
def diagrams(name):
    return list(compose(name, 12, seed=77))


def figures(domain, sketches):
    score = Score(domain.vocabulary.loose)
    for sketch in sketches:
        score.add(sketch, symbols_of(sketch, domain))
    return score.figures()


def settled(board):
    for _ in board.settle():
        pass


def resistor(x=0.0, y=0.0):
    """A wire, a zigzag and a wire in one stroke. The zigzag is points 20 to 90."""
    corners = [(0, 0), (50, 0), (100, 0), (106, -14), (118, 14), (130, -14), (142, 14), (154, -14), (166, 14)]
    xs, ys = zip(*corners, (172, 0), (220, 0), (270, 0))
    at = np.arange(111) / 10
    return Stroke((np.interp(at, range(12), xs) + x).tolist(), (np.interp(at, range(12), ys) + y).tolist())


def labels(symbols):
    return [symbol.interpretations[0].label for symbol in sorted(symbols, key=lambda symbol: symbol.spans[0][1])]


@pytest.mark.parametrize("name", NAMES)
def test_shipped_domains_read_new_diagrams(name):
    assert min(figures(shipped(name), diagrams(name)).values()) > 0.85


def test_one_stroke_may_hold_several_symbols():
    symbols = symbols_of(Sketch([resistor()]), shipped("circuit"))
    assert labels(symbols) == ["wire", "resistor", "wire"]
    [(_, first, last)] = next(each.spans for each in symbols if each.interpretations[0].label == "resistor")
    assert abs(first - 20) <= 11 and abs(last - 90) <= 11


@pytest.mark.parametrize("zoom", [0.01, 40])
def test_symbols_follow_the_hand_at_any_zoom(zoom):
    stroke = resistor()
    zoomed = Stroke([x / zoom for x in stroke.x], [y / zoom for y in stroke.y], zoom=zoom)
    assert labels(symbols_of(Sketch([zoomed]), shipped("circuit"))) == ["wire", "resistor", "wire"]


def test_a_symbol_may_be_finished_after_others():
    late = []
    for sketch in diagrams("logic"):
        lasts = [each.strokes[-1] for each in sketch.objects if len(each.strokes) > 1 and each.label != "text"]
        order = sorted(range(len(sketch.strokes)), key=lambda index: index + 3.5 * (index in lasts))
        objects = [
            replace(
                each,
                strokes=[order.index(index) for index in each.strokes],
                spans=[(order.index(index), first, last) for index, first, last in each.spans],
            )
            for each in sketch.objects
        ]
        late.append(Sketch([sketch.strokes[index] for index in order], objects=objects))
    assert figures(shipped("logic"), late)["symbol recall"] > 0.8


def test_far_symbols_are_not_read_again():
    board = Board()
    board.use(shipped("circuit"))
    for order in range(6):
        board.put(str(order), resistor(y=400.0 * order), order)
        settled(board)
        changed, gone = board.symbol_changes()
        assert {stroke for symbol in changed for stroke in symbol.strokes} == {str(order)} and not gone


@pytest.mark.parametrize(("name", "seed"), [(name, seed) for name in NAMES for seed in range(4)])
def test_through_any_edits_each_point_is_in_one_symbol_and_the_changes_add_up(name, seed):
    def play():
        dice, board, mirror, present = Random(seed), Board(), {}, {}
        odd = [Stroke([5.0], [5.0]), Stroke([1.0] * 9, [2.0] * 9), Stroke([-1e9, 1e9], [0.0, 1.0])]
        strokes = diagrams(name)[seed].strokes + odd
        board.use(shipped(name))
        for _ in range(120):
            order = dice.randrange(len(strokes))
            if str(order) in present and dice.random() < 0.6:
                board.remove(str(order))
                del present[str(order)]
            else:
                count = present[str(order)] = len(strokes[order].x)
                claim = Claim(dice.choice("ab"), "wire", *sorted(dice.choices(range(count), k=2)))
                board.put(str(order), strokes[order], order, None, (claim,) * (dice.random() < 0.15))
            if dice.random() < 0.04:
                board.use(shipped(dice.choice(NAMES)))
            if dice.random() < 0.3:
                continue
            settled(board)
            changed, gone = board.symbol_changes()
            mirror = {id: each for id, each in mirror.items() if id not in gone} | {each.id: each for each in changed}
            assert mirror == board.symbols
            owned = [(id, k) for each in mirror.values() for id, a, b in each.spans for k in range(a, b + 1)]
            assert sorted(owned) == sorted((id, k) for id, count in present.items() for k in range(count))
            for symbol in changed:
                confidences = [each.confidence for each in symbol.interpretations]
                assert confidences == sorted(confidences, reverse=True) and sum(confidences) <= 1
        return mirror

    assert play() == play()


def test_the_best_choice_need_not_hold_the_best_candidate():
    chosen, margins = choose(np.array([0b0110, 0b0011, 0b1100, 0b10000]), np.array([5.0, 4.0, 3.0, -1.0]))
    assert chosen.tolist() == [0, 1, 1, 0]
    assert margins[1] > 0


def test_calibration_lowers_chances_that_were_too_high():
    calibration = Calibration.of([(0.99, index % 5 > 0) for index in range(500)])
    best, other = calibration.ranked([(0.99, "and"), (0.01, "or")])
    assert best.confidence == pytest.approx(0.8, abs=0.03) and 0.1 < other.confidence <= 1 - best.confidence


def test_a_symbol_needs_most_of_the_true_ink_to_count():
    line = Stroke([float(x) for x in range(11)], [0.0] * 11)
    sketch = Sketch([line, line], objects=[Labelled([0], "diode"), Labelled([1], "diode")])
    score = Score(["wire"])
    found = [Shape(id, [id], [Interpretation("diode", 1)], spans=[(id, 0, last)]) for id, last in (("0", 8), ("1", 6))]
    assert score.add(sketch, found) == {"0": True, "1": False}
    expected = {"ink right": 0.7, "strokes right": 1, "symbol recall": 0.5, "symbol precision": 0.5}
    assert score.figures() == pytest.approx(expected, abs=0.01)


def test_a_trained_domain_reads_new_diagrams_and_survives_its_file(tmp_path):
    trained = train(list(compose("flowchart", 16)), effort=0.02)
    save(trained.domain, tmp_path / "chart.npz")
    assert list(trained.scores) == ["other sketches"]
    found = figures(load(tmp_path / "chart.npz"), diagrams("flowchart"))
    assert found == figures(trained.domain, diagrams("flowchart")) and found["symbol recall"] > 0.7


def test_lone_marks_are_enough_to_learn_from():
    marks = [Sketch([Stroke([0.0, 30.0], [0.0, y])], objects=[Labelled([0], "dash")]) for y in (0.0, 2.0)]
    assert labels(symbols_of(marks[0], train(marks, effort=0.001).domain)) == ["dash"]
