"""Studies in a journal that fails, or that several daemons write."""

import asyncio
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import ring
from lab import PASSWORD, PNG, Lab, labels_of
from stores import _back_end, both, opened, servers  # noqa: F401

from pensrv.journal.base import JournalError, Unreachable
from pensrv.journal.sqlite import READ_ROWS
from pensrv.studies.data import Data
from pensrv.studies.design import Design, Study
from pensrv.studies.library import Library
from pensrv.studies.rows import PIECE_BYTES, Rows, pack
from pensrv.studies.table import Table
from pensrv_protocol.errors import Refused

FIXTURE = Path(__file__).with_name("studies-1.sql")


def setting(key, value=b"x"):
    return lambda _: [("pictures", key, value)]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.integers(0, 3 * PIECE_BYTES))))
def test_rows_come_back_as_they_were_packed(sizes):
    changes = [("ink", key, None if size is None else key.encode() * size) for key, size in sizes]
    records = list(pack(changes))
    assert max(map(len, records)) < 2 * PIECE_BYTES + 1000
    latest = {key: value for _, key, value in changes}
    assert Rows(Data, records).state.ink == {key: value for key, value in latest.items() if value is not None}


def test_a_later_format_is_refused():
    with pytest.raises(JournalError, match="format 2"):
        Rows(Data, [b"\2anything"])


@pytest.mark.usefixtures("both")
async def test_two_daemons_lose_none_of_each_others_changes(tmp_path):
    async def count(table):
        for _ in range(15):
            await table.change(lambda data: [("ink", "count", data.ink.get("count", b"") + b"x")])

    async with opened(tmp_path) as journal:
        first, second = (Table(journal, "kind.a", Data) for _ in range(2))
        await asyncio.gather(count(first), count(second))
        assert [len((await table.read()).ink["count"]) for table in (first, second)] == [30, 30]
        await first.change(setting("large", bytes(3 * 2**20)), wipe=True)
        assert await second.read() == await first.read()
        await first.delete()
        assert await second.read() == Data()
        await second.change(setting("again"))
        assert await first.read() == Data(pictures={"again": b"x"})


@pytest.mark.usefixtures("both")
async def test_a_log_does_not_grow_with_what_was_replaced(tmp_path):
    async with opened(tmp_path) as journal:
        table = Table(journal, "kind.a", Data)
        for number in range(40):
            await table.change(setting("a", bytes([number]) * 50_000))
        assert sum([len(record) async for _, record in journal.read("kind.a")]) < 500_000
        assert await Table(journal, "kind.a", Data).read() == await table.read()


@pytest.mark.parametrize("wipe", [False, True])
async def test_a_log_keeps_the_order_and_count_of_its_rows(tmp_path, wipe):
    async with opened(tmp_path) as journal:
        table = Table(journal, "kind.a", Data, counted=["ink"])
        await table.change(lambda _: [("ink", key, b"old") for key in "abc"])
        rows = [("ink", "d", b""), ("ink", "a", b"new"), ("ink", "b", None), ("ink", "z", None), ("pictures", "p", b"")]
        await table.change(lambda _: rows, wipe=wipe)
        stored = await Table(journal, "kind.a", Data).read()
        assert list(stored.ink.items()) == [("a", b"new"), ("c", b"old"), ("d", b"")]
        assert [each.strokes for each in await journal.summaries("kind")] == [3]


async def test_a_revision_deleted_while_it_is_read_gives_no_partial_download(tmp_path):
    async with opened(tmp_path) as journal:
        library, study = Library(journal), Study("ann", Design("Large"))
        await library.table(study.id).change(lambda _: [("ink", str(n), bytes(PIECE_BYTES)) for n in range(READ_ROWS)])
        await library.freeze(study, "")
        await anext(records := library.snapshot(study, "1"))
        await library.delete_revision(study, "1")
        with pytest.raises(Refused, match="revision 1 was deleted"):
            [record async for record in records]


@pytest.mark.parametrize("lands", [False, True])
def test_a_failed_append_is_not_called_stored(lab, ann, study, monkeypatch, lands):
    async def failing(append, real=lab.journal.append):
        if lands:
            await real(append)
        raise Unreachable("no answer")

    part = ann.join(ann.link(study))
    with monkeypatch.context() as patch:
        patch.setattr(lab.journal, "append", failing)
        assert ann.draw(part, "r-1", ring()).status_code == 507
    assert ann.state(part)["tasks"][0]["done"] == lands
    assert ann.draw(part, "r-1", ring()).status_code == 204
    lab.stop()
    lab.start()
    assert labels_of(ann.sketches(study)) == ["ring"]


def test_format_1_keeps_opening(tmp_path):
    text = FIXTURE.read_text()
    paths = json.loads(text.splitlines()[1].removeprefix("-- "))
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as db:
        db.executescript(text)
    with closing(Lab(tmp_path)) as lab:
        ann, study, check, part = lab.stranger(), paths["study"], paths["check"], paths["part"]
        assert ann.submit("/signin", name="ann", password=PASSWORD).status_code == 303
        assert labels_of(ann.sketches(study, revision=1)) == ["ring"]
        assert labels_of(ann.sketches(study)) == ["ring", "rod"]
        assert b'"Left"' in ann.download(study, format="answers")
        assert b'"ring","a wheel"' in ann.download(check, format="votes")
        assert ann.get(f"{part}/pictures/r").content == PNG
        assert ann.draw(part, "r-2", ring()).status_code == 204
