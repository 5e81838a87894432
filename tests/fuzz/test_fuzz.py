"""A short run of the fuzzer, and what longer ones have found."""

import subprocess
import sys
from pathlib import Path

import damage
import numpy as np
import pytest
import specimens
from fuzz import outcome_of
from targets import TARGETS, domain_file, ink_file, model_file


def test_a_short_run_finds_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ":".join(sys.path))
    command = [sys.executable, Path(__file__).with_name("fuzz.py"), "--cases", "150", "--folder", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("accepted") == done.stdout.count("refused") == len(TARGETS)


def test_a_case_that_goes_on_or_raises_is_a_failure():
    def spin(_):
        while True:
            pass

    assert outcome_of(spin, None, seconds=0.05)[0].startswith("TooSlow")
    assert outcome_of(int, None)[0].startswith("TypeError")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        pytest.param(b"\n" * 120_000, "accepted", id="blank lines"),
        pytest.param((b"Event: time 1.000000, type 3 (" + b"), code 1 (" * 5900), "refused", id="evtest's names"),
        pytest.param(b"ndevices: 1\n" + b"- node:\n" * 2000, "refused", id="many devices"),
    ],
)
def test_findings_in_files_of_ink(tmp_path, data, expected):
    (path := tmp_path / "case").write_bytes(data)
    assert outcome_of(ink_file, path, seconds=1) == (expected, None)


@pytest.mark.parametrize(
    "harm",
    [
        pytest.param(lambda data: data[:50] + data[60:], id="a member before the start"),
        pytest.param(lambda _: damage.zipped({"a.npy": damage.promising(10**12)}), id="terabytes"),
        pytest.param(lambda _: damage.zipped({"a.npy": damage.promising(1).replace(b"}", b"'")}), id="open quote"),
    ],
)
def test_findings_in_archives(tmp_path, harm):
    for check, arrays in (model_file, specimens.models()[0]), (domain_file, specimens.domains()[0]):
        (path := tmp_path / check.__name__).write_bytes(harm(damage.npz(arrays)))
        assert outcome_of(check, path) == ("refused", None)


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("group.classes", lambda array: np.zeros(array.shape)),
        ("group.classes", lambda array: array[:, None]),
        ("stroke.classes", lambda array: np.where(array == "text", "line", array)),
        ("stroke.widths", lambda array: array * np.nan),
        ("stroke.weights", lambda array: array + 1j),
        ("stroke.weights", lambda array: array * 1e30),
    ],
)
def test_findings_in_networks(tmp_path, name, harm):
    [arrays] = specimens.models()
    (path := tmp_path / "case").write_bytes(damage.npz(arrays | {name: harm(arrays[name])}))
    assert outcome_of(model_file, path) == ("refused", None)
