"""The MQTT bridge, against a real mosquitto on loopback."""

import asyncio
import getpass
import json
import queue
import signal
import socket
import subprocess
import time

import msgpack
import paho.mqtt.client as paho
import pytest
from kit import PATIENCE, Wire, line, owned, part, program, ring, run

from pensrv.mqtt import topics
from pensrv.mqtt.bridge import Bridge
from pensrv.sessions import hub
from pensrv.testing import Daemon
from pensrv_clients.settings import Settings

STATUS = "pensrv/v1/status"


class Mosquitto:
    def __init__(self, folder):
        self.folder, self.process = folder, None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"

    def start(self, settings="allow_anonymous true"):
        config = self.folder / "mosquitto.conf"
        lasting = f"persistence true\npersistence_location {self.folder}/\nmax_queued_messages 100000"
        config.write_text(f"user {getpass.getuser()}\n{lasting}\nlistener {self.port} 127.0.0.1\n{settings}\n")
        self.process = subprocess.Popen([program("mosquitto"), "-c", config], stderr=subprocess.DEVNULL)
        while self.process.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", self.port)):
                    return self
            time.sleep(0.01)
        pytest.fail("mosquitto did not start")

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGCONT)
            self.process.terminate()
            self.process.wait()


class Subscriber:
    """A plain paho client, whose subscriptions the broker keeps while it is away."""

    def __init__(self, port, prepare=lambda client: None):
        self.heard, self.status, subscribed = queue.Queue(), queue.Queue(), queue.Queue()
        self.client = paho.Client(paho.CallbackAPIVersion.VERSION2, "subscriber", clean_session=False)
        self.client.on_message = lambda _, __, got: (self.status if got.topic == STATUS else self.heard).put(got)
        self.client.on_subscribe = lambda *_: subscribed.put(True)
        self.client.reconnect_delay_set(1, 1)
        prepare(self.client)
        self.client.connect("127.0.0.1", port)
        self.client.subscribe([(STATUS, 1), ("pensrv/v1/sessions/+/out", 1)])
        self.client.loop_start()
        subscribed.get(timeout=PATIENCE)

    def until_status(self, status):
        while (message := self.status.get(timeout=PATIENCE)).payload != status:
            pass
        return message

    def publish(self, payload, session="s", retain=False):
        return self.client.publish(f"pensrv/v1/sessions/{session}/in", payload, qos=1, retain=retain)

    def send(self, type, session="s", **fields):
        self.publish(json.dumps({"type": type, **fields}), session)

    def recv(self, *types, decode=json.loads):
        while True:
            got = self.heard.get(timeout=PATIENCE)
            assert (got.qos, got.retain) == (1, False)
            message = decode(got.payload) | {"session": got.topic.split("/")[3]}
            if message["type"] in types if types else message["type"] != "saved":
                return message

    def ask(self, type, **fields):
        self.send(type, **fields)
        return self.recv()


@pytest.fixture
def broker(tmp_path):
    program("mosquitto")
    broker = Mosquitto(tmp_path)
    yield broker
    broker.stop()


@pytest.fixture
def subscribe(broker):
    subscribers = []

    def subscribe(*prepare):
        subscribers.append(Subscriber(broker.port, *prepare))
        return subscribers[-1]

    yield subscribe
    for subscriber in subscribers:
        subscriber.client.disconnect()
        subscriber.client.loop_stop()


@pytest.fixture
def pensrv_daemon(broker, tmp_path):
    daemon = Daemon(services=[Bridge(Settings(mqtt=broker.start().url, state_dir=str(tmp_path))).run])
    yield daemon
    daemon.stop()


@pytest.fixture
def feed(pensrv_daemon, subscribe):
    subscriber = subscribe()
    subscriber.until_status(b"online")
    return subscriber


def test_ink_goes_in_and_updates_come_out_with_no_hello(feed, join, pensrv_daemon):
    feed.send("ink", stroke="a", **part(ring(), 0, 9))
    feed.publish(msgpack.packb({"type": "ink", "stroke": "a", "end": True, **part(ring(), 9)}))
    update = feed.recv()
    assert (update["rev"], update["ref"], owned(update["shapes"])) == (1, "a", ["a"])
    assert feed.recv("saved")["rev"] == 1
    assert not pensrv_daemon.hub.has_listener("s")
    assert join().pages[0]["shapes"] == update["shapes"]
    assert feed.ask("ink", stroke="a", end=True, **ring())["shapes"] == []
    assert feed.recv("saved")["rev"] == 1  # a feed that resends has no snapshot to learn it from
    drawn = join("other").draw("b", line())
    assert feed.recv() == drawn | {"session": "other"}


def test_each_client_has_its_own_undo_and_its_own_wishes(feed):
    feed.ask("ink", stroke="a", client="first", end=True, **ring())
    feed.ask("ink", stroke="b", end=True, **ring(500))
    assert feed.ask("undo", client="first")["erased"] == ["a"]
    assert "strokes" not in feed.ask("hello")
    assert feed.ask("hello", client="first", ink=True)["strokes"] == [{"id": "b", **ring(500)}]
    assert "strokes" in feed.ask("hello")
    assert feed.ask("ink", stroke="c", client="first", x=[1], y=[1])["type"] == "ink"
    assert feed.ask("ink", stroke="c", x=[2], y=[2])["code"] == "conflict"
    assert "strokes" not in feed.ask("hello", client="first")


def test_bad_messages_get_errors_and_disturb_nothing(feed):
    for payload, session, code in [
        (b"", "s", "bad_message"),
        (b"\xc1\xff", "s", "bad_message"),
        (b'{"type": "clear", "client": 5}', "s", "bad_message"),
        (b'{"type": "hello", "ink": "yes"}', "s", "bad_message"),
        (b" " * 2**20 + b"{}", "s", "too_large"),
        (b'{"type": "clear"}', "not a name", "bad_message"),
    ]:
        feed.publish(payload, session)
        error = feed.recv()
        assert (error["code"], error["session"]) == (code, session)
    assert feed.ask("ink", stroke="a", x=[1], y=[], end=True)["ref"] == "a"
    assert feed.ask("ink", stroke="a", end=True, **line())["rev"] == 1


def test_a_burst_keeps_its_order(feed):
    for number in range(500):
        feed.send("ink", stroke=str(number), x=[300 * number], y=[0], end=True)
    assert [feed.recv()["ref"] for _ in range(500)] == [str(number) for number in range(500)]


def test_a_flood_is_refused_and_leaves_no_stroke_with_a_hole(feed, pensrv_daemon, monkeypatch):
    monkeypatch.setattr(topics, "SESSION_BYTES", 10)
    gate = asyncio.Event()

    async def shut():
        return asyncio.create_task(pensrv_daemon.hub.visit("s", lambda room: gate.wait()))

    async def reopen():
        gate.set()
        await waiting

    waiting = pensrv_daemon.call(shut())
    feed.send("ink", stroke="a", x=[1], y=[1])
    assert feed.ask("ink", stroke="a", x=[2], y=[2], at=1)["code"] == "limit"
    pensrv_daemon.call(reopen())
    assert feed.ask("ink", stroke="a", x=[3], y=[3], at=1, end=True)["code"] == "gap"


def test_after_an_outage_subscribers_are_brought_up_to_date(feed, broker, join, pensrv_daemon, monkeypatch):
    monkeypatch.setattr(hub, "IDLE_SECONDS", 0.01)
    pen = join()
    pen.draw("a", ring())
    feed.publish('{"type": "clear"}', "kept", retain=True).wait_for_publish()
    feed.recv("saved")
    broker.stop()
    pen.draw("b", ring(500))
    passer_by = join("kept")
    passer_by.draw("c", line())
    passer_by.drop()
    while "kept" in pensrv_daemon.hub.rooms:
        time.sleep(0.01)
    broker.start()
    snapshots = [feed.recv("snapshot") for _ in range(2)]
    assert {each["session"]: owned(each["shapes"]) for each in snapshots} == {"s": ["a", "b"], "kept": ["c"]}
    while feed.status.get(timeout=PATIENCE).payload != b"online":
        pass
    feed.send("hello", "kept")
    assert feed.recv("snapshot")["rev"] == 1  # the retained `clear` did not act again


def test_a_frozen_broker_holds_up_no_pen(feed, broker, join):
    feed.ask("hello", ink=True)
    pen = join(binary=True)
    broker.process.send_signal(signal.SIGSTOP)
    pen.draw("a", ring(points=3000))
    for _ in range(80):  # twice what may wait
        last = pen.ask("transform", strokes=["a"], matrix=[1, 0, 0, 1, 1, 0])
    broker.process.send_signal(signal.SIGCONT)
    assert feed.recv("snapshot")["rev"] == last["rev"]


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_the_daemon_starts_without_its_broker_and_the_status_follows_it(broker, subscribe, serve, monkeypatch, end):
    monkeypatch.setenv("PENSRV_TOKEN", "t")
    served = serve("--device", "none", "--mqtt", broker.url, "--mqtt-format", "msgpack")
    pen = Wire(f"{served.url}/v1/sessions/s")
    pen.ask("hello", token="t")
    pen.draw("a", ring())
    broker.start()
    subscriber = subscribe()
    subscriber.until_status(b"online")
    subscriber.send("hello")
    assert subscriber.recv("snapshot", decode=msgpack.unpackb)["rev"] == 1
    served.process.send_signal(end)
    assert served.process.wait(PATIENCE) == (0 if end == signal.SIGTERM else -end)
    subscriber.until_status(b"offline")
    subscriber.client.subscribe(STATUS)
    assert subscriber.until_status(b"offline").retain
    pen.drop()


def test_tls_and_passwords(broker, subscribe, serve, tmp_path, monkeypatch):
    cert, key, passwords, secret = tmp_path / "cert.pem", tmp_path / "key.pem", tmp_path / "passwords", "s3cr@t/word"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *request.split(), "-keyout", key, "-out", cert], check=True)
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", passwords, "pen", secret], check=True)
    broker.start(f"password_file {passwords}\ncafile {cert}\ncertfile {cert}\nkeyfile {key}\nrequire_certificate true")
    subscriber = subscribe(lambda client: (client.tls_set(cert, cert, key), client.username_pw_set("pen", secret)))
    mine = ["--mqtt-cert", cert, "--mqtt-key", key]
    monkeypatch.setenv("PENSRV_MQTT_PASSWORD", secret)
    for user, trust, outcome in [
        ("pen", [], "certificate verify failed"),
        ("pen:s3cr-wrong", ["--mqtt-ca", cert], "Not authorized"),
        ("pen", ["--mqtt-ca", cert], "Connected to the MQTT broker"),
    ]:
        url = f"mqtts://{user}@127.0.0.1:{broker.port}"
        served = serve("--device", "none", "--state-dir", tmp_path / outcome, "--mqtt", url, *mine, *trust)
        said = next(line for line in served.process.stderr if "MQTT broker" in line)
        assert outcome in said
        assert "s3cr" not in served.log + said
    assert subscriber.ask("ink", stroke="a", end=True, **ring())["rev"] == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["http://user:s3cr@127.0.0.1"], "expected a URL"),
        (["mqtt://user:s3cr/et@127.0.0.1"], "expected a URL"),
        (["mqtt://:s3cr@127.0.0.1"], "needs a user"),
        (["mqtt://127.0.0.1:1", "--mqtt-ca", "ca.pem"], "mqtts://"),
        (["mqtts://127.0.0.1:1", "--mqtt-ca", "missing.pem"], "missing.pem"),
    ],
)
def test_bad_settings_get_one_line_without_the_password(options, cause):
    [message] = run("serve", "--device", "none", "--mqtt", *options).stderr.splitlines()
    assert cause in message
    assert "s3cr" not in message


def test_a_feed_chooses_a_domain_and_a_profile(feed):
    feed.send("configure", domain="circuit", profile="any")
    feed.send("ink", stroke="a", end=True, **line())
    assert feed.recv()["config"] == {"domain": "circuit", "profile": "any"}
    assert owned(feed.recv()["symbols"]) == ["a"]
    assert feed.ask("teach", strokes=["a"], label="bar")["taught"]
