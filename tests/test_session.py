"""A session by itself, where a test can set the clock, the limits and a subscriber's pace."""

import asyncio

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import line, ring

from pensrv.sessions import canvas, history, lane, outbox
from pensrv.sessions.outbox import Outbox
from pensrv.sessions.peer import Peer
from pensrv.sessions.session import Session
from pensrv_clients.mirror import Mirror
from pensrv_clients.recorder import Recorder
from pensrv_protocol import messages as m
from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused
from pensrv_recognizer.board import Board, Pin


class Member:
    def __init__(self, session, **hello):
        self.session, self.heard, self.mirror = session, [], Mirror()
        self.peer = Peer(Outbox(self.hear, self.catch_up))
        self.do(m.Hello(**hello))

    def hear(self, frame):
        if message := self.mirror.apply(JSON.decode_server(frame)):
            self.heard.append(message)

    def catch_up(self):
        self.peer.outbox.restart()
        self.session.send_snapshot(self.peer)

    def do(self, message):
        list(self.session.handle(self.peer, JSON.decode_client(JSON.encode(message))))

    def draw(self, id, stroke):
        self.do(m.Ink(id, **stroke, end=True))

    async def delivered(self):
        while self.peer.outbox.lagging:
            await asyncio.sleep(0)
        return self


def stored(session):
    entries = sorted(session.canvas.entries.values(), key=lambda entry: entry.order)
    return [entry.stroke() for entry in entries]


def plain(shapes):
    return msgspec.json.decode(msgspec.json.encode(shapes))


async def test_silence_discards_a_stroke():
    now = [0]
    session = Session(Board(), "e", clock=lambda: now[0])
    pen, listener = await Member(session).delivered(), await Member(session, ink=True).delivered()
    pen.do(m.Ink("a", **line()))
    now[0] = 59
    list(session.live.tick())
    assert session.live.drafts
    now[0] = 60
    list(session.live.tick())
    assert listener.heard[-1] == m.Cancel("a")
    assert (pen.heard[-1].code, pen.heard[-1].ref) == ("timeout", "a")


async def test_a_slow_subscriber_loses_live_ink_first_but_no_stroke():
    session = Session(Board(), "e")
    pen, slow = Member(session), await Member(session, ink=True, previews=True).delivered()
    pen.do(m.Ink("a", [0], [0]))
    slow.heard.clear()
    slow.peer.outbox.pause()
    for x in range(1, 50):
        pen.do(m.Ink("a", [x], [0], end=x == 49))
    slow.peer.outbox.resume()
    await slow.delivered()
    assert [type(message) for message in slow.heard] == [m.Ink, m.Update]
    assert slow.mirror.strokes["a"].x == list(range(50))


async def test_a_stalled_subscriber_gets_a_snapshot_in_place_of_its_backlog(monkeypatch):
    monkeypatch.setattr(outbox, "MAX_BYTES", 600_000)
    session = Session(Board(), "e")
    pen, slow = Member(session), await Member(session, ink=True).delivered()
    slow.peer.outbox.pause()
    for number in range(30):
        pen.draw(str(number), ring(300 * number, points=1000))
    slow.peer.outbox.resume()
    await slow.delivered()
    pen.draw("last", line(0, 900, 200, 900))
    assert [type(message) for message in slow.heard] == [m.Snapshot, m.Snapshot, m.Ink, m.Update]
    assert list(slow.mirror.strokes.values()) == stored(session)


async def test_scratch_out_is_opt_in_and_one_undoable_edit():
    class AnyRingScratches(Board):
        def scratched(self, stroke):
            return ["a", "b"] if len(stroke.x) == 40 else []

    session = Session(AnyRingScratches(), "e")
    plain_pen, pen = Member(session), await Member(session, scratch=True).delivered()
    listener = await Member(session, ink=True).delivered()
    plain_pen.draw("a", line())
    plain_pen.draw("b", line(0, 500, 200, 500))
    plain_pen.draw("kept", ring(900))
    before = stored(session)
    pen.draw("scribble", ring())
    assert (pen.heard[-1].ref, pen.heard[-1].erased) == ("scribble", ["a", "b", "scribble"])
    assert list(listener.mirror.strokes) == ["kept"]
    pen.do(m.Undo())
    pen.draw("scribble", ring())  # a resend
    assert stored(session) == before


async def test_a_full_session_refuses_more_ink_and_loses_no_undo(monkeypatch):
    monkeypatch.setattr(canvas, "MAX_STROKES", 1)
    session = Session(Board(), "e")
    first, second = Member(session), Member(session)
    first.draw("a", line())
    first.do(m.Clear())
    second.draw("b", line())
    for message in (m.Ink("c", [1], [1], end=True), m.Undo()):
        with pytest.raises(Refused, match="holds up to 1 strokes"):
            first.do(message)
    second.do(m.Undo())
    first.do(m.Undo())
    assert list(session.canvas.entries) == ["a"]


async def test_history_forgets_its_oldest_steps(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 1000)
    session = Session(Board(), "e")
    pen = Member(session)
    for number in range(10):
        pen.draw(str(number), {"x": [300 * number], "y": [0]})
    for _ in range(10):
        pen.do(m.Undo())
    assert list(session.canvas.entries) == list("0123456")


async def test_a_lane_keeps_order_and_lets_other_lanes_run(monkeypatch):
    monkeypatch.setattr(lane, "SLICE_SECONDS", 0.001)
    clock = iter(range(10**6))
    monkeypatch.setattr(lane, "perf_counter", lambda: next(clock) * 0.0001)
    done = []

    def job(name, steps):
        yield from [None] * steps
        done.append(name)

    busy = lane.Lane()
    busy.run(job("long", 100))
    busy.run(job("behind it", 1))
    lane.Lane(credit=0.001).run(job("elsewhere", 1))
    assert done == ["elsewhere"]
    while len(done) < 3:
        await asyncio.sleep(0)
    assert done == ["elsewhere", "long", "behind it"]


INK = [ring(), line(50, 100, 300, 100), line(300, 100, 300, 200), line(300, 200, 50, 200), ring(400, 150, 30), line()]
ids = st.sampled_from("012345")
some = st.lists(ids, min_size=1, max_size=3)
whole = ids.map(lambda id: m.Ink(id, **INK[int(id)], at=0, end=True))
messages = st.one_of(
    whole,
    whole.map(lambda ink: msgspec.structs.replace(ink, meta=1)),
    ids.map(lambda id: m.Ink(id, INK[int(id)]["x"][:5], INK[int(id)]["y"][:5])),
    st.builds(m.Cancel, ids),
    st.builds(m.Erase, some, ref=st.none() | ids),
    st.builds(m.Transform, some, st.sampled_from([(1, 0, 0, 1, 40, 0), (0, 1, -1, 0, 0, 0)]), ref=st.none()),
    st.builds(m.Correct, some, st.sampled_from(["text", "polyline"]), st.just(False), st.none(), ref=st.none()),
    st.sampled_from([m.Undo(), m.Undo(), m.Redo(), m.Clear(), m.Configure(["line"]), m.Configure(None)]),
)


@settings(max_examples=120)
@given(st.lists(st.tuples(st.integers(0, 1), messages), min_size=10, max_size=40), st.integers(0, 10))
def test_listeners_a_replay_and_a_fresh_board_all_agree(script, recorder_joins):
    async def play():
        session = Session(Board(), "e")
        pens = [await Member(session).delivered() for _ in range(2)]
        listener = await Member(session, ink=True).delivered()
        for number, (who, message) in enumerate(script):
            if number == recorder_joins % 10:
                taping, known = await Member(session, ink=True).delivered(), set(session.canvas.entries)
                missed = any(session.canvas.known(id) for id in set("012345") - known)
            before = session.rev, stored(session)
            try:
                pens[who].do(message)
            except Refused:
                assert (session.rev, stored(session)) == before

        strokes, shapes = stored(session), plain(session.canvas.board.shapes)
        assert [update.rev for update in listener.heard if isinstance(update, m.Update)] == [*range(1, session.rev + 1)]
        assert listener.mirror.strokes == {stroke.id: stroke for stroke in strokes}
        assert all(plain(member.mirror.shapes) == shapes for member in (*pens, listener))

        fresh = Board(session.canvas.config.labels)
        for order, stroke in enumerate(strokes):
            pin = stroke.correction and Pin(stroke.correction.group, stroke.correction.label)
            fresh.put(stroke.id, stroke, order, pin)
        list(fresh.settle())
        assert plain(fresh.shapes) == shapes

        player, recorder = Member(Session(Board(), "e")), Recorder()
        for message in taping.heard:
            for event in recorder.hear(message):
                player.do(event)
        assert {stroke.id: stroke for stroke in stored(player.session)} == listener.mirror.strokes
        if not missed:  # ink that was erased before the recording began comes back last in drawing order
            assert stored(player.session) == strokes
            assert plain(player.session.canvas.board.shapes) == shapes

    asyncio.run(play())


@settings(max_examples=60)
@given(st.lists(messages.filter(lambda message: not isinstance(message, m.Undo | m.Redo)), min_size=5, max_size=20))
def test_undo_and_redo_walk_through_every_state(script):
    async def play():
        session = Session(Board(), "e")
        pen = Member(session)

        def state():
            return stored(session), session.canvas.config, plain(session.canvas.board.shapes)

        states = {0: state()}
        for message in script:
            try:
                pen.do(message)
            except Refused:
                continue
            states[session.rev] = state()
        walk = list(states.values())
        for message, expected in [(m.Undo(), walk[-2::-1] if walk[1:] else []), (m.Redo(), walk[1:])]:
            for each in expected:
                pen.do(message)
                assert state() == each

    asyncio.run(play())
