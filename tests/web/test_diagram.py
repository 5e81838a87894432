"""Domains on the page: colours, names, corrections, labelling and exports."""

import json

import pytest
from desk import until
from plain_ink import box, ring, shaken, through
from schematic import circuit, leaded_resistor

from pensrv.exports.gates import GATES
from pensrv.exports.spice import ELEMENTS

MARKUP = "<img src=x id=injected>"
LEAD = leaded_resistor(400 + 300j)
AROUND_THE_BODY = box(518 + 260j, 84 + 80j)
LEGEND = r"""Object.fromEntries([...document.querySelectorAll("#legend-list div")].map(({children: [dot, name]}) =>
    [name.textContent, getComputedStyle(dot).color.match(/\d+/g).map(Number)]))"""


def symbols(desk):
    found = desk.settle().ask("[...board.session.symbols.values()]")
    return [each | {"label": each["interpretations"][0]["label"]} for each in found]


def corrected(desk):
    return sorted(each["label"] for each in symbols(desk) if each.get("corrected"))


def colour(desk, label):
    """The one that the legend gives it."""
    return until(lambda: desk.ask(LEGEND).get(label))


def shown(desk, z):
    return pytest.approx(desk.pixel(z)[:3], abs=6)


def name(desk, loop, label):
    desk.drag(loop)
    desk.page.get_by_label("Name", exact=True).fill(label)
    desk.page.keyboard.press("Enter")
    desk.settle()


def download(desk, button):
    desk.click("Menu")
    with desk.page.expect_download() as saved:
        desk.click(button)
    desk.page.keyboard.press("Escape")
    return saved.value.suggested_filename, saved.value.path().read_text()


def labelled_circuit(desk):
    """Corrected throughout, so that nothing depends on the model."""
    for label, paths in circuit():
        desk.ask(f"board.session.correctSymbol({desk.send(*paths)}, '{label}')")
    return desk.settle()


def test_a_domain_colours_ink_for_everyone_and_snaps_nothing(desk, visit, link):
    other = visit(link).settle()
    assert desk.draw(ring(900 + 500j, 40)).settle().labels == ["circle"]
    desk.choose("Circuit").draw(LEAD)
    found = [each for each in symbols(desk) if each["spans"][0][0] == desk.strokes[1]["id"]]
    assert {each["label"] for each in found} >= {"wire", "resistor"}
    for each in desk, other:
        each.wait("[...board.scene.figures.values()].some(({parts}) => parts?.length >= 3)")
        assert each.labels == ["ink", "ink"]
        assert colour(each, "wire") == shown(each, 450 + 300j) != colour(each, "resistor") == shown(each, 560 + 300j)
    colours = list(map(tuple, desk.ask(LEGEND).values()))
    assert len(set(colours)) == len(colours) > 10
    assert desk.choose("Shapes").labels.count("circle") == 1
    assert not desk.page.locator("#legend").is_visible()


def test_a_symbol_is_named_on_hover_and_corrected_by_a_tap(desk):
    desk.choose("Circuit").send(shaken(LEAD))
    (resistor,) = (each for each in symbols(desk) if each["label"] == "resistor")
    desk.page.mouse.move(560, 300)
    label, confidence = desk.page.locator(".hover").evaluate("(tag) => [...tag.childNodes].map((n) => n.textContent)")
    assert label == "resistor"
    assert float(confidence.strip("%")) == pytest.approx(100 * resistor["interpretations"][0]["confidence"], abs=0.51)

    desk.tap(560 + 300j)
    assert desk.page.locator(".reading b").all_text_contents() == [i["label"] for i in resistor["interpretations"]]
    desk.page.locator("#card button", has_text="diode").click()
    assert [each["spans"] for each in symbols(desk) if each["label"] == "diode"] == [resistor["spans"]]
    assert desk.figures[0]["caption"] == "✓ diode"
    desk.tap(560 + 300j)
    desk.click("Read again")
    assert (corrected(desk), desk.figures[0]["caption"]) == ([], None)
    desk.click("Names")
    assert desk.figures[0]["caption"] == "resistor"


def test_a_tap_on_a_wire_is_a_junction_dot(desk):
    desk.choose("Blank")
    desk.ask(f"board.session.correctSymbol({desk.send(LEAD)}, 'wire')")
    desk.tap(450 + 300j)
    assert len(desk.settle().strokes) == 2


def test_a_lasso_labels_just_the_points_inside_it(desk):
    desk.choose("Blank").send(LEAD)
    desk.click("Lasso")
    name(desk, AROUND_THE_BODY, MARKUP)
    ((_, first, last),) = symbols(desk)[0]["spans"]
    assert list(range(first, last + 1)) == [i for i, z in enumerate(LEAD) if 518 < z.real < 602]
    assert colour(desk, MARKUP) == shown(desk, 560 + 300j) != colour(desk, "no label") == shown(desk, 450 + 300j)

    desk.tap(450 + 300j)
    assert desk.ask("board.selection.spans")[0][1:] == [0, first - 1]
    assert not desk.page.locator("#delete").is_visible()  # it would take the rest of the stroke too
    desk.click("wire")
    desk.tap(680 + 300j)
    desk.click(MARKUP)
    assert corrected(desk) == [MARKUP, MARKUP, "wire"]
    desk.tap(680 + 300j)
    desk.click("Read again")
    assert corrected(desk) == [MARKUP, "wire"]
    assert not desk.page.locator("#injected").count()

    desk.page.keyboard.press("Escape")
    objects = json.loads(download(desk, "Save for training")[1])["objects"]
    assert {each["label"]: each["spans"] for each in objects} == {
        MARKUP: [[0, first, last]],
        "wire": [[0, 0, first - 1]],
    }


def test_labels_follow_moved_ink_and_outlive_the_page(desk):
    desk.choose("Blank").send(ring(500 + 300j, 40), through(480 + 300j, 520 + 300j))
    desk.click("Lasso")
    name(desk, ring(500 + 300j, 70), "valve")
    desk.tap(500 + 280j)
    desk.drag(through(500 + 280j, 700 + 380j, step=50))
    before = colour(desk, "valve")
    desk.settle().page.reload()
    assert corrected(desk) == ["valve"]
    assert before == colour(desk, "valve") == shown(desk, 700 + 400j)


def test_a_symbol_lights_up_what_it_connects_to(desk):
    labelled_circuit(desk.choose("Circuit")).tap(370 + 200j)
    assert "battery" in (text := desk.page.locator("#connects").text_content()) and "ground" not in text
    lit = [bool(desk.pixel(z, "#overlay")[3]) for z in (270 + 280j, 290 + 360j, 600 + 540j)]
    assert lit == [True, True, False]


def test_exports_are_offered_where_they_fit(desk):
    offered = desk.page.locator("#diagram-exports button:not([hidden])").all_text_contents
    assert offered() == ["Mermaid", "Graphviz"]
    desk.choose("Flowchart")
    until(lambda: offered() == ["Mermaid", "Graphviz", "Save for training"])
    desk.choose("Logic")
    until(lambda: offered() == ["Verilog", "Graphviz", "Save for training"])
    filename, netlist = download(labelled_circuit(desk.choose("Circuit")), "SPICE")
    assert filename == "s.cir"
    assert sorted(line[0] for line in netlist.splitlines() if line[:1].isupper()) == list("CDIRRV")


@pytest.mark.parametrize(("export", "labels"), [("SPICE", ELEMENTS), ("Verilog", GATES)])
def test_any_label_that_an_export_writes_offers_it(desk, export, labels):
    stroke = desk.choose("Blank").send(LEAD)
    offered = desk.page.locator("#diagram-exports button:not([hidden])").all_text_contents
    for label in labels:
        desk.ask(f"board.session.correctSymbol({stroke}, '{label}')")
        colour(desk, label)
        assert export in offered(), label


def test_a_refused_export_says_why(desk):
    desk.choose("Circuit")
    desk.ask(f"board.session.correctSymbol({desk.send(LEAD)}, 'wire')")
    why = desk.ask("board.api('/sessions/s/export?format=spice').catch((error) => error.message)")
    desk.click("Menu")
    desk.click("SPICE")
    assert until(desk.page.locator("#toast").text_content) == why


def test_a_watcher_sees_names_but_changes_nothing(desk, visit):
    desk.choose("Blank")
    desk.ask(f"board.session.correctSymbol({desk.send(LEAD)}, 'fuse')")
    watcher = visit(desk.invite("Link to watch")).settle()
    watcher.tap(450 + 300j)
    assert watcher.page.locator("#card button:visible").all_text_contents() == ["fuse100%"]
    watcher.click("Domain")
    assert not watcher.page.locator("#domain-list button:enabled").count()
