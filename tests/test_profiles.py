"""Teaching, and the profiles that hold the examples."""

import asyncio
import json
import math
import signal
import subprocess
import tempfile
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import PENSRV, by_id, line, ring, run, write_sketches
from test_journal import Visitor, ink, until
from test_session import Member, ids, messages, plain, some, stored
from test_sharing import call, issue

import pensrv
from pensrv.journal.base import Append, JournalError, Summary
from pensrv.journal.sqlite import SqliteJournal
from pensrv.profiles import acts, book
from pensrv.profiles.store import Profiles
from pensrv.sessions.hub import Hub
from pensrv.sessions.lane import finish
from pensrv.sessions.session import Session
from pensrv_clients.recorder import Recorder
from pensrv_protocol import messages as m
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import Stroke
from pensrv_recognizer.board import Board


def heart(x=0, y=0):
    angles = [math.tau * i / 59 for i in range(60)]
    ys = [y - 4 * (13 * math.cos(a) - 5 * math.cos(2 * a) - 2 * math.cos(3 * a) - math.cos(4 * a)) for a in angles]
    return {"x": [x + 64 * math.sin(a) ** 3 for a in angles], "y": ys}


def example(label="heart", x=0):
    return {"label": label, "strokes": [heart(x)]}


def best(result):
    return [shape["interpretations"][0]["label"] for shape in result["shapes"]]


def kept(daemon, name):
    return [each["label"] for each in call(daemon, "GET", f"/v1/profiles/{name}").json().get("examples", [])]


@asynccontextmanager
async def running(folder):
    with closing(SqliteJournal(folder)) as journal:
        yield (hub := Hub(Board, journal, "f"))
        await hub.flush(60)


def test_a_taught_symbol_is_read_in_each_session_on_its_profile_and_in_no_other(pensrv_daemon, join):
    teacher, pupil, stranger = join("ann"), join("board"), join("bob")
    pupil.ask("configure", profile="ann")
    stranger.ask("configure", profile="bob")
    before = best(pupil.draw("p", heart(900)))
    teacher.draw("a", heart())
    update = teacher.ask("teach", strokes=["a"], label="heart", ref="t")
    assert (update["config"], update["taught"], best(update)) == ({"profile": "ann"}, True, ["heart"])
    assert update["shapes"][0]["interpretations"][0]["taught"]
    followed = pupil.recv()
    assert (followed["rev"], best(followed), "ref" in followed) == (3, ["heart"], False)
    assert best(teacher.draw("b", heart(500))) == ["heart"]
    assert best(stranger.draw("c", heart(500))) == before != ["heart"]
    posted = {"strokes": [heart(7)], "profile": "ann", "labels": ["heart"]}
    assert best(call(pensrv_daemon, "POST", "/v1/recognize", json=posted).json()) == ["heart"]
    assert pupil.ask("configure", labels=["heart", "line"])["config"]["labels"] == ["heart", "line"]
    assert stranger.ask("configure", labels=["heart"])["code"] == "not_found"
    assert stranger.ask("correct", strokes=["c"], label="heart")["code"] == "not_found"
    teacher.ask("undo")
    assert best(teacher.ask("undo")) == before
    assert best(pupil.recv()) != ["heart"] and kept(pensrv_daemon, "ann") == []
    teacher.ask("redo")
    assert best(pupil.recv()) == ["heart"] == kept(pensrv_daemon, "ann")


def test_corrections_feed_a_chosen_profile_and_the_last_word_counts(pensrv_daemon, join):
    wire = join()
    wire.draw("a", heart())
    wire.ask("correct", strokes=["a"], label="circle")
    assert call(pensrv_daemon, "GET", "/v1/profiles").json() == []
    wire.ask("configure", profile="me")
    wire.ask("correct", strokes=["a"], label="ellipse")
    wire.ask("transform", strokes=["a"], matrix=[1, 0, 0, 1, 50, 0])
    wire.ask("correct", strokes=["a"], label="triangle")
    [only] = call(pensrv_daemon, "GET", "/v1/profiles/me").json()["examples"]
    assert (only["label"], only["corrected"]) == ("triangle", True)
    wire.ask("undo")
    assert kept(pensrv_daemon, "me") == ["ellipse"]
    many = [str(n) for n in range(30)]
    for id in many:
        wire.draw(id, line(0, 900 + 9 * int(id), 99, 900 + 9 * int(id)))
    assert wire.ask("teach", strokes=many, label="hatch")["code"] == "limit"
    assert "text" in best(wire.ask("correct", strokes=many, label="text"))
    assert wire.ask("teach", strokes=["a"], label="a\tb")["code"] == "bad_message"
    assert wire.ask("configure", profile="a.b")["code"] == "bad_message"
    assert kept(pensrv_daemon, "me") == ["ellipse"]


def test_a_sessions_token_reaches_only_the_profile_of_that_name(pensrv_daemon, join):
    call(pensrv_daemon, "POST", "/v1/profiles/private", json={"examples": [example()]})
    owner = join(client="owner")
    owner.ask("configure", profile="private")
    owner.draw("a", heart(300))
    owner.ask("teach", strokes=["a"], label="secret")
    token, listening = issue(pensrv_daemon)["token"], issue(pensrv_daemon, listen_only=True)["token"]
    guest = join(hello=False)
    guest.ask("hello", token=token, client="owner")
    assert guest.ask("put", strokes=[], forget=["any"])["code"] == "unauthorized"
    owner.ask("configure", profile=None)
    guest.drain()
    assert guest.ask("configure", profile="private")["code"] == "unauthorized"
    assert "config" not in guest.ask("undo")  # the owner's history, under the owner's name
    assert kept(pensrv_daemon, "private") == ["heart", "secret"]
    assert guest.ask("configure", profile="s")["config"] == {"profile": "s"}

    def statuses(token, name):
        body, path = {"examples": [example()]}, f"/v1/profiles/{name}"
        return [call(pensrv_daemon, method, path, token, json=body).status_code for method in ("POST", "GET", "DELETE")]

    assert statuses(token, "s") == [201, 200, 204]
    assert statuses(listening, "s") == [401, 404, 401]
    assert statuses(token, "private") == statuses("wrong", "s") == [401] * 3
    assert call(pensrv_daemon, "GET", "/v1/profiles", token).status_code == 401


def test_examples_are_posted_all_or_none_and_deleted(pensrv_daemon, join, monkeypatch):
    def post(*examples):
        return call(pensrv_daemon, "POST", "/v1/profiles/p", json={"examples": examples})

    wire = join()
    wire.ask("configure", profile="p")
    wire.draw("a", heart(900))
    assert post(example(), {"label": "x", "strokes": []}).json()["message"].startswith("example 1:")
    with monkeypatch.context() as patch:
        patch.setattr(book, "MAX_BYTES", 2000)
        assert post(example(), example(x=1)).json()["code"] == "limit"
    assert kept(pensrv_daemon, "p") == []
    wire.drain()
    ids = post(example(), example(x=1), {"label": "a/b c", "strokes": [line()]}).json()["ids"]
    assert best(wire.recv()) == ["heart"]
    assert [each["examples"] for each in call(pensrv_daemon, "GET", "/v1/profiles").json()] == [3]
    for path, status, left in [
        ("?lable=heart", 400, 3),
        (f"/examples/{ids[0]}", 204, 2),
        (f"/examples/{ids[0]}", 404, 2),
        ("?label=a%2Fb%20c", 204, 1),
        ("", 204, 0),
        ("", 404, 0),
    ]:
        assert call(pensrv_daemon, "DELETE", f"/v1/profiles/p{path}").status_code == status
        assert len(kept(pensrv_daemon, "p")) == left
    assert best(wire.drain()[-1]) != ["heart"]
    assert call(pensrv_daemon, "GET", "/v1/sessions").json()[0]["name"] == "s"


async def test_a_teach_is_not_saved_before_its_example_is(tmp_path, monkeypatch):
    monkeypatch.setattr("pensrv.sessions.diary.RETRY_SECONDS", 0.01)
    async with running(tmp_path) as hub:
        append = hub.shelf.journal.append

        async def failing(wanted):
            if wanted.summary.name.startswith("profile."):
                raise JournalError("no room")
            return await append(wanted)

        hub.shelf.journal.append = failing
        visitor = await Visitor(hub).join()
        await visitor.do(ink("a", heart()), m.Teach(["a"], "heart"))
        await until(lambda: isinstance(visitor.heard[-1], m.Error))
        assert visitor.mirror.rev == 2 > visitor.mirror.saved
        with pytest.raises(JournalError):
            await acts.add(hub.profiles, "other", [m.Example("x", [Stroke(**line())])])
        assert not hub.profiles.book("other").packed
        hub.shelf.journal.append = append
        await until(lambda: visitor.mirror.saved == 2)
        assert len((await Profiles(hub.shelf.journal).open("s")).packed) == 1


async def test_daemons_that_share_a_journal_lose_no_example(tmp_path):
    async with running(tmp_path) as hub:
        other = Profiles(hub.shelf.journal)
        visitor = await Visitor(hub).join()
        await visitor.do(m.Configure(profile="p"), ink("a", line()), ink("b", heart(500)))
        await acts.add(other, "p", [m.Example("heart", [Stroke(**heart())])])
        await visitor.do(m.Teach(["a"], "bar"))
        await until(lambda: visitor.mirror.saved == 5)
        assert visitor.mirror.shapes["sb"].interpretations[0].label == "heart"
        assert set((await other.open("p")).profile.labels) == {"bar", "heart"}
    async with running(tmp_path) as hub:  # the stored shapes are stale once the profile has changed
        await acts.delete(hub.profiles, "p", label="heart")
        assert (await Visitor(hub).join()).mirror.shapes["sb"].interpretations[0].label != "heart"


@pytest.mark.parametrize("record", [b"\xc1", b"\x93\x02\xa1a\xc0", b"\x93\x01\xa1a\xc4\x01\x00"])
async def test_a_damaged_or_newer_profile_keeps_no_session_shut(tmp_path, record):
    async with running(tmp_path) as hub:
        await Visitor(hub).do(m.Configure(profile="p"), ink("a", line()))
        await hub.shelf.journal.append(Append(Summary("profile.p", 0, 1, 0), 0, [record]))
    async with running(tmp_path) as hub:
        visitor = await Visitor(hub).join()
        assert visitor.mirror.strokes and "profile p cannot be read" in visitor.heard[-1].message
        assert (await visitor.do(m.Teach(["a"], "x"))).code == "storage"
        await acts.delete(hub.profiles, "p")
        assert (await visitor.do(m.Teach(["a"], "x"))).taught


spans = st.lists(st.tuples(ids, st.integers(0, 9), st.integers(9, 19)), max_size=2)
edits = st.one_of(
    messages,
    st.builds(m.Teach, some, st.sampled_from(["mine", "circle"]), ref=st.none()),
    spans.map(lambda spans: m.Correct(["0", *(span[0] for span in spans)], "wire", True, spans)),
    st.sampled_from([m.Undo(), m.Redo(), m.Configure(domain="blank"), m.Configure(domain=None)]),
    st.sampled_from([m.Configure(profile=None), m.Configure(profile="p"), m.Configure(["mine"])]),
)
START = [m.Configure(domain="blank"), ink("0", ring()), ink("1", line(50, 100, 300, 100))]


@settings(max_examples=15)
@given(st.lists(edits | st.sampled_from(["restart", "compact"]), min_size=25, max_size=40))
def test_restarts_change_no_symbol_example_or_history(script):
    async def play(folder, script):
        states, steps = [], iter(script)
        while len(states) < len(script):
            async with running(folder) as hub:
                pen = await Visitor(hub).join()
                for message in steps:
                    if message == "compact":
                        await finish(pen.room.diary.compact(pen.room.session.document))
                    elif isinstance(message, m.Message):
                        await pen.do(message, *[m.Cancel(message.stroke)] if isinstance(message, m.Ink) else [])
                    books = [dict((await hub.profiles.open(name)).packed) for name in "sp"]
                    states.append((pen.state(), plain(pen.mirror.symbols), books))
                    if message == "restart":
                        break
        return states

    with tempfile.TemporaryDirectory() as folder:
        calm = [message if isinstance(message, m.Message) else None for message in script]
        assert asyncio.run(play(Path(folder, "a"), START + script)) == asyncio.run(
            play(Path(folder, "b"), START + calm)
        )


@settings(max_examples=40)
@given(st.lists(edits, min_size=15, max_size=30))
def test_a_recording_gives_the_same_corrections_and_examples(script):
    async def play():
        session, player, recorder = Session(Board(), "e"), Member(Session(Board(), "e")), Recorder()
        pen, taping = Member(session), await Member(session, ink=True).delivered()
        for message in START + script:
            try:
                pen.do(message)
            except Refused:
                continue
            examples = session.canvas.lens.book.packed.values() if session.canvas.lens.book else ()
            events = [*recorder.learn([book.unpack(each) for each in examples])]
            while taping.heard:
                events += recorder.hear(taping.heard.pop(0))
            for event in events:
                player.do(event)
        assert stored(player.session) == stored(session)
        assert plain(player.session.document.shapes) == plain(session.document.shapes)
        assert plain(player.session.document.symbols) == plain(taping.mirror.symbols)

    asyncio.run(play())


def test_a_recording_carries_its_profile_and_changes_none(pensrv_daemon, join, local, tmp_path):
    call(pensrv_daemon, "POST", "/v1/profiles/p", json={"examples": [example()]})
    wire, path = join(), tmp_path / "tape"
    wire.ask("configure", profile="p")
    with subprocess.Popen([*PENSRV, "record", "s", path], stderr=subprocess.PIPE) as taping:
        taping.stderr.readline()
        wire.draw("a", heart(500))
        wire.draw("b", line(0, 900, 99, 999))
        wire.ask("teach", strokes=["b"], label="slash")
        wire.draw("the last", line(900, 900, 999, 999))
        asyncio.run(until(lambda: b"the last" in path.read_bytes()))
        taping.send_signal(signal.SIGINT)
    live = join().pages[0]
    assert {"heart", "slash"} <= set(best(live))
    call(pensrv_daemon, "DELETE", "/v1/profiles/p")
    for result in (json.loads(run("recognize", path, "--format", "jsonl").stdout), pensrv_daemon.replay(path)):
        assert by_id(plain(result["shapes"])) == by_id(live["shapes"])
    assert kept(pensrv_daemon, "p") == []


@pytest.mark.parametrize("daemon", [False, True])
def test_the_commands_teach_show_export_and_delete(daemon, request, tmp_path):
    if daemon:
        request.getfixturevalue("local")
    hearts = write_sketches(tmp_path / "hearts.jsonl", {"strokes": [heart()]}, {"strokes": [heart(9)]})
    assert "2 examples" in run("teach", "p", "heart", hearts).stderr
    (exported := tmp_path / "p.jsonl").write_text(run("profiles", "export", "p").stdout)
    run("teach", "copy", "--by", "label", "--most", 1, exported)
    assert [row.split()[:2] for row in run("profiles").stdout.splitlines()[1:]] == [["copy", "1"], ["p", "2"]]
    assert best(
        json.loads(run("recognize", exported, "--profile", "copy", "--format", "jsonl").stdout.splitlines()[0])
    ) == ["heart"]
    assert best(pensrv.recognize([heart(70)], profile="p")) == ["heart"]
    bad = run("teach", "p", "x", write_sketches(tmp_path / "bad.jsonl", {"strokes": [line()]}, {"strokes": []}))
    assert bad.returncode and bad.stderr.count("\n") == 1 and "bad.jsonl: sketch 2" in bad.stderr
    assert not run("profiles", "delete", "p", "--label", "heart").returncode
    assert "there is no profile p" in run("profiles", "show", "p").stderr


def test_the_library_takes_examples_or_a_labelled_file(tmp_path):
    joined = {channel: line()[channel] + heart(300)[channel] for channel in "xy"}
    objects = [{"strokes": [0], "spans": [[0, 20, 79]], "source_label": "heart"}]
    path = write_sketches(tmp_path / "a.jsonl", {"strokes": [joined], "objects": objects})
    for profile in ([example()], path, pensrv.load_profile(str(path))):
        assert best(pensrv.recognize([heart(50)], ["heart"], profile=profile)) == ["heart"]
    for profile, cause in [([{"label": "x"}], "example 0"), ([{"label": "x", "strokes": 3}], "list of strokes")]:
        with pytest.raises(Refused, match=cause):
            pensrv.recognize([heart()], profile=profile)


def test_a_state_folder_alone_finds_its_daemon(serve, tmp_path, monkeypatch):
    serve("--state-dir", tmp_path / "elsewhere")
    assert not run("token", "s", "--state-dir", tmp_path / "elsewhere").returncode
    monkeypatch.delenv("PENSRV_PORT")
    assert json.loads((tmp_path / "elsewhere" / "address").read_text())[1] != 8765
    assert run("sessions", "--state-dir", tmp_path / "elsewhere").stdout.startswith("session")
