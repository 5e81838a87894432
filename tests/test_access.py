"""Tokens, Host and Origin, and the HTTP routes."""

import json
import socket

import httpx
import pytest
from kit import Wire, line, ring
from websockets.exceptions import ConnectionClosed, InvalidStatus

import pensrv
from pensrv.server import connection
from pensrv.sessions import hub


@pytest.fixture
def http(pensrv_daemon):
    headers = {"Authorization": f"Bearer {pensrv_daemon.token}"}
    with httpx.Client(base_url="http" + pensrv_daemon.url[2:], headers=headers, trust_env=False) as client:
        yield client


def handshake(daemon, path="/v1/sessions/s", host=None, origin=None):
    port = int(daemon.url.rpartition(":")[2])
    sock = socket.create_connection(("127.0.0.1", port))
    try:
        Wire(f"ws://{host or '127.0.0.1'}:{port}{path}", sock=sock, origin=origin and origin.format(port)).drop()
    except InvalidStatus as error:
        return error.response.status_code
    return 101


@pytest.mark.parametrize(
    "first",
    [{"type": "hello"}, {"type": "hello", "token": "wrong é"}, {"type": "hello", "token": 5}, {"type": "clear"}],
)
def test_a_bad_hello_ends_the_connection_and_nothing_behind_it_counts(join, first):
    join().draw("a", ring())
    stranger = join(hello=False)
    stranger.send(**first)
    with pytest.raises(ConnectionClosed, match="1008"):
        assert stranger.recv()["type"] == "error"
        stranger.ask("clear")
    assert join().pages[0]["rev"] == 1


def test_a_silent_stranger_is_sent_away(join, monkeypatch):
    monkeypatch.setattr(connection, "HELLO_SECONDS", 0.05)
    assert join(hello=False).recv()["code"] == "timeout"


@pytest.mark.parametrize(
    ("asked", "status"),
    [
        ({}, 101),
        ({"host": "localhost", "origin": "http://localhost:{}"}, 101),
        ({"origin": "https://elsewhere.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "rebound.example", "origin": "http://rebound.example:{}"}, 403),
        ({"path": "/v1/sessions/" + "n" * 64}, 101),
        ({"path": "/v1/sessions/" + "n" * 65}, 404),
        ({"path": "/v1/sessions/a.b"}, 404),
        ({"path": "/elsewhere"}, 404),
    ],
)
def test_handshakes(pensrv_daemon, asked, status):
    assert handshake(pensrv_daemon, **asked) == status


def test_sessions_are_limited_but_blank_ones_do_not_count(join, monkeypatch, pensrv_daemon):
    monkeypatch.setattr(hub, "MAX_SESSIONS", 2)
    join("drawn").draw("a", line())
    blank = join("blank")
    assert join("third", hello=False).ask("hello", token=pensrv_daemon.token)["code"] == "limit"
    blank.socket.close()
    join("drawn").drain()
    assert join("third").pages[0]["rev"] == 0


def test_health_needs_no_token_but_the_right_host(http):
    assert http.get("/healthz", headers={"Authorization": ""}).status_code == 200
    assert http.get("/healthz", headers={"Host": "rebound.example"}).status_code == 403


def test_a_posted_sketch_gets_what_the_library_says(http):
    strokes = [ring(300 * number) for number in range(12)]
    for labels in (None, ["line"]):
        answer = http.post("/v1/recognize", json={"strokes": strokes, "labels": labels})
        assert answer.json() == json.loads(json.dumps(pensrv.recognize(strokes, labels)))


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"json": {"strokes": []}, "headers": {"Authorization": "Bearer wrong"}}, 401, "token"),
        ({"json": {"strokes": []}, "headers": {"Origin": "https://elsewhere.example"}}, 403, "Origin"),
        ({"content": b"{"}, 400, "truncated"),
        ({"json": {"strokes": [line(), {"x": [1, 2], "y": [1]}]}}, 400, "stroke 1: `x` has 2 values"),
        ({"json": {"strokes": [], "labels": ["banana"]}}, 400, "banana"),
        ({"content": b" " * (8 * 2**20 + 1)}, 413, "up to"),
        ({"content": [b" " * 2**20] * 9}, 413, "up to"),
    ],
)
def test_bad_posts(http, request_, status, cause):
    answer = http.post("/v1/recognize", **request_)
    assert answer.status_code == status
    assert cause in answer.json()["message"]
