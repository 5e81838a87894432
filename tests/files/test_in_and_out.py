"""Files over HTTP and on the command line."""

import gzip
import json

import httpx
import pytest
from documents import DRAWINGS, RED, inkml, notebook, trace
from kit import PATIENCE, line, ring, run, write_sketches

from pensrv.exports.formats import MEDIA_TYPES
from pensrv.server import files

NOTEBOOK = gzip.compress(notebook('<stroke color="#c92a2aff" width="2.25">0 0 75 3 150 0</stroke>').encode())
STROKE = {"x": [0, 100, 200], "y": [0, 4, 0], "meta": RED}


@pytest.fixture
def http(pensrv_daemon):
    url, headers = f"http{pensrv_daemon.url[2:]}/v1/sessions", {"Authorization": f"Bearer {pensrv_daemon.token}"}
    with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=PATIENCE) as client:
        yield client


def test_converting_gives_strokes_and_leaves_the_board_alone(http):
    assert http.post("s/convert?filename=a.xopp", content=NOTEBOOK).json() == {"strokes": [STROKE]}
    assert http.get("s/export").status_code == 404


def test_the_sketches_of_one_file_do_not_overlap(http):
    doodles = (json.dumps({"drawing": [[[0, 255], [0, 255]]]}) + "\n") * 3
    corners = [(each["x"][0], each["y"][0]) for each in http.post("s/convert", content=doodles).json()["strokes"]]
    assert corners == [(0, 0), (382.5, 0), (0, 382.5)]


def test_refusals_say_why(http, monkeypatch):
    answer = http.post("s/convert", params={"filename": "-é\0.inkml"}, content=inkml("<trace>1 x</trace>"))
    assert answer.status_code == 400
    assert answer.json()["message"] == r"-é\x00.inkml, trace 1: point 1 has 'x', which is not a number"
    assert "the formats are svg" in http.get("s/export?format=pdf").json()["message"]
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    assert http.post("s/convert", content=NOTEBOOK).status_code == 413


def test_a_listener_may_export_its_own_session_but_not_convert(http, join):
    join().draw("a", ring())
    drawer, listener = (
        {"Authorization": "Bearer " + http.post("s/tokens", json={"listen_only": only}).json()["token"]}
        for only in (False, True)
    )
    answers = [
        http.get("s/export", headers=listener),
        http.post("s/convert", content=NOTEBOOK, headers=drawer),
        http.get("other/export", headers=drawer),
        http.get("s/export", headers={"Authorization": ""}),
        http.post("s/convert", content=NOTEBOOK, headers=listener),
    ]
    assert [answer.status_code for answer in answers] == [200, 200, 401, 401, 401]


@pytest.mark.parametrize("form", DRAWINGS)
def test_http_and_the_command_line_export_alike(http, join, local, form):
    join().draw("a", ring(), meta=RED)
    answer = http.get("s/export", params={"format": form})
    assert answer.headers["content-type"] == MEDIA_TYPES[form]
    assert answer.headers["content-disposition"] == f'attachment; filename="s.{form}"'
    assert RED["color"] in answer.text
    assert run("sessions", "export", "s", "--format", form).stdout == answer.text


def test_a_notebook_is_recognized_and_replayed_with_its_pen(http, local, tmp_path):
    (path := tmp_path / "a.xopp").write_bytes(NOTEBOOK)
    offline = json.loads(run("recognize", path, "--format", "jsonl", "--ink").stdout)
    assert (offline["id"], offline["strokes"]) == ("a.xopp", [STROKE])
    assert run("replay", path, "--fast", "--session", "s", "--prefix", "").returncode == 0
    assert http.get("s").json()["strokes"] == [STROKE | {"id": "0"}]


def test_several_sketches_need_a_folder_and_stay_inside_it(tmp_path):
    path = write_sketches(tmp_path / "two.jsonl", *[{"id": "../up", "strokes": [line()]}] * 2)
    assert "--folder DIR" in run("recognize", path, "--format", "drawio").stderr
    assert run("recognize", path, "--format", "drawio", "--folder", tmp_path / "out").returncode == 0
    assert sorted(each.name for each in (tmp_path / "out").iterdir()) == ["1--up.drawio", "2--up.drawio"]


def test_labelled_inkml_is_evaluated_and_keeps_its_labels():
    text = inkml(f'<traceGroup><annotation type="truth">circle</annotation>{trace(ring())}</traceGroup>', None)
    assert "1 of 1 right" in run("evaluate", "-", stdin=text).stdout
    assert json.loads(run("recognize", "-", "--format", "json", stdin=text).stdout)["objects"][0]["label"] == "circle"
