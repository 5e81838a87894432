"""Draws the docs' pictures on the real page, into a folder: `make screenshot`."""

import shutil
import sys

from desk import QUIET, SIZE, Desk
from plain_ink import arrow, box, ring, shaken, through
from playwright.sync_api import sync_playwright
from schematic import circuit

from pensrv.testing import Daemon
from pensrv_recognizer.training.hand import Dice, Hand
from pensrv_recognizer.training.lettering import box_of, printed

BLUE, GREEN, ORANGE, VIOLET = "#3b76f6", "#12a36b", "#e8890c", "#9b5cf0"


def word(text, centre):
    ink = printed(text, 29, Hand(Dice(0), 0.3, 2, 0.02, False, 0))
    return [z + centre - sum(box_of(ink)) / 2 for z in ink]


FLOWCHART = [
    (GREEN, [ring(170 + 250j, 62)]),
    (None, [*word("idea", 170 + 248j), *arrow(240 + 252j, 340 + 249j)]),
    (BLUE, [box(350 + 198j, 190 + 102j)]),
    (None, [*word("sketch", 445 + 248j), *arrow(548 + 248j, 650 + 252j)]),
    (ORANGE, [through(770 + 160j, 882 + 250j, 770 + 340j, 660 + 250j, 770 + 160j)]),
    (None, [*word("good?", 770 + 250j), *arrow(771 + 348j, 768 + 470j), *word("no", 806 + 400j)]),
    (VIOLET, [770 + 545j + ring(0, 80).real + 1j * ring(0, 64).imag]),
    (None, [*word("erase", 770 + 545j), *arrow(682 + 545j, 446 + 547j, 444 + 310j)]),
    (None, [*arrow(890 + 250j, 1030 + 248j), *word("yes", 950 + 222j)]),
    (GREEN, [ring(1102 + 250j, 63)]),
    (None, word("ship", 1102 + 250j)),
]


def flowchart(desk):
    for color, paths in FLOWCHART:
        ink = [shaken(path, seed, 1.0) if color else path for seed, path in enumerate(paths)]
        desk.send(*ink, color=color or "", width=2.5)
    desk.settle().click("Lasso")
    desk.tap(770 + 590j)
    desk.click("Pen")


def schematic(desk):
    desk.choose("Circuit").click("Names")
    paths = [path for _, piece in circuit() for path in piece]
    desk.send(*(shaken(path, seed, 0.6) for seed, path in enumerate(paths)), width=3)
    desk.settle().tap(926 + 370j)
    desk.page.wait_for_timeout(300)  # for the legend


if __name__ == "__main__":
    daemon = Daemon()
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            context = browser.new_context(viewport=SIZE, device_scale_factor=1.5)
            for name, board, sketch in ("whiteboard", "plans", flowchart), ("circuit", "bench", schematic):
                link = f"{daemon.url.replace('ws', 'http', 1)}/#board={board}&token={daemon.token}"
                desk = Desk(context, link).settle()
                sketch(desk)
                desk.page.mouse.move(0, 0)
                desk.frames()
                desk.page.screenshot(path=f"{sys.argv[1]}/{name}.png")
    finally:
        daemon.stop()
