"""Generated ink, and the plainest possible ways to talk to pensrv."""

import json
import math
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import suppress

import msgpack
import pytest
from websockets.sync.client import connect

PATIENCE = 60  # only ever spent by a test that is failing
PENSRV = [sys.executable, "-m", "pensrv"]


def ring(x=100, y=100, radius=50, points=40):
    angles = [math.tau * i / (points - 1) for i in range(points)]
    return {"x": [x + radius * math.cos(a) for a in angles], "y": [y + radius * math.sin(a) for a in angles]}


def line(x0=0, y0=0, x1=200, y1=0, points=20):
    steps = [i / (points - 1) for i in range(points)]
    return {"x": [x0 + (x1 - x0) * s for s in steps], "y": [y0 + (y1 - y0) * s for s in steps]}


def part(stroke, start, stop=None):
    return {channel: values[start:stop] for channel, values in stroke.items()}


def by_id(items):
    return {item["id"]: item for item in items}


def owned(shapes):
    return sorted(id for shape in shapes for id in shape["strokes"])


def gathered(pages, field):
    return [item for page in pages for item in page[field]]


def run(*arguments, stdin=None):
    command = [*PENSRV, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=5 * PATIENCE)


def program(name):
    """Where a program is. Without it the test is skipped, but in CI it fails."""
    if path := shutil.which(name) or shutil.which(name, path="/usr/sbin:/usr/local/sbin"):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def write_sketches(path, *sketches):
    path.write_text("".join(json.dumps(sketch) + "\n" for sketch in sketches))
    return path


class Wire:
    """A websocket client that shares no code with pensrv's own."""

    def __init__(self, url, binary=False, max_queue=None, **options):
        self.socket = connect(url, proxy=None, max_size=2**19, max_queue=max_queue, **options).__enter__()
        self.binary = binary
        self.saved = 0

    def send(self, type, **fields):
        message = {"type": type, **fields}
        self.socket.send(msgpack.packb(message) if self.binary else json.dumps(message))

    def recv_any(self):
        frame = self.socket.recv(PATIENCE)
        assert isinstance(frame, bytes) == self.binary
        message = msgpack.unpackb(frame) if self.binary else json.loads(frame)
        if message["type"] == "saved":
            self.saved = message["rev"]
        return message

    def recv(self):
        """The next message but for `saved`, which may come at any time."""
        while (message := self.recv_any())["type"] == "saved":
            pass
        return message

    def until_saved(self, rev):
        while self.saved < rev:
            assert self.recv_any()["type"] != "error"

    def ask(self, type, **fields):
        self.send(type, **fields)
        return self.recv()

    def draw(self, id, stroke, **fields):
        return self.ask("ink", stroke=id, end=True, **stroke, **fields)

    def snapshot(self):
        pages = [self.recv()]
        while pages[-1]["more"]:
            pages.append(self.recv())
        assert [(page["type"], page["page"]) for page in pages] == [("snapshot", n) for n in range(len(pages))]
        return pages

    def drain(self):
        """All that was on its way. An edit with nothing to do marks the end."""
        self.send("erase", strokes=[], ref="drain")
        messages = []
        while (message := self.recv()).get("ref") != "drain":
            messages.append(message)
        return messages

    def drop(self):
        with suppress(OSError):
            self.socket.socket.shutdown(socket.SHUT_RDWR)
        self.socket.socket.close()


class Served:
    def __init__(self, *options, launcher=(), **how):
        command = [*launcher, *PENSRV, "serve", *map(str, options)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **how)
        self.log = ""
        while not (ready := re.search(r"ready at (wss?://.*:(\d+))/", self.log)):
            line = self.process.stderr.readline()
            assert line, self.log
            self.log += line
        self.url, self.port = ready[1], int(ready[2])
