"""Each flow of a study, in a real browser."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest
from kit import PATIENCE, line, ring, run
from lab import DESIGN, PASSWORD, PNG, jsonl, labels_of
from plain_ink import ring as ring_at
from plain_ink import through
from playwright.sync_api import expect
from web.desk import SIZE, Desk

HOSTILE = """</textarea>"'><img src=x onerror=alert(1)>{{7*7}}"""
RING, BAR = ring_at(500 + 450j, 80)[::5], through(300 + 400j, 600 + 420j, step=60)

expect.set_options(timeout=1000 * PATIENCE)


class Browser(Desk):
    def __init__(self, context, link):
        super().__init__(context, link)
        self.page.on("dialog", self._answer)

    def _answer(self, dialog):
        if dialog.type == "alert":
            self.problems.append("a script of the data ran")
        dialog.accept()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()
        self.page.wait_for_load_state()

    def fill(self, label, text):
        self.page.get_by_label(label).last.fill(text)

    def check(self, label):
        self.page.get_by_label(label).last.check()

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()
        self.page.wait_for_load_state()

    def at(self, place):
        expect(self.page.locator("body[aria-busy=false] #place")).to_have_text(place)

    def saved(self):
        expect(self.page.locator("#saved")).to_have_text("Saved")

    def painted(self, selector):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        inked = "(canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
        return self.page.locator(selector).first.evaluate(inked)

    def download(self, name, nth=0):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=name).nth(nth).click()
        return Path(download.value.path()).read_bytes()


@pytest.fixture
def visit(browser, lab):
    """A browser of its own, perhaps with a visitor's login. A script error or a breach of policy fails the test."""
    opened = []

    def visit(path="", visitor=None):
        context = browser.new_context(viewport=SIZE, has_touch=True)
        context.set_default_timeout(1000 * PATIENCE)
        for name, value in (visitor.cookies if visitor else {}).items():
            context.add_cookies([{"name": name, "value": value, "domain": "127.0.0.1", "path": "/studies"}])
        opened.append(Browser(context, path if "://" in path else f"{lab.url}/studies{path}"))
        return opened[-1]

    yield visit
    for each in opened:
        each.page.context.close()
    assert [problem for each in opened for problem in each.problems] == []


def test_from_nothing_to_a_study_with_pictures(lab, visit):
    ann = visit()
    expect(ann.page.get_by_label("Command")).to_have_value("pensrv studies invite")
    ann.page.goto(run("studies", "invite").stdout.strip())
    ann.fill("Name", "Ann")
    ann.fill("Password", PASSWORD)
    ann.click("Make the account")
    ann.follow("New study")
    ann.fill("Title", "Signs")
    ann.click("Add a question before")
    ann.page.get_by_label("Question", exact=True).fill("Which hand?")
    ann.fill("Choices", "Left\nRight\n")
    ann.click("Add a shape")
    ann.fill("Label", "ring")
    ann.fill("Repetitions", "3")
    ann.fill("Stroke limit", "1")
    ann.click("Draw one")
    ann.drag(ring_at(640 + 400j, 80)[::5])
    ann.click("Use it")
    expect(ann.page.get_by_alt_text("The shape's picture")).to_be_visible()
    ann.click("Add a shape")
    ann.fill("Label", "bar")
    drawing = b"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9' onload='alert(1)'/>"
    ann.page.locator("[type=file]").last.set_input_files(
        {"name": "a.svg", "mimeType": "image/svg+xml", "buffer": drawing}
    )
    expect(ann.page.get_by_alt_text("The shape's picture").last).to_be_visible()
    ann.click("Create the study")
    link = ann.page.get_by_label("Link for participants").input_value()

    ann.follow("Edit")
    ann.page.wait_for_function("() => [...document.querySelectorAll('.entry img')].every((img) => img.naturalWidth)")
    ann.fill("Title", "Two signs")
    ann.page.get_by_label("Move up").last.click()
    ann.click("Save")
    expect(ann.page.locator("a.tag")).to_have_text(["bar 0", "ring 0"])

    guest = visit(link)
    guest.sees("Two signs")
    guest.sees("You will make 6 drawings")
    guest.click("Start")
    guest.at("1 of 6")
    guest.page.wait_for_function("() => document.getElementById('picture').naturalWidth")

    ann.follow("ann")
    ann.fill("Current password", PASSWORD)
    ann.fill("New password", PASSWORD + "!")
    ann.click("Change the password")
    ann.sees("Your password is changed")
    ann.click("Sign out")
    ann.follow("Sign in")
    for password, result in ((PASSWORD, "The name or the password is wrong"), (PASSWORD + "!", "Two signs")):
        ann.fill("Name", "ann")
        ann.fill("Password", password)
        ann.click("Sign in")
        ann.sees(result)


def test_drawing_with_undo_clear_back_and_a_pause(ann, study, visit):
    guest = visit(ann.link(study))
    guest.check("Left")
    guest.click("Start")
    guest.at("1 of 3")
    guest.drag(BAR)
    guest.drag(RING)
    guest.sees("No strokes left")
    guest.click("Undo")
    assert not guest.painted("#pad")
    guest.drag(RING, force=0.75)
    guest.click("Next")
    guest.at("2 of 3")
    guest.drag(RING)
    guest.click("Clear")
    guest.drag(BAR, pointer="mouse")
    guest.drag(BAR + 50j, pointer="mouse")
    guest.click("Back")
    guest.at("1 of 3")
    assert guest.painted("#pad")
    guest.click("Pause")
    guest.sees("You have done 2 of 3")
    own_link = guest.page.get_by_label("Your own link").input_value()
    guest.page.goto(f"{ann.base_url}{ann.link(study)[1:]}")
    guest.follow("Resume")
    guest.at("3 of 3")

    elsewhere = visit(own_link)
    elsewhere.at("3 of 3")
    elsewhere.click("Back")
    elsewhere.at("2 of 3")
    assert elsewhere.painted("#pad")
    elsewhere.click("Next")
    elsewhere.at("3 of 3")
    elsewhere.swipe(RING)
    elsewhere.click("Next")
    elsewhere.fill("Any remarks?", "Fun")
    elsewhere.click("Finish")
    elsewhere.sees("Thank you")

    first, second, third = sketches = ann.sketches(study)
    assert [(each["objects"][0]["label"], len(each["strokes"]), each["device"]) for each in sketches] == [
        ("ring", 1, "pen"),
        ("bar", 2, "mouse"),
        ("ring", 1, "touch"),
    ]
    [stroke] = first["strokes"]
    assert max(stroke["x"]) - min(stroke["x"]) == pytest.approx(160, abs=8)
    assert 0.75 in stroke["p"] and stroke["t"] == sorted(stroke["t"]) and stroke["t"][0] == 0
    assert first["writer"] == second["writer"] == third["writer"]
    assert b'"Left","Fun"' in ann.download(study, format="answers")

    elsewhere.click("Withdraw from the study")
    elsewhere.sees("You have withdrawn")
    assert ann.sketches(study) == []


def test_a_drawing_outlasts_a_restart_of_the_daemon(lab, ann, study, visit):
    guest = visit(lab.stranger().join(ann.link(study)))
    guest.at("1 of 3")
    lab.stop()
    guest.drag(RING)
    guest.sees("Not saved yet")
    lab.start()
    guest.saved()
    assert labels_of(ann.sketches(study)) == ["ring"]


def test_verifying_and_leaving_out(lab, ann, study, visit):
    part = lab.stranger().join(ann.link(study))
    for task in ("r-1", "b-1"):
        lab.stranger().draw(part, task, ring())
    owner = visit(study, ann)
    owner.follow("New verification study")
    expect(owner.page.get_by_label("Labels to choose from")).to_have_value("ring\nbar")
    owner.click("Create the study")
    link = owner.page.get_by_label("Link for participants").input_value()

    judge = visit(link)
    judge.click("Start")
    judge.at("1 of 2")
    assert judge.painted("#sketch")
    judge.check("bar")
    judge.check("None of these")
    expect(judge.page.get_by_label("bar")).not_to_be_checked()
    judge.check("ring")
    judge.fill("In your own words", "a wheel")
    judge.click("Next")
    judge.at("2 of 2")
    judge.check("ring")
    judge.saved()
    judge.page.reload()
    judge.at("2 of 2")
    expect(judge.page.get_by_label("ring")).to_be_checked()
    judge.click("Next")
    judge.click("Finish")
    judge.sees("Thank you")
    lab.stranger().vote(link, lambda _: {"labels": ["ring"]})

    owner.follow("Agreement")
    expect(owner.page.locator("td.whole")).to_have_text(["0%", "100%"])
    owner.click("Leave them out")
    expect(owner.page.locator("figure b").first).to_have_text("bar")
    assert labels_of(ann.sketches(study)) == ["ring"]
    with owner.page.expect_response("**/sketches/*"):
        owner.page.get_by_label("Leave out").uncheck()
    assert labels_of(ann.sketches(study)) == ["bar", "ring"]
    owner.follow("Sketches")
    owner.sees("a wheel")
    assert owner.painted("figure canvas")


def test_uploading_freezing_closing_publishing_and_deleting(lab, ann, study, visit):
    owner = visit(study, ann)
    sketch = {"writer": "w1", "strokes": [line()], "objects": [{"strokes": [0], "label": "rod"}]}
    files = [("old.jsonl", jsonl(sketch)), ("bad.jsonl", b"{")]
    owner.page.get_by_label("Files to upload").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files]
    )
    owner.sees("Not added: bad.jsonl")
    owner.fill("Note", "For the paper")
    owner.click("Freeze a revision")
    owner.sees("Revision 1")
    lab.stranger().take_part(ann.link(study))
    guest = visit(link := ann.link(study))
    owner.click("Close")
    owner.sees("Reopen the study")
    guest.page.reload()
    guest.sees("This study is closed")

    assert labels_of(map(json.loads, owner.download("Sketch file", 1).splitlines())) == ["rod"]
    assert len(zipfile.ZipFile(io.BytesIO(owner.download("InkML"))).namelist()) == 4
    assert len(list(csv.reader(owner.download("Answers CSV").decode().splitlines()))) == 2

    guest.page.goto(f"{lab.url}/studies")
    guest.sees("No study is public")
    owner.check("Anyone may browse and download")
    owner.click("Save sharing")
    owner.sees("Public data")
    for words, result in (("spirals", "No public study matches"), ("ROD bars", DESIGN["title"])):
        guest.fill("Search", words)
        guest.click("Search")
        guest.sees(result)
    guest.follow(DESIGN["title"])
    assert len(guest.download("Sketch file").splitlines()) == 4
    guest.follow("Sketches")
    guest.page.get_by_label("Label").select_option("ring")
    expect(guest.page.locator("figure")).to_have_count(2)

    owner.click("Delete the study")
    owner.sees("You have none yet")
    assert ann.get(link).status_code == 404


def test_what_people_type_or_upload_stays_text(lab, ann, visit):
    question = {"id": "hand", "text": HOSTILE}
    shape = {"id": "r", "label": HOSTILE, "description": HOSTILE}
    after = [question | {"id": "choice", "choices": [HOSTILE]}]
    study = ann.create(
        {"title": HOSTILE, "instructions": HOSTILE, "before": [question], "after": after, "shapes": [shape]}
    )
    ann.call("PUT", f"{study}/pictures/r", content=PNG + HOSTILE.encode()).raise_for_status()
    part = lab.stranger().join(ann.link(study), **{"q-hand": HOSTILE})
    ann.draw(part, "r-1", ring() | {"meta": {"color": HOSTILE}}).raise_for_status()
    sketch = {"id": HOSTILE, "writer": HOSTILE, "strokes": [line()], "objects": [{"strokes": [0], "label": HOSTILE}]}
    ann.upload(study, HOSTILE + ".jsonl", jsonl(sketch)).raise_for_status()
    ann.submit(f"{study}/revisions", note=HOSTILE)
    check = ann.create({"title": HOSTILE, "labels": [HOSTILE]}, verify=study)
    judging = lab.stranger().vote(ann.link(check), lambda _: {"labels": [HOSTILE], "words": HOSTILE})

    owner = visit("", ann)
    own = [each + tab for each in (study, check) for tab in ("", "/sketches", "/people")]
    for path in ("", *own, f"{check}/agreement", ann.link(study), part, f"{part}/finish", judging, f"{study}/edit"):
        owner.page.goto(f"{lab.url}/studies{path}")
        assert owner.page.locator("img[src=x]").count() == 0, path
        if not path.endswith("/edit"):
            owner.sees(HOSTILE)
    expect(owner.page.get_by_label("Title")).to_have_value(HOSTILE)
