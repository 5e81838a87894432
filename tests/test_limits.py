"""What an abusive client meets, and that the others go on."""

import asyncio
import gc
import json
import select
import socket
from contextlib import suppress

import httpx
import pytest
from kit import PATIENCE, line, part, ring
from test_session import Member
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from pensrv.server import connection, pace
from pensrv.sessions import hub, lane, memory
from pensrv.sessions.library import Library
from pensrv.sessions.session import Session
from pensrv_protocol import messages as m
from pensrv_protocol.errors import Refused
from pensrv_recognizer.board import Board


def post(daemon, strokes):
    headers = {"Authorization": f"Bearer {daemon.token}"}
    url = f"http{daemon.url[2:]}/v1/recognize"
    return httpx.post(url, json={"strokes": strokes}, headers=headers, trust_env=False, timeout=PATIENCE)


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.005)


async def test_busy_lanes_share_one_short_slice_a_turn_and_a_rested_one_starts_at_once(monkeypatch):
    now, steps = [0.0], []
    monkeypatch.setattr(lane, "perf_counter", lambda: now[0])

    def job(name, count):
        for _ in range(count):
            now[0] += 0.00015
            steps.append(name)
            yield

    for name in range(10):
        busy = lane.Lane()
        busy.give_way()
        busy.run(job(name, 100))
    pen = lane.Lane()
    await asyncio.sleep(0)
    steps.clear()
    for _ in range(50):
        await asyncio.sleep(0)
    assert sorted(steps) == sorted([*range(10)] * 10)
    pen.run(job("pen", 10))
    assert steps[100:] == ["pen"] * 10
    lane.Lane().run(job("new", 4))
    for _ in range(3):
        await asyncio.sleep(0)
    assert steps.count("new") == 4  # it did not wait for the ten to have their turns
    await until(lambda: not any(lane._lines[asyncio.get_running_loop()]))


async def test_strangers_wait_while_new_lanes_are_crowded_but_not_for_ever(monkeypatch):
    now, steps = [0.0], []
    monkeypatch.setattr(lane, "perf_counter", lambda: now[0])

    def job(name, count):
        for _ in range(count):
            now[0] += 0.0003
            steps.append(name)
            yield

    for _ in range(10):
        lane.Lane().run(job("new", 8))
    for _ in range(5):
        lane.Lane(stranger=True).run(job("stranger", 1))
    await until(lambda: len(steps) == 85)
    assert [index // 10 for index, name in enumerate(steps) if name == "stranger"] == [1, 2, 3, 4, 5]
    await until(lambda: not any(lane._lines[asyncio.get_running_loop()]))


def test_a_flood_is_slowed_and_never_refused(join, pensrv_daemon):
    async def stall():
        gate = asyncio.Event()
        pensrv_daemon.hub.rooms["s"].lane.hold(gate.wait)
        return gate

    async def release():
        gate.set()

    flooder, other, sent = join(), join("other"), 0
    gate = pensrv_daemon.call(stall())
    frame = Frame(Opcode.TEXT, json.dumps({"type": "undo", "padding": "x" * 50_000}).encode()).serialize(mask=True)
    raw = flooder.socket.socket
    with pytest.raises(TimeoutError):
        while sent < 2000 * len(frame):
            if not select.select([], [raw], [], 0.5)[1]:
                raise TimeoutError
            sent += raw.send(frame[sent % len(frame) :], socket.MSG_DONTWAIT)
    assert other.draw("a", ring())["rev"] == 1
    pensrv_daemon.call(release())
    raw.sendall(frame[sent % len(frame) :])
    assert [message["type"] for message in flooder.drain()] == ["update"] * (sent // len(frame) + 1)


def test_a_torrent_of_bytes_is_paced_only_while_others_send(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(pace, "monotonic", lambda: now[0])
    torrent, pen = pace.Pace(), pace.Pace()
    assert all(torrent.rest_after(2**20) <= 0 for _ in range(100))
    for _ in range(24):
        assert pen.rest_after(200) <= 0
        now[0] += max(torrent.rest_after(2**20), 0)
    assert now[0] == 10
    now[0] += 2
    assert all(torrent.rest_after(2**20) <= 0 for _ in range(100))


def test_connections_past_the_limit_are_told_so(join, monkeypatch):
    monkeypatch.setattr(connection, "MAX_CONNECTIONS", 2)
    first, _ = join(), join()
    with pytest.raises(InvalidStatus) as refusal:
        join()
    assert (refusal.value.response.status_code, b"up to 2 connections" in refusal.value.response.body) == (503, True)
    assert first.draw("a", ring())["rev"] == 1


def test_the_last_of_the_memory_is_for_small_sessions(monkeypatch):
    async def play():
        library = Library()
        big, small = (Member(Session(Board(), "e", library=library)) for _ in range(2))
        with pytest.raises(Refused, match="for ink are running out"):
            for number in range(100):
                big.draw(str(number), ring(300 * number))
        assert library.memory.tight
        small.draw("a", ring())
        with pytest.raises(Refused, match="for ink are running out"):
            for number in range(100):
                small.do(m.Ink(f"open{number}", **ring(points=100)))
        small.session.leave(small.peer)
        big.do(m.Clear())
        big.draw("again", ring())
        for member in (big, small):
            list(member.session.release())
        assert library.memory.used == 0

    monkeypatch.setattr(memory, "MAX_BYTES", 400_000)
    monkeypatch.setattr(memory, "SMALL_BYTES", 50_000)
    asyncio.run(play())


def test_a_full_daemon_refuses_posts_and_new_sessions_but_shows_those_it_has(join, pensrv_daemon, monkeypatch):
    join().draw("a", ring())
    monkeypatch.setattr(memory, "MAX_BYTES", 1)
    assert post(pensrv_daemon, [ring()]).json()["code"] == "limit"
    assert join("new", hello=False).ask("hello", token=pensrv_daemon.token)["code"] == "limit"
    assert join().pages[0]["rev"] == 1


def test_sessions_and_posts_leave_no_cycles_for_a_full_collection(join, pensrv_daemon, monkeypatch):
    monkeypatch.setattr(hub, "IDLE_SECONDS", 0.01)
    strokes = [ring(), line(50, 100, 300, 100), line(300, 100, 300, 200), line(300, 200, 50, 200)]
    gc.collect()
    gc.disable()
    try:
        assert post(pensrv_daemon, strokes).status_code == 200
        pen = join()
        for number, stroke in enumerate(strokes):
            pen.draw(str(number), stroke)
        pen.drop()
        pensrv_daemon.call(until(lambda: not pensrv_daemon.hub.rooms))
        pensrv_daemon.call(asyncio.sleep(0.2))
        gc.set_debug(gc.DEBUG_SAVEALL)
        gc.collect()
        assert not {type(each) for each in gc.garbage if type(each).__module__.startswith("pensrv")}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.enable()


async def test_a_large_audience_gets_points_gathered_and_misses_none():
    now = [0.0]
    session = Session(Board(), "e", clock=lambda: now[0])
    pen, *watchers = [await Member(session, ink=True).delivered() for _ in range(101)]
    for point in range(30):
        now[0] += 0.008
        pen.do(m.Ink("a", **part(ring(), point, point + 1)))
    now[0] += 0.1
    list(session.live.tick())
    inks = [message for message in watchers[0].heard if isinstance(message, m.Ink)]
    assert len(inks) == 11 and [x for ink in inks for x in ink.x] == ring()["x"][:30]
    pen.do(m.Ink("a", **part(ring(), 30), end=True))
    assert all(watcher.mirror.strokes["a"].x == ring()["x"] for watcher in watchers)


@pytest.mark.parametrize("old_is_ahead", [True, False])
def test_a_lost_connection_cannot_spoil_what_its_client_resends(join, old_is_ahead):
    old, new = join(client="me"), join(client="me")
    for wire in (old, new) if old_is_ahead else (new, old):
        wire.send("ink", stroke="a", at=0, **part(ring(), 0, 9))
        with suppress(ConnectionClosed):
            wire.drain()
    with pytest.raises(ConnectionClosed):
        old.ask("clear")
    assert new.draw("a", part(ring(), 9), at=9)["rev"] == 1
