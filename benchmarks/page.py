"""The whiteboard in Chromium: how soon a shape snaps, and what 10,000 strokes cost a frame."""

import cmath
import math
import random
import shutil
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import click
from playwright.sync_api import Browser, sync_playwright

from benchmarks.rig import BIG_BOARD, Daemon, daemon, show

FRAME_MS = 1000 / 60  # headless Chromium's
CELL = 60  # one stroke in each, which puts about 280 on the screen

# Counts frames, and notes for each pen-up when the frame with its snapped shape has been painted.
PROBE = """async () => {
    window.board = (await import("/web/main.js")).board;
    window.probe = {frames: [], snaps: []};
    const drawn = [];
    let up;
    const tick = (now) => { probe.frames.push(now); if (probe.on) requestAnimationFrame(tick); };
    probe.start = () => { probe.on = true; probe.frames = []; requestAnimationFrame(tick); };
    probe.erase = () => board.session.erase(drawn.splice(0)).then(() => {});
    addEventListener("pointerup", ({timeStamp}) => {
        up = {timeStamp, id: [...board.session.drawing.keys()][0]};
        if (up.id) drawn.push(up.id);
    }, {capture: true});
    board.stage.addEventListener("frame", () => {
        const figure = board.scene.figures.get(up?.id);
        if (!figure?.snapped) return;
        const elapsed = performance.now() - up.timeStamp;
        up.first ??= elapsed;
        if (figure.unread) return;
        probe.snaps.push([up.first, elapsed]);
        up = undefined;
    });
    await board.session.erase([]);
}"""


def figure(centre: complex, radius: float, sides: int, count: int = 40) -> list[complex]:
    corners = [centre + cmath.rect(radius, math.tau * (i + 0.5) / sides) for i in range(sides + 2)]
    places = (divmod(step * sides / (count - 1), 1) for step in range(count))
    return [corners[int(side)] * (1 - share) + corners[int(side) + 1] * share for side, share in places]


def crowd() -> list[dict[str, Any]]:
    """Shapes that snap, and between them squiggles with changing pressure, which are the dearest to paint."""
    dice, side, strokes = random.Random(0), math.isqrt(BIG_BOARD), []
    for number in range(BIG_BOARD):
        centre = complex(number % side - side / 2, number // side - side / 2) * CELL
        squiggle = [centre + i - 20 + cmath.rect(dice.uniform(4, 9), i) for i in range(40)]
        points = squiggle if number % 2 else figure(centre, 22, dice.choice([3, 4, 39]))
        x, y = [round(z.real, 2) for z in points], [round(z.imag, 2) for z in points]
        p = [round(0.5 + 0.3 * math.sin(i / 8), 2) for i in range(40)]
        strokes.append({"id": str(number), "x": x, "y": y, "p": p})
    return strokes


class Tab:
    def __init__(self, browser: Browser, served: Daemon, name: str) -> None:
        self.page = browser.new_page(viewport={"width": 1280, "height": 800})
        self.page.goto(f"{served.url.replace('ws', 'http', 1)}/#board={name}&token={served.token}")
        self.page.evaluate(PROBE)
        self.devtools = self.page.context.new_cdp_session(self.page)
        self.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def stroke(self, points: list[complex], button: str = "left") -> None:
        """Chromium takes one move a frame."""
        for index, z in enumerate([*points, points[-1]]):
            kind = "mousePressed" if not index else "mouseMoved" if index < len(points) else "mouseReleased"
            if kind == "mouseReleased":
                time.sleep(random.uniform(0, FRAME_MS / 1000))  # a pen lifts at any moment of a frame
            event = {"type": kind, "x": z.real, "y": z.imag, "button": button, "pointerType": "pen", "force": 0.5}
            self.devtools.send("Input.dispatchMouseEvent", event)

    def draw(self) -> None:
        for x in range(160, 1200, 240):
            self.stroke(figure(x + 400j, 130, 4, count=21))
            time.sleep(0.1)  # the hand travels

    def pan(self) -> None:
        """Two screens away and back, at 40 pixels a frame."""
        sweep = [1240 - 40 * step + (600 - 12 * step) * 1j for step in range(31)]
        for points in (sweep, sweep, sweep[::-1], sweep[::-1]):
            self.stroke(points, "middle")

    def hover(self) -> None:
        """Across the screen, with rests that let names appear."""
        for step in range(100):
            self.devtools.send("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": 240 + 8 * step, "y": 400})
            time.sleep(0.15 * (step % 10 == 0))

    def measure(self, action: Callable[[Tab], None]) -> tuple[float, float]:
        """The mean time between frames, and the page's own processor time in each, in milliseconds."""
        before = self._busy()
        self.page.evaluate("probe.start()")
        action(self)
        frames = self.page.evaluate("probe.on = false, probe.frames")
        work = 1000 * (self._busy() - before) / len(frames)
        self.page.evaluate("probe.erase()")
        time.sleep(0.5)
        return (frames[-1] - frames[0]) / (len(frames) - 1), work

    def snap_frames(self, rounds: int) -> tuple[float, float]:
        """The medians from pen-up to a snapped shape, which may be the preview's, and to the daemon's final one."""
        self.page.evaluate("probe.snaps = []")
        for _ in range(rounds):
            self.measure(Tab.draw)
        first, final = zip(*self.page.evaluate("probe.snaps"))
        return median(first) / FRAME_MS, median(final) / FRAME_MS

    def _busy(self) -> float:
        metrics = self.devtools.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))


def compare(name: str, action: Callable[[Tab], None], empty: Tab, big: Tab, rounds: int) -> None:
    pairs = [(empty.measure(action), big.measure(action)) for _ in range(rounds)]  # in turns, so drift hits both
    (frame, work), (big_frame, big_work) = (map(median, zip(*side)) for side in zip(*pairs))
    figures = f"{big_frame / frame:.2f}x ({big_frame:.1f} against {frame:.1f} ms)"
    show(name, f"{figures}; main thread {big_work:.1f} against {work:.1f} ms")


@click.command()
@click.option("--rounds", default=5, show_default=True)
@click.option("--domain", help="Colour both boards by this domain's symbols.")
def main(rounds: int, domain: str | None) -> None:
    if not (chromium := shutil.which("chromium")):
        raise click.ClickException("chromium is not on the PATH")
    with daemon() as served, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        empty, big = Tab(browser, served, "empty"), Tab(browser, served, "big")
        for tab in empty, big:
            tab.page.evaluate("(domain) => board.session.configure({domain}).then(() => {})", domain)
        strokes = crowd()
        for start in range(0, len(strokes), 250):
            big.page.evaluate("(strokes) => board.session.put(strokes).then(() => {})", strokes[start : start + 250])
        for name, tab in () if domain else (("empty", empty), (f"{BIG_BOARD:,} strokes", big)):
            tab.page.evaluate("board.view.pan(0, -2800)")  # to the crowd's edge, where boxes have room
            first, final = tab.snap_frames(rounds)
            show(f"pen-up to painted, {name}", f"median {first:.2f} frames; {final:.2f} to the final shape")
            tab.page.evaluate("board.view.pan(0, 2800)")
        for where, zoom in ("at 100%", 1), ("with all in view", 0.12):
            for tab in empty, big:
                tab.page.evaluate("(zoom) => board.view.zoomBy(zoom)", zoom)
            time.sleep(3)  # tiles for the new zoom
            compare(f"frame time, drawing {where}", Tab.draw, empty, big, rounds)
            compare(f"frame time, panning {where}", Tab.pan, empty, big, rounds)
            if domain:
                compare(f"frame time, hovering {where}", Tab.hover, empty, big, rounds)


if __name__ == "__main__":
    main()
