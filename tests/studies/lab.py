"""A daemon that serves studies, and the people who use it over plain HTTP."""

import asyncio
import html
import itertools
import json
import re
import threading

import httpx
from kit import PATIENCE, line, ring

from pensrv.journal.sqlite import SqliteJournal
from pensrv.server.access import Access
from pensrv.server.daemon import Server, bind, make_hub
from pensrv.server.private import leave_address
from pensrv.server.tokens import Tokens
from pensrv.studies.app import study_routes
from pensrv_clients.settings import TOKEN_FILE
from pensrv_recognizer.board import Board

PASSWORD = "a long enough password"
TOKEN = "the-daemons-own-token"
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)
DESIGN = {
    "title": "Rings and bars",
    "instructions": "Draw as you would on paper.",
    "before": [{"id": "hand", "text": "Which hand?", "choices": ["Left", "Right"], "required": True}],
    "after": [{"id": "notes", "text": "Any remarks?"}],
    "shapes": [{"id": "r", "label": "ring", "repetitions": 2, "max_strokes": 1}, {"id": "b", "label": "bar"}],
}
VERIFYING = {"title": "What is it?", "labels": ["ring", "bar"]}

_addresses = (f"192.0.2.{number % 250 + 1}" for number in itertools.count())


class Lab:
    """The real server, in a thread."""

    def __init__(self, folder):
        self.folder = folder
        self.port = 0
        self.clients = []
        self.start()
        (folder / TOKEN_FILE).write_text(TOKEN)
        leave_address(folder, "127.0.0.1", self.port)
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self, studies=True):
        self.journal, sock = SqliteJournal(self.folder), bind("127.0.0.1", self.port)
        self.access, self.port = Access(TOKEN, Tokens(self.folder)), sock.getsockname()[1]
        routes = study_routes(self.journal, self.access) if studies else []
        self.server = Server(self.access, Board, make_hub(Board, self.journal, None, self.folder), routes=routes)
        sock.listen()
        self.thread = threading.Thread(target=asyncio.run, args=[self.server.serve([sock])], daemon=True)
        self.thread.start()

    def stop(self):
        if self.thread.is_alive():
            self.server.stop()
            self.thread.join()
            self.journal.close()

    def close(self):
        for client in self.clients:
            client.close()
        self.stop()

    def stranger(self):
        self.clients.append(Visitor(self.url))
        return self.clients[-1]

    def operator(self, method, route, **how):
        return self.stranger().request(method, f"/api/{route}", headers={"Authorization": f"Bearer {TOKEN}"}, **how)

    def member(self, name):
        visitor = self.stranger()
        assert visitor.submit("/signup", name=name, password=PASSWORD, invitation=TOKEN).status_code == 303
        return visitor


class Visitor(httpx.Client):
    """Paths are below /studies. Each has an address of its own, as a proxy would tell the daemon."""

    def __init__(self, url):
        headers = {"X-Forwarded-For": next(_addresses)}
        super().__init__(base_url=f"{url}/studies", headers=headers, timeout=PATIENCE, trust_env=False, verify=False)

    @property
    def csrf(self):
        return re.search(r'name="csrf" content="(\w+)"', self.get("/signin").text)[1]

    @property
    def signed_in(self):
        return self.get("/account").status_code == 200

    def home(self, **query):
        return self.get(str(self.base_url).rstrip("/"), params=query).text

    def submit(self, path, **fields):
        return self.post(path, data={"csrf": self.csrf, **fields})

    def call(self, method, path, **how):
        return self.request(method, path, headers={"X-CSRF-Token": self.csrf}, **how)

    def create(self, design=DESIGN, verify=""):
        """The new study's path."""
        return "/s/" + self.call("POST", f"/new?verify={verify[3:]}", json=design).raise_for_status().json()["id"]

    def link(self, study):
        return re.search(r"/studies(/take/[^\"]+)", self.get(study).text)[1]

    def join(self, link, **answers):
        """The path of this participant's own link."""
        response = self.submit(link, **{"q-hand": "Left"} | answers)
        assert response.status_code == 303, response.text
        return response.headers["location"].removeprefix("/studies")

    def state(self, part):
        return json.loads(html.unescape(re.search(r'data-state="([^"]*)"', self.get(part).text)[1]))

    def draw(self, part, task, *strokes):
        return self.put(f"{part}/ink/{task}", json={"strokes": strokes, "device": "pen"})

    def take_part(self, link, size=50, **after):
        part = self.join(link)
        for task, stroke in (("r-1", ring(radius=size)), ("b-1", line(x1=4 * size)), ("r-2", ring(radius=size + 9))):
            self.draw(part, task, stroke).raise_for_status()
        assert self.post(f"{part}/finish", data=after).status_code == 303
        return part

    def vote(self, link, judge):
        """`judge` gives a choice for a sketch's strokes."""
        part = self.join(link)
        for task in self.state(part)["tasks"]:
            ink = self.get(f"{part}/ink/{task['id']}")
            choice = judge(ink.json()) | {"version": ink.headers["x-version"]}
            self.put(f"{part}/votes/{task['id']}", json=choice).raise_for_status()
        return part

    def upload(self, study, name, content):
        return self.call("POST", f"{study}/uploads", params={"filename": name}, content=content)

    def download(self, study, **query):
        return self.get(f"{study}/download", params=query).raise_for_status().content

    def sketches(self, study, **query):
        return [json.loads(each) for each in self.download(study, **query).splitlines()]


def jsonl(*sketches):
    return "".join(json.dumps(sketch) + "\n" for sketch in sketches).encode()


def labels_of(sketches):
    return sorted(thing["label"] for sketch in sketches for thing in sketch["objects"])
