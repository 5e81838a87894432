"""What is particular to the journal in NATS: rival daemons, lost answers, and servers that die."""

import asyncio
import json
import random
from contextlib import suppress

import msgspec
import pytest
from kit import ring
from stores import nats_journal, servers  # noqa: F401
from test_journal import Visitor, append, ink, records, until

from pensrv.journal import jetstream
from pensrv.journal.base import FORMAT, JournalError, Overtaken, Unreachable
from pensrv.journal.nats import NatsJournal
from pensrv.sessions import diary, shelving
from pensrv.sessions.hub import Hub
from pensrv_recognizer.board import Board


@pytest.fixture
async def journal(servers):  # noqa: F811
    async with nats_journal(servers) as journal:
        journal.servers = servers
        yield journal


async def stored(journal):
    return (await journal.stream._js.stream_info(jetstream.STREAM)).state


async def test_rivals_that_append_and_compact_lose_and_double_nothing(journal):
    async def rival(number):
        chance = random.Random(number)
        async with nats_journal(journal.servers) as own:
            for turn in range(25):
                mine = b"%d %d " % (number, turn) * chance.choice([1, 1, 1, 8000])
                while True:
                    log = [pair async for pair in own.read("raced")]
                    assert len({*log}) == len(log) and {*confirmed_before[number]} <= {record for _, record in log}
                    old, compact = [record for _, record in log], chance.random() < 0.1
                    if mine in old:  # it counted, but a compaction took the proof
                        break
                    with suppress(Overtaken):
                        await own.append(
                            append("raced", log[-1][0] if log else 0, *old * compact, mine, replace=compact)
                        )
                        break
                confirmed_before[number].append(mine)

    confirmed_before = [[], [], []]
    await asyncio.gather(*map(rival, range(3)))
    assert sorted(await records(journal, "raced")) == sorted(mine for each in confirmed_before for mine in each)


async def test_a_claim_overtakes_the_last_writer_and_is_announced(journal):
    heard = []
    journal.watchers.append(heard.append)
    last = await journal.append(append("claimed", 0, b"1"))
    async with nats_journal(journal.servers) as other:
        await other.claim("claimed")
        await until(lambda: heard == ["claimed"])
        with pytest.raises(Overtaken):
            await journal.append(append("claimed", last, b"late"))
        [(last, _)] = [pair async for pair in other.read("claimed")]
        await other.append(append("claimed", last, b"2"))
    assert await records(journal, "claimed") == [b"1", b"2"]


async def test_a_write_whose_answer_is_lost_is_saved_once(journal, monkeypatch):
    async def deaf(*_):
        monkeypatch.setattr(journal.stream, "first_after", hearing)
        raise Unreachable("NATS does not answer")

    monkeypatch.setattr(diary, "RETRY_SECONDS", 0.05)
    hearing, hub = journal.stream.first_after, Hub(Board, journal, "f")
    pen = await Visitor(hub, "doubted").join()
    for turn in range(2):  # the log's first append, and a later one
        monkeypatch.setattr(journal.stream, "first_after", deaf)
        await pen.do(ink(f"a{turn}", ring(500 * turn)))
        await until(lambda: pen.room.diary.trouble)
        assert pen.mirror.saved == 2 * turn
        await pen.do(ink(f"b{turn}", ring(500 * turn, 500)))
        await until(lambda: pen.mirror.saved == pen.mirror.rev)
    assert len(await records(journal, "doubted")) == 4 and not hub.shelf.unsaved
    assert (await Visitor(Hub(Board, journal, "f"), "doubted").join()).state() == pen.state()


async def test_with_no_news_a_copy_in_use_is_still_not_shown_stale_nor_called_saved(journal):
    here, there = Hub(Board, journal, "f"), Hub(Board, journal, "f")
    here.shelf.shared = there.shelf.shared = True
    near, far = await Visitor(here, "split").join(), await Visitor(there, "split").join()
    hung_up = []
    there.listen(far.room, far.peer, lambda: hung_up.append(True))
    await far.do(ink("a", ring()))
    await until(lambda: far.mirror.saved == 1)
    assert [each["id"] for each in json.loads(b"".join(await shelving.export(here, "split")))["strokes"]] == ["a"]
    await until(lambda: near.mirror.rev == 1)
    await far.do(ink("late", ring(500)))
    await until(lambda: hung_up)
    assert far.mirror.saved == 1 and not there.rooms and not there.shelf.unsaved
    assert (await Visitor(there, "split").join()).state() == near.state()


async def test_replaced_and_deleted_records_leave_the_stream(journal):
    before = (await stored(journal)).bytes
    last = await journal.append(append("purged", 0, bytes(2**21), b"small"))
    await journal.append(append("purged", last, bytes(2**20), replace=True))
    assert 2**20 < (await stored(journal)).bytes - before < 2**20 + 2000
    await journal.delete("purged")
    assert (await stored(journal)).bytes - before < 200


async def test_a_later_format_and_damage_are_named_and_spoil_no_other_log(journal):
    await journal.stream.publish("pensrv.log.later", msgspec.msgpack.encode([FORMAT + 1, "anything"]))
    await journal.stream.publish("pensrv.log.damaged", b"\xc1")
    await journal.append(append("holed", await journal.append(append("holed", 0, bytes(2**16))), b"2"))
    await journal.stream.purge("pensrv.part.holed", 2**40)
    for name, complaint in (("later", f"has format {FORMAT + 1}"), ("damaged", "damaged"), ("holed", "missing")):
        with pytest.raises(JournalError, match=complaint):
            await records(journal, name)
    assert {"later", "damaged", "holed"} <= {each.name for each in await journal.summaries()}
    for name in ("damaged", "holed"):
        await journal.delete(name)
        assert await records(journal, name) == []


async def test_a_commit_of_format_1_is_read(journal):
    """These bytes stand for what users have stored, so never write them again."""
    commit = bytes.fromhex(
        "9701c4016900009084a46e616d65a36f6c64a372657601a77374726f6b657301a76368616e6765640091c403696e6b"
    )
    await journal.stream.publish("pensrv.log.old", commit)
    assert await records(journal, "old") == [b"ink"]


@pytest.mark.parametrize("secret", [None, "wrong"])
async def test_the_servers_ask_for_the_secret(servers, secret):  # noqa: F811
    with pytest.raises(JournalError, match="PENSRV_NATS_TOKEN"):
        async with NatsJournal(servers.nats_urls, secret):
            pass


async def test_what_was_confirmed_survives_the_death_of_all_servers(journal):
    last = 0
    for number in range(100):
        with pytest.raises(Overtaken):  # a refusal must not upset a server's count
            await journal.append(append("lasting", 0 if last else 1, b"refused"))
        last = await journal.append(append("lasting", last, b"%d" % number))
    before = (await stored(journal)).last_seq
    for server in journal.servers.servers:
        server.process.kill()
    for server in journal.servers.servers:
        server.process.wait()
        server.start()
    assert await journal.append(append("lasting", last, b"100")) == before + 1
    assert await records(journal, "lasting") == [b"%d" % number for number in range(101)]
