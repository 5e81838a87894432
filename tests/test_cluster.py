"""Three NATS servers, three daemons, HAProxy and a broker, all real. The tests share them, and leave them running."""

import asyncio
import os
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest
from kit import PATIENCE, Wire, gathered, line, owned, part, program, ring
from pens import Script, circle, raw64
from stores import nats_journal, need_programs
from test_mqtt import Mosquitto, Subscriber
from websockets.exceptions import ConnectionClosed

import pensrv
from pensrv.cluster import members
from pensrv.cluster.loopback import Loopback
from pensrv.journal import jetstream

TOKEN = "t"


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Cluster(Loopback):
    def ask(self, method, path, at=None, token=TOKEN, **more):
        url = f"http://127.0.0.1:{(at or self.fronts[0]).port}{path}"
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.request(method, url, headers=headers, timeout=PATIENCE, trust_env=False, verify=False, **more)

    def join(self, session, at=None, token=TOKEN, **hello):
        wire = Wire(f"ws://127.0.0.1:{(at or self.fronts[0]).port}/v1/sessions/{session}")
        self.callback(wire.drop)
        wire.send("hello", token=token, ink=True, **hello)
        wire.pages = wire.snapshot()
        wire.strokes = [stroke["id"] for stroke in gathered(wire.pages, "strokes")]
        return wire

    def connect(self, session):
        return pensrv.connect(session, url=self.url, token=TOKEN, ink=True)

    def messages(self, daemon):
        return [row for row in self.ask("GET", "/metrics", daemon).text.splitlines() if "pensrv_messages_total" in row]

    def holder(self, session):
        """The daemon that HAProxy sends a session to."""
        before = [self.messages(daemon) for daemon in self.daemons]
        self.join(session).drop()
        [holder] = [daemon for daemon, was in zip(self.daemons, before) if self.messages(daemon) != was]
        return holder

    def mend(self):
        for member in (*self.servers, *self.daemons):
            member.process.send_signal(signal.SIGCONT)
            if not member.running:
                member.start()
        self.wait_for(self.daemons)
        ids = {self.ask("GET", "/v1/cluster/first", daemon).text for daemon in self.daemons[:1]}
        until(lambda: self.ask("GET", "/v1/cluster/first").text in ids)
        until(lambda: len({self.started() for _ in range(12)}) == len(self.daemons))

    def started(self):
        """When the daemon started whose turn it is at the front."""
        return next(
            row
            for row in self.ask("GET", "/metrics").text.splitlines()
            if "messages_created " in row and "#" not in row
        )


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    need_programs()
    program("mosquitto")
    folder = tmp_path_factory.mktemp("cluster")
    env = {name: "" for name in os.environ if name.startswith("PENSRV_")} | {
        "PENSRV_CONFIG": os.devnull,
        "PENSRV_STATE_DIR": str(folder),
        "PENSRV_DEVICE": "none",
        "PENSRV_TOKEN": TOKEN,
        "PENSRV_STUDIES": "true",
    }
    with Cluster(folder) as running:
        running.broker, running.folder = Mosquitto(folder).start(), folder
        running.callback(running.broker.stop)
        running.env = env
        running.start(3, 0, env | {"PENSRV_MQTT": running.broker.url})
        yield running
    assert [daemon.process.returncode for daemon in running.daemons] == [0] * 3
    for daemon in running.daemons:
        assert "Traceback" not in (log := daemon.log.read_text()) and running.secret not in log, log


@pytest.fixture
def cluster(running):
    yield running
    running.mend()


def kill(member):
    member.process.kill()
    member.process.wait()


def draw_saved(wire, id, number=0):
    wire.until_saved(wire.draw(id, ring(300 * number))["rev"])


def until_hung_up(wire):
    heard = []
    with suppress(ConnectionClosed):
        while True:
            heard.append(wire.recv_any())
    return heard


async def keep_drawing(cluster, session, fault):
    """A pen and a listener go on through a fault. They and a newcomer must end with each stroke once."""
    async with asyncio.timeout(2 * PATIENCE), cluster.connect(session) as pen, cluster.connect(session) as listener:
        ids = [str(number) for number in range(30)]
        for number, id in enumerate(ids):
            await pen.draw(**ring(300 * number), stroke=id)
            if number == 10:
                await pen.flush()
            if number == 20:
                fault()
        await pen.undo()
        while True:
            with suppress(pensrv.Refused):  # a long election is reported
                await pen.flush()
                break
            await asyncio.sleep(0.1)
        while (listener.mirror.epoch, listener.mirror.rev) != (pen.mirror.epoch, pen.mirror.rev):
            await asyncio.sleep(0.05)
        newcomer = await asyncio.to_thread(cluster.join, session)
        assert list(listener.mirror.strokes) == newcomer.strokes == ids[:-1]
        assert newcomer.pages[0]["rev"] == len(ids) + 1


def test_sessions_are_spread_and_each_has_its_routes_where_it_is(cluster):
    names = [f"spread{number}" for number in range(12)]
    assert {cluster.holder(name) for name in names} == {*cluster.daemons}
    for name in names:
        draw_saved(pen := cluster.join(name), "a")
        assert owned(cluster.ask("GET", f"/v1/sessions/{name}").json()["shapes"]) == ["a"]
        assert pen.draw("b", line(500))["rev"] == 2  # it was not moved
    assert cluster.ask("DELETE", f"/v1/sessions/{names.pop()}").status_code == 204
    for daemon in cluster.daemons:
        listed = [each["name"] for each in cluster.ask("GET", "/v1/sessions", daemon).json()]
        assert [name for name in listed if name.startswith("spread")] == sorted(names)


async def test_a_killed_daemon_is_replaced_and_gets_its_sessions_back(cluster):
    home = cluster.holder("killed")
    await keep_drawing(cluster, "killed", lambda: kill(home))
    async with cluster.connect("killed") as listener:
        cluster.mend()
        draw_saved(pen := cluster.join("killed"), "back", 50)
        async with asyncio.timeout(PATIENCE):
            while "back" not in listener.mirror.strokes:
                await asyncio.sleep(0.05)
        assert list(listener.mirror.strokes) == [*pen.strokes, "back"] and len(pen.strokes) == 29
    assert cluster.holder("killed") is home


async def test_a_frozen_daemon_is_replaced_and_vouches_for_nothing_when_it_wakes(cluster):
    home = cluster.holder("frozen")
    stranded = cluster.join("frozen", home)  # HAProxy does not know of this one, and so does not cut it
    await keep_drawing(cluster, "frozen", lambda: home.process.send_signal(signal.SIGSTOP))
    stranded.send("ink", stroke="late", end=True, **line(0, 900))
    home.process.send_signal(signal.SIGCONT)
    heard = await asyncio.to_thread(until_hung_up, stranded)
    assert all(each["type"] != "error" and (each["type"] != "saved" or each["rev"] <= 21) for each in heard)
    assert cluster.join("frozen", home).strokes == [str(number) for number in range(29)]


def test_a_delete_that_failed_on_a_frozen_daemon_takes_no_later_ink(cluster):
    home = cluster.holder("spared")
    home.process.send_signal(signal.SIGSTOP)
    assert cluster.ask("DELETE", "/v1/sessions/spared").status_code >= 500
    draw_saved(cluster.join("spared"), "later")
    cluster.mend()
    assert cluster.join("spared").strokes == ["later"]


async def test_saving_goes_on_when_the_leading_nats_server_is_killed(cluster):
    async with nats_journal(cluster) as journal:
        leader = (await journal.stream._js.stream_info(jetstream.STREAM)).cluster.leader
    await keep_drawing(cluster, "leaderless", lambda: kill(*(each for each in cluster.servers if each.name == leader)))


def test_a_session_that_moves_back_and_forth_is_never_stale(cluster):
    ids, epochs, last = [], set(), None
    for number, daemon in enumerate(cluster.daemons * 2):
        pen = cluster.join("moving", daemon)
        assert pen.strokes == ids
        ids.append(str(number))
        epochs.add(pen.pages[0]["epoch"])
        draw_saved(pen, ids[-1], number)
        if last:
            assert until_hung_up(last) == []
        last = pen if number % 2 else pen.drop()
    assert len(epochs) == 6


async def test_a_daemon_that_missed_the_news_finds_out_by_itself(cluster, monkeypatch):
    pens = {name: cluster.join(name) for name in ("writing", "listening", "idle")}
    epoch = pens["idle"].pages[0]["epoch"]
    for pen in pens.values():
        draw_saved(pen, "a")
    pens["idle"].drop()
    async with nats_journal(cluster) as rival:
        monkeypatch.setattr(rival.stream, "announce", lambda _: asyncio.sleep(0))
        for name in ("idle", "listening", "writing"):
            await rival.claim(name)
    with suppress(ConnectionClosed):
        pens["writing"].send("ink", stroke="late", end=True, **line())
    assert {each["type"] for each in until_hung_up(pens["writing"])} <= {"update"}
    assert until_hung_up(pens["listening"]) == []
    assert cluster.join("idle").pages[0]["epoch"] != epoch
    assert cluster.join("writing").strokes == ["a"]


def test_tokens_are_issued_and_revoked_for_every_daemon(cluster):
    def issue(daemon):
        return cluster.ask("POST", "/v1/sessions/shared/tokens", daemon).json()

    with ThreadPoolExecutor(3) as pool:
        issued = list(pool.map(issue, cluster.daemons * 3))
    for daemon in cluster.daemons:
        until(lambda: len(cluster.ask("GET", "/v1/sessions/shared/tokens", daemon).json()) == 9)  # noqa: B023
    first, second, third = cluster.daemons
    guest = cluster.join("shared", second, issued[0]["token"])
    assert cluster.ask("DELETE", f"/v1/sessions/shared/tokens/{issued[0]['id']}", third).status_code == 204
    assert [each["code"] for each in until_hung_up(guest)] == ["unauthorized"]
    until(lambda: cluster.ask("GET", "/v1/domains", first, issued[0]["token"]).status_code == 401)
    assert cluster.ask("GET", "/v1/domains", first, issued[1]["token"]).status_code == 200


def test_a_profile_that_changes_on_one_daemon_reaches_sessions_on_another(cluster):
    first, second, third = cluster.daemons
    pupil, teacher = cluster.join("pupil", first), cluster.join("teacher", second)
    for pen, x in ((pupil, 100), (teacher, 500)):
        pen.ask("configure", profile="class")
        pen.draw("a", ring(x))
    teacher.ask("teach", strokes=["a"], label="wheel")
    assert pupil.recv()["taught"]
    assert pupil.ask("correct", strokes=["a"], label="wheel")["shapes"][0]["interpretations"][0]["label"] == "wheel"
    assert teacher.recv()["taught"]
    assert len(cluster.ask("GET", "/v1/profiles/class", third).json()["examples"]) == 2


def test_a_domain_goes_with_its_session(cluster):
    first, second, _ = cluster.daemons
    pen = cluster.join("charted", first)
    pen.ask("configure", domain="blank")
    pen.draw("a", ring())
    update = pen.ask("correct", strokes=["a"], label="wheel", symbol=True)
    pen.until_saved(update["rev"])
    [page] = cluster.join("charted", second).pages
    assert page["config"]["domain"] == "blank" and page["symbols"] == update["symbols"] != []
    assert len({cluster.ask("GET", "/v1/domains", daemon).text for daemon in cluster.daemons}) == 1


def test_a_tablet_is_read_only_where_its_sessions_listeners_are(cluster):
    def play(radius):
        ends = desk.log.read_text().count("has ended")
        pipe.write_bytes(raw64(Script().stroke(circle(radius=radius)).events))
        until(lambda: desk.log.read_text().count("has ended") > ends)

    os.mkfifo(pipe := cluster.folder / "pipe")
    own = {"PENSRV_DEVICE": str(pipe), "PENSRV_NATS": cluster.nats_urls[0], "PENSRV_NATS_TOKEN": cluster.secret}
    with members.reserve() as port, ExitStack() as started:
        desk = members.daemon(cluster.folder, "desk", port.getsockname()[1], cluster.env | own)
        started.callback(members.stop, [desk])
        cluster.wait_for([desk])
        near = cluster.join("pen", desk)
        play(2000)
        near.until_saved(1)
        far = cluster.join("pen")
        until_hung_up(near)
        near.drop()
        play(1000)  # this must not take the session back
        assert len(far.strokes) == 1 and far.draw("b", line())["rev"] == 2
        far.until_saved(2)


def test_studies_go_on_when_their_daemon_is_away(cluster):
    def sign_up(name):
        form = {"invitation": code, "name": name, "password": "a long enough password"}
        with httpx.Client(base_url="http" + cluster.url[2:], trust_env=False, timeout=PATIENCE) as browser:
            page = browser.get("/studies/signup", params={"invitation": code}).text
            browser.post(
                "/studies/signup", data=dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', page)) | form
            )

    code = cluster.ask("POST", "/studies/api/invitations", json={"uses": 2}).json()
    sign_up("before")
    cluster.daemons[0].process.send_signal(signal.SIGSTOP)
    until(lambda: cluster.ask("GET", "/v1/cluster/first").status_code == 200)
    sign_up("during")
    cluster.mend()
    sign_up("after")  # the daemon that woke must know that the invitation is used up
    assert [each["name"] for each in cluster.ask("GET", "/studies/api/accounts").json()] == ["before", "during"]


def test_a_feeds_messages_are_handled_once_where_their_session_is(cluster):
    feed = Subscriber(cluster.broker.port)
    cluster.callback(feed.client.loop_stop)
    feed.until_status(b"online")
    homes = {cluster.holder(name): name for name in (f"fed{number}" for number in range(12))}
    assert len(homes) == 3

    def exchange(name, id):
        """Neither message has `at` or `ref`, so handling one twice would show."""
        listener = cluster.join(name)
        feed.send("ink", name, stroke=id, **part(ring(), 0, 9))
        feed.send("ink", name, stroke=id, end=True, **part(ring(), 9))
        feed.send("transform", name, strokes=[id], matrix=[1, 0, 0, 1, 1000, 0])
        rev = listener.pages[0]["rev"] + 2
        listener.until_saved(rev)
        heard = []
        while (message := feed.recv("update", "saved"))["session"] != name or heard[-1:] != [rev]:
            heard += [message["rev"]] * (message["session"] == name and message["type"] == "update")
        stroke = cluster.ask("GET", f"/v1/sessions/{name}").json()["strokes"][-1]
        assert (heard, stroke["x"]) == ([rev - 1, rev], pytest.approx([x + 1000 for x in ring()["x"]]))

    for name in homes.values():
        exchange(name, "a")
    # What a frozen daemon was handed must not act when it wakes. The first one also holds the subscription.
    for id, daemon in zip("bc", cluster.daemons[1::-1]):
        daemon.process.send_signal(signal.SIGSTOP)
        feed.status.queue.clear()
        feed.send("clear", homes[daemon])
        if daemon is cluster.daemons[0]:
            feed.until_status(b"online")
        until(lambda: cluster.ask("GET", f"/v1/sessions/{homes[daemon]}").status_code == 200)  # noqa: B023
        for name in homes.values():
            exchange(name, id)
        cluster.mend()
    assert [cluster.join(name).strokes for name in homes.values()] == [["a", "b", "c"]] * 3
    feed.client.disconnect()
