"""Composed diagrams."""

import msgspec
import numpy as np
import pytest

from pensrv_protocol.ink import Sketch
from pensrv_recognizer.training.composers import COMPOSERS, compose

LABELS = {
    "circuit": "wire resistor capacitor battery ground diode bjt jfet voltage_source current_source ac_source",
    "logic": "wire text and or not nand nor xor xnor bubble",
    "flowchart": "text arrow process decision data terminator connection",
}


@pytest.mark.parametrize("name", COMPOSERS)
def test_every_point_has_one_label_and_every_label_is_drawn(name):
    sketches = msgspec.json.decode(msgspec.json.encode(list(compose(name, 40))), type=list[Sketch])
    assert {thing.label for sketch in sketches for thing in sketch.objects} == set(LABELS[name].split())
    for sketch in sketches:
        owners = [np.zeros(len(stroke.x)) for stroke in sketch.strokes]
        for thing in sketch.objects:
            for stroke, first, last in thing.ranges(sketch.strokes):
                assert stroke in thing.strokes
                owners[stroke][first : last + 1] += 1
        assert (np.concatenate(owners) == 1).all()


@pytest.mark.parametrize("name", COMPOSERS)
def test_a_seed_gives_the_same_diagrams(name):
    assert list(compose(name, 2, seed=1)) == list(compose(name, 2, seed=1)) != list(compose(name, 2, seed=2))


def test_a_stroke_may_run_from_a_wire_through_a_resistor():
    assert any(each.label == "resistor" and each.spans for sketch in compose("circuit", 10) for each in sketch.objects)


def test_arrows_reach_what_they_name():
    def ink(sketch, thing):
        return np.concatenate(
            [np.add(s.x, np.multiply(s.y, 1j)) for s in map(sketch.strokes.__getitem__, thing.strokes)]
        )

    gaps = [
        np.abs(ink(sketch, arrow)[:, None] - ink(sketch, sketch.objects[end])).min()
        for sketch in compose("flowchart", 20)
        for arrow in sketch.objects
        if arrow.label == "arrow"
        for end in (arrow.from_, arrow.to)
    ]
    assert np.median(gaps) < 6
    assert max(gaps) < 50
