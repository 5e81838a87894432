"""The exports of diagrams, in the programs that they are for."""

import json
import re
import subprocess
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import httpx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import PATIENCE, program, ring, run, write_sketches
from msgspec import to_builtins
from pencil import SYMBOLS, Pencil, arc
from playwright.sync_api import sync_playwright
from schematics import circuit, flowchart, logic, spice_parts, verilog_parts

from pensrv import oneshot
from pensrv.exports.formats import MEDIA_TYPES, document
from pensrv.exports.spice import ELEMENTS
from pensrv.exports.text import table
from pensrv_protocol.ink import Stroke
from pensrv_recognizer.board import Board, Claim

SHADY = ('a"]; n9 [x\\', "\n.end\nendmodule", "<b>&amp;</b> *é* _x_ `y`", "%%{init: {}}%% #35; \\N")
LABELS = (*ELEMENTS, "ground", "nand", "not", "bubble", "wire", "wire", "arrow", "text", "unknown")
POINTS = st.tuples(*[st.sampled_from((0.0, 1.0, 10.0, 40.0, 90.0))] * 2)
SCALES = st.sampled_from((1, 1, 1e-9, 1e7))
TRUTH = {
    "and": all,
    "or": any,
    "xor": lambda bits: sum(bits) % 2,
    "nand": lambda bits: not all(bits),
    "nor": lambda bits: not any(bits),
    "not": lambda bits: not bits[0],
}


def written(page, form):
    return "".join(document(page, form))


def output(*command, stdin=None):
    command = [program(command[0]), *command[1:]]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def volts(page):
    """The operating point, lowest first, without ground."""
    printed = output("ngspice", "-n", "-b", stdin=written(page, "spice"))
    return sorted(float(value) for value in re.findall(r"V\(\d+\)\s+(\S+)", printed))


def simulated(folder, text, rows):
    """The outputs after each row of inputs in turn."""
    name, inputs, outputs = re.match(r"module (\w+)", text)[1], text.count("  input "), text.count("  output ")
    pins = [f"i[{n}]" for n in range(inputs)] + [f"o[{n}]" for n in range(outputs)]
    steps = "".join(f'i = \'b{"".join(map(str, row))}; #1 $display("%b", o);' for row in rows)
    bench = f"module bench; reg [0:{inputs - 1}] i; wire [0:{outputs - 1}] o; {name} it ({', '.join(pins)});"
    (folder / "all.v").write_text(f"`default_nettype none\n{text}{bench} initial begin {steps} end endmodule\n")
    output("iverilog", "-o", folder / "all", folder / "all.v")
    return output("vvp", folder / "all").split()


def loop(*names, ground=True, turn=1):
    """The first part points down on the left, and the others follow one another down on the right."""
    pencil, bottom = Pencil(1), 2j * (len(names) - 1)
    pins = pencil.symbol(names[0], bottom / 2, 1j)[1]
    previous = [pins[0], -0.5j, 3 - 0.5j]
    for row, name in enumerate(names[1:]):
        ends = pencil.symbol(name, 3 + 1j + 2j * row, 1j * (turn if name == "diode" else 1))[1]
        top, low = sorted(ends, key=lambda z: z.imag)
        pencil.wire(*previous, top)
        previous = [low]
    pencil.wire(*previous, 3 + bottom + 0.5j, bottom + 0.5j, pins[1])
    if ground:
        pencil.wire(1.5 + bottom + 0.5j, pencil.symbol("ground", 1.5 + bottom + 1.5j, 1j)[1][0])
    return pencil


@pytest.mark.parametrize(
    ("pencil", "expected"),
    [
        (loop("battery", "resistor", "resistor"), [4.5, 9]),
        (loop("voltage_source", "resistor", "resistor", ground=False), [2.5, 5]),
        (loop("current_source", "resistor"), [-1]),
        (loop("battery", "resistor", "diode"), [0.7, 9]),
        (loop("battery", "resistor", "diode", turn=-1), [9, 9]),
        (loop("ac_source", "capacitor", "capacitor"), [0, 0]),
    ],
)
def test_ngspice_finds_the_operating_point(pencil, expected):
    assert volts(pencil.page()) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("name", ["bjt npn", "bjt pnp", "jfet njf"])
def test_a_circle_around_a_transistor_changes_nothing(monkeypatch, name):
    def netlist(seed):
        pencil = Pencil(seed, slop=0.3, turned=True)
        ends = [pencil.symbol("resistor", at, way)[1][0] for at, way in ((-3j, -1j), (-3, -1), (3j, 1j))]
        for pin, end in zip(pencil.symbol(name, 0)[1], ends):
            pencil.stroke((pencil.new("wire"), [pin, end]))
        return [line.partition(";")[0] for line in written(pencil.page(), "spice").splitlines()]

    bare = list(map(netlist, range(8)))
    strokes, pins = SYMBOLS[name]
    monkeypatch.setitem(SYMBOLS, name, ([*strokes, arc(-0.2, 0.62)], pins))
    assert list(map(netlist, range(8))) == bare


def test_unconnected_and_shorted_parts_still_load():
    pencil = Pencil(2)
    for place, name in enumerate(("bjt pnp", "jfet njf", "diode", "ground", "and")):
        pencil.symbol(name, 3 * place)
    start, end = pencil.symbol("battery", 3j)[1]
    pencil.stroke((pencil.new("wire"), [start, -1 + 3j, -1 + 4j, 1 + 4j, 1 + 3j, end]))
    text = written(page := pencil.page(), "spice")
    assert "V1 is in a loop" in text and '* Left out: "and"' in text and " PNP(" in text
    assert volts(page) == pytest.approx([0] * 8, abs=1e-3)


@pytest.mark.parametrize(
    ("pencil", "expected"),
    [
        (loop("battery", "voltage_source"), [9]),
        (loop("current_source", "capacitor"), [-1000]),
        (loop("current_source", "diode"), [-1000]),
        (loop("resistor"), [0]),
    ],
)
def test_a_circuit_with_no_solution_gets_a_resistor(pencil, expected):
    assert "not drawn" in written(page := pencil.page(), "spice")
    assert volts(page) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("closed", [False, True])
def test_parts_that_are_drawn_over_a_wire_are_in_series_with_it(closed):
    pencil, gap = Pencil(3, slop=0.5), 0.12j
    corners = [-1.5j, 5 - 1.5j, 5 + 1.5j, 1.5j]
    pencil.stroke(
        (pencil.new("wire"), [2.5 - 1.5j, *corners[1:], -1.5j, 2.5 - 1.5j] if closed else [-gap, *corners, gap])
    )
    pencil.symbol("battery", 0, 1j), pencil.symbol("resistor", 1.3 - 1.5j), pencil.symbol("resistor", 5, 1j)
    pencil.wire(3.5 - 1.5j, 3.5 - 0.6j), pencil.symbol("resistor", 3.5, 1j), pencil.wire(3.5 + 0.6j, 3.5 + 1.5j)
    assert volts(pencil.page()) == pytest.approx([3, 9])


def test_a_wire_across_a_wired_part_is_not_cut():
    pencil = loop("battery", "resistor")
    pencil.wire(2 + 1j, 4 + 1j), pencil.wire(4 + 1j, 4 + 2j)
    assert volts(pencil.page()) == pytest.approx([9])


def test_the_cells_of_a_battery_are_one_source():
    pencil = Pencil(3)
    for x in (0, 0.5, 1):
        pencil.symbol("battery", x)
    left, right = pencil.symbol("resistor", 0.5 + 2j)[1]
    pencil.wire(-0.12, -1, -1 + 2j, left), pencil.wire(1.12, 2, 2 + 2j, right)
    assert volts(pencil.page()) == pytest.approx([9])


def test_random_circuits_load_with_ground_as_node_0():
    for seed in range(6):
        truth = circuit(pencil := Pencil(seed, slop=0.5))
        text = written(page := pencil.page(), "spice")
        grounded = {number for number, _, nets in spice_parts(text, pencil.numbers(page)) if 0 in nets}
        assert grounded == {number for number, _, nets in truth if 0 in nets}
        assert "Node" in output("ngspice", "-n", "-b", stdin=text)


@pytest.mark.parametrize("seed", range(5))
def test_verilog_has_the_truth_table_of_the_drawing(seed, tmp_path):
    gates = logic(pencil := Pencil(seed, slop=0.5))
    read, driven = {net for _, _, nets in gates for net in nets[1:]}, [nets[0] for _, _, nets in gates]
    text = written(page := pencil.page(), "verilog")
    names = {number: nets[0] for number, _, nets in verilog_parts(text, pencil.numbers(page))}
    shown = sorted((names[number], nets[0]) for number, _, nets in gates if names[number].startswith("out"))
    assert {net for _, net in shown} >= set(driven) - read
    inputs = sorted(read - set(driven))
    rows, expected = list(product((0, 1), repeat=len(inputs))), []
    for row in rows:
        values = dict(zip(inputs, row))
        for _, kind, (net, *sources) in gates:
            values[net] = int(TRUTH[kind]([values[source] for source in sources]))
        expected.append("".join(str(values[net]) for _, net in shown))
    assert simulated(tmp_path, text, rows) == expected


def test_a_latch_remembers(tmp_path):
    pencil = Pencil(4, slop=0.5)
    for side in (-1, 1):
        out, back = pencil.symbol("nor", 1.2j * side)[1]
        pencil.wire(-2.5 + 1.4j * side, back + 0.2j * side), pencil.wire(out, out + 2)
        path = [1.3 + 1.2j * side, 1.3 + 0.5j * side, -1.3 - 0.5j * side, -1.3 - 1j * side, -0.39 - 1j * side]
        pencil.stroke((pencil.new("wire"), path))
    states = simulated(tmp_path, written(pencil.page(), "verilog"), [(1, 0), (0, 0), (0, 1), (0, 0)])
    assert states == ["01", "01", "10", "10"]


def test_two_drivers_a_lone_bubble_and_an_unwired_gate_compile(tmp_path):
    pencil = Pencil(5, slop=0.5)
    for y in (0, 2j):
        out, back = pencil.symbol("not", y)[1]
        pencil.wire(y - 2, back), pencil.wire(out, y + 2, 2 + 1j)
    pencil.wire(2 + 1j, 2.9 + 1j), pencil.symbol("bubble", 3 + 1j), pencil.wire(3.1 + 1j, 4 + 1j)
    pencil.symbol("and", 4j)
    text = written(pencil.page(), "verilog")
    assert "one of 2 that drive" in text
    assert simulated(tmp_path, text, [(1, 1, 1, 1), (0, 0, 0, 1), (0, 1, 0, 0)]) == ["11", "00", "x0"]


def laid_out(page):
    """The nodes as Graphviz draws them, and the edges between them."""
    graph = json.loads(output("dot", "-Tjson", stdin=written(page, "dot")))
    texts = ["".join(step.get("text", "") for step in node.get("_ldraw_", ())) for node in graph["objects"]]
    shapes = dict(zip(texts, (node["shape"] for node in graph["objects"])))
    return shapes, {(texts[edge["tail"]], texts[edge["head"]]) for edge in graph.get("edges", ())}


def chart(labels=("terminator", "decision", "data", "process")):
    pencil = Pencil(6)
    for row, name in enumerate(("terminator", "decision", "data", "process")):
        pins = pencil.symbol(name, 2j * row)[1]
        pencil.claims[-1] = (pencil.claims[-1][0]._replace(label=labels[row]),)
        if row < 3:
            pencil.arrow(pins[2], 2j * row + 1.5j)
    return pencil.page()


def test_graphviz_draws_flowcharts_circuits_and_plain_shapes():
    shapes, edges = laid_out(chart())
    assert list(shapes.values()) == ["oval", "diamond", "parallelogram", "box"]
    assert edges == {("terminator 1", "decision 1"), ("decision 1", "data 1"), ("data 1", "process 1")}
    shapes, edges = laid_out(loop("battery", "resistor").page())
    assert edges == {("battery 1", "resistor 1"), ("", "battery 1"), ("", "resistor 1"), ("", "ground 1")}
    shapes, edges = laid_out(chart()._replace(reading=oneshot.read(Board(), chart().strokes)))
    assert ("ellipse 1", "diamond 1") in edges and shapes["diamond 1"] == "diamond"


def test_mermaid_draws_the_chart_and_labels_stay_text():
    script = Path(__file__).parents[2] / "node_modules/mermaid/dist/mermaid.min.js"
    if not script.exists():
        program(str(script))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page(offline=True)
        page.add_script_tag(path=script)
        for labels in (("terminator", "decision", "data", "process"), SHADY):
            draw = "async text => { document.body.innerHTML = (await mermaid.render('chart', text)).svg }"
            page.evaluate(draw, written(chart(labels), "mermaid"))
            assert page.locator(".node").all_text_contents() == [f"{each} 1".replace("\n", r"\n") for each in labels]
            assert page.locator(".flowchart-link").count() == 3


def test_labels_and_names_stay_text_in_the_other_formats(tmp_path):
    assert list(laid_out(chart(SHADY)._replace(id=SHADY[0]))[0]) == [f"{each} 1".replace("\n", r"\n") for each in SHADY]
    pencil = loop("battery", "resistor")
    pencil.symbol("not", -3)
    for place, label in enumerate(SHADY):
        pencil.stroke((pencil.new(label), [6 + 2 * place, 7 + 2 * place]))
    page = pencil.page()._replace(id="\n".join(SHADY))
    assert volts(page) == pytest.approx([9])
    assert simulated(tmp_path, written(page, "verilog"), [(0,)]) == ["1"]


def test_inkml_and_the_table_hold_the_symbols():
    pencil = Pencil(7)
    pencil.stroke((pencil.new("wire"), [0, 1]), (pencil.new("resistor"), [1, 1.3 + 0.3j, 1.6]))
    page, cut = pencil.page(), pencil.claims[0][1].first
    groups = ElementTree.fromstring(written(page, "inkml")).iterfind("{*}traceGroup")
    found = {label.text: (int(view.get("from")), int(view.get("to"))) for label, view in groups}
    assert found == {"wire": (1, cut), "resistor": (cut + 1, len(pencil.strokes[0].x))}
    assert re.search(rf"y0.{cut} +resistor +100% +0 +connects y0.0", "".join(table([page])))


@pytest.mark.parametrize(
    ("form", "suffix", "kind"),
    [("spice", "cir", circuit), ("verilog", "v", logic), ("mermaid", "mmd", flowchart), ("dot", "dot", flowchart)],
)
def test_http_and_the_command_line_export_alike(pensrv_daemon, join, local, tmp_path, form, suffix, kind):
    kind(pencil := Pencil(0, 70))
    pen, strokes = join("s"), to_builtins(pencil.strokes)
    pen.ask("configure", domain=kind.__name__)
    for number, stroke in enumerate(strokes):
        pen.draw(str(number), stroke)
    answer = export(pensrv_daemon, form)
    assert answer.headers["content-type"] == MEDIA_TYPES[form]
    assert answer.headers["content-disposition"] == f'attachment; filename="s.{suffix}"'
    assert run("sessions", "export", "s", "--format", form).stdout == answer.text
    assert json.loads(run("sessions", "export", "s").stdout)["domain"] == kind.__name__
    path = write_sketches(tmp_path / "s.jsonl", {"id": "s", "strokes": strokes})
    run("recognize", path, "--domain", kind.__name__, "--format", form, "--folder", tmp_path)
    assert (tmp_path / f"1-s.{suffix}").read_text() == answer.text


def export(daemon, form):
    url, headers = f"http{daemon.url[2:]}/v1/sessions/s/export", {"Authorization": f"Bearer {daemon.token}"}
    return httpx.get(url, params={"format": form}, headers=headers, trust_env=False, timeout=PATIENCE)


def test_a_board_with_no_such_symbols_is_refused(pensrv_daemon, join, local, tmp_path):
    join("s").draw("a", ring())
    answer = export(pensrv_daemon, "spice")
    assert answer.status_code == 400 and "s has no circuit symbols" in answer.json()["message"]
    done = run("sessions", "export", "s", "--format", "verilog", "--folder", tmp_path / "out")
    assert done.returncode == 1 and done.stderr.startswith("Error: s has no logic gates")
    assert not list((tmp_path / "out").iterdir())


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.lists(POINTS, min_size=1, max_size=5)), max_size=8), SCALES)
def test_any_ink_under_any_label_is_written(symbols, scale):
    pencil = Pencil(0)
    for label, points in (("resistor", [(0, 0)]), ("not", [(0, 0)]), *symbols):
        pencil.strokes.append(Stroke(*([value * scale for value in values] for values in zip(*points))))
        pencil.claims.append((Claim(label + str(len(points) % 2), label, 0, len(points) - 1),))
    page = pencil.page()
    with np.errstate(all="raise", under="ignore"):
        assert not any("nan" in written(page, form).replace("nand", "") for form in MEDIA_TYPES)
