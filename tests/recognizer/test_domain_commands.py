"""`pensrv train domain`, and `pensrv evaluate` on domains."""

import json
import re

import msgspec
import pytest
from click.testing import CliRunner
from kit import line

from pensrv.cli import main
from pensrv.commands import evaluate, train
from pensrv.commands.labelled import diagrams
from pensrv_protocol.ink import Sketch
from pensrv_recognizer.symbols.domain import METHODS, load
from pensrv_recognizer.training.composers import COMPOSERS, compose
from pensrv_recognizer.training.domains import experiments, reports

TEMPORAL = ("--method", "temporal", "--effort", "0.2")


def pensrv(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def refusal(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code
    assert done.output.count("\n") == 1
    return done.output


def rows(report):
    return {name: cells for name, *cells in (re.split(r"\s{2,}", row) for row in report.splitlines())}


def saved(path, sketches):
    path.write_bytes(msgspec.json.Encoder().encode_lines(sketches))
    return path


def drawn(*labels):
    """A stroke for each label. Those that end in the same digit are one object."""
    objects = [
        {"strokes": [i for i, each in enumerate(labels) if each == label], "label": label.rstrip("0123456789")}
        for label in dict.fromkeys(labels)
    ]
    return msgspec.convert({"strokes": [line(i, 0, i, 50) for i in range(len(labels))], "objects": objects}, Sketch)


def order_of(sketch):
    return [stroke.x[0] for stroke in sketch.strokes]


def as_inkml(sketch):
    traces = [",".join(f"{x} {y}" for x, y in zip(stroke.x, stroke.y)) for stroke in sketch.strokes]
    groups = [
        f'<annotation type="truth">{thing.label}</annotation>'
        + "".join(
            f'<traceView traceDataRef="#t{i}" from="{first + 1}" to="{last + 1}"/>'
            for i, first, last in thing.ranges(sketch.strokes)
        )
        for thing in sketch.objects
    ]
    return (
        f'<ink xmlns="http://www.w3.org/2003/InkML"><annotation type="writer">{sketch.writer}</annotation>'
        + "".join(f'<trace xml:id="t{i}">{text}</trace>' for i, text in enumerate(traces))
        + "".join(f"<traceGroup>{group}</traceGroup>" for group in groups)
        + "</ink>"
    )


@pytest.fixture(scope="module")
def sketches():
    return [msgspec.structs.replace(each, writer="abc"[i % 3]) for i, each in enumerate(compose("circuit", 9))]


@pytest.fixture(scope="module")
def circuits(sketches, tmp_path_factory):
    return saved(tmp_path_factory.mktemp("ink") / "circuits.jsonl", sketches)


@pytest.fixture(scope="module")
def trained(circuits, tmp_path_factory):
    model = tmp_path_factory.mktemp("state") / "domains" / "mine.npz"
    return model, pensrv("train", "domain", circuits, *TEMPORAL, "--skip-writer", "c", "--output", model)


def test_the_commands_offer_every_method_and_composer():
    assert (set(evaluate.METHODS), set(train.COMPOSED)) == (set(METHODS), set(COMPOSERS))


def test_training_reports_its_labels_and_a_writer_that_it_held_out(trained, sketches):
    model, report = trained
    labels = [thing.label for sketch in sketches if sketch.writer != "c" for thing in sketch.objects]
    assert load(model).method.name == "temporal"
    assert f"resistor ({labels.count('resistor')})" in report
    (writer,) = rows(report).keys() & set("abc")
    symbols = [thing for sketch in sketches if sketch.writer == writer for thing in sketch.objects]
    assert rows(report)[writer][0] == str(sum(thing.label != "wire" for thing in symbols))


def test_a_model_is_scored_by_path_or_by_name(trained, circuits, sketches):
    model, _ = trained
    report = pensrv("evaluate", circuits, "--domain", model)
    assert report == pensrv("evaluate", circuits, "--domain", "mine", "--state-dir", model.parent.parent)
    assert rows(report)["ground"][0] == str(sum(thing.label == "ground" for s in sketches for thing in s.objects))
    figures = {name: float(value) for name, value in re.findall(r"(\w+ \w+) ([\d.]+)%", report.splitlines()[-1])}
    assert list(figures) == ["ink right", "strokes right", "symbol recall", "symbol precision"]
    assert figures["ink right"] > 50


def test_a_temporal_model_reads_each_point_into_one_symbol(trained, sketches, tmp_path):
    file = saved(tmp_path / "one.jsonl", sketches[:1])
    symbols = json.loads(pensrv("recognize", file, "--format", "jsonl", "--domain", trained[0]))["symbols"]
    points = [(int(id), at) for each in symbols for id, first, last in each["spans"] for at in range(first, last + 1)]
    assert sorted(points) == [(i, at) for i, stroke in enumerate(sketches[0].strokes) for at in range(len(stroke.x))]


def test_inkml_gives_the_labels_spans_and_writers_of_a_sketch_file(sketches, tmp_path):
    def facts(sketch):
        return sketch.writer, [(thing.label, sorted(thing.ranges(sketch.strokes))) for thing in sketch.objects]

    files = [tmp_path / f"{number}.inkml" for number in range(6)]
    for file, sketch in zip(files, sketches):
        file.write_text(as_inkml(sketch))
    assert list(map(facts, diagrams(tuple(files)))) == list(map(facts, sketches[:6]))


def test_the_default_method_learns_from_composed_diagrams_and_not_from_lent_ones(circuits, tmp_path):
    options = "--compose", "flowchart", "--composed", 4, "--lend", circuits, "--loose", "arrow", "--effort", 0.001
    report = pensrv("train", "domain", *options, "--output", tmp_path / "flow.npz")
    domain = load(tmp_path / "flow.npz")
    assert (domain.method.name, domain.vocabulary.loose) == ("combined", {"arrow", "text"})
    assert "resistor" not in domain.vocabulary.labels
    assert "other sketches" in rows(report)


@pytest.mark.parametrize(
    ("thing", "cause"),
    [
        ({"strokes": [3], "label": "pump"}, "bad.jsonl, sketch 1: an object names stroke 3"),
        ({"strokes": [0], "label": "pump", "spans": [[0, 5, 20]]}, "from point 5 to 20 of stroke 0, which has 0 to 19"),
        ({"strokes": [0], "label": "pump", "spans": [[0, 5, 4]]}, "from point 5 to 4"),
        ({"strokes": [0], "label": "a\nb"}, "bad.jsonl, sketch 1: a label is"),
        ({"strokes": [0], "label": "unknown"}, "no sketch in these files has labelled `objects`"),
        ({"strokes": [0], "label": "wire"}, "no object in these sketches has a symbol's label"),
    ],
)
def test_bad_labels_are_named(tmp_path, thing, cause):
    file = saved(tmp_path / "bad.jsonl", [{"strokes": [line()], "objects": [thing]}])
    assert cause in refusal("train", "domain", file, "--output", tmp_path / "model.npz")
    assert not (tmp_path / "model.npz").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train domain --output m.npz", "give labelled FILES"),
        ("train domain s.jsonl --output no/m.npz", "no such folder"),
        ("train domain s.jsonl --output domains/pumps", "a daemon offers only NAME.npz"),
        ("train domain s.jsonl --output domains/pumps.v2.npz", "a daemon offers only NAME.npz"),
        ("train domain s.jsonl --output m.npz --effort nan", "'--effort': nan is not a number"),
        ("train domain s.jsonl --output s.jsonl", "replaces only a model"),
        ("train domain s.jsonl --output m.npz --composed 5", "--composed goes with --compose"),
        ("train domain s.jsonl --output m.npz --loose pipe", "--loose pipe: no object has this label"),
        ("train domain s.jsonl --output m.npz --skip-writer z", "no sketch is by 'z'; the writers are unnamed"),
        ("evaluate s.jsonl", "add --domain"),
        ("evaluate s.jsonl --skip-writer z", "--skip-writer goes with"),
        ("evaluate s.jsonl --domain flowchart", "no object in these files has a label of flowchart"),
        ("evaluate s.jsonl --domain circuit --method temporal", "--method goes with"),
        ("evaluate s.jsonl --experiment writers", "two or more labelled sketches by one writer"),
        ("evaluate s.jsonl --experiment writers --only wire", "no sketch has two of these labels"),
        ("evaluate s.jsonl --experiment interspersing", "no part here has several strokes"),
    ],
)
def test_options_that_cannot_work_are_refused(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "s.jsonl", [drawn("pump", "wire")])
    assert cause in refusal(*arguments.split())


def test_a_repeated_object_counts_once(tmp_path):
    sketch = drawn("pump", "wire")
    sketch.objects *= 3
    assert diagrams((saved(tmp_path / "s.jsonl", [sketch]),)) == [drawn("pump", "wire")]


def test_table_1_has_each_writer_with_and_without_object_patterns(circuits):
    table = rows(pensrv("evaluate", circuits, "--experiment", "writers", *TEMPORAL, "--folds", 2, "--skip-writer", "c"))
    assert list(table) == ["writer", "a", "b", "mean"]
    assert table["writer"] == ["segments", "baseline", "right", "errors removed"]
    before, after, removed = (float(cell.rstrip("%")) for cell in table["a"][1:])
    assert before != after
    assert removed == pytest.approx(100 * (after - before) / (100 - before), abs=0.3)


def test_no_sketch_is_read_by_a_model_that_learned_from_it(sketches, monkeypatch):
    monkeypatch.setitem(experiments.FITS, "temporal", lambda lessons, *_: {lesson.writer for lesson in lessons})
    pairs = list(experiments.Learner("temporal").unseen([[sketch] for sketch in sketches[:3]]))
    assert [(sketch.writer, domain.method) for sketch, domain in pairs] == [(w, set("abc") - {w}) for w in "abc"]


def test_table_2_moves_one_wire_into_each_part_of_a_control_that_has_none():
    sketch = drawn("wire1", "bjt1", "wire2", "bjt1", "bjt1", "resistor", "bjt2", "bjt2", "ground")
    control = experiments.gathered(sketch, ["bjt"])
    assert order_of(control) == [0, 1, 3, 4, 2, 5, 6, 7, 8]
    test, moves = experiments.interrupted(control, ["bjt"])
    assert (order_of(test), moves) == ([0, 1, 2, 3, 4, 5, 6, 7, 8], 1)
    assert test.objects == sketch.objects


def test_table_2_divides_the_extra_misses_among_the_wires():
    table = {"bjt": [experiments.Interspersing(90, 2, 5, 7), experiments.Interspersing(85, 4, 5, 12)]}
    assert rows(reports.interspersing(table))["missed per wire"] == ["1.50"]


def test_interspersing_costs_the_temporal_method_segments(trained, circuits):
    options = "--experiment", "interspersing", "--domain", trained[0], "--skip-writer", "c"
    table = rows(pensrv("evaluate", circuits, *options))
    assert table[""] == ["transistors", "all parts"]
    assert float(table["missed per wire"][1]) > 0.3
