"""What the journal keeps, with a hub of the test's own and a real SQLite file or real NATS servers."""

import asyncio
import random
import sqlite3
import tempfile
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import line, ring
from stores import _back_end, both, opened, servers  # noqa: F401
from test_session import messages, plain, stored

from pensrv.journal.base import Append, JournalBusy, JournalError, Overtaken, Summary
from pensrv.journal.sqlite import FILE, SqliteJournal
from pensrv.sessions import canvas, diary, hub, shelving
from pensrv.sessions.hub import Hub
from pensrv.sessions.lane import finish
from pensrv.sessions.outbox import Outbox
from pensrv.sessions.peer import Peer
from pensrv_clients.mirror import Mirror
from pensrv_protocol import messages as m
from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused
from pensrv_recognizer.board import Board

on_both = pytest.mark.usefixtures("both")


@asynccontextmanager
async def running(folder, fingerprint="f", new_board=Board):
    async with opened(folder) as journal:
        yield (running := Hub(new_board, journal, fingerprint))
        await running.flush(60)


class Visitor:
    def __init__(self, hub, name="s", client="me"):
        self.hub, self.room, self.heard, self.mirror = hub, hub.enter(name), [], Mirror()
        self.peer = Peer(Outbox(self.hear, lambda: None), hello=m.Hello(client=client, ink=True))

    def hear(self, frame):
        if message := self.mirror.apply(JSON.decode_server(frame)):
            self.heard.append(message)

    async def do(self, *messages):
        """Returns the last answer."""
        for message in messages:
            self.room.lane.run(self.room.answer(self.peer, JSON, JSON.encode(message)))
        await self.room.lane.hold(lambda: asyncio.sleep(0))
        while self.peer.outbox.lagging:
            await asyncio.sleep(0)
        return next((each for each in reversed(self.heard) if not isinstance(each, m.Saved)), None)

    async def join(self):
        await self.do(self.peer.hello)
        return self

    def state(self):
        session = self.room.session
        return session.rev, stored(session), session.canvas.config, plain(session.document.shapes)


def ink(id, stroke):
    return m.Ink(id, **stroke, end=True)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


@on_both
@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("ab"), messages | st.sampled_from(["restart", "compact"])), min_size=25))
def test_restarts_and_compactions_change_nothing(script):
    async def play(folder, script):
        states, steps = [], iter(script)
        while len(states) < len(script):
            async with running(folder) as hub:
                pens = {name: await Visitor(hub, client=name).join() for name in "ab"}
                for who, message in steps:
                    pen = pens[who]
                    if message == "compact" and pen.room.session.rev:
                        await finish(pen.room.diary.compact(pen.room.session.document))
                    elif isinstance(message, m.Ink):  # unfinished strokes do not outlive a daemon
                        await pen.do(message, m.Cancel(message.stroke))
                    elif isinstance(message, m.Message):
                        await pen.do(message)
                    states.append(pen.state())
                    assert plain(pen.mirror.shapes) == states[-1][-1]
                    if message == "restart":
                        break
        return states

    calm = [(who, message if isinstance(message, m.Message) else None) for who, message in script]
    with tempfile.TemporaryDirectory() as folder:
        assert asyncio.run(play(Path(folder, "a"), script)) == asyncio.run(play(Path(folder, "b"), calm))


@on_both
async def test_stored_shapes_answer_a_hello_only_for_the_recognizer_that_made_them(tmp_path):
    class Lines(Board):
        def limit(self, labels):
            super().limit(["line"])

    async def labels(fingerprint, new_board):
        async with running(tmp_path, fingerprint, new_board) as hub:
            visitor = await Visitor(hub).join()
            await visitor.do(m.Erase([]))
            snapshots = [each for each in visitor.heard if isinstance(each, m.Snapshot)]
            return [snapshot.shapes[0].interpretations[0].label == "circle" for snapshot in snapshots]

    async with running(tmp_path) as hub:
        await Visitor(hub).do(ink("a", ring()))
    assert await labels("f", Board) == [True]
    assert await labels("new", Lines) == [False]
    assert await labels("new", Board) == [False, True]  # a difference that the fingerprint missed is mended
    assert await labels("new", Board) == [True]


@on_both
async def test_an_idle_session_leaves_memory_and_comes_back(tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "IDLE_SECONDS", 0.001)
    async with running(tmp_path) as running_hub:
        first = await Visitor(running_hub).join()
        update = await first.do(ink("a", ring()), m.Correct(["a"], "text"))
        before = first.state()
        running_hub.leave(first.room, first.peer)
        await until(lambda: not running_hub.rooms and not first.room.session.canvas.entries)
        assert not first.room.session.canvas.board.shapes
        second = await Visitor(running_hub).join()
        assert (second.state(), second.mirror.epoch, second.mirror.saved) == (before, update.epoch, 2)
        assert (await second.do(m.Undo())).strokes[0].correction is None


@on_both
async def test_a_log_stays_near_the_size_of_its_session(tmp_path, monkeypatch):
    monkeypatch.setattr(diary, "SLACK_BYTES", 10_000)
    async with running(tmp_path) as hub:
        pen = Visitor(hub)
        await pen.do(ink("a", ring(points=500)), *[m.Undo(), m.Redo()] * 100)
        await hub.flush(60)
        assert sum([len(record) async for _, record in hub.shelf.journal.read("s")]) < 100_000  # of a megabyte
    async with running(tmp_path) as hub:
        assert (await Visitor(hub).join()).state() == pen.state()


async def test_a_full_disk_saves_nothing_and_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(diary, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(diary, "MAX_UNSAVED_BYTES", 80_000)
    async with running(tmp_path) as hub:
        pen = await Visitor(hub).join()
        await pen.do(ink("a", line()))
        await until(lambda: pen.mirror.saved == 1)
        journal = hub.shelf.journal
        await journal._call(journal._select, "PRAGMA max_page_count = 1")  # SQLite's own way to run out of room
        await pen.do(ink("b", ring(500, points=3000)))
        await until(lambda: isinstance(pen.heard[-1], m.Error))
        assert (pen.heard[-1].code, pen.heard[-1].ref, "full" in pen.heard[-1].message) == ("storage", None, True)
        assert (await Visitor(hub).join()).heard[-1].code == "storage"
        assert (await pen.do(ink("c", ring(900, points=3000)))).rev == 3
        await pen.do(ink("d", line()))
        assert [each.code for each in pen.heard if isinstance(each, m.Error) and each.ref == "d"] == ["storage"]
        assert pen.mirror.saved == 1
        await journal._call(journal._select, "PRAGMA max_page_count = 100000")
        await until(lambda: pen.mirror.saved == 3)
    async with running(tmp_path) as hub:
        assert list((await Visitor(hub).join()).mirror.strokes) == ["a", "b", "c"]


@on_both
async def test_a_fast_sender_waits_for_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(diary, "CROWDED_BYTES", 100)
    monkeypatch.setattr(diary, "BEAT_SECONDS", 1e9)
    async with running(tmp_path) as hub:
        pen = await Visitor(hub).join()
        await pen.do(ink("a", ring()), ink("b", ring(500)))
        assert [type(message) for message in pen.heard[1:]] == [m.Update, m.Saved] * 2


@on_both
async def test_a_change_that_fails_halfway_is_taken_back(tmp_path):
    class Brittle(Board):
        def put(self, id, *rest):
            assert id != "bad"
            super().put(id, *rest)

    async with running(tmp_path, new_board=Brittle) as hub:
        pen = await Visitor(hub).join()
        first = await pen.do(ink("a", ring()))
        last = await pen.do(ink("bad", line()), ink("b", ring(500)))
        assert [each.code for each in pen.heard if isinstance(each, m.Error)] == ["internal"]
        assert (last.rev, last.epoch == first.epoch) == (2, False)
        assert [stroke.id for stroke in stored(pen.room.session)] == ["a", "b"]


async def test_a_damaged_session_spoils_no_other_and_can_be_deleted(tmp_path):
    async with running(tmp_path) as hub:
        for name in ("s", "sound"):
            await Visitor(hub, name).do(ink("a", ring()))
    with closing(sqlite3.connect(tmp_path / FILE)) as db, db:
        db.execute("UPDATE records SET data = substr(data, 1, 100) WHERE name = 's'")
    async with running(tmp_path) as hub:
        pen = await Visitor(hub).join()
        assert [pen.heard[-1].code, (await pen.do(ink("b", line()))).code] == ["storage"] * 2
        assert (await Visitor(hub, "sound").join()).mirror.rev == 1
        await shelving.delete(hub, "s")
        assert (await (await pen.join()).do(ink("b", line()))).rev == 1


@on_both
async def test_archiving_moves_the_board_and_an_open_stroke_goes_on(tmp_path):
    async with running(tmp_path) as hub:
        pen = await Visitor(hub).join()
        assert not await shelving.archive(hub, "s", "s-0")
        await pen.do(ink("a", ring()), m.Correct(["a"], "text"), m.Ink("open", [0], [0]))
        page = pen.state()
        assert await shelving.archive(hub, "s", "s-1")
        snapshot = await pen.do()
        assert (type(snapshot), snapshot.rev, snapshot.shapes) == (m.Snapshot, 3, [])
        await pen.do(ink("open", {"x": [90], "y": [0]}))
        with pytest.raises(Refused, match="already a session s-1"):
            await shelving.archive(hub, "s", "s-1")
    async with running(tmp_path) as hub:
        assert [(each.name, each.strokes) for each in await hub.shelf.journal.summaries()] == [("s", 1), ("s-1", 1)]
        assert (await Visitor(hub, "s-1").join()).state() == page
        pen = await Visitor(hub).join()
        assert pen.mirror.strokes["open"].x == [0, 90]
        assert (await pen.do(ink("a", ring()), m.Undo(), m.Undo())).rev == 5  # neither brings the old page back


async def test_the_first_and_the_last_listener_are_announced(tmp_path):
    async with running(tmp_path) as hub:
        told = []
        hub.on_audience.append(lambda *news: told.append(news))
        visitors = [await Visitor(hub).join() for _ in range(3)]
        for visitor in visitors[:2]:
            hub.listen(visitor.room, visitor.peer)
        for visitor in visitors[:2]:
            assert hub.has_listener("s")
            hub.leave(visitor.room, visitor.peer)
        await asyncio.sleep(0)
        assert told == [("s", True), ("s", False)]


async def test_ink_is_bounded_in_bytes_and_a_put_correction_in_strokes(tmp_path, monkeypatch):
    monkeypatch.setattr(canvas, "MAX_INK_BYTES", 1000)
    monkeypatch.setattr(canvas, "MAX_CORRECTED", 2)

    def put(*ids, stroke=None):
        points = stroke or {"x": [0], "y": [0]}
        return m.Put([m.StoredStroke(**points, id=id, correction=m.Correction("g", "text")) for id in ids])

    async with running(tmp_path) as hub:
        pen = await Visitor(hub).join()
        assert "correction" in (await pen.do(put("a", "b", "c"))).message
        assert "correction" in (await pen.do(put("a", "b"), put("c"))).message
        assert (await pen.do(m.Erase(["a"]), put("c"), ink("d", ring()))).rev == 4
        for message in (ink("e", ring()), put("c", stroke=ring())):
            assert "bytes of ink" in (await pen.do(message)).message
        assert (await pen.do(m.Undo(), ink("e", ring()))).rev == 6


async def records(journal, name):
    return [record async for _, record in journal.read(name)]


def append(name, after, *records, replace=False):
    return Append(Summary(name, len(records), 0, 0), after, list(records), replace)


@on_both
async def test_an_append_must_follow_the_last_record(tmp_path):
    async with opened(tmp_path) as journal:
        last, kept = 0, []
        for turn in range(20):
            rivals = [append("a", last, b"%d %d" % (turn, rival)) for rival in range(4)]
            results = await asyncio.gather(*map(journal.append, rivals), return_exceptions=True)
            [(last, winner)] = [pair for pair in zip(results, rivals) if not isinstance(pair[0], Overtaken)]
            kept += winner.records
            assert await journal.last("a") == last
        assert await records(journal, "a") == kept
        assert [number async for number, _ in journal.read("a")][-1] == last
        for late in (append("a", 0, b"late"), append("a", 0, b"late", replace=True), append("unused", last, b"late")):
            with pytest.raises(Overtaken):
                await journal.append(late)
        assert (await records(journal, "a"), await journal.last("unused")) == (kept, 0)


@on_both
async def test_logs_of_any_name_and_size_are_replaced_listed_and_deleted(tmp_path):
    names = ["a", "A", "a-b_", "kind.a", "kind.a.b", "kind.* >", "kind.%2E", "kind.é\r\n"]
    big = [random.Random(size).randbytes(size) for size in (0, 1, 2**15, 2**18, 3 * 2**20 + 1)]
    async with opened(tmp_path) as journal:
        ends = {name: await journal.append(append(name, 0, name.encode())) for name in names}
        last = await journal.append(append("a", ends["a"], *big))
        assert await records(journal, "a") == [b"a", *big]
        last = await journal.append(append("a", last, *big[::-1], replace=True))
        last = await journal.append(append("a", last, b"y", b"z"))
        assert await records(journal, "a") == [*big[::-1], b"y", b"z"]
        assert [(each.name, each.rev) for each in await journal.summaries()] == [("A", 1), ("a", 2), ("a-b_", 1)]
        for name in ("a", "kind.* >", "unused"):
            await journal.delete(name)
            assert (await records(journal, name), await journal.last(name)) == ([], 0)
        assert [each.name for each in await journal.summaries("kind")] == sorted({*names[3:]} - {"kind.* >"})
        with pytest.raises(Overtaken):
            await journal.append(append("a", last, b"late"))
        await journal.append(append("a", 0, b"a"))
        for name in {*names} - {"kind.* >"}:
            assert await records(journal, name) == [name.encode()]


def test_a_journal_is_private_locked_and_versioned(tmp_path):
    folder = tmp_path / "new"
    SqliteJournal(folder).close()
    with closing(SqliteJournal(folder)):
        assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
        with pytest.raises(JournalBusy):
            SqliteJournal(folder, patience=0)
    for pragma, complaint in (("user_version = 2", "has format 2"), ("application_id = 7", "not a pensrv journal")):
        with closing(sqlite3.connect(folder / FILE)) as db:
            db.execute(f"PRAGMA {pragma}")
        with pytest.raises(JournalError, match=complaint):
            SqliteJournal(folder)
    (folder / FILE).write_text("something else " * 100)
    with pytest.raises(JournalError, match="not a database"):
        SqliteJournal(folder)


async def test_a_journal_of_format_1_opens(tmp_path):
    """The file has every kind of item. It stands for what users have on disk, so never write it again."""
    with closing(sqlite3.connect(tmp_path / FILE)) as db:
        db.executescript((Path(__file__).parent / "journal-1.sql").read_text())
    async with running(tmp_path) as hub:
        pen = await Visitor(hub).join()
        assert (pen.mirror.rev, pen.mirror.config.labels, list(pen.mirror.strokes)) == (8, ["line"], ["a", "c"])
        assert pen.mirror.strokes["a"].meta == {"colour": "red"}
        assert pen.mirror.shapes["sa"].interpretations[0].label == "text"
        assert (await pen.do(m.Clear(ref="r"), ink("b", {"x": [500, 600], "y": [0, 0]}))).rev == 8
        await pen.do(*[m.Undo()] * 4)
        assert [(stroke.id, stroke.correction) for stroke in stored(pen.room.session)] == [("a", None), ("b", None)]
