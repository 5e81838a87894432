"""Session tokens, as their makers and their holders meet them."""

import json

import httpx
import pytest
from kit import Wire, line, ring, run
from websockets.exceptions import ConnectionClosed

import pensrv
from pensrv.server import tokens
from pensrv.testing import Daemon


def call(daemon, method, path, token=None, **more):
    headers = {"Authorization": f"Bearer {token or daemon.token}"}
    return httpx.request(method, "http" + daemon.url[2:] + path, headers=headers, trust_env=False, **more)


def issue(daemon, session="s", **wanted):
    return call(daemon, "POST", f"/v1/sessions/{session}/tokens", json=wanted).json()


def greeting(daemon, token, session="s"):
    wire = Wire(f"{daemon.url}/v1/sessions/{session}")
    answer = wire.ask("hello", token=token)
    wire.drop()
    return answer.get("code", answer["type"])


@pytest.fixture
def guest(join, pensrv_daemon):
    def guest(**wanted):
        wire = join(hello=False)
        wire.issued = issue(pensrv_daemon, **wanted)
        wire.first = wire.ask("hello", token=wire.issued["token"], ink=True, client="shared name")
        return wire

    return guest


def assert_sent_away(wire):
    with pytest.raises(ConnectionClosed, match="1008"):
        assert wire.recv()["code"] == "unauthorized"
        wire.ask("clear")


def test_a_token_opens_its_session_and_nothing_else(pensrv_daemon, guest, join):
    join("other").draw("a", line())
    holder = guest()
    id, token = holder.issued["id"], holder.issued["token"]
    assert "listen_only" not in holder.first
    assert holder.draw("a", ring())["rev"] == 1
    assert len(call(pensrv_daemon, "GET", "/v1/sessions/s", token).json()["strokes"]) == 1
    assert greeting(pensrv_daemon, token, "other") == greeting(pensrv_daemon, token, "S") == "unauthorized"
    assert greeting(pensrv_daemon, id) == "unauthorized"
    for route in (
        "GET /v1/sessions",
        "GET /v1/sessions/other",
        "GET /metrics",
        "POST /v1/recognize",
        "DELETE /v1/sessions/s",
        "GET /v1/sessions/s/tokens",
        "POST /v1/sessions/s/tokens",
        f"DELETE /v1/sessions/s/tokens/{id}",
    ):
        assert call(pensrv_daemon, *route.split(), token).status_code == 401, route


@pytest.mark.parametrize(
    "message",
    [
        {"type": "ink", "stroke": "b", **line(), "end": True},
        {"type": "ink", "stroke": "open", **line(), "at": 0},
        {"type": "cancel", "stroke": "open"},
        {"type": "erase", "strokes": ["a"]},
        {"type": "clear"},
        {"type": "transform", "strokes": ["a"], "matrix": [1, 0, 0, 1, 5, 5]},
        {"type": "correct", "strokes": ["a"], "label": "line"},
        {"type": "put", "strokes": [{"id": "b", **line()}]},
        {"type": "configure", "labels": ["line"]},
        {"type": "undo"},
        {"type": "redo"},
    ],
    ids=lambda message: message["type"],
)
def test_a_listener_hears_all_and_changes_nothing(guest, join, message):
    owner = join(client="shared name")
    owner.draw("a", ring())
    listener = guest(listen_only=True)
    assert listener.first["listen_only"] is True
    assert listener.ask("hello", ink=True, client="shared name")["listen_only"] is True
    owner.send("ink", stroke="open", **line(y0=400, y1=400))
    assert listener.recv()["type"] == "ink"
    assert listener.ask(**message)["code"] == "unauthorized"
    assert owner.ask("ink", stroke="open", end=True)["rev"] == 2
    assert [listener.recv()["type"] for _ in range(2)] == ["ink", "update"]


async def test_the_python_client_listens_until_its_token_is_revoked(pensrv_daemon):
    token = issue(pensrv_daemon, listen_only=True)["token"]
    async with pensrv.connect("s", url=pensrv_daemon.url, token=token) as client:
        assert (await anext(client)).listen_only
        with pytest.raises(pensrv.Refused, match="only listen"):
            await client.draw(**line())
        call(pensrv_daemon, "DELETE", "/v1/sessions/s")
        with pytest.raises(pensrv.Refused, match="revoked"):
            async for _ in client:
                pass


def test_revoking_sends_away_that_token_alone(pensrv_daemon, guest):
    going, staying = guest(), guest(listen_only=True)
    id = going.issued["id"]
    assert call(pensrv_daemon, "DELETE", f"/v1/sessions/other/tokens/{id}").status_code == 404
    assert call(pensrv_daemon, "DELETE", f"/v1/sessions/s/tokens/{id}").status_code == 204
    assert_sent_away(going)
    assert greeting(pensrv_daemon, going.issued["token"]) == "unauthorized"
    assert staying.ask("hello")["type"] == "snapshot"
    [left] = call(pensrv_daemon, "GET", "/v1/sessions/s/tokens").json()
    assert left == {"id": staying.issued["id"], "session": "s", "listen_only": True, "created": left["created"]}


@pytest.mark.parametrize("drawn", [True, False])
def test_deleting_a_session_revokes_its_tokens(pensrv_daemon, guest, drawn):
    holder, elsewhere = guest(), issue(pensrv_daemon, "other")
    if drawn:
        holder.draw("a", ring())
    assert call(pensrv_daemon, "DELETE", "/v1/sessions/s").status_code == 204
    assert_sent_away(holder)
    assert greeting(pensrv_daemon, holder.issued["token"]) == "unauthorized"
    assert greeting(pensrv_daemon, elsewhere["token"], "other") == "snapshot"


@pytest.mark.parametrize(
    ("session", "body", "status", "cause"),
    [
        ("s", b'{"listenOnly": true}', 400, "listenOnly"),
        ("s", b'{"listen_only": "yes"}', 400, "bool"),
        ("s", b"{", 400, "truncated"),
        ("s", b" " * 2000, 413, "up to"),
        ("a.b", b"", 400, "name"),
    ],
    ids=range(5),
)
def test_bad_requests_for_a_token(pensrv_daemon, session, body, status, cause):
    answer = call(pensrv_daemon, "POST", f"/v1/sessions/{session}/tokens", content=body)
    assert answer.status_code == status
    assert cause in answer.json()["message"]


def test_tokens_are_limited(pensrv_daemon, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_SESSION_TOKENS", 1)
    monkeypatch.setattr(tokens, "MAX_TOKENS", 2)
    assert [issue(pensrv_daemon, name).get("code") for name in "aabc"] == [None, "limit", None, "limit"]


def test_a_revocation_that_cannot_be_saved_says_so(pensrv_daemon, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    issued = issue(pensrv_daemon)
    monkeypatch.setattr(tokens, "write_private", full)
    assert call(pensrv_daemon, "DELETE", f"/v1/sessions/s/tokens/{issued['id']}").status_code == 507
    assert greeting(pensrv_daemon, issued["token"]) == "snapshot"


def test_tokens_outlive_the_daemon_as_hashes_and_the_command_works_without_it(tmp_path):
    state = tmp_path / "state"
    daemon = Daemon(state)
    kept, revoked, deleted = issue(daemon), issue(daemon), issue(daemon, "gone")
    daemon.stop()
    made = run("token", "s").stdout.strip()
    assert run("token", "s", "--revoke", revoked["id"]).returncode == 0
    assert run("sessions", "delete", "gone").returncode == 0
    assert not any(kept["token"].encode() in path.read_bytes() for path in state.iterdir())
    assert (state / "tokens.json").stat().st_mode & 0o777 == 0o600
    daemon = Daemon(state)
    try:
        assert greeting(daemon, kept["token"]) == greeting(daemon, made) == "snapshot"
        assert greeting(daemon, revoked["token"]) == greeting(daemon, deleted["token"], "gone") == "unauthorized"
    finally:
        daemon.stop()


@pytest.mark.parametrize(("text", "cause"), [(json.dumps({"format": 2}), "format 2"), ("{", "removing the file")])
def test_a_later_or_damaged_file_of_tokens_is_left_alone(tmp_path, text, cause):
    (tmp_path / "state").mkdir()
    (path := tmp_path / "state/tokens.json").write_text(text)
    [said] = run("serve").stderr.splitlines()
    assert cause in said
    assert path.read_text() == text


def test_the_command_makes_lists_and_revokes(pensrv_daemon, local):
    page, token = run("token", "s", "--listen-only", "--link").stdout.strip().split("&token=")
    assert page == f"http{pensrv_daemon.url[2:]}/#board=s"
    assert greeting(pensrv_daemon, token) == "snapshot"
    id, right, *_ = run("token", "s", "--list").stdout.split()
    assert (id, right) == (token.partition("-")[0], "listen")
    assert run("token", "s", "--revoke", id, "--link").returncode == 2
    assert run("token", "s", "--revoke", id).returncode == 0
    assert run("token", "s", "--revoke", id).stderr == "Error: session s has no token with this id\n"
