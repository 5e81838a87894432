"""Training, model files and evaluation."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from plain_ink import FIGURES, arrow, writing
from sklearn.neural_network import MLPClassifier

from pensrv.cli import main
from pensrv_recognizer import model
from pensrv_recognizer.training.perceptron import exported


def sketch(paths, label, **fields):
    strokes = [{"x": z.real.tolist(), "y": z.imag.tolist()} for z in paths]
    return {"strokes": strokes, "objects": [{"strokes": list(range(len(paths))), "label": label, **fields}]}


def saved(path, sketches):
    path.write_text("".join(json.dumps(one) + "\n" for one in sketches))
    return str(path)


@pytest.fixture
def labelled(tmp_path):
    sketches = [sketch([FIGURES[label]], label) for label in ("line", "circle", "rectangle")]
    sketches += [sketch(arrow(0, 200), "arrow"), sketch(writing("little", 0), "text")]
    return saved(tmp_path / "labelled.jsonl", sketches)


@pytest.mark.filterwarnings("ignore:Stochastic")
def test_the_forward_pass_equals_scikit_learns():
    random = np.random.default_rng(0)
    x, y = random.normal(3, 2, (200, 9)).astype(np.float32), random.integers(0, 4, 200)
    mean, scale = x.mean(0), x.std(0)
    mlp = MLPClassifier((16, 8), max_iter=30, random_state=0).fit((x - mean) / scale, y)
    network = exported(mlp, tuple("abcd"), mean, scale)
    assert network.each(x) == pytest.approx(mlp.predict_proba((x - mean) / scale), abs=1e-5)


def test_training_is_seeded_and_its_model_reads_ink(labelled, tmp_path):
    outputs = [tmp_path / "one.model", tmp_path / "two.model"]
    for output in outputs:
        done = CliRunner().invoke(main, ["train", labelled, "--effort", "0.004", "--output", str(output)])
        assert done.exit_code == 0, done.output
    one, two = map(model.load, outputs)
    assert all(np.array_equal(one[name].weights, two[name].weights) for name in one)
    report = CliRunner().invoke(main, ["evaluate", labelled, "--model", str(outputs[0])]).output
    assert next(row for row in report.splitlines() if row.startswith("line")).split()[2] == "100.0%"


def test_evaluate_prints_a_confusion_matrix(tmp_path):
    sketches = [sketch([FIGURES[drawn]], "line") for drawn in ("line", "arc")]
    sketches.append(sketch([FIGURES["circle"]], "ellipse", also=["circle"]))
    report = CliRunner().invoke(main, ["evaluate", saved(tmp_path / "s.jsonl", sketches)]).output.splitlines()
    assert [row.split()[-5:] for row in report[:3]] == [
        ["count", "right", "line", "arc", "ellips"],
        ["2", "50.0%", "1", "1", "."],
        ["1", "100.0%", ".", ".", "1"],
    ]
    assert report[-1].startswith("2 of 3 right")


def test_an_object_with_a_missing_stroke_is_named(tmp_path):
    broken = sketch([FIGURES["line"]], "line", strokes=[4])
    done = CliRunner().invoke(main, ["evaluate", saved(tmp_path / "s.jsonl", [broken])])
    assert done.exit_code == 1
    assert "s.jsonl" in done.output
    assert "stroke 4" in done.output


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 99}, "format 99"), ({"pair.weights": np.zeros(5)}, "pair network"), (None, "not a pensrv model")],
)
def test_a_model_that_cannot_be_used_is_refused(tmp_path, change, cause):
    path = tmp_path / "model.npz"
    if change:
        np.savez(path, **(dict(np.load(model.SHIPPED)) | change))
    else:
        path.write_text("hello")
    with pytest.raises(ValueError, match=cause):
        model.load(path)
