"""The Python client, against a real daemon and through a relay that the tests can cut."""

import asyncio
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from kit import line, part, ring

import pensrv
from pensrv_clients import client as client_module
from pensrv_clients.settings import Settings
from pensrv_protocol.messages import Cancel, Ink, Snapshot, Update


class Relay:
    """Forwards to the daemon. While `deaf`, it swallows the daemon's answers."""

    def __init__(self, daemon):
        self.port, self.writers, self.deaf = int(daemon.url.rpartition(":")[2]), [], False

    async def serve(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.writers += [writer, far_writer]
        with suppress(asyncio.CancelledError):
            await asyncio.gather(self.copy(reader, far_writer, False), self.copy(far_reader, writer, True))

    async def copy(self, reader, writer, answers):
        with suppress(OSError):
            while data := await reader.read(2**16):
                if not (answers and self.deaf):
                    writer.write(data)

    def cut(self):
        self.deaf = False
        while self.writers:
            self.writers.pop().transport.abort()


@pytest.fixture
async def relay(pensrv_daemon):
    relay = Relay(pensrv_daemon)
    server = await asyncio.start_server(relay.serve, "127.0.0.1", 0)
    relay.url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    yield relay
    server.close()
    relay.cut()


async def test_each_edit_returns_its_update_and_keeps_the_mirror(pensrv_daemon):
    async with pensrv_daemon.connect("s", ink=True) as client:
        drawn = await client.draw(np.array(ring()["x"]), tuple(ring()["y"]), t=np.arange(40), stroke="a", meta="red")
        assert list(client.shapes.values()) == drawn.shapes
        assert client.mirror.strokes["a"].meta == "red"
        updates = [
            await client.transform(["a"], (1, 0, 0, 1, 5, 5)),
            await client.correct(["a"], "text"),
            await client.configure(["line"]),
            await client.erase(["a"]),
            await client.undo(),
            await client.redo(),
            await client.clear(),
        ]
        assert [update.rev for update in updates] == [2, 3, 4, 5, 6, 7, 7]
        assert client.shapes == client.mirror.strokes == {}
    assert [type(message) async for message in client] == [Snapshot] + [Update] * 8


async def test_refusals_raise_and_leave_the_client_usable(pensrv_daemon):
    async with pensrv_daemon.connect("s") as client:
        with pytest.raises(pensrv.Refused, match="banana"):
            await client.configure(["banana"])
        with pytest.raises(pensrv.Refused, match="stroke"):
            await client.draw([1], [1], stroke="long" * 100)
        await client.send(Ink("a", [1], [1], at=5))
        await client.erase([])
        with pytest.raises(pensrv.Refused, match="`at` is 5"):
            await client.draw([2], [2], stroke="a")
        await client.send(Ink("b", [1], [1]))
        await client.send(Cancel("b"))
        assert (await client.draw(**line(), stroke="b")).rev == 1


async def test_the_first_connection_fails_plainly(pensrv_daemon, relay):
    with pytest.raises(pensrv.Refused, match="token"):
        await pensrv.connect("s", url=pensrv_daemon.url, token="wrong").__aenter__()
    hanging_up = await asyncio.start_server(lambda reader, writer: writer.close(), "127.0.0.1", 0)
    with pytest.raises(ConnectionError, match="no daemon answers"):
        await pensrv.connect("s", url=f"ws://127.0.0.1:{hanging_up.sockets[0].getsockname()[1]}").__aenter__()
    hanging_up.close()


async def test_lost_answers_and_half_sent_strokes_are_resent_once(pensrv_daemon, relay):
    client = pensrv.connect("s", url=relay.url, token=pensrv_daemon.token)
    async with client, pensrv_daemon.connect("s", ink=True) as listener:
        await client.draw(**line(), stroke="kept")
        await client.draw(**line(0, 500, 200, 500), stroke="undone")
        relay.deaf = True
        undoing = asyncio.create_task(client.undo())
        await client.send(Ink("split", **part(ring(900), 0, 10)))
        async for _ in listener:
            if listener.mirror.rev == 3:
                break
        relay.cut()
        assert (await client.draw(**part(ring(900), 10), stroke="split")).rev == 4
        assert (await undoing).rev == 3
        await listener.erase([])
        assert list(listener.mirror.strokes) == ["kept", "split"]
        assert listener.mirror.strokes["split"].x == ring(900)["x"]
        assert client.shapes == listener.shapes


async def test_many_strokes_survive_many_cuts_in_order(pensrv_daemon, relay):
    async with pensrv.connect("s", url=relay.url, token=pensrv_daemon.token) as client:
        for number in range(600):
            await client.send(Ink(str(number), [300 * number], [0], end=True))
            if number % 140 == 0:
                relay.cut()
    async with pensrv_daemon.connect("s", ink=True) as listener:
        assert list(listener.mirror.strokes) == [str(number) for number in range(600)]
        assert listener.mirror.rev == 600


async def test_unread_messages_collapse_into_a_snapshot(pensrv_daemon, monkeypatch):
    monkeypatch.setattr(client_module, "MAX_UNREAD", 3)
    async with pensrv_daemon.connect("s") as client:
        for number in range(4):
            await client.draw(**ring(300 * number))
    assert [(type(message), message.rev) async for message in client] == [(Snapshot, 3), (Update, 4)]


def test_the_stored_token_is_only_for_the_local_daemon():
    assert Settings().local
    assert Settings(url="http://localhost:1").local
    assert not Settings(url="wss://elsewhere.example").local


def test_the_client_and_help_import_nothing_heavy():
    code = "import sys, pensrv.cli; pensrv.connect; print({'numpy', 'numba', 'uvicorn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
