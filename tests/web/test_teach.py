"""Teaching on the page: examples, their panel, and whose profile it is."""

from desk import until
from plain_ink import box, ring, shaken, through

from pensrv.profiles.files import read_examples

MARKUP = "<img src=x id=injected>"


def flag(at):
    return [through(at + 120j, at), through(at, at + 80 + 12j, at + 45 + 30j, at + 80 + 55j, at + 60j)]


def teach(desk, at, label):
    desk.send(*flag(at))
    desk.click("Lasso")
    desk.drag(box(at - 30 - 30j, 140 + 180j))
    desk.click("Teach…")
    desk.page.keyboard.type(label)
    desk.page.keyboard.press("Enter")
    desk.wait("board.selection.empty")
    return desk.settle()


def captions(desk):
    return [figure["caption"] for figure in desk.settle().figures if figure["caption"]]


def await_thumbnails(desk, count):
    until(lambda: desk.page.locator("#taught figure").count() == count)


def test_a_taught_symbol_is_recognized_named_and_offered(desk, visit, link):
    other = visit(link).settle()
    teach(desk, 200 + 200j, MARKUP).send(*map(shaken, flag(600 + 300j)))
    assert captions(desk) == [MARKUP] * 2
    until(lambda: captions(other) == [MARKUP] * 2)

    other.draw(ring(900 + 550j, 60)).settle().tap(960 + 550j)
    other.page.get_by_label("Label as").select_option(MARKUP)
    assert captions(other) == [MARKUP] * 3
    other.click("Taught symbols")
    await_thumbnails(other, 2)
    other.page.keyboard.press("Control+z")
    await_thumbnails(other, 1)
    assert [each.page.locator("#injected").count() for each in (desk, other)] == [0, 0]


def test_examples_are_listed_exported_deleted_and_restored(desk):
    for at, label in (200 + 200j, "flag"), (400 + 200j, "flag"), (600 + 200j, "a/b&c?"):
        teach(desk, at, label)
    desk.click("Taught symbols")
    await_thumbnails(desk, 3)
    with desk.page.expect_download() as saved:
        desk.click("Export")
    examples = [example for _, example in read_examples(saved.value.path(), None, by_source=False)]
    assert [(each.label, len(each.strokes)) for each in examples] == [("flag", 2), ("flag", 2), ("a/b&c?", 2)]
    for button, left in ("Delete example 2 of flag", 2), ("Forget a/b&c?", 1), ("Undo the deletion", 2):
        desk.click(button)
        await_thumbnails(desk, left)
    assert desk.page.locator("#taught b").all_text_contents() == ["a/b&c?", "flag"]


def test_the_owner_chooses_any_profile_and_a_guest_only_the_boards(desk, visit):
    teach(desk, 200 + 200j, "flag")
    guest = visit(desk.invite("Link to draw")).settle()
    watcher = visit(desk.invite("Link to watch")).settle()
    for each in desk, guest, watcher:
        each.click("Taught symbols")
        await_thumbnails(each, 1)
    assert watcher.page.locator("#teaching :is(button, select, input):visible:enabled").all_inner_texts() == ["Export"]

    desk.page.get_by_label("Name of a new profile").fill("mine")
    desk.click("Use")
    desk.page.get_by_text("Nothing is taught yet").wait_for()
    guest.page.get_by_text("your link cannot open it").wait_for()
    assert not guest.page.get_by_label("Name of a new profile").is_visible()
    guest.page.get_by_label("Profile", exact=True).select_option("s")
    await_thumbnails(desk, 1)
