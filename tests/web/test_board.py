"""The page as a shared board: corrections, other people, outages, links and files."""

import json

import numpy as np
import pytest
from desk import until
from kit import line
from plain_ink import arrow, box, ring, shaken, through

from pensrv_protocol.results import LABELS

BOX = box(200 + 200j, 200 + 120j)
MARKUP = "<img src=x id=injected>"


@pytest.fixture
def restartable(serve, monkeypatch):
    """A daemon's link, a function that kills it, and one that starts it again at the same address."""
    monkeypatch.setenv("PENSRV_TOKEN", "t")
    lives = [serve()]

    def kill():
        lives[-1].process.kill()
        lives[-1].process.wait()

    return (
        f"http://127.0.0.1:{lives[0].port}/#board=s&token=t",
        kill,
        lambda: lives.append(serve("--port", lives[0].port)),
    )


def status(desk):
    return desk.page.locator("#status").text_content()


def test_a_flowchart_is_drawn_corrected_shared_and_survives_a_crash(visit, restartable):
    link, kill, start = restartable
    author, reader = visit(link).settle(), visit(link).settle()
    author.draw(BOX, ring(700 + 260j, 70), *arrow(408 + 260j, 622 + 262j))
    assert author.settle().labels == ["arrow", "circle", "rectangle"]
    shapes = {shape["interpretations"][0]["label"]: shape for shape in author.ask("[...board.session.shapes.values()]")}
    assert (shapes["arrow"]["from"], shapes["arrow"]["to"]) == (shapes["rectangle"]["id"], shapes["circle"]["id"])

    author.tap(770 + 260j)
    author.page.get_by_label("Label as").select_option("ellipse")
    until(lambda: reader.labels == ["arrow", "ellipse", "rectangle"])
    author.page.keyboard.press("Escape")

    diamond = shaken(through(700 + 430j, 800 + 510j, 700 + 590j, 600 + 510j, 700 + 430j))
    author.down(diamond[:60])
    reader.wait("board.session.drawing.size")
    kill()
    until(lambda: status(author).startswith("Offline"))
    author.move(diamond[60:])
    author.pen("mouseReleased", diamond[-1])
    assert status(author) == "Offline · 1 to send"
    last = shaken(box(200 + 450j, 200 + 120j))
    author.down(last[:80])
    start()
    author.settle()
    reader.settle()
    author.move(last[80:])
    reader.wait("board.session.drawing.size")
    author.pen("mouseReleased", last[-1])

    assert author.settle().labels == ["arrow", "diamond", "ellipse", "rectangle", "rectangle"]
    until(lambda: reader.labels == author.labels)
    ink = [{each["id"]: (each["x"], each["y"], each["p"]) for each in desk.strokes} for desk in (author, reader)]
    assert ink[0] == ink[1]
    assert status(author) == "Live"


def test_offline_edits_show_at_once_and_outlive_their_tab(visit, restartable):
    link, kill, start = restartable
    desk = visit(link).settle().draw(BOX).settle()
    kill()
    until(lambda: status(desk) == "Offline")
    desk.draw(ring(700 + 260j, 70), through(500 + 500j, 800 + 500j))
    desk.click("Undo")
    desk.click("Undo")
    desk.click("Redo")
    desk.click("Eraser")
    desk.tap(300 + 200j)
    assert desk.labels == ["ink"]
    desk.page.goto("about:blank")
    start()
    again = visit(link, desk.page.context).settle()
    assert again.labels == ["circle"]
    again.wait("!Object.keys(localStorage).some((key) => key.includes('unsaved'))")


def test_a_link_to_watch_leaves_unsaved_ink_for_one_that_draws(visit, restartable):
    link, kill, start = restartable
    desk = visit(link).settle()
    watching = desk.invite("Link to watch")
    desk.page.keyboard.press("Escape")
    kill()
    until(lambda: status(desk) == "Offline")
    desk.draw(BOX).page.goto("about:blank")
    start()
    visit(watching, desk.page.context).settle().page.goto("about:blank")
    assert visit(link, desk.page.context).settle().labels == ["rectangle"]


def test_a_highlighter_is_evenly_translucent(desk, join):
    stroke = line(300, 300, 600, 300)
    pressures = np.linspace(0.2, 0.8, len(stroke["x"])).tolist()
    join().draw("a", stroke | {"p": pressures}, meta={"color": "#ffff00", "width": 20, "opacity": 0.5})
    desk.wait("board.session.shapes.size")
    for mode in "Snap at pen-up", "Keep the ink, tinted":
        desk.click(mode)
        assert [desk.pixel(x + 302j)[3] for x in range(320, 600, 30)] == [pytest.approx(128, abs=2)] * 10


def test_a_highlighter_is_not_snapped_unless_it_is_labelled(desk):
    desk.send(shaken(BOX), color="#ffff00", width=20, opacity=0.5)
    assert desk.settle().labels == ["ink"]
    desk.tap(300 + 200j)
    desk.page.locator(".reading").first.click()
    assert desk.settle().labels == ["rectangle"]
    desk.send(shaken(BOX + 400))
    desk.ask("board.session.put([{...[...board.session.strokes.values()][1], meta: {opacity: 0.5, keep: false}}])")
    assert desk.settle().labels == ["rectangle"] * 2


@pytest.mark.parametrize("meta", ["red", [1, 2]])
def test_keeping_ink_leaves_a_foreign_meta_alone(desk, join, meta):
    join().draw("a", line(300, 300, 600, 300), meta=meta)
    desk.wait("board.session.shapes.size")
    desk.tap(450 + 300j)
    desk.click("Keep ink")
    assert (desk.settle().labels, desk.strokes[0]["meta"]) == (["ink"], meta)
    desk.click("Read again")
    assert (desk.settle().labels, desk.strokes[0]["meta"]) == (["line"], meta)


def test_a_tap_offers_the_alternatives(desk):
    oval = ring(0, 80)
    desk.draw(500 + 300j + oval.real * 1.2 + 1j * oval.imag).settle()
    desk.tap(desk.figures[0]["box"]["right"] + 300j)
    (shape,) = desk.ask("[...board.session.shapes.values()]")
    labels = [each["label"] for each in shape["interpretations"]]
    assert desk.page.locator(".reading b").all_text_contents() == labels
    shown = float(desk.page.locator(".reading span").first.text_content().strip("%"))
    assert shown == pytest.approx(100 * shape["interpretations"][0]["confidence"], abs=0.51)
    desk.page.locator(".reading").nth(1).click()
    assert desk.settle().labels == [labels[1]]
    desk.click("Read again")
    assert desk.settle().labels == [labels[0]]
    assert desk.page.locator("#labels option:enabled").all_text_contents() == list(LABELS)


def test_a_lasso_moves_groups_and_deletes(desk):
    desk.draw(BOX, ring(520 + 260j, 50), ring(900 + 500j, 50)).settle().click("Lasso")
    desk.drag(box(170 + 170j, 440 + 190j))
    desk.drag(through(300 + 260j, 300 + 460j, step=50))
    assert (desk.settle().pixel(300 + 200j)[3], desk.pixel(300 + 400j)[3] > 200) == (0, True)
    assert desk.labels == ["circle", "circle", "rectangle"]
    desk.click("Group")
    assert sorted(desk.settle().ask("[...board.session.shapes.values()].map((each) => each.strokes.length)")) == [1, 2]
    desk.page.keyboard.press("Delete")
    assert desk.settle().labels == ["circle"]


def test_a_shared_link_opens_one_board_until_it_is_revoked(desk, visit, pensrv_daemon):
    assert "token" not in desk.page.url
    link = desk.invite("Link to draw")
    assert pensrv_daemon.token not in link
    guest = visit(link).settle().draw(BOX).settle()
    until(lambda: desk.labels == ["rectangle"])
    guest.page.reload()
    guest.settle().click("Boards")
    guest.page.get_by_text("Your link opens this board only.").wait_for()
    desk.click("Revoke")
    guest.page.get_by_text("This board needs a link").wait_for()
    assert status(guest) == "No access"


def test_a_watcher_cannot_draw(desk, visit):
    watcher = visit(desk.invite("Link to watch")).settle()
    watcher.drag(through(300 + 300j, 400 + 300j))
    assert (status(watcher), watcher.strokes, watcher.ask("board.view.x")) == ("Watching", [], 100)
    assert not watcher.page.locator("#dock").is_visible()


def test_a_page_without_a_token_asks_for_one(visit, link, pensrv_daemon):
    desk = visit(link.partition("&")[0])
    desk.page.get_by_label("Link or token").fill(pensrv_daemon.token)
    desk.page.keyboard.press("Enter")
    desk.page.get_by_text("Live", exact=True).wait_for()
    assert desk.page.url.endswith("/#board=s")


def test_boards_are_listed_and_made(desk):
    desk.draw(BOX).settle().click("Boards")
    desk.page.get_by_label("Name of a new board").fill("second")
    desk.page.keyboard.press("Enter")
    desk.page.locator("#board-name", has_text="second").wait_for()
    assert desk.settle().strokes == []
    desk.click("Boards")
    desk.page.get_by_role("link", name="s 1 stroke").click()
    desk.page.locator("#board-name").get_by_text("s", exact=True).wait_for()
    assert desk.settle().labels == ["rectangle"]


def test_what_others_supply_stays_text(desk, join, visit, link):
    join().draw(MARKUP, line(300, 300, 600, 300), meta={"color": MARKUP, "width": MARKUP})
    desk.wait("board.session.shapes.size")
    assert desk.pixel(450 + 300j)[3] > 200
    desk.tap(450 + 300j)
    desk.page.set_input_files("#chooser", {"name": MARKUP, "mimeType": "text/plain", "buffer": b"no ink"})
    assert MARKUP in until(desk.page.locator("#toast").text_content)
    stray = visit(link.replace("board=s", f"board={MARKUP}"))
    stray.page.get_by_text("This link names no board").wait_for()
    assert [each.page.locator("#injected").count() for each in (desk, stray)] == [0, 0]


def test_an_empty_board_says_that_it_has_nothing_to_export(desk):
    desk.click("Menu")
    desk.click("SVG")
    assert until(desk.page.locator("#toast").text_content) == "There is nothing to export yet"


def test_the_name_of_a_new_shape_does_not_cover_the_card(desk):
    desk.ask("addEventListener('animationstart', ({target}) => target.getAnimations()[0]?.pause())")
    desk.draw(BOX).page.locator(".verdict").wait_for()
    desk.tap(300 + 200j)
    assert (desk.page.locator("#card").is_visible(), desk.page.locator(".verdict").is_visible()) == (True, False)


def test_an_exported_file_can_be_dropped_back(desk):
    desk.click("Blue")
    desk.draw(BOX).click("Menu")
    with desk.page.expect_download() as download:
        desk.click("InkML")
    assert download.value.suggested_filename == "s.inkml"
    desk.page.keyboard.press("Escape")
    text = json.dumps(download.value.path().read_text())
    files = desk.page.evaluate_handle(
        f"() => {{ const data = new DataTransfer(); data.items.add(new File([{text}], 's.inkml')); return data; }}"
    )
    desk.page.dispatch_event("#surface", "drop", {"dataTransfer": files, "clientX": 800, "clientY": 500})
    desk.wait("board.session.strokes.size === 2")
    assert [(each["label"], each["color"]) for each in desk.settle().figures] == [("rectangle", "#3b76f6")] * 2
    assert np.ptp(desk.strokes[1]["x"]) == pytest.approx(np.ptp(desk.strokes[0]["x"]), abs=0.1)
    desk.click("Undo")
    assert desk.settle().labels == ["rectangle"]
