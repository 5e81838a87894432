import os

import pytest
from hypothesis import settings
from kit import Served, Wire, program
lazy from playwright.sync_api import sync_playwright
lazy from web.desk import QUIET

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """Keep the developer's own settings, token, daemon and tablet out of every test."""
    for name in os.environ:
        if name.startswith("PENSRV_") and name != "PENSRV_SHARED":
            monkeypatch.delenv(name)
    (tmp_path / "empty.toml").touch()
    monkeypatch.setenv("PENSRV_CONFIG", str(tmp_path / "empty.toml"))
    monkeypatch.setenv("PENSRV_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("PENSRV_PORT", "0")
    monkeypatch.setenv("PENSRV_DEVICE", "none")


@pytest.fixture
def join(pensrv_daemon):
    """Opens plain websockets to the in-process daemon. Each has said hello, and holds its snapshot's `pages`."""
    wires = []

    def join(session="s", hello=True, binary=False, **fields):
        wire = Wire(f"{pensrv_daemon.url}/v1/sessions/{session}", binary)
        wires.append(wire)
        if hello:
            wire.send("hello", token=pensrv_daemon.token, **fields)
            wire.pages = wire.snapshot()
        return wire

    yield join
    for wire in wires:
        wire.drop()


@pytest.fixture(scope="module")
def browser():
    """For one module only, since Playwright's event loop would be in the way of asynchronous tests."""
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def local(pensrv_daemon, monkeypatch):
    """Points commands and clients at the in-process daemon."""
    monkeypatch.setenv("PENSRV_URL", pensrv_daemon.url)
    monkeypatch.setenv("PENSRV_TOKEN", pensrv_daemon.token)


@pytest.fixture
def serve():
    """Starts `pensrv serve` as a process, and returns when it is ready."""
    started = []

    def serve(*options, **how):
        started.append(Served(*options, **how))
        return started[-1]

    yield serve
    for served in started:
        served.process.kill()
        served.process.__exit__(None, None, None)
