"""Domains and symbols, through each interface."""

import asyncio
import json
import shutil
import threading

import pytest
from kit import by_id, gathered, line, ring, run, write_sketches
from test_journal import Visitor, ink
from test_session import plain
from test_sharing import call, issue

import pensrv
from pensrv import domains
from pensrv.journal.sqlite import SqliteJournal
from pensrv.sessions import frames
from pensrv.sessions.hub import Hub
from pensrv.testing import Daemon
from pensrv_protocol import messages as m
from pensrv_recognizer.board import Board
from pensrv_recognizer.symbols.domain import SHIPPED


def path_through(*corners):
    legs = [line(*a, *b, points=8) for a, b in zip(corners, corners[1:])]  # noqa: RUF007
    return {channel: [value for leg in legs for value in leg[channel]] for channel in "xy"}


ZIGZAG = [(100 + 12 * i, 100 + 14 * (-1) ** i) for i in range(1, 7)]
CIRCUIT = [
    path_through((0, 100), (100, 100), *ZIGZAG, (184, 100), (300, 100), (300, 180)),
    line(270, 180, 330, 180),
    line(270, 198, 330, 198),
    path_through((300, 198), (300, 300), (0, 300), (0, 230)),
    ring(0, 200, 30),
    line(0, 170, 0, 100),
]


def labelled(symbols):
    return sorted((symbol["interpretations"][0]["label"], symbol["spans"]) for symbol in symbols)


@pytest.fixture
def state(tmp_path):
    (tmp_path / "state" / "domains").mkdir(parents=True)
    shutil.copy(SHIPPED / "circuit.npz", tmp_path / "state" / "domains" / "mine.npz")
    return tmp_path / "state"


@pytest.fixture
def pensrv_daemon(state):
    daemon = Daemon(state)
    yield daemon
    daemon.stop()


async def test_every_interface_gives_the_same_symbols(pensrv_daemon, state, local, tmp_path):
    expected = json.loads(json.dumps(pensrv.recognize(CIRCUIT, domain="circuit")))
    assert {stroke for symbol in expected["symbols"] for stroke in symbol["strokes"]} == set("012345")
    assert not pensrv.recognize(CIRCUIT)["symbols"]
    for name in ("first", "last"):
        async with pensrv_daemon.connect(name) as client:
            await client.configure(domain="mine" if name == "first" else None)
            for number, stroke in enumerate(CIRCUIT):
                await client.draw(**stroke, stroke=str(number))
            await client.configure(domain="mine")
            assert plain(client.symbols) == by_id(expected["symbols"])
            await client.configure(domain=None)
            assert not client.symbols
            assert plain(client.shapes) == by_id(expected["shapes"])
    path = write_sketches(tmp_path / "a.jsonl", {"strokes": CIRCUIT})
    for result in (
        json.loads(json.dumps(pensrv.recognize(CIRCUIT, domain="mine"))),
        call(pensrv_daemon, "POST", "/v1/recognize", json={"strokes": CIRCUIT, "domain": "circuit"}).json(),
        json.loads(run("recognize", path, "--domain", state / "domains" / "mine.npz", "--format", "jsonl").stdout),
        json.loads(run("replay", path, "--fast", "--domain", "mine", "--format", "jsonl").stdout),
        json.loads(json.dumps(pensrv_daemon.replay(path, domain="circuit"))),
    ):
        assert by_id(result["symbols"]) == by_id(expected["symbols"])


def test_domains_are_listed_and_chosen_only_by_name(pensrv_daemon, state, join):
    (state / "domains" / "broken.npz").write_bytes((SHIPPED / "logic.npz").read_bytes()[:5000])
    shutil.copy(SHIPPED / "logic.npz", state / "domains" / "new.npz")
    shutil.copy(SHIPPED / "logic.npz", state / "beside.npz")
    listed = call(pensrv_daemon, "GET", "/v1/domains", issue(pensrv_daemon, listen_only=True)["token"]).json()
    assert [each["name"] for each in listed] == ["blank", "circuit", "flowchart", "logic", "mine", "new"]
    assert "resistor" in listed[1]["labels"] and "wire" in listed[1]["loose"]
    assert call(pensrv_daemon, "GET", "/v1/domains", "wrong").status_code == 401
    assert list(map(json.loads, run("domains", "--format", "jsonl").stdout.splitlines())) == listed
    wire = join()
    for name in ("../beside", str(state / "beside"), str(state / "beside.npz"), "mine.npz", "*", "broken"):
        for error in (
            wire.ask("configure", domain=name),
            call(pensrv_daemon, "POST", "/v1/recognize", json={"strokes": [], "domain": name}).json(),
        ):
            assert error["code"] == "not_found"
    assert "broken" in error["message"] and str(state) not in error["message"]
    assert wire.ask("configure", domain="new")["config"] == {"domain": "new"}


def test_a_symbol_correction_takes_points_and_follows_its_ink(join):
    wire = join(ink=True)

    def symbols():
        return labelled(gathered(join().pages, "symbols"))

    wire.draw("a", line())
    wire.draw("b", line(0, 50, 200, 50))
    assert wire.ask("correct", strokes=["a"], label="x", symbol=True)["code"] == "not_found"
    wire.ask("configure", domain="blank")
    wire.ask("correct", strokes=["a"], label="pipe", symbol=True)
    wire.ask("correct", strokes=["a", "b"], label="valve", symbol=True, spans=[["a", 5, 9]])
    both = [("pipe", [["a", 0, 4], ["a", 10, 19]]), ("valve", [["a", 5, 9], ["b", 0, 19]])]
    assert symbols() == both
    moved = wire.ask("transform", strokes=["a"], matrix=[1, 0, 0, 1, 9, 9])["strokes"]
    wire.ask("erase", strokes=["a"])
    assert symbols() == [("valve", [["b", 0, 19]])]
    wire.ask("put", strokes=moved)
    assert symbols() == both
    wire.ask("configure", domain="logic")
    assert not {"pipe", "valve"} & {label for label, _ in symbols()}
    assert wire.ask("correct", strokes=["a"], label="valve", symbol=True)["code"] == "not_found"
    wire.ask("correct", strokes=["a", "b"], label="nand", symbol=True)
    assert symbols() == [("nand", [["a", 0, 19], ["b", 0, 19]])]
    wire.ask("configure", domain="blank")
    assert symbols() == both
    for _ in range(7):
        wire.ask("undo")
    assert symbols() == [("pipe", [["a", 0, 19]])]
    wire.ask("redo")
    assert symbols() == both


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"spans": [["a", 5, 200]]}, "bad_message"),
        ({"spans": [["a", 5, 4]]}, "bad_message"),
        ({"spans": [["b", 0, 1]]}, "bad_message"),
        ({"spans": [["a", 0, 1]], "symbol": False, "label": "line"}, "bad_message"),
        ({"spans": [["a", 2 * i, 2 * i] for i in range(65)]}, "limit"),
        ({"label": "two\nlines"}, "bad_message"),
        ({"strokes": ["a", "gone"]}, "not_found"),
    ],
)
def test_a_bad_symbol_correction_changes_nothing(join, fields, code):
    wire = join()
    wire.ask("configure", domain="blank")
    wire.draw("a", line(points=200))
    assert wire.ask("correct", **{"strokes": ["a"], "label": "x", "symbol": True} | fields)["code"] == code
    assert [(page["rev"], page["symbols"]) for page in join().pages] == [(2, [])]


def test_undo_keeps_what_others_corrected_and_configured(join):
    first, second = join(), join()
    first.draw("a", line())
    first.ask("configure", tidy=False)
    second.drain()
    second.ask("configure", domain="blank")
    first.drain()
    first.ask("correct", strokes=["a"], label="mine", symbol=True)
    second.drain()
    second.ask("correct", strokes=["a"], label="theirs", symbol=True, spans=[["a", 3, 6]])
    first.drain()
    first.ask("undo")
    assert first.ask("undo")["config"] == {"domain": "blank"}
    assert labelled(join().pages[0]["symbols"]) == [("theirs", [["a", 3, 6]])]


def test_many_symbols_come_in_pages(join, monkeypatch):
    monkeypatch.setattr(frames, "PAGE_BYTES", 500)
    wire = join()
    for number, stroke in enumerate(CIRCUIT):
        wire.draw(str(number), stroke)
    symbols = wire.ask("configure", domain="circuit")["symbols"]
    pages = join().pages
    assert by_id(gathered(pages, "symbols")) == by_id(symbols)
    assert sum(bool(page["symbols"]) for page in pages) > 1
    monkeypatch.setattr(frames, "MAX_SERVER_BYTES", 500)
    wire.send("configure", domain="logic", ref="large")
    assert wire.snapshot()[-1]["ref"] == "large"


def test_an_export_labels_the_ink_for_training(pensrv_daemon, local, join):
    wire = join()
    for id, stroke in zip("cba", CIRCUIT):
        wire.draw(id, stroke)
    wire.ask("correct", strokes=["a", "b"], label="text")
    objects = call(pensrv_daemon, "GET", "/v1/sessions/s").json()["objects"]
    assert objects == [{"strokes": [1, 2], "label": "text"}]
    wire.ask("configure", domain="blank")
    wire.ask("correct", strokes=["b", "c"], label="valve", symbol=True, spans=[["c", 8, 60]])
    assert json.loads(run("sessions", "export", "s").stdout)["objects"] == [
        {"strokes": [0, 1], "label": "valve", "spans": [[0, 8, 60]], "corrected": True},
        {"strokes": [1, 2], "source_label": "text"},
    ]


async def test_a_session_outlives_changes_to_its_model(state):
    async def reopened(*messages):
        journal = SqliteJournal(state)
        hub = Hub(Board, journal, "f", domains.Domains(state))
        visitor = await Visitor(hub).join()
        first = visitor.heard[0]
        await visitor.do(*messages)
        await hub.flush(60)
        journal.close()
        assert plain(visitor.mirror.symbols) == plain(visitor.room.session.canvas.board.symbols)
        return visitor, plain({symbol.id: symbol for symbol in first.symbols})

    model = state / "domains" / "mine.npz"
    drawn, _ = await reopened(m.Configure(domain="mine"), *(ink(str(n), each) for n, each in enumerate(CIRCUIT)))
    visitor, shown = await reopened(m.Erase([]))
    assert shown == plain(drawn.mirror.symbols)
    assert sum(isinstance(each, m.Snapshot) for each in visitor.heard) == 1
    shutil.copy(SHIPPED / "flowchart.npz", model)
    _, shown = await reopened()
    assert shown == by_id(plain(pensrv.recognize(CIRCUIT, domain="flowchart")["symbols"]))
    for spoil in (lambda: model.write_bytes(b"PK"), model.unlink):
        spoil()
        visitor, shown = await reopened(ink("more", line(0, 900, 99, 900)))
        assert not shown and len(visitor.mirror.strokes) >= len(CIRCUIT)
        assert visitor.heard[1].code == "not_found" and "mine" in visitor.heard[1].message
    shutil.copy(SHIPPED / "circuit.npz", model)
    assert (await reopened())[1]


def test_choosing_a_domain_again_takes_up_its_new_model(join, state):
    wire = join()
    wire.ask("configure", domain="mine")
    rev = wire.draw("a", ring())["rev"]
    assert wire.ask("configure", domain="mine")["rev"] == rev
    shutil.copy(SHIPPED / "flowchart.npz", state / "domains" / "mine.npz")
    assert wire.ask("configure", domain="mine")["rev"] == rev + 1
    assert wire.ask("correct", strokes=["a"], label="decision", symbol=True)["symbols"]


async def test_only_its_own_session_waits_for_a_model(pensrv_daemon, monkeypatch):
    reading, read, load = threading.Event(), threading.Event(), domains.load
    monkeypatch.setattr(domains, "load", lambda path: reading.set() or (read.wait(60) and load(path)))
    async with pensrv_daemon.connect("slow") as slow, pensrv_daemon.connect("other") as other:
        await slow.send(m.Configure(domain="mine"))
        drawing = asyncio.create_task(slow.draw(**line()))
        await asyncio.to_thread(reading.wait, 60)
        assert (await other.draw(**line())).shapes and not drawing.done()
        read.set()
        assert (await drawing).symbols
