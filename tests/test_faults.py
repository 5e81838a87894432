"""Several real clients draw and edit through cut connections, lost answers, restarts and crashes."""

import asyncio
import random
from contextlib import AsyncExitStack, suppress
from types import SimpleNamespace

import pytest
from kit import PATIENCE, part
from msgspec.structs import replace
from test_session import INK, Member, plain, stored

import pensrv
from pensrv import testing
from pensrv.sessions import diary
from pensrv.sessions.session import Session
from pensrv.testing import Daemon
from pensrv_clients import link
from pensrv_protocol import messages as m
from pensrv_recognizer.board import Board

NAMES = "abc"
SEEDS = range(10)


class Machine:
    """A daemon whose disk can stall. `story` has the refs that it acted on, less those that a crash undid."""

    def __init__(self, folder):
        self.folder, self.story, self.idle = folder, [], set()
        self.start()

    def start(self):
        self.daemon, self.durable, self.stalled, self.crashed = Daemon(self.folder), len(self.story), False, False
        journal = self.daemon.hub.shelf.journal
        append = journal.append

        async def slow_append(what):
            told = len(self.story)
            while self.stalled and not self.crashed:
                await asyncio.sleep(0.001)
            if self.crashed:
                return 0
            self.durable = told
            return await append(what)

        journal.append = slow_append

    async def restart(self, crash):
        self.stalled, self.crashed = False, crash
        await asyncio.to_thread(self.daemon.stop)
        del self.story[self.durable :]
        self.start()

    def witness(self, handle):
        def witnessed(session, peer, message):
            ref = getattr(message, "ref", None) or (getattr(message, "end", False) and message.stroke)
            before = session.rev
            try:
                yield from handle(session, peer, message)
            except pensrv.Refused:
                self.idle.add(ref)
                raise
            if ref and ref not in self.story:
                self.story.append(ref)
                self.idle.update([ref] if session.rev == before else [])

        return witnessed


class Cable:
    """One client's way to the daemon. While `deaf` or `mute`, it loses all that goes that way."""

    def __init__(self, machine):
        self.machine, self.writers = machine, []
        self.deaf = self.mute = self.unplugged = False

    async def serve(self, reader, writer):
        self.writers.append(writer)
        with suppress(OSError, asyncio.CancelledError):
            if not self.unplugged:
                far = await asyncio.open_connection("127.0.0.1", int(self.machine.daemon.url.rpartition(":")[2]))
                self.writers.append(far[1])
                await asyncio.gather(self.copy(reader, far[1], "mute"), self.copy(far[0], writer, "deaf"))
        writer.transport.abort()

    async def copy(self, reader, writer, fault):
        with suppress(OSError):
            while data := await reader.read(2**16):
                if not getattr(self, fault):
                    writer.write(data)
        writer.transport.abort()

    def cut(self):
        self.deaf = self.mute = False
        while self.writers:
            self.writers.pop().transport.abort()


def an_edit(dice, strokes):
    some = dice.sample(strokes[-8:], min(len(strokes), dice.randint(1, 3))) or ["none"]
    return dice.choice(
        [
            *(m.Undo(), m.Undo(), m.Undo(), m.Redo(), m.Redo(), m.Erase(some), m.Erase(some)),
            *(m.Transform(some, (1, 0, 0, 1, 40, 0)), m.Transform(some, (0, 1, -1, 0, 0, 0))),
            m.Correct(some, dice.choice(["text", "polyline"])),
            m.Correct(some, "part", symbol=True, spans=[(some[0], 2, dice.randint(3, 9))]),
            m.Configure(dice.choice([None, ["line"]]), tidy=dice.random() < 0.7),
            dice.choice(
                [m.Configure(domain="blank"), m.Configure(domain="blank"), m.Configure(domain=None), m.Clear()]
            ),
        ]
    )


async def play(dice, machine, clients, cables):
    """Returns each client's pen-ups and edits by ref, in the order in which it made them."""
    made, strokes, unfinished = {name: {} for name in NAMES}, [], {}
    for step in range(150):
        name, chance = dice.choice(NAMES), dice.random()
        client, ref = clients[name], f"{name}{step}"
        if chance < 0.4 and name in unfinished:
            id, ink = unfinished.pop(name)
            if chance < 0.05:
                await client.send(m.Cancel(id))
            else:
                await client.send(m.Ink(id, **part(ink, 7), end=True))
                made[name][id] = m.Ink(id, **ink, end=True)
                strokes.append(id)
        elif chance < 0.4:
            unfinished[name] = ref, (ink := dice.choice(INK))
            await client.send(m.Ink(ref, **part(ink, 0, 7)))
        elif chance < 0.75:
            made[name][ref] = an_edit(dice, strokes)
            await client.send(replace(made[name][ref], ref=ref))
        elif chance < 0.82:
            setattr(cables[name], dice.choice(["deaf", "mute"]), True)
        elif chance < 0.92:
            cables[name].cut()
        elif chance < 0.96:
            machine.stalled = not machine.stalled
        else:
            crash = dice.random() < 0.7
            for cable in cables.values() if crash else ():  # a dead daemon says nothing more
                cable.unplugged = True
                cable.cut()
            await machine.restart(crash)
            for cable in cables.values():
                cable.unplugged = False
        await asyncio.sleep(dice.choice([0, 0.002, 0.01]))
    machine.stalled = False
    for cable in cables.values():
        if cable.deaf or cable.mute:
            cable.cut()
    return made


@pytest.mark.parametrize("seed", SEEDS)
async def test_all_end_with_the_board_of_a_plain_replay(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(diary, "BEAT_SECONDS", 0.005)
    monkeypatch.setattr(link, "FIRST_WAIT_SECONDS", 0.002)
    monkeypatch.setattr(link, "LONGEST_WAIT_SECONDS", 0.02)
    monkeypatch.setattr(testing, "secrets", SimpleNamespace(token_urlsafe=lambda: "t"))  # one token for all its lives
    machine, handle = Machine(tmp_path), Session.handle
    monkeypatch.setattr(Session, "handle", machine.witness(handle))
    async with AsyncExitStack() as stack, asyncio.timeout(PATIENCE):
        stack.callback(lambda: machine.daemon.stop())
        cables, clients = {name: Cable(machine) for name in NAMES}, {}
        for name, cable in cables.items():
            server = await asyncio.start_server(cable.serve, "127.0.0.1", 0)
            stack.callback(server.close)
            url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            client = pensrv.connect("s", url=url, token="t", client=name, ink=True)
            clients[name] = await stack.enter_async_context(client)
        made = await play(random.Random(seed), machine, clients, cables)
        for client in clients.values():
            await client.flush()
        story = list(machine.story)
        for client in clients.values():
            await client.erase([])  # its answer follows every update

    for refs in made.values():  # a request may lose its place only by coming to nothing
        assert [ref for ref in story if ref in refs.keys() - machine.idle] == [r for r in refs if r not in machine.idle]
    monkeypatch.setattr(Session, "handle", handle)
    session = Session(Board(), "e")
    players = {name: Member(session, client=name) for name in NAMES}
    for ref in story:
        players[ref[0]].do(made[ref[0]][ref])
    assert session.rev > 20
    for mirror in (client.mirror for client in clients.values()):
        assert (mirror.rev, mirror.config) == (session.rev, session.canvas.config)
        assert mirror.strokes == {stroke.id: stroke for stroke in stored(session)}
        assert plain([mirror.shapes, mirror.symbols]) == plain([session.document.shapes, session.document.symbols])
