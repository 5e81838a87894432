"""`pensrv studies` and `pensrv learn`."""

import json
from itertools import combinations

import pytest
from click.testing import CliRunner
from kit import Wire, line, ring, run
from lab import PASSWORD, TOKEN, Visitor, jsonl, labels_of

from pensrv.cli import main
from pensrv_protocol.ink import Labelled, Sketch, Stroke, bounds
from pensrv_recognizer.training.domains.layout import on_pages


def pensrv(*arguments, fails=False):
    """In this process, which has the recognizer loaded."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.stderr if fails else result.stdout


def listed(*arguments):
    return [json.loads(each) for each in pensrv(*arguments, "--format", "jsonl").splitlines()]


def examples(profile):
    return sorted((each["label"], each.get("corrected", False)) for each in listed("profiles", "show", profile))


@pytest.fixture
def board(lab):
    wire = Wire(f"ws://127.0.0.1:{lab.port}/v1/sessions/board")
    wire.ask("hello", token=TOKEN)
    yield wire
    wire.drop()


@pytest.mark.parametrize("running", [True, False])
def test_the_commands_with_and_without_a_daemon(lab, ann, study, tmp_path, running):
    id = study[3:]
    lab.stranger().take_part(ann.link(study))
    ann.submit(f"{study}/revisions")
    lab.stranger().take_part(ann.link(study), size=20)
    frozen, answers = ann.download(study, revision=1), ann.download(study, format="answers")
    if not running:
        lab.stop()
    assert pensrv("studies").splitlines()[1].split()[:6] == [id, "ann", "collection", "open", "private", "6"]
    assert [(each["name"], each["studies"]) for each in listed("studies", "accounts")] == [("ann", 1)]
    assert pensrv("studies", "export", f"{id}@1").encode() == frozen
    pensrv("studies", "export", f"{lab.url}/studies{study}", "--format", "answers", "--output", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == answers
    assert "no revision 2" in pensrv("studies", "export", f"{id}@2", fails=True)
    assert "no such study" in pensrv("studies", "export", "abc", fails=True)
    assert "is not a study's ID" in pensrv("studies", "export", "../x", fails=True)
    assert "no account 'bob'" in pensrv("studies", "reset", "bob", fails=True)
    pensrv("learn", "--study", f"{id}@1", "--profile", "p")
    assert examples("p") == [("bar", False), ("ring", False), ("ring", False)]

    link = pensrv("studies", "reset", "ann").strip()
    if not running:
        lab.start()
    assert "Choose a new password" in ann.get(link).text
    pensrv("studies", "remove", "ann", "--yes")
    assert listed("studies", "list") == listed("studies", "accounts") == []


def test_an_invitation_made_before_the_first_start_works(serve):
    code = run("studies", "invite").stdout.strip().partition("invitation=")[2]
    with Visitor(f"http://127.0.0.1:{serve('--studies').port}") as ann:
        ann.submit("/signup", name="ann", password=PASSWORD, invitation=code)
        study = ann.create()
        ann.take_part(ann.link(study))
    assert labels_of(map(json.loads, pensrv("studies", "export", study[3:]).splitlines())) == ["bar", "ring", "ring"]


def test_a_daemon_without_studies_says_so(lab):
    lab.stop()
    lab.start(studies=False)
    assert "start it with --studies" in pensrv("studies", "invite", fails=True)


def test_a_domain_from_a_study_and_a_board_is_offered_at_once(lab, ann, study, board):
    for size in (30, 40, 50):
        lab.stranger().take_part(ann.link(study), size)
    board.ask("configure", domain="blank")
    board.draw("a", line(0, 0, 0, 200))
    board.ask("correct", strokes=["a"], label="post", symbol=True)
    options = ("--domain", "signs", "--method", "temporal", "--effort", 0.05)
    assert "bar (3), post (1), ring (6)" in pensrv("learn", "--study", study[3:], "--session", "board", *options)
    sketch, headers = {"strokes": [ring(radius=45)], "domain": "signs"}, {"Authorization": f"Bearer {TOKEN}"}
    [symbol] = ann.post(f"{lab.url}/v1/recognize", json=sketch, headers=headers).json()["symbols"]
    assert symbol["interpretations"][0]["label"] == "ring"


def test_lone_symbols_go_on_their_writers_pages_without_touching():
    def lone(writer, size):
        strokes = [Stroke(**ring(radius=size), t=[*range(40)]), Stroke(**line(100, 100, 101, 100))]
        return Sketch(strokes, writer=writer, objects=[Labelled([0, 1], str(size))])

    diagram = Sketch([Stroke(**ring()), Stroke(**line())], objects=[Labelled([0], "ring")])
    first, *pages = on_pages([*(lone("a", size) for size in range(10, 140, 10)), diagram, lone("b", 5)])
    assert first is diagram
    assert [(page.writer, len(page.objects)) for page in pages] == [("a", 12), ("a", 1), ("b", 1)]
    page = pages[0]
    boxes = [bounds(page.strokes[number] for number in each.strokes) for each in page.objects]
    assert [box[2] - box[0] for box in boxes] == pytest.approx([2 * int(each.label) for each in page.objects], rel=0.01)
    assert all(a[2] < b[0] or a[3] < b[1] for a, b in combinations(boxes, 2))
    times = [t for stroke in page.strokes for t in stroke.t or ()]
    assert times == sorted(times)


def test_a_profile_takes_only_what_was_corrected_on_a_board(board):
    for number, name in enumerate("abc"):
        board.draw(name, ring(400 * number, radius=30 + number))
    assert "nothing in session board" in pensrv("learn", "--session", "board", "--profile", "p", fails=True)
    board.ask("correct", strokes=["a"], label="dot")
    board.ask("configure", domain="flowchart")
    board.ask("correct", strokes=["b"], label="decision", symbol=True)
    pensrv("learn", "--session", "board", "--profile", "p")
    assert examples("p") == [("decision", False), ("dot", True)]


def test_a_profile_from_part_of_a_study(ann, study):
    def sketch(writer, label, *strokes):
        return {"writer": writer, "strokes": strokes, "objects": [{"strokes": [*range(len(strokes))], "label": label}]}

    scribble = sketch("w1", "bar", *(line(y0=y) for y in range(25)))
    rings = [sketch("w1", "ring", ring(radius=size)) for size in (20, 30)]
    ann.upload(study, "a.jsonl", jsonl(scribble, *rings, sketch("w2", "bar", line())))
    pensrv("learn", "--study", study[3:], "--writer", "w1", "--most", 1, "--profile", "p")
    assert examples("p") == [("ring", False)]
    assert "'w3'" in pensrv("learn", "--study", study[3:], "--writer", "w3", "--profile", "p", fails=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--domain d", "give --study or --session"),
        ("--session s --domain d --profile p", "either --domain or --profile"),
        ("--session s --domain ../d", "a domain's name"),
        ("--session s --domain blank", "no model"),
        ("--session s --profile p --effort 2", "--effort goes with --domain"),
    ],
)
def test_learn_refuses_what_makes_no_sense(arguments, cause):
    assert cause in pensrv("learn", *arguments.split(), fails=True)
