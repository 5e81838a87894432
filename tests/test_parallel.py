"""`pensrv recognize` on several cores."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from kit import PATIENCE, line, ring, write_sketches

from pensrv_drivers.recordings import Timed, create_recording
from pensrv_protocol.messages import Correct, Ink

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")

# With no time alone, even these few sketches go to the workers.
EAGER = "from pensrv import cli, parallel; parallel.ALONE_SECONDS = 0; cli.main()"


def command(cores, *arguments):
    return [sys.executable, "-X", f"cpu_count={cores}", "-c", EAGER, "recognize", *map(str, arguments)]


def sketches(path, count):
    return write_sketches(path, *({"strokes": [ring(radius=20 + n), line(0, n, 300, 9)]} for n in range(count)))


def run_on(cores, *arguments):
    return subprocess.run(command(cores, *arguments), capture_output=True, text=True, timeout=5 * PATIENCE)


def recording(path, *events):
    with create_recording(path, True) as write:
        for event in events:
            write(Timed(0, event))
    return path


def test_results_and_their_order_are_the_same_with_a_domain_and_a_profile(tmp_path):
    many, taped = sketches(tmp_path / "many.jsonl", 50), recording(tmp_path / "r.jsonl", Ink("a", **ring(), end=True))
    taught = write_sketches(tmp_path / "p.jsonl", {"strokes": [ring()], "objects": [{"strokes": [0], "label": "sun"}]})
    arguments = many, taped, many, "--format", "jsonl", "--ink", "--domain", "flowchart", "--profile", taught
    alone, done = run_on(1, *arguments), run_on(3, *arguments)
    assert (done.stdout.splitlines(), done.stderr) == (alone.stdout.splitlines(), "")
    pages = [json.loads(text) for text in done.stdout.splitlines()]
    assert [page["id"] for page in pages] == [*map(str, range(50)), "r.jsonl", *map(str, range(50))]
    assert all(page["symbols"] for page in pages)
    assert '"sun"' in done.stdout


@pytest.mark.parametrize("fault", ["line 151", "event 1"])
def test_an_error_comes_after_all_that_was_good(tmp_path, fault):
    many = sketches(tmp_path / "many.jsonl", 150)
    if fault == "line 151":
        many.write_text(many.read_text() + "{oops\n")
    refused = recording(tmp_path / "r.jsonl", Correct(["nothing"], "line"))
    done = run_on(3, many, refused, many, "--format", "jsonl")
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 150)
    assert fault in done.stderr.splitlines()[-1] and "Traceback" not in done.stderr


def test_a_pipe_is_answered_line_by_line():
    pipe = subprocess.PIPE
    with subprocess.Popen(command(3, "-", "--format", "jsonl"), stdin=pipe, stdout=pipe, text=True) as process:
        for id in "ab":
            print(json.dumps({"id": id, "strokes": [ring()]}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == id


def test_no_worker_outlives_a_killed_command(tmp_path):
    with subprocess.Popen(command(3, sketches(tmp_path / "many.jsonl", 3000)), stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert len(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()) == 3
        process.kill()
        process.communicate(timeout=PATIENCE)  # the pipe ends only when they have all gone
