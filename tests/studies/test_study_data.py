"""What goes into a study, and what comes out."""

import csv
import gzip
import io
import re
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import line, ring
from lab import DESIGN, PNG, VERIFYING, jsonl, labels_of

from pensrv.studies import agreement, downloads, library, taking
from pensrv.studies.data import Vote
from pensrv_drivers.formats.detect import parse_ink

DIAGRAM = {
    "id": "page-1",
    "writer": "w1",
    "strokes": [line(points=30), ring()],
    "objects": [
        {"strokes": [0], "label": "wire", "spans": [[0, 0, 9]]},
        {"strokes": [0, 1], "label": "lamp", "spans": [[0, 10, 29]]},
    ],
}


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def is_round(strokes):
    return max(strokes[0]["y"]) > min(strokes[0]["y"])


def test_a_revision_never_changes(lab, ann, study):
    part = lab.stranger().take_part(ann.link(study))
    ann.submit(f"{study}/revisions")
    forms = ("jsonl", "inkml", "answers")
    frozen = [ann.download(study, format=form) for form in forms]
    ann.post(f"{part}/withdraw")
    lab.stranger().take_part(ann.link(study), size=20)
    renamed = [DESIGN["shapes"][0] | {"label": "loop"}]
    ann.call("POST", f"{study}/edit", json=DESIGN | {"shapes": renamed, "after": []}).raise_for_status()
    assert [ann.download(study, format=form, revision=1) for form in forms] == frozen
    assert labels_of(ann.sketches(study)) == ["bar", "loop", "loop"]

    ann.submit(f"{study}/revisions/1/delete")
    ann.submit(f"{study}/revisions")
    assert [ann.get(f"{study}/download?revision={each}").status_code for each in (1, 2, 3)] == [404, 200, 404]


def test_an_uploaded_diagram_keeps_its_labels_in_each_format(ann, study):
    assert ann.upload(study, "a.jsonl.gz", gzip.compress(jsonl(DIAGRAM))).json() == {"added": 1, "known": 0}
    assert ann.upload(study, "b.jsonl", jsonl(DIAGRAM)).json() == {"added": 0, "known": 1}
    [sketch] = ann.sketches(study)
    assert sketch | {"id": sketch["source_id"]} == DIAGRAM | {"source_id": "page-1"}

    archive = zipfile.ZipFile(io.BytesIO(ann.download(study, format="inkml")))
    [name] = archive.namelist()
    [read] = parse_ink(io.BufferedReader(io.BytesIO(archive.read(name))), Path(name))
    assert read.writer == "w1"
    assert [(each.label or each.source_label, each.ranges(read.strokes)) for each in read.objects] == [
        ("wire", [(0, 0, 9)]),
        ("lamp", [(0, 10, 29), (1, 0, 39)]),
    ]
    ann.submit(f"{study}/uploads/delete", file="a.jsonl.gz")
    assert ann.sketches(study) == []


def test_a_zip_of_inkml_goes_into_another_study(lab, ann, study):
    lab.stranger().take_part(ann.link(study))
    file = io.BytesIO(ann.download(study, format="inkml"))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("LICENSE.txt", "Not ink")
        archive.writestr("__MACOSX/._a.inkml", b"\0\5")
    other = ann.create()
    assert ann.upload(other, "set.zip", file.getvalue()).json()["added"] == 3
    copies = ann.sketches(other)
    assert labels_of(copies) == ["bar", "ring", "ring"]
    assert {each["writer"] for each in copies} == {ann.sketches(study)[0]["writer"]}

    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("more/bad.inkml", "<ink")
    assert "set.zip/more/bad.inkml" in ann.upload(other, "set.zip", file.getvalue()).json()["message"]
    assert "cannot be read" in ann.upload(other, "set.zip", b"PK").json()["message"]


def test_a_bad_upload_adds_nothing_and_names_the_cause(ann, study):
    stray = DIAGRAM | {"objects": [{"strokes": [5], "label": "a"}]}
    for content, cause in [(jsonl(DIAGRAM, stray), "sketch 2.*stroke 5"), (b"\0\xff", "a.jsonl"), (b"", "a.jsonl")]:
        response = ann.upload(study, "a.jsonl", content)
        assert response.status_code == 400 and re.search(cause, response.json()["message"])
    assert ann.sketches(study) == []


def test_votes_spread_evenly_and_label_what_had_no_label(lab, ann, study):
    ann.upload(study, "a.jsonl", jsonl(*({"strokes": [each]} for each in (ring(), ring(5), line(), line(5)))))
    check = ann.create(VERIFYING | {"per_person": 2}, verify=study)
    for _ in range(4):
        lab.stranger().vote(ann.link(check), lambda ink: {"labels": ["ring"]} if is_round(ink) else {"none": True})
    assert [row["votes"] for row in table(ann.download(check, format="samples"))] == ["2"] * 4
    assert sorted(row["label"] for row in table(ann.download(check, format="votes"))) == [""] * 4 + ["ring"] * 4
    assert labels_of(ann.sketches(check)) == ["ring", "ring"]


def test_a_vote_does_not_count_for_a_redrawn_sketch(lab, ann, study):
    part = ann.join(ann.link(study))
    ann.draw(part, "r-1", line())
    check = ann.create(VERIFYING, verify=study)
    lab.stranger().vote(ann.link(check), lambda _: {"labels": ["bar"]})
    assert len(table(ann.download(check, format="votes"))) == 1
    ann.draw(part, "r-1", ring())
    assert table(ann.download(check, format="votes")) == []


async def test_alpha_of_an_example_worked_by_hand():
    """Six values, three of each; one unit of three disagrees. So alpha is 1 - (2/6) / (18/30)."""
    units = ["aa", "ab", "bb", "a"]
    verdicts = [agreement.Verdict("", [Vote("", "", "", [label]) for label in unit]) for unit in units]
    assert await agreement.alpha(verdicts) == pytest.approx(4 / 9)
    assert await agreement.alpha(verdicts[:1]) is None


def test_answers_are_no_formulas(lab, ann):
    study = ann.create(DESIGN | {"after": [{"id": "notes", "text": "@who"}]})
    answers = ["=1+1", 'é "quoted",\nand more', "a;-2"]
    for answer in answers:
        lab.stranger().take_part(ann.link(study), **{"q-notes": answer})
    rows = table(ann.download(study, format="answers"))
    assert [row["'@who"] for row in rows] == ["'=1+1", answers[1], "a;'-2"]


@given(st.text(" \t\r\n;,\"'=+-@a1"))
def test_no_cell_starts_a_formula_whatever_the_separator(text):
    out = io.BytesIO()
    downloads._csv([["first", text]], out)
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(out.getvalue().decode("utf-8-sig"), newline=""), delimiter=separator):
            assert not any(cell.lstrip(" ").startswith(tuple("=+-@")) for cell in row)


def test_bad_designs_answers_and_drawings_are_refused(ann, study):
    shape = DESIGN["shapes"][1]
    for change, cause in [
        ({"title": " "}, "title"),
        ({"title": "x" * 201}, "title"),
        ({"shapes": [shape, shape]}, "twice"),
        ({"shapes": [shape | {"label": "a\nb"}]}, "printable"),
        ({"shapes": [shape | {"id": f"s{n}", "repetitions": 100} for n in range(11)]}, "1,000 drawings"),
    ]:
        assert cause in ann.call("POST", "/new", json=DESIGN | change).json()["message"]
    for answers in ({}, {"q-hand": "Both"}):
        assert ann.submit(ann.link(study), **answers).status_code == 400
    part = ann.join(ann.link(study))
    for strokes in ([ring(), ring()], [{"x": [], "y": []}], [{"x": [1], "y": [1, 2]}], [{"x": [1e99], "y": [0]}], [7]):
        assert ann.draw(part, "r-1", *strokes).status_code == 400
    assert ann.draw(part, "r-3", ring()).status_code == 404
    assert ann.put(f"{part}/ink/r-1", content=b'{"strokes":[' + b"[" * 100_000).status_code == 400
    assert ann.put(f"{part}/ink/r-1", content=bytes(2**20 + 1)).status_code == 413
    assert ann.call("PUT", f"{study}/pictures/r", content=PNG + bytes(2**20)).status_code == 413
    assert ann.sketches(study) == []


def test_a_full_study_refuses_more_and_still_lets_go(ann, study, monkeypatch):
    part = ann.join(link := ann.link(study))
    ann.draw(part, "r-1", ring())
    ann.submit(f"{study}/revisions")
    for module, limit in [(taking, "QUOTA_BYTES"), (library, "QUOTA_BYTES"), (library, "MAX_STUDIES")]:
        monkeypatch.setattr(module, limit, 1)
    monkeypatch.setattr(library, "REVISIONS_BYTES", 1)
    assert ann.draw(part, "r-2", ring()).status_code == 413
    assert ann.submit(link, **{"q-hand": "Left"}).status_code == 413
    assert ann.upload(study, "a.jsonl", jsonl(DIAGRAM)).status_code == 413
    assert ann.submit(f"{study}/revisions").status_code == 413
    assert ann.call("POST", "/new", json=DESIGN).status_code == 409
    assert ann.draw(part, "r-1").status_code == 204


def test_deleting_leaves_nothing_in_the_journal(lab, ann, study):
    def stored():
        lab.stop()
        content = (lab.folder / "journal.sqlite").read_bytes()
        lab.start()
        return content

    leaving = lab.stranger().take_part(ann.link(study), **{"q-notes": "first remark"})
    lab.stranger().take_part(ann.link(study), **{"q-notes": "second remark"})
    ann.post(f"{leaving}/withdraw")
    ann.submit(f"{study}/revisions")
    lab.stranger().vote(ann.link(ann.create(VERIFYING, verify=study)), lambda _: {"words": "third remark"})
    assert set(re.findall(rb"(first|second|third) remark", stored())) == {b"second", b"third"}
    ann.submit(f"{study}/delete")
    assert not re.search(rb"remark|Rings and bars|What is it", stored())
