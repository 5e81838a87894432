"""Drawing on the page: snapping, the three modes, and each kind of pointer."""

import numpy as np
import pytest
from plain_ink import arrow, box, points, ring, shaken, through, writing

BOX = box(300 + 200j, 240 + 140j)
TOP = 420 + 200j


def geometry(desk):
    (shape,) = desk.settle().ask("[...board.session.shapes.values()]")
    return shape.get("tidy", shape["interpretations"][0])["geometry"]


def bearing(desk):
    start, end = points(geometry(desk))
    return np.degrees(np.angle(end - start))


def test_ink_shows_at_once_and_snaps_at_pen_up(desk):
    desk.down(shaken(BOX))
    assert desk.pixel(TOP, "#overlay")[3] > 200
    assert desk.figures == []
    desk.pen("mouseReleased", BOX[-1])
    assert desk.settle().labels == ["rectangle"]
    assert desk.pixel(TOP)[3] > 200
    desk.page.keyboard.press("Control+z")
    assert desk.settle().pixel(TOP)[3] == 0
    desk.page.keyboard.press("Control+Shift+z")
    assert desk.settle().pixel(TOP)[3] > 200


def test_ink_that_has_only_its_corners_keeps_them(desk):
    corners = np.array([400 + 300j, 700 + 300j, 700 + 500j, 400 + 500j])
    desk.send(corners)
    desk.page.keyboard.press("i")
    assert desk.settle().labels == ["ink"]
    assert all(desk.pixel(z)[3] > 200 for z in (*corners, 660 + 300j, 700 + 400j))


def test_a_sure_preview_stands_in_until_the_answer(desk):
    desk.ask("board.session.on('preview', ({held}) => { window.rested = held; })")
    desk.down(shaken(BOX))
    desk.wait("window.rested")
    desk.ask("""addEventListener("pointerup", () => {
        window.shown = [board.session.shapes.size, [...board.scene.figures.values()][0].snapped?.label];
    })""")
    desk.pen("mouseReleased", BOX[-1])
    assert desk.ask("window.shown") == [0, "rectangle"]
    assert desk.settle().figures[0]["path"] == desk.ask("[...board.session.shapes.values()][0].tidy.path")


@pytest.mark.parametrize(("drawn", "snapped"), [(2, 0), (43, 45)])
def test_a_line_is_straightened_while_tidying_is_on(desk, drawn, snapped):
    desk.drag(through(300 + 200j, 300 + 200j + 400 * np.exp(1j * np.radians(drawn))))
    assert bearing(desk) == pytest.approx(snapped, abs=0.05)
    straight = desk.figures[0]["path"]
    desk.click("Tidy")
    assert bearing(desk) == pytest.approx(drawn, abs=0.3)
    assert desk.figures[0]["path"] != straight
    assert desk.page.locator("#tidy").get_attribute("aria-pressed") == "false"


def test_a_light_stroke_keeps_its_colour_and_mean_width(desk):
    desk.click("Red")
    desk.click("Bold")
    desk.down(BOX[:100], force=0.1)
    desk.move(BOX[100:], force=0.3)
    desk.pen("mouseReleased", BOX[-1])
    (shape,), (stroke,) = desk.settle().figures, desk.strokes
    assert (shape["label"], set(stroke["p"])) == ("rectangle", {0.1, 0.3})
    assert desk.pixel(TOP)[:3] == [0xE5, 0x48, 0x4D]
    desk.click("Keep the ink, tinted")
    light, firm = desk.figures[0]["widths"]
    assert light < firm < 5
    assert shape["widths"] == [pytest.approx(np.mean([light if p == 0.1 else firm for p in stroke["p"]]))]


def test_only_a_hold_snaps_if_so_set_and_undo_gives_the_ink_back(desk):
    desk.click("Snap on hold")
    desk.drag(ring(800 + 300j, 70))
    assert desk.settle().labels == ["ink"]

    line = through(300 + 500j, 500 + 500j)
    desk.down(shaken(line))
    desk.wait("board.session.strokes.size === 2")
    held = desk.strokes[1]
    desk.move(np.array([300 + 200j]))
    assert desk.pixel(300 + 350j, "#overlay")[3] > 200
    desk.pen("mouseReleased", 300 + 200j)
    assert desk.settle().labels == ["ink", "line"]
    assert desk.pixel(300 + 350j)[3] > 200

    desk.click("Undo")
    assert desk.settle().labels == ["ink", "ink"]
    assert desk.strokes[1]["x"] == held["x"]
    assert (desk.pixel(300 + 350j)[3], desk.pixel(400 + 500j)[3] > 200) == (0, True)


def test_a_held_box_stretches_from_its_far_corner(desk):
    desk.click("Snap on hold")
    desk.down(BOX)
    desk.wait("board.session.strokes.size")
    desk.move(np.array([200 + 180j]))
    desk.pen("mouseReleased", 200 + 180j)
    assert points(geometry(desk))[[0, 2]] == pytest.approx([200 + 180j, 540 + 340j], abs=4)


def test_the_original_ink_can_be_had_back(desk):
    desk.draw(BOX).settle().click("Keep the ink, tinted")
    (figure,) = desk.figures
    assert (figure["label"], figure["caption"], figure["color"]) == ("ink", "rectangle", "#3b76f6")
    desk.click("Snap at pen-up")
    desk.tap(TOP)
    desk.click("Keep ink")
    assert desk.settle().labels == ["ink"]
    desk.click("Snap")
    assert desk.settle().labels == ["rectangle"]


def test_handwriting_stays_as_written(desk):
    word = writing("sketch", 400 + 300j, 30)
    for path in word:
        desk.drag(path)
    assert desk.settle().labels == ["ink"] * len(word)


def test_a_small_circle_at_high_zoom_is_a_circle(desk):
    desk.ask("board.view.zoomBy(20)")
    desk.draw(ring(640 + 400j, 50))
    assert geometry(desk)["radius"] == pytest.approx(2.5, abs=0.1)
    assert desk.labels == ["circle"]
    desk.wait("new DOMMatrix(document.querySelector('.tiles').style.transform).a === 1")
    assert desk.pixel(690 + 400j)[3] > 200


def test_a_scribble_and_the_eraser_erase_whole_shapes(desk):
    desk.draw(ring(300 + 300j, 40), *arrow(500 + 300j, 700 + 300j))
    desk.drag(through(*(255 + 10 * i + (250j if i % 2 else 350j) for i in range(10)), step=20))
    assert desk.settle().labels == ["arrow"]
    desk.click("Eraser")
    desk.drag(np.array([560 + 200j, 560 + 400j]))
    assert desk.settle().strokes == []
    desk.click("Undo")
    assert desk.settle().labels == ["arrow"]


def test_the_eraser_end_erases(desk):
    desk.draw(BOX).settle()
    # DevTools has no eraser button, so these events alone are the page's own.
    for type, buttons in ("pointerdown", 32), ("pointerup", 0):
        event = {"pointerType": "pen", "button": 5, "buttons": buttons, "clientX": TOP.real, "clientY": TOP.imag}
        desk.page.dispatch_event("#surface", type, event)
    assert desk.settle().strokes == []


def test_a_mouse_and_a_finger_draw_but_a_palm_does_not(desk):
    desk.draw(ring(300 + 300j, 60), pointer="mouse")
    desk.swipe(shaken(through(500 + 200j, 700 + 200j, step=10)))
    desk.swipe(through(500 + 400j, 700 + 400j, step=20), radius=60)
    assert desk.settle().labels == ["circle", "line"]
    assert not any(stroke.get("p") for stroke in desk.strokes)

    desk.touch("touchStart", 900 + 600j)
    desk.touch("touchMove", 960 + 640j)
    desk.down(box(800 + 200j, 200 + 120j))
    desk.touch("touchMove", 990 + 600j)
    desk.touch("touchEnd")
    desk.pen("mouseReleased", 800 + 200j)
    assert desk.settle().labels == ["circle", "line", "rectangle"]
    assert desk.ask("[board.view.x, board.view.y]") == [0, 0]


def test_coalesced_samples_keep_their_own_places(desk):
    desk.page.evaluate("""() => {
        const pen = (type, clientX, more) =>
            new PointerEvent(type, {pointerType: "pen", clientX, clientY: 300, pressure: 0.5, ...more});
        const coalescedEvents = [310, 320, 330].map((x) => pen("pointermove", x));
        const events = [pen("pointerdown", 300), pen("pointermove", 330, {coalescedEvents}), pen("pointerup", 330)];
        for (const event of events) document.getElementById("surface").dispatchEvent(event);
    }""")
    assert desk.settle().strokes[0]["x"] == [300, 310, 320, 330]


def test_two_fingers_and_the_wheel_move_the_board(desk):
    desk.swipe(through(600 + 400j, 500 + 400j, step=20), through(700 + 400j, 800 + 400j, step=20))
    assert desk.ask("board.view.zoom") == pytest.approx(3)
    assert desk.settle().strokes == []
    desk.click("Show everything")
    desk.draw(BOX).settle()
    desk.page.mouse.move(600, 500)
    desk.page.mouse.wheel(-200, -100)
    desk.wait("board.view.x === 200")
    assert (desk.pixel(TOP)[3], desk.pixel(TOP + 200 + 100j)[3] > 200) == (0, True)


def test_the_ink_follows_the_theme(desk):
    desk.draw(BOX).settle()
    assert max(desk.pixel(TOP)[:3]) < 60
    desk.click("Menu")
    desk.click("Dark")
    assert min(desk.pixel(TOP)[:3]) > 200
