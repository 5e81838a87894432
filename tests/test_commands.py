"""The command line, as real processes."""

import json
import signal
import socket
import subprocess
from xml.etree import ElementTree

import httpx
import pytest
from kit import PATIENCE, PENSRV, Wire, by_id, gathered, line, owned, part, ring, run, write_sketches

import pensrv
from pensrv_clients.settings import BadSettings, load_settings
from pensrv_drivers.recordings import Timed, create_recording
from pensrv_protocol.messages import Configure, Ink

STROKES = [ring() | {"t": list(range(0, 80, 2))}, line(400, 0, 600, 90)]
SHADY = "</text><script>\x1b[2J\n"


@pytest.fixture
def sketches(tmp_path):
    return write_sketches(tmp_path / "ink.jsonl", {"id": SHADY, "strokes": STROKES}, {"strokes": []})


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_recognize_prints_a_line_a_sketch_from_files_and_standard_input(sketches):
    done = run(
        "recognize", sketches, "-", "--format", "jsonl", "--ink", "--labels", "line, arc", stdin=sketches.read_text()
    )
    first = {"id": SHADY, **pensrv.recognize(STROKES, ["line", "arc"]), "strokes": STROKES}
    assert lines(done) == [first, {"id": "1", "shapes": [], "symbols": [], "strokes": []}] * 2


@pytest.mark.parametrize(
    ("recorded", "options", "allowed", "tidied"),
    [
        (None, [], None, True),
        (None, ["--no-tidy"], None, False),
        (Configure(["polyline"]), ["--no-tidy"], "polyline", False),
        (Configure(["polyline"], tidy=True), ["--labels", "line"], "line", True),
        (Configure(["polyline"], tidy=False), ["--labels", "line"], "line", False),
        (Configure(["line"], tidy=True), ["--no-tidy"], "line", False),
    ],
)
def test_each_option_overrules_only_its_own_part_of_a_recording(tmp_path, recorded, options, allowed, tidied):
    stroke = line(0, 0, 300, 6)
    stroke["y"] = [y + index % 3 / 2 for index, y in enumerate(stroke["y"])]
    path = write_sketches(tmp_path / "ink", {"strokes": [stroke]})
    if recorded:
        with create_recording(path, replace=True) as write:
            write(Timed(0, Ink("a", **stroke, end=True)))
            write(Timed(1, recorded))
    [[shape]] = [page["shapes"] for page in lines(run("recognize", path, "--format", "jsonl", *options))]
    assert ("tidy" in shape) == tidied
    assert not allowed or {each["label"] for each in shape["interpretations"]} <= {allowed, "unknown"}


def test_the_table_and_the_sheet_keep_names_as_text(sketches):
    shapes = pensrv.recognize(STROKES)["shapes"]
    table = run("recognize", sketches).stdout
    assert "\x1b" not in table
    assert all(shape["id"] in table and shape["interpretations"][0]["label"] in table for shape in shapes)
    sheet = ElementTree.fromstring(run("recognize", sketches, "--format", "svg").stdout)
    assert sheet.find(".//{*}text").text == r"</text><script>\x1b[2J\n"
    assert len(sheet.findall(".//{*}path[@class='ink']")) == 2
    fits = [shape["interpretations"][0].get("path") for shape in shapes]
    assert [path.get("d") for path in sheet.findall(".//{*}path[@class='fit']")] == [fit for fit in fits if fit]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["recognize", "missing.jsonl"], "missing.jsonl: No such file"),
        (["recognize", "-"], "standard input, line 1: Object missing required field `strokes`"),
        (["recognize", "-", "--labels", "banana"], "no label 'banana'"),
        (["recognize", "-", "--format", "pdf"], "'pdf' is not one of"),
        (["watch", "a/b"], "a session's name"),
        (["watch", "--url", "nonsense"], "not a URL"),
        (["serve", "--config", "missing.toml"], "missing.toml: No such file"),
        (["serve", "--allow-origin", "*"], "not an origin"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause):
    done = run(*arguments, stdin="{}")
    assert done.returncode
    [message] = done.stderr.splitlines()
    assert cause in message


def test_options_win_over_variables_and_those_over_the_file(tmp_path, monkeypatch):
    config = tmp_path / "config.toml"
    config.write_text('host = "::1"\nport = 1\ndevice = "none"\nallow-host = ["filed"]')
    monkeypatch.setenv("PENSRV_PORT", "2")
    monkeypatch.setenv("PENSRV_ALLOW_HOST", "a, b")
    settings = load_settings(config, port=None, device="auto")
    assert (settings.daemon_url, settings.device, settings.allow_host) == ("ws://[::1]:2", "auto", ["a", "b"])
    monkeypatch.setenv("PENSRV_PORT", "many")
    with pytest.raises(BadSettings, match="PENSRV_PORT"):
        load_settings(config)
    config.write_text("prot = 1")
    with pytest.raises(BadSettings, match=r"config\.toml: .*`prot`"):
        load_settings(config)


async def test_the_daemon_keeps_a_private_token_and_a_client_outlives_a_restart(serve, tmp_path):
    first = serve("--device", "none", "--allow-origin", "https://Board.example/")
    path = tmp_path / "state" / "token"
    token = path.read_text()
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    health = httpx.get(f"http{first.url[2:]}/healthz", headers={"Origin": "https://board.example"}, trust_env=False)
    assert (health.status_code, health.headers["access-control-allow-origin"]) == (200, "https://board.example")
    assert "cannot listen" in run("serve", "--port", first.port, "--state-dir", tmp_path / "other").stderr
    assert "another pensrv is using the state folder" in run("serve").stderr
    async with pensrv.connect("s", url=first.url) as client:
        before = await client.draw(**ring())
        first.process.terminate()
        assert first.process.wait(PATIENCE) == 0
        assert (token not in first.log, first.process.stderr.read()) == (True, "")
        serve("--port", first.port)
        after = await client.draw(**line())
    assert (after.epoch != before.epoch, after.rev) == (True, 2)
    assert path.read_text() == token


def test_a_listener_that_never_reads_delays_no_pen_and_then_catches_up(pensrv_daemon, join):
    sock = socket.socket()
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    sock.connect(("127.0.0.1", int(pensrv_daemon.url.rpartition(":")[2])))
    slow, pen = Wire(f"{pensrv_daemon.url}/v1/sessions/s", sock=sock, max_queue=1), join(binary=True)
    slow.ask("hello", token=pensrv_daemon.token, ink=True)
    pen.draw("a", ring(points=3000))
    for _ in range(200):  # over 20 MB for the listener
        last = pen.ask("transform", strokes=["a"], matrix=[1, 0, 0, 1, 1, 0])
    while (message := slow.recv())["type"] != "snapshot":
        assert message.get("rev", 0) < last["rev"]
    assert message["rev"] == last["rev"]
    slow.drop()


def test_watch_prints_shapes_until_it_is_stopped(local, join):
    with subprocess.Popen([*PENSRV, "watch", "s"], stdout=subprocess.PIPE, text=True) as watching:
        assert watching.stdout.readline().startswith("rev 0")
        [shape] = join().draw("a", ring())["shapes"]
        assert watching.stdout.readline() == "rev 1\n"
        assert watching.stdout.readline().split()[:2] == [shape["id"], shape["interpretations"][0]["label"]]
        watching.send_signal(signal.SIGINT)
    assert watching.returncode == 0


def test_a_recording_replays_to_the_same_board_everywhere(local, join, pensrv_daemon, tmp_path):
    pen, path = join(), tmp_path / "board.rec"
    pen.draw("before", ring())
    with subprocess.Popen([*PENSRV, "record", "s", "-"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as recording:
        assert b"Recording" in recording.stderr.readline()
        pen.send("ink", stroke="a", **part(line(0, 500, 200, 500), 0, 5))
        pen.draw("a", part(line(0, 500, 200, 500), 5))
        pen.ask("correct", strokes=["before"], label="text")
        pen.ask("clear")
        pen.ask("undo")
        pen.ask("transform", strokes=["a"], matrix=[0, 1, 1, 0, 0, 0])
        pen.draw("the last one", ring(900))
        data = b""
        while b"the last one" not in data:
            data += recording.stdout.read1()
        recording.terminate()
        path.write_bytes(data + recording.stdout.read())
    assert recording.returncode == 0

    pages = join(ink=True).pages
    shapes = by_id(gathered(pages, "shapes"))
    [offline] = lines(run("recognize", path, "--format", "jsonl", "--ink"))
    assert offline["strokes"] == gathered(pages, "strokes")
    [fast] = lines(run("replay", path, "--fast", "--format", "jsonl"))
    [paced] = lines(run("replay", path, "--format", "jsonl"))
    for result in (offline, fast, paced, pensrv_daemon.replay(path)):
        assert by_id(result["shapes"]) == shapes

    [shared] = lines(run("replay", path, "--fast", "--session", "s", "--prefix", "2-", "--format", "jsonl"))
    ids = owned(shapes.values())
    assert owned(shared["shapes"]) == sorted(ids + ["2-" + id for id in ids])


def test_a_sketch_file_replays_too(local, sketches):
    first, second = lines(run("replay", sketches, "--speed", "10", "--format", "jsonl"))
    assert by_id(first["shapes"]) == by_id(pensrv.recognize(STROKES)["shapes"])
    assert second["shapes"] == []
