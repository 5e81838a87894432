"""The journal's two back ends, for tests that must hold on both."""

import sys
from contextlib import asynccontextmanager, closing

import pytest
from kit import program

from pensrv.cluster.loopback import Loopback
from pensrv.journal.nats import NatsJournal
from pensrv.journal.sqlite import SqliteJournal

chosen = []  # the NATS servers, while a test runs on them


def need_programs():
    if sys.platform != "linux":
        pytest.skip("a cluster on loopback is for Linux")
    for name in ("nats-server", "haproxy", "setpriv"):
        program(name)


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    need_programs()
    with Loopback(tmp_path_factory.mktemp("nats")) as running:
        running.start_servers()
        yield running


@pytest.fixture(scope="module", params=["sqlite", "nats"])
def _back_end(request):
    return [request.getfixturevalue("servers")] if request.param == "nats" else []


@pytest.fixture
def both(_back_end):
    chosen[:] = _back_end
    yield
    chosen.clear()


def nats_journal(servers):
    return NatsJournal(servers.nats_urls, servers.secret)


@asynccontextmanager
async def opened(folder):
    """A new folder has an empty journal, and the one before it is then done with."""
    if not chosen:
        with closing(SqliteJournal(folder)) as journal:
            yield journal
        return
    async with nats_journal(chosen[0]) as journal:
        if not (folder / "used").exists():
            (folder / "used").mkdir(parents=True)
            for summary in await journal.summaries() + await journal.summaries("kind"):
                await journal.delete(summary.name)
        yield journal
