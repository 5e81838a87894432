"""`pensrv cluster`, and the settings that a daemon of a cluster needs."""

import json
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from kit import PATIENCE, PENSRV, Wire, gathered, ring, run, write_sketches
from stores import need_programs

from pensrv.cluster.node import Node
from pensrv_clients.settings import BadSettings, load_settings


@contextmanager
def cluster(daemons):
    command = [*PENSRV, "cluster", "--daemons", str(daemons)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            while not (ready := re.search(r"ready at (ws://[^/]+)", log)):
                line = process.stderr.readline()
                assert line, log
                log += line
            members = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            assert len(members) == 3 + daemons + 1 and "#" not in log
            yield ready[1]
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 0
    assert not [pid for pid in members if Path("/proc", pid).exists()]


def said(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def joined(url, token):
    wire = Wire(f"{url}/v1/sessions/plans")
    wire.send("hello", token=token, ink=True)
    return wire, [stroke["id"] for stroke in gathered(wire.snapshot(), "strokes")]


def test_the_commands_find_it_and_it_keeps_everything_over_a_restart(tmp_path):
    need_programs()
    with cluster(2) as url:
        token = said("token", "plans").strip()
        said("teach", "ann", "wheel", write_sketches(tmp_path / "wheel.jsonl", {"strokes": [ring()]}))
        with subprocess.Popen([*PENSRV, "watch", "plans", "--format", "jsonl"], stdout=subprocess.PIPE) as watch:
            try:
                assert json.loads(watch.stdout.readline())["type"] == "snapshot"
                pen, _ = joined(url, token)
                pen.until_saved(pen.draw("a", ring())["rev"])
                pen.drop()
                assert any(json.loads(line).get("ref") == "a" for line in watch.stdout)
            finally:
                watch.kill()
        assert "another pensrv" in run("cluster").stderr
    assert "only while `pensrv cluster` runs" in run("sessions").stderr
    with cluster(1) as url:
        guest, strokes = joined(url, token)
        guest.drop()
        assert strokes == ["a"]
        assert json.loads(said("sessions", "list", "--format", "jsonl"))["name"] == "plans"
        assert json.loads(said("profiles", "list", "--format", "jsonl"))["examples"] == 1
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "state" / "cluster").glob("*.conf")} == {0o600}


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({}, "set PENSRV_TOKEN to the same"),
        ({"always_read": True}, "always_read: in a cluster"),
        ({"mqtt": "mqtt://broker"}, "set `front`"),
    ],
)
def test_settings_that_cannot_work_in_a_cluster_are_refused(given, complaint):
    with pytest.raises(BadSettings, match=complaint):
        Node(load_settings(**given))
