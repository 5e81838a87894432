"""`pensrv.recognize`."""

import json

import numpy as np
import pytest
from kit import owned, ring

import pensrv


def test_the_result_is_plain_data_in_drawing_order():
    result = pensrv.recognize([ring(300 * number) for number in range(12)])
    assert json.loads(json.dumps(result)) == result
    assert result["symbols"] == []
    firsts = [int(shape["strokes"][0]) for shape in result["shapes"]]
    assert firsts == sorted(firsts)
    assert owned(result["shapes"]) == sorted(map(str, range(12)))
    assert pensrv.recognize([]) == {"shapes": [], "symbols": []}


def test_every_form_of_a_stroke_reads_alike():
    x, y, t = ring()["x"], ring()["y"], range(40)
    forms = [
        {"x": tuple(x), "y": tuple(y), "t": None, "colour": "red"},
        {"x": np.array(x), "y": list(np.array(y)), "t": np.arange(40)},
        list(zip(x, y)),
        tuple(zip(x, y, t)),
        np.column_stack([x, y, t, np.ones(40)]),
    ]
    expected = pensrv.recognize([ring()])
    assert [pensrv.recognize([form]) for form in forms] == [expected] * len(forms)
    assert pensrv.recognize(np.array([forms[2]])) == expected


@pytest.mark.parametrize(
    ("strokes", "cause"),
    [
        (None, "list of strokes"),
        (ring(), "list of strokes"),
        ([ring(), {"x": [], "y": []}], "stroke 1: .*length >= 1"),
        ([[]], "one or more points"),
        ([[(1, 2), (3, 4, 5)]], "one or more points"),
        ([(1, 2), (3, 4)], "stroke 0: Expected `array`"),
        ([{"x": [1, 2], "y": [1]}], "`x` has 2 values but `y` has 1"),
        ([np.array([[np.nan, 1]])], r"x\[0\]"),
        ([object()], "cannot be read as ink"),
    ],
)
def test_bad_strokes_are_named(strokes, cause):
    with pytest.raises(ValueError, match=cause):
        pensrv.recognize(strokes)


def test_labels_limit_the_answers():
    [shape] = pensrv.recognize([ring()], labels={"line"})["shapes"]
    assert {each["label"] for each in shape["interpretations"]} <= {"line", "unknown"}
    with pytest.raises(ValueError, match="no label 'banana'"):
        pensrv.recognize([], labels=["banana"])
