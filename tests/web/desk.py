"""A person at the whiteboard: Chromium's own pen, touch and mouse events, and what the page then shows."""

import time

import numpy as np
from kit import PATIENCE
from plain_ink import shaken

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SIZE = {"width": 1280, "height": 800}

FIGURES = """[...board.scene.figures.values()].map((figure) => ({
    label: figure.snapped?.label ?? "ink", path: figure.snapped?.path, caption: figure.captions?.[0]?.text,
    strokes: figure.strokes.map((stroke) => stroke.id), box: figure.box, color: figure.color, parts: figure.parts,
    widths: figure.runs().map((run) => run.width)}))"""

# The most opaque pixel within two of a place on screen, on the given canvases.
PIXEL = """([x, y, selector]) => {
    let best = [0, 0, 0, 0];
    for (const canvas of document.querySelectorAll(selector)) {
        const {left, top, width} = canvas.getBoundingClientRect();
        const scale = canvas.width / width;
        const {data} = canvas.getContext("2d").getImageData((x - left) * scale - 2, (y - top) * scale - 2, 5, 5);
        for (let i = 0; i < data.length; i += 4) if (data[i + 3] > best[3]) best = [...data.slice(i, i + 4)];
    }
    return best;
}"""


def until(probe):
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


class Desk:
    def __init__(self, context, link):
        self.page = context.new_page()
        self.problems = []
        self.page.on("pageerror", lambda error: self.problems.append(error.stack))
        self.page.on("console", lambda line: "Content Security" in line.text and self.problems.append(line.text))
        self.devtools = context.new_cdp_session(self.page)
        self.page.goto(link)

    def ask(self, expression):
        """The value of some JavaScript, in which `board` is the page's."""
        return self.page.evaluate(f"import('/web/main.js').then(({{board}}) => ({expression}))")

    def wait(self, expression):
        return until(lambda: self.ask(expression))

    def settle(self):
        """Until all is saved and painted."""
        self.wait("board.session.status === 'live' && !board.session.unsaved.length")
        self.frames()
        return self

    def frames(self):
        self.ask("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    @property
    def figures(self):
        return self.ask(FIGURES)

    @property
    def labels(self):
        return sorted(figure["label"] for figure in self.figures)

    @property
    def strokes(self):
        return self.ask("[...board.session.strokes.values()]")

    def pixel(self, z, selector=".tiles canvas"):
        self.frames()
        return self.page.evaluate(PIXEL, [z.real, z.imag, selector])

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def pen(self, kind, z, force=0.5, pointer="pen"):
        event = {"type": kind, "x": z.real, "y": z.imag, "button": "left", "pointerType": pointer, "force": force}
        self.devtools.send("Input.dispatchMouseEvent", event | {"buttons": int(kind != "mouseReleased")})

    def down(self, path, **how):
        self.pen("mousePressed", path[0], **how)
        self.move(path[1:], **how)

    def move(self, path, **how):
        # Each call waits for a frame, so a long path is thinned to the pace of a quick hand.
        for z in path[:: -max(1, len(path) // 24)][::-1]:
            self.pen("mouseMoved", z, **how)

    def drag(self, path, **how):
        self.down(path, **how)
        self.pen("mouseReleased", path[-1], **how)

    def draw(self, *paths, **how):
        for path in paths:
            self.drag(shaken(path), **how)
        return self

    def send(self, *paths, **meta):
        """Ink at once, as a script would draw it. Returns the strokes' ids."""
        inks = [{"x": z.real.tolist(), "y": z.imag.tolist(), "meta": meta} for z in paths]
        return self.ask(f"Promise.all({inks}.map(async (ink) => (await board.session.draw(ink)).ref))")

    def choose(self, domain):
        self.click("Domain")
        self.click(domain)
        self.page.locator("#domain-name", has_text=domain).wait_for()
        return self.settle()

    def invite(self, button):
        """A new link. The panel that made it stays open."""
        if not self.page.locator("#sharing").is_visible():
            self.click("Share")
        old = (field := self.page.locator("#link")).input_value()
        self.click(button)
        until(lambda: field.input_value() != old)
        return field.input_value()

    def tap(self, z):
        self.drag(np.array([z]))

    def touch(self, kind, *places, radius=5):
        points = [{"x": z.real, "y": z.imag, "id": id, "radiusX": radius} for id, z in enumerate(places)]
        self.devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def swipe(self, *paths, radius=5):
        """One finger for each path, all at once."""
        for step, places in enumerate(zip(*paths)):
            self.touch("touchMove" if step else "touchStart", *places, radius=radius)
        self.touch("touchEnd")
