"""Draws the README's picture on the real page: `make screenshot`."""

import shutil
import sys

from desk import QUIET, SIZE, Desk
from plain_ink import arrow, box, ring, shaken, through
from playwright.sync_api import sync_playwright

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


def sketch(desk):
    for color, paths in FLOWCHART:
        for seed, path in enumerate(paths):
            z = shaken(path, seed, 1.0) if color else path
            ink = {"x": z.real.tolist(), "y": z.imag.tolist(), "meta": {"color": color or "", "width": 2.5}}
            desk.ask(f"board.session.draw({ink})")
    desk.settle()


if __name__ == "__main__":
    daemon = Daemon()
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            context = browser.new_context(viewport=SIZE, device_scale_factor=1.5)
            desk = Desk(context, f"{daemon.url.replace('ws', 'http', 1)}/#board=plans&token={daemon.token}").settle()
            sketch(desk)
            desk.click("Lasso")
            desk.tap(770 + 590j)
            desk.click("Pen")
            desk.page.mouse.move(0, 0)
            desk.frames()
            desk.page.screenshot(path=sys.argv[1])
    finally:
        daemon.stop()
