"""Stored sessions as users meet them: killed daemons, a full disk, `pensrv sessions` and the metrics."""

import asyncio
import json
import random
import sys

import httpx
import pytest
from kit import PATIENCE, Wire, by_id, gathered, line, owned, ring, run
from prometheus_client.parser import text_string_to_metric_families

import pensrv
from pensrv.sessions.outbox import Outbox
from pensrv.sessions.peer import Peer
from pensrv.testing import Daemon
from pensrv_protocol.messages import Ink


@pytest.fixture(autouse=True)
def known_token(own_settings, monkeypatch):
    monkeypatch.setenv("PENSRV_TOKEN", "t")
    monkeypatch.setenv("PENSRV_DEVICE", "none")


def joined(served, **hello):
    wire = Wire(f"{served.url}/v1/sessions/s")
    wire.send("hello", token="t", **hello)
    wire.pages = wire.snapshot()
    return wire


def limit_files(served, size):
    """To a process, no file can grow past this size. Like a full disk, it makes real writes fail."""
    import resource

    resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_what_was_saved_survives_kills(serve):
    chance, safe, epochs = random.Random(1), [], set()
    for life in range(4):
        served = serve()
        pen = joined(served, ink=True)
        strokes = gathered(pen.pages, "strokes")
        assert strokes[: len(safe)] == safe
        assert owned(gathered(pen.pages, "shapes")) == sorted(by_id(strokes))
        epochs.add(pen.pages[0]["epoch"])
        goal = len(strokes) + chance.randrange(1, 50)
        while pen.saved < goal:
            stroke = ring(300 * len(strokes))
            strokes.append({"id": f"{life}-{len(strokes)}", **stroke})
            pen.draw(strokes[-1]["id"], stroke)
        served.process.kill()
        served.process.wait()
        safe = strokes[: pen.saved]
        pen.drop()
    assert len(epochs) == 4


def test_a_clean_stop_saves_all_and_undo_goes_on(serve):
    served = serve()
    pen = joined(served, client="me")
    drawn = pen.draw("a", ring())
    corrected = pen.ask("correct", strokes=["a"], label="text", ref="c")
    served.process.terminate()
    assert served.process.wait(PATIENCE) == 0
    pen.drop()
    pen = joined(serve(), client="me")
    assert (pen.pages[0]["saved"], pen.pages[0]["shapes"]) == (2, corrected["shapes"])
    assert pen.ask("undo")["shapes"] == drawn["shapes"]
    assert pen.ask("correct", strokes=["a"], label="text", ref="c")["shapes"] == []
    pen.drop()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a running process")
async def test_the_client_hears_of_a_full_disk_and_resends_what_a_crash_then_lost(serve):
    first = serve()
    async with pensrv.connect("s", url=first.url, ink=True) as client:
        await client.draw(**ring(), stroke="safe")
        await client.flush()
        limit_files(first, 0)
        await client.draw(**ring(500), stroke="lost")
        await client.correct(["lost"], "text")
        await client.erase(["safe"])
        await client.undo()
        with pytest.raises(pensrv.Refused, match="not saved"):
            await client.flush()
        assert client.mirror.saved == 1
        before, epoch = (dict(client.shapes), dict(client.mirror.strokes)), client.mirror.epoch
        first.process.kill()
        serve("--port", first.port)
        while client.mirror.epoch == epoch:
            await anext(client)
        await client.flush()
        assert (client.shapes, client.mirror.strokes) == before
        assert client.mirror.saved == 5


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a running process")
def test_saving_resumes_when_there_is_room_and_a_stop_without_it_says_so(serve):
    served = serve()
    pen = joined(served)
    limit_files(served, 0)
    pen.draw("a", ring())
    assert (pen.recv()["code"], pen.saved) == ("storage", 0)
    limit_files(served, 2**30)
    pen.until_saved(1)
    limit_files(served, 0)
    pen.draw("b", ring(500))
    served.process.terminate()
    assert served.process.wait(PATIENCE) == 1
    assert served.process.stderr.read().splitlines()[-1] == "Error: stopped with changes that could not be saved"
    pen.drop()


@pytest.mark.parametrize("running", [True, False])
def test_sessions_are_listed_exported_and_deleted(serve, tmp_path, running):
    served = serve()
    pen = joined(served)
    pen.draw("a", ring(), meta="a private note")
    pen.draw("b", line(400, 0, 600, 0))
    pen.until_saved(2)
    shapes = gathered((other := joined(served)).pages, "shapes")
    other.drop()
    if not running:
        served.process.kill()
        served.process.wait()

    def sessions(*arguments):
        return run("sessions", "--port", served.port, *arguments)

    assert sessions().stdout.splitlines()[1].split()[:3] == ["s", "2", "2"]
    assert json.loads(sessions("list", "--format", "jsonl").stdout)["strokes"] == 2
    exported = sessions("export", "s").stdout
    strokes = [{"id": "a", "meta": "a private note", **ring()}, {"id": "b", **line(400, 0, 600, 0)}]
    assert json.loads(exported) == {"id": "s", "strokes": strokes, "shapes": shapes, "symbols": []}
    assert owned(json.loads(run("recognize", "-", "--format", "jsonl", stdin=exported).stdout)["shapes"]) == ["0", "1"]
    assert sessions("export", "s", "--format", "sheet").stdout.count('class="ink"') == 2
    assert sessions("delete", "s").returncode == 0
    assert not any(b"a private note" in path.read_bytes() for path in (tmp_path / "state").iterdir())
    for command in ("export", "delete"):
        assert sessions(command, "s").stderr == "Error: there is no session s\n"
    if running:
        snapshot = pen.recv()
        assert (snapshot["rev"], snapshot["shapes"], snapshot["epoch"] == pen.pages[0]["epoch"]) == (0, [], False)
        assert pen.draw("a", line())["rev"] == 1
        pen.saved = 0
        pen.until_saved(1)
    pen.drop()


def test_metrics_count_and_need_the_token_as_do_sessions(pensrv_daemon, join):
    with httpx.Client(base_url=f"http{pensrv_daemon.url[2:]}", trust_env=False) as http:

        def scrape():
            text = http.get("/metrics", headers={"Authorization": f"Bearer {pensrv_daemon.token}"}).text
            assert "a-name" not in text
            samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
            return {" ".join([sample.name, *sample.labels.values()]): sample.value for sample in samples}

        before, pen = scrape(), join("a-name")
        pen.draw("a", ring())
        pen.draw("a", line())
        pen.until_saved(1)
        rises = {name: value - before.get(name, 0) for name, value in scrape().items()}
        ones = ["connections", "sessions", "pen_up_seconds_count", "journal_append_seconds_count"]
        assert [rises[f"pensrv_{name}"] for name in (*ones, "errors_total conflict", "messages_total")] == [1] * 5 + [3]
        for route in ("GET /metrics", "GET /v1/sessions", "GET /v1/sessions/a-name", "DELETE /v1/sessions/a-name"):
            assert http.request(*route.split()).status_code == 401


async def test_a_service_runs_beside_the_server_and_its_last_ink_is_saved(tmp_path):
    async def service(hub):
        room, peer = hub.enter("s"), Peer(Outbox(lambda frame: None, lambda: None))
        try:
            await asyncio.Event().wait()
        finally:
            room.lane.run(room.act(peer, Ink("last", **ring(), end=True)))

    daemon = Daemon(tmp_path, [service])
    async with daemon.connect("s") as client:
        assert not client.shapes
    daemon.stop()
    daemon = Daemon(tmp_path)
    async with daemon.connect("s") as client:
        assert [shape.strokes for shape in client.shapes.values()] == [["last"]]
    daemon.stop()
