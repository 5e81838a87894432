"""The JavaScript client by itself: its documented examples, and its promises in Node."""

import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from desk import PIXEL, until
from kit import PATIENCE, program
from plain_ink import through

from pensrv.server.page import FOLDER

HERE = Path(__file__).parent
CANVAS, *SCRIPTS = re.findall(
    r"```(?:html|js)\n(.*?)```", (HERE / "../../docs/javascript.md").read_text("utf-8"), re.DOTALL
)


@pytest.fixture
def node(local, tmp_path):
    """Runs a script beside a copy of the module, and returns what it printed."""

    def node(script):
        shutil.copy(FOLDER / "pensrv.js", tmp_path / "pensrv.mjs")
        (tmp_path / "script.mjs").write_text(script)
        command = [program("node"), "--experimental-websocket", "script.mjs"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return node


def test_the_node_examples(node):
    assert list(map(node, SCRIPTS)) == ["line\n", "fuse [ 1, 4 ]\n"]


def test_the_client_in_node(node):
    assert re.search(r"pass [1-9]", node((HERE / "client.js").read_text()))


def test_the_canvas_example_on_another_origin(visit, serve, tmp_path, monkeypatch):
    assert len(CANVAS.splitlines()) < 20
    monkeypatch.setenv("PENSRV_TOKEN", "TOKEN")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        origin = f"http://127.0.0.1:{site.server_port}"
        port = serve("--allow-origin", origin).port
        (tmp_path / "index.html").write_text(CANVAS.replace("8765", str(port)))
        threading.Thread(target=site.serve_forever, daemon=True).start()
        desk = visit(origin)
        site.shutdown()
    line = through(100 + 200j, 600 + 200j)
    desk.down(line + 10j * (1 - ((line.real - 350) / 250) ** 2))
    assert desk.page.evaluate(PIXEL, [350, 210, "canvas"])[3]
    desk.pen("mouseReleased", line[-1])
    until(lambda: desk.page.evaluate(PIXEL, [350, 200, "canvas"])[3])
    assert not desk.page.evaluate(PIXEL, [350, 210, "canvas"])[3]
