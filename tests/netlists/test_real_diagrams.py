"""People's diagrams, with their true symbols given as corrections."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from schematics import verilog_parts
from test_netlists import output, written

from pensrv import oneshot
from pensrv.exports.page import Page
from pensrv.exports.spice import ELEMENTS
from pensrv_drivers.sketches import read_sketches
from pensrv_recognizer.board import Board, Claim
from pensrv_recognizer.symbols.domain import BLANK


def sketches(source):
    folder = Path(os.environ.get("PENSRV_SHARED") or pytest.skip("PENSRV_SHARED is not set"))
    return read_sketches(folder / "ink" / "train" / f"{source}.jsonl.gz")


def labelled(sketch):
    """Each stretch of wire is a symbol of its own, so that the labels give away no net."""
    claims, board = defaultdict(list), Board()
    for number, each in enumerate(sketch.objects):
        for stroke, first, last in each.ranges(sketch.strokes):
            key = f"{stroke}.{first}" if each.label == "wire" else str(number)
            claims[stroke].append(Claim(key, each.label or "unknown", first, last))
    board.use(BLANK)
    for order, stroke in enumerate(sketch.strokes):
        board.put(str(order), stroke, order, claims=tuple(claims[order]))
    list(board.settle())
    return Page(sketch.id, sketch.strokes, oneshot.reading(board))


def formulas(page):
    """Each output's gates, down to the inputs, and how many of those there are."""
    text = written(page, "verilog")
    gates = {nets[0]: (kind, nets[1:]) for _, kind, nets in verilog_parts(text, defaultdict(int))}

    def formula(net, depth=0):
        kind, sources = gates.get(net, ("in", ())) if depth < 8 else ("loop", ())
        return f"{kind}({','.join(sorted(formula(source, depth + 1) for source in sources))})"

    return text.count("  input "), *sorted(map(formula, re.findall(r"output (\w+)", text)))


def test_every_circuit_has_an_operating_point():
    circuits = [each for each in sketches("etcha_circuits") if any(part.label in ELEMENTS for part in each.objects)]
    for sketch in circuits:
        assert "Node" in output("ngspice", "-n", "-b", stdin=written(labelled(sketch), "spice"))
    print(f"{len(circuits)} circuits")


def test_copies_of_one_diagram_give_one_netlist():
    """People copied two logic diagrams. The commonest netlist of each stands for the truth."""
    copies = defaultdict(Counter)
    for sketch in sketches("logic_gate_study"):
        if task := re.search(r"COPY\d", sketch.id):
            copies[task[0]][formulas(labelled(sketch))] += 1
    alike, total = (sum(count(each.values()) for each in copies.values()) for count in (max, sum))
    print(f"{alike} of {total} copies")
    assert alike > 0.7 * total
