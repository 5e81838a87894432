"""Reading InkML."""

import tracemalloc
from itertools import pairwise

import pytest
from documents import inkml, points, read, trace
from hypothesis import given
from hypothesis import strategies as st
from kit import line, ring

from pensrv_drivers.files import BadFile
from pensrv_drivers.formats.inkml.traces import decode


def source(channel="", resolution=""):
    channels = "".join(f'<channel name="{name}" {channel}/>' for name in "XY")
    steps = "".join(f'<channelProperty channel="{name}" name="resolution" {resolution}/>' for name in "XY")
    return f"<inkSource><traceFormat>{channels}</traceFormat><channelProperties>{steps}</channelProperties></inkSource>"


@given(st.lists(st.tuples(st.integers(-999, 999), st.integers(0, 2)), min_size=1, max_size=12))
def test_any_mixture_of_differences_gives_the_same_values(steps):
    values = [value for value, _ in steps]
    speeds = [0, *(b - a for a, b in pairwise(values))]
    words, last = [], 0
    for index, (value, order) in enumerate(steps):
        order = min(order, index)
        written = (value, speeds[index], speeds[index] - speeds[index - 1])[order]
        words.append("!'\""[order] * (order != last) + str(written))
        last = order
    text = ",".join(word + " " * word[0].isdigit() + word for word in words)
    assert decode(text, "XY") == {"X": values, "Y": values}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2,'1'2,**,\"1\"0,**", [(1, 2), (2, 4), (3, 6), (5, 8), (8, 10)]),
        ("#1F-#a, .5-1.5e1,\n", [(31, -10), (0.5, -15)]),
        ("- 1 2, ' - 2 '- #a", [(-1, 2), (-3, -8)]),
        ("1 2, ? ?, 3 4", [(1, 2), (3, 4)]),
        ("1 2 90 1, 3 4 91 1", [(1, 2), (3, 4)]),
    ],
)
def test_the_spellings_of_a_trace(tmp_path, text, expected):
    [sketch] = read(tmp_path, inkml(f"<trace>{text}</trace>"))
    assert points(sketch) == [expected]


def test_an_endless_point_is_refused_before_it_fills_the_memory():
    text = "*" * 2**20
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"point 1 .* commas"):
            decode(text, "XY")
        assert tracemalloc.get_traced_memory()[1] < 5 * len(text)
    finally:
        tracemalloc.stop()


def test_time_pressure_and_intermittent_channels(tmp_path):
    more = '<channel name="T" units="s"/><intermittentChannels><channel name="B1"/><channel name="F" max="200"/>'
    body = '<trace timeOffset="5">0 0 1, 1 1 2 T 50, 2 2 3, 3 3 4 F ?</trace>'
    [stroke] = read(tmp_path, inkml(body, more + "</intermittentChannels>"))[0].strokes
    assert (stroke.t, stroke.p) == ([1005, 2005, 3005, 4005], [None, 0.25, 0.25, None])


@pytest.mark.parametrize(
    ("context", "text"),
    [
        (source('units="mm"'), "25.4 50.8"),
        (source('units="himetric"', 'value="1" units="1/himetric"'), "2540 5080"),
        (source('units="cm"', 'value="1000" units="1/cm"'), "2540 5080"),
        (source("", 'value="300" units="1/in"'), "300 600"),
        (source('units="mm"', 'value="100" units="1/mm"'), "25.4 50.8"),
        (source('units="in" orientation="-ve"'), "-1 -2"),
        (
            source() + '<canvas><traceFormat><channel name="X" units="in"/><channel name="Y" units="in"/></traceFormat>'
            '</canvas><canvasTransform><mapping type="affine"><affine>0 0.1 0, -1 0 5</affine></mapping>'
            "</canvasTransform>",
            "3 10",
        ),
    ],
    ids=range(7),
)
def test_units_and_transforms_give_pixels(tmp_path, context, text):
    [sketch] = read(tmp_path, inkml(f"<context>{context}</context><trace>{text}</trace>", None))
    assert points(sketch) == [[(96, 192)]]


def test_a_transform_may_refer_to_its_mapping(tmp_path):
    body = """<definitions><mapping xml:id="turn" type="affine"><affine>0 -1 5, 1 0 7</affine></mapping></definitions>
      <context><canvasTransform><mapping mappingRef="#turn"/></canvasTransform></context><trace>1 2</trace>"""
    assert points(read(tmp_path, inkml(body))[0]) == [[(3, 8)]]


def test_contexts_and_brushes_are_inherited_and_overruled(tmp_path):
    body = f"""<definitions>
      <brush xml:id="red"><brushProperty name="color" value="#FF0000"/></brush>
      <brush xml:id="marker" brushRef="#red">
        <brushProperty name="height" value="12" units="pt"/><brushProperty name="transparency" value="127"/></brush>
      <context xml:id="inches">{source('units="in"')}</context>
      <context xml:id="red inches" contextRef="#inches" brushRef="#red"/>
    </definitions>
    <trace>1 1</trace>
    <traceGroup contextRef="#red inches"><trace>1 1</trace><trace brushRef="#marker">1 1</trace></traceGroup>
    <context brushRef="#red"/><trace>2 2</trace><trace brushRef="#DefaultBrush">2 2</trace>
    <trace contextRef="inches">2 2</trace>"""
    red, marker = {"color": "#ff0000"}, {"color": "#ff0000", "width": 16, "opacity": 0.5}
    found = [(stroke.x[0], stroke.meta) for stroke in read(tmp_path, inkml(body))[0].strokes]
    assert found == [(1, None), (96, red), (96, marker), (2, red), (2, None), (192, None)]


def test_hovering_is_no_ink_and_continuations_are_one_stroke(tmp_path):
    body = """<trace type="penUp">9 9</trace><trace xml:id="a" continuation="begin">1 1</trace><trace>?</trace>
      <trace>5 5</trace><trace continuation="end" priorRef="#a">2 2</trace><trace/>"""
    assert points(read(tmp_path, inkml(body))[0]) == [[(1, 1), (2, 2)], [(5, 5)]]


@pytest.mark.parametrize(
    ("span", "expected"), [("", [0, 1, 2]), ('from="2"', [1, 2]), ('to="1"', [0]), ('from="2:1" to="2:2"', [1])]
)
def test_a_view_may_label_part_of_a_group(tmp_path, span, expected):
    body = f"""<traceGroup xml:id="all">{"<trace>1 1, 2 2</trace>" * 3}</traceGroup>
      <traceView traceDataRef="#all" {span}><annotation type="truth">line</annotation></traceView>"""
    [sketch] = read(tmp_path, inkml(body))
    assert (len(sketch.strokes), [thing.strokes for thing in sketch.objects]) == (3, [expected])


def test_the_innermost_labelled_groups_are_the_objects(tmp_path):
    body = """<traceGroup><annotation type="truth">everything</annotation>
      <traceGroup><annotation type="truth"> Arrow </annotation>
        <traceView traceDataRef="2"/><traceView traceDataRef="#1"/></traceGroup>
      <traceGroup><annotationXML><type>Word</type><label>line</label></annotationXML><trace>0 0</trace></traceGroup>
      <traceView><annotation type="truth">resistor</annotation><traceView traceDataRef="#kept"/></traceView>
    </traceGroup><trace id="1">1 1</trace><trace id="2">2 2</trace>
    <definitions><trace xml:id="kept">3 3</trace><trace xml:id="unused">4 4</trace></definitions>"""
    [sketch] = read(tmp_path, inkml(body, None))
    assert len(sketch.strokes) == 4
    found = [(thing.strokes, thing.label, thing.source_label) for thing in sketch.objects]
    assert found == [([1, 2], "arrow", "Arrow"), ([0], "text", "line"), ([3], "resistor", "resistor")]


@pytest.mark.parametrize("scale", [1e-6, 0.013, 977, 1e10])
def test_ink_without_units_is_the_same_at_any_scale(tmp_path, scale):
    strokes = ring(), line(200, 0, 330, 17), ring(radius=20)
    original, scaled = (read(tmp_path, inkml("".join(trace(s, k) for s in strokes), None))[0] for k in (1, scale))
    assert scaled == original
    assert 50 < max(original.strokes[0].x) - min(original.strokes[0].x) < 300


def spans_of(tmp_path, ink, *views):
    groups = "".join(f'<traceGroup><annotation type="truth">part</annotation>{view}</traceGroup>' for view in views)
    [sketch] = read(tmp_path, inkml(ink + groups))
    return [(thing.strokes, thing.spans) for thing in sketch.objects]


FIVE = "0 0, 1 1, 2 0, 3 1, 4 0"


@pytest.mark.parametrize(
    ("views", "expected"),
    [
        (['"#a" from="2" to="4"'], ([0], [(0, 1, 3)])),
        (['"#a" from="4" to="99"', '"#b"'], ([0, 1], [(0, 3, 4)])),
        (['"#a" to="2"', '"#a" from="3"'], ([0], [])),
        (['"#a" to="1"', '"#a" from="4"'], ([0], [(0, 0, 0), (0, 3, 4)])),
        (['"#all" from="1:4" to="3:2"'], ([0, 1, 2], [(0, 3, 4), (2, 0, 1)])),
        (['"#tail" from="2" to="3"'], ([1], [(1, 2, 3)])),
    ],
)
def test_a_view_of_part_of_a_trace_gives_spans(tmp_path, views, expected):
    traces = "".join(f'<trace xml:id="{name}">{FIVE}</trace>' for name in "abc")
    ink = f'<traceGroup xml:id="all">{traces}</traceGroup><traceView xml:id="tail" traceDataRef="#b" from="2"/>'
    assert spans_of(tmp_path, ink, "".join(f"<traceView traceDataRef={view}/>" for view in views)) == [expected]


def test_a_continued_trace_may_hold_two_objects(tmp_path):
    ink = f"""<trace xml:id="a" continuation="begin">{FIVE}</trace>
      <trace xml:id="b" continuation="end" priorRef="#a">5 5, 6 6</trace>"""
    views = [f'<traceView traceDataRef="#{name}"/>' for name in "ab"]
    assert spans_of(tmp_path, ink, *views) == [([0], [(0, 0, 4)]), ([0], [(0, 5, 6)])]


def test_a_view_past_the_end_of_its_trace_is_refused(tmp_path):
    with pytest.raises(BadFile, match="none of a trace's 5 points"):
        spans_of(tmp_path, f'<trace xml:id="a">{FIVE}</trace>', '<traceView traceDataRef="#a" from="6"/>')
