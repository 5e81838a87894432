"""The documents that exports write."""

import json
import math
import re
import zlib
from base64 import b64decode
from urllib.parse import unquote
from xml.etree import ElementTree

import msgspec
import pytest
from documents import DRAWINGS, RED, diagram, points, read, shape, written
from kit import by_id

from pensrv.exports.figures import figures
from pensrv.exports.page import Page
from pensrv.exports.paths import flattened
from pensrv_protocol.ink import Stroke
from pensrv_protocol.results import SHAPE_LABELS, Interpretation, Reading, Shape, Tidied

SHADY = '"/><script>\x00;shape=image'


def parsed(page, form):
    return (json.loads if form in ("json", "excalidraw") else ElementTree.fromstring)(written(page, form))


def alone(found, *strokes):
    return Page("alone", strokes or [Stroke([0], [0])], Reading([found], []))


def style(cell):
    return dict(entry.partition("=")[::2] for entry in cell.get("style").split(";"))


def test_svg_has_clean_shapes_and_leaves_writing_as_ink():
    page = diagram()
    groups = {group.get("data-label"): group[0] for group in parsed(page, "svg").iterfind("{*}g")}
    assert groups["rectangle"].attrib == {
        "d": "M400 200L560 200L560 280L400 280Z",
        "stroke": "#c92a2a",
        "stroke-width": "3",
    }
    assert groups["line"].get("stroke-dasharray")
    word = page.strokes[5]
    assert flattened(groups["text"].get("d")) == [
        pytest.approx(list(map(complex, word.x, word.y, strict=False)), abs=1e-3)
    ]
    assert groups["unknown"].get("d") == "M950 550L950 550"


def test_inkml_reads_back_with_its_pens_and_labels(tmp_path):
    page = diagram()
    [sketch] = read(tmp_path, written(page, "inkml"))
    for before, after in zip(page.strokes, sketch.strokes, strict=True):
        assert after.x + after.y == pytest.approx(before.x + before.y, abs=1e-3)
        assert (after.t, after.p, after.meta) == (before.t, before.p, before.meta)
    assert [each.label for each in sketch.objects] == [each.interpretations[0].label for each in page.reading.shapes]


def test_excalidraw_binds_both_ways_and_its_ink_reads_back(tmp_path):
    elements = by_id(parsed(diagram(), "excalidraw")["elements"])
    kinds = ["rectangle", "diamond", "arrow", "line", "rectangle", "arrow", "freedraw", "freedraw"]
    assert [element["type"] for element in elements.values()] == kinds
    for arrow in (elements["shape-3"], elements["shape-5"]):
        for end in ("startBinding", "endBinding"):
            assert {"id": arrow["id"], "type": "arrow"} in elements[arrow[end]["elementId"]]["boundElements"]
    assert (elements["shape-5"]["endArrowhead"], elements["shape-5"]["strokeStyle"]) == (None, "dashed")
    assert elements["shape-4"]["groupIds"] == elements["shape-4-1"]["groupIds"] != []
    [sketch] = read(tmp_path, written(diagram(), "excalidraw"))
    assert (points(sketch)[0][0], sketch.strokes[0].meta, sketch.strokes[0].p) == ((909, 500), RED, [0.25] * 8)


def test_drawio_has_native_cells_and_pinned_edges():
    _, _, box, diamond, arrow, polygon, link, word, _ = parsed(diagram(), "drawio").iter("mxCell")
    assert box[0].attrib == {"x": "400", "y": "200", "width": "160", "height": "80", "as": "geometry"}
    assert "rhombus" in style(diamond)
    assert json.loads(style(polygon)["polyCoords"]) == [[0.2, 0], [1, 0], [0.8, 1], [0, 1]]
    ends = [edge.get(end) for edge in (arrow, link) for end in ("source", "target")]
    assert ends == [cell.get("id") for cell in (box, diamond, box, polygon)]
    assert [style(arrow)[key] for key in ("exitX", "exitY", "entryX", "endArrow")] == ["1", "0.5", "0", "open"]
    assert (style(link)["endArrow"], style(link)["dashed"]) == ("none", "1")
    stencil = zlib.decompress(b64decode(re.fullmatch(r"stencil\((.*)\)", style(word)["shape"])[1]), -15)
    assert [step.tag for step in ElementTree.fromstring(unquote(stencil)).find(".//path")] == ["move"] + ["line"] * 7


def test_a_tilted_box_is_turned_and_an_upright_ellipse_is_not():
    [tilted] = figures(alone(shape(0, "rectangle", [[0, 0], [80, 60], [50, 100], [-30, 40]], True)))
    assert tilted.box[1:] == pytest.approx((-25 + 25j, 100 + 50j, math.atan2(3, 4)))
    tall = Interpretation("ellipse", 1, {"center": [0, 0], "radii": [50, 20], "angle": math.pi / 2}, "M0 0L1 1")
    assert figures(alone(Shape("s", ["0"], [tall])))[0].box == ("ellipse", -20 - 50j, 40 + 100j, 0)


def test_a_shape_is_tidied_and_has_its_strokes_colour_and_mean_width():
    found = shape(0, "line", [[0, 0], [90, 2]])
    found.strokes, found.tidy = ["0", "1"], Tidied({"points": [[0, 1], [90, 1]]}, "M0 1L90 1")
    [figure] = figures(alone(found, Stroke([0], [0], meta=RED), Stroke([0], [0], meta=RED | {"width": 6})))
    assert (figure.path, figure.points, figure.look) == ("M0 1L90 1", [1j, 90 + 1j], ("#c92a2a", 4.5, 1))


@pytest.mark.parametrize("form", ["svg", "inkml", "excalidraw", "drawio"])
@pytest.mark.parametrize("meta", [SHADY, {"color": "#123456" + SHADY, "width": SHADY}, {"color": [], "width": 1e300}])
def test_bad_meta_is_ignored_and_names_stay_text(form, meta):
    assert written(diagram(meta=meta), form) == written(diagram(meta=None), form)
    if form != "excalidraw":
        root = parsed(diagram(SHADY), form)
        texts = [text for element in root.iter() for text in (element.text, element.get("name"))]
        assert SHADY.replace("\0", r"\x00") in texts


@pytest.mark.parametrize("form", DRAWINGS)
def test_an_empty_page_is_a_whole_document(form):
    assert len(parsed(Page("empty", [], Reading([], [])), form))


def test_every_label_that_the_recognizer_fits_is_written_in_every_format(join):
    pen, ink = join(), Stroke([0, 40, 90, 70, 20, 5], [0, -20, 10, 60, 50, 10])
    pen.draw("0", {"x": ink.x, "y": ink.y})
    for label in SHAPE_LABELS:
        [found] = pen.ask("correct", strokes=["0"], label=label)["shapes"]
        page = alone(msgspec.convert(found, Shape), ink)
        assert parsed(page, "svg").find("{*}g").get("data-label") == label
        assert parsed(page, "excalidraw")["elements"]
        assert len(parsed(page, "drawio").findall(".//mxGeometry")) == 1


def test_light_ink_is_thinner_and_kept_ink_is_not_snapped():
    found = Shape("s0", ["0"], [Interpretation("line", 1, {"points": [[0, 0], [9, 0]]}, "M0 0L9 0")])
    [light] = figures(alone(found, Stroke([0, 9], [0, 0], p=[0, 0.5], meta={"width": 10})))
    [kept] = figures(alone(found, Stroke([0, 9], [0, 0], meta={"keep": True})))
    assert (light.look.width, light.path, kept.path) == (pytest.approx(7), "M0 0L9 0", None)


def test_a_highlighter_stays_ink():
    found = Shape("s0", ["0"], [Interpretation("line", 1, {"points": [[0, 0], [9, 0]]}, "M0 0L9 0")])
    assert figures(alone(found, Stroke([0, 9], [0, 0], meta={"opacity": 0.4})))[0].path is None
    assert figures(alone(found, Stroke([0, 9], [0, 0], meta={"opacity": 0.4, "keep": False})))[0].path


@pytest.mark.parametrize("label", [SHADY, "rectangle "])
def test_a_taught_shape_stays_ink_under_its_label(label):
    found = Shape("s0", ["0"], [Interpretation(label, 1, {"box": [0, 0, 9, 5]}, taught=True)])
    page, shown = alone(found, Stroke([0, 9], [0, 5])), label.replace("\0", r"\x00")
    group = parsed(page, "svg").find("{*}g")
    assert (group.get("data-label"), group[0].get("d")) == (shown, "M0 0L9 5")
    assert parsed(page, "inkml").find("{*}traceGroup/{*}annotation").text == shown
    assert [element["type"] for element in parsed(page, "excalidraw")["elements"]] == ["freedraw"]
    assert style(parsed(page, "drawio").find(".//mxCell[@vertex]"))["shape"].startswith("stencil(")
