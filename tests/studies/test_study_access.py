"""Each access rule, as another user would try to break it."""

import re

import pytest
from kit import Wire, ring
from lab import DESIGN, PASSWORD, PNG, TOKEN, VERIFYING, jsonl, labels_of

from pensrv.studies import accounts
from pensrv.studies.attempts import WINDOW_SECONDS, Attempts
from pensrv.studies.pages import designs, files, operator, results
from pensrv_protocol.errors import Refused

SHARING = {"listed": "on", "public_data": "on", "public_answers": "on"}
PUBLIC = {"", "/sketches", "/ink/{sample}", "/agreement", "/download"}


def routes(*modules):
    """From the code, so that a new route is tried too."""
    return [(method, path) for module in modules for method, path, *_ in module.pages.handlers]


@pytest.fixture
def filled(lab, ann, study):
    """Each route of a study with data: its method, its pattern and a real path."""
    lab.stranger().take_part(ann.link(study), **{"q-notes": "my secret"})
    ann.call("PUT", f"{study}/pictures/r", content=PNG).raise_for_status()
    ann.submit(f"{study}/revisions")
    first = ann.sketches(study)[0]
    values = {"sample": first["id"], "person": first["writer"], "shape": "r", "number": 1}
    patterns = [(method, path[7:]) for method, path in routes(designs, results, files) if path.startswith("/s/{id}")]
    return [(method, pattern, study + pattern.format(**values)) for method, pattern in patterns]


def test_a_private_study_is_like_none_at_all(lab, ann, study, filled):
    before, participant = ann.get(study).text, lab.stranger()
    part = participant.join(ann.link(study))
    for other in (lab.stranger(), lab.member("bob"), participant):
        for method, _, path in filled:
            real, absent = (other.call(method, each) for each in (path, path.replace(study, "/s/0123456789")))
            assert real.status_code in (403, 404), path
            assert (real.status_code, real.text) == (absent.status_code, absent.text)
        assert DESIGN["title"] not in other.home() + other.home(q="rings")
        assert other.get(f"/take/{study[3:]}").status_code == 404
        assert other.get(f"/new?verify={study[3:]}").status_code in (403, 404)
        assert other.call("POST", f"/new?verify={study[3:]}", json=VERIFYING).status_code in (403, 404)
    participant.post(f"{part}/withdraw")
    assert ann.get(study).text == before


def test_a_public_study_can_only_be_read(lab, ann, study, filled):
    ann.submit(f"{study}/sharing", **SHARING)
    before, secret = ann.get(study).text, ann.link(study).partition(".")[2]
    for other in (lab.stranger(), lab.member("bob")):
        for method, pattern, path in filled:
            response = other.call(method, path)
            assert response.status_code in ([200] if method == "GET" and pattern in PUBLIC else [403, 404]), path
            assert secret not in response.text
    assert ann.get(study).text == before


def test_each_way_of_sharing_opens_only_its_own_part(lab, ann, study, filled):
    other, (hidden, *_) = lab.stranger(), ann.sketches(study)
    ann.call("POST", f"{study}/sketches/{hidden['id']}", json=True)
    answers = f"{study}/download?format=answers"
    paths = (f"/take/{study[3:]}", f"{study}/download", answers, f"{answers}&revision=1", f"{study}/ink/{hidden['id']}")
    for boxes, opened in [
        (["listed"], [1, 0, 0, 0, 0]),
        (["public_answers"], [0, 0, 0, 0, 0]),
        (["public_data", "public_answers"], [0, 1, 1, 1, 0]),
        (["public_data"], [0, 1, 0, 0, 0]),
    ]:
        ann.submit(f"{study}/sharing", **dict.fromkeys(boxes, "on"))
        assert [other.get(path).is_success for path in paths] == opened, boxes
    assert all(b"my secret" not in other.download(study, format=form) for form in ("jsonl", "samples", "votes"))
    assert hidden["id"] not in other.get(f"{study}/sketches?left_out=1").text


def test_a_forged_request_changes_nothing(lab, ann, study, filled):
    before, bobs = ann.get(study).text, lab.member("bob").csrf
    changes = [(method, path) for method, _, path in filled if method != "GET"]
    for method, path in [*changes, ("POST", "/new"), ("POST", "/signout"), ("POST", "/account"), ("POST", "/signin")]:
        for how in (
            {},
            {"data": {"csrf": bobs}},
            {"headers": {"X-CSRF-Token": ann.csrf, "Origin": "https://elsewhere.example"}},
        ):
            assert ann.request(method, path, **how).status_code == 403, path
    assert ann.get(study).text == before


def test_a_participants_link_opens_their_own_part_alone(lab, ann, study):
    guest, second = lab.stranger(), ann.create()
    part, neighbours = guest.join(link := ann.link(study)), lab.stranger().take_part(ann.link(study))
    id, name, secret = part.removeprefix("/part/").split(".")
    neighbour = neighbours.split(".")[1]
    for key in (f"{id}.{neighbour}.{secret}", f"{second[3:]}.{name}.{secret}", f"{id}.{name}.", f"{id}.{name}", id):
        assert guest.get(f"/part/{key}/ink/r-1").status_code == 404
        assert guest.post(f"/part/{key}/withdraw").status_code == 404
    assert guest.get(link.replace(id, second[3:])).status_code == 404
    assert guest.get(f"{part}/ink/{neighbour}-r-1").json() == []
    assert all(TOKEN not in guest.get(path).text for path in (link, part, f"{part}/pause"))

    for token in (secret, f"{id}.{name}.{secret}", link.partition(".")[2], *ann.cookies.values()):
        for path in ("/v1/sessions", "/v1/profiles", "/studies/api/studies"):
            assert guest.get(lab.url + path, headers={"Authorization": f"Bearer {token}"}).status_code in (401, 403)
        wire = Wire(f"{lab.url.replace('http', 'ws')}/v1/sessions/s")
        assert wire.ask("hello", token=token)["code"] == "unauthorized"
        wire.drop()

    ann.submit(f"{study}/link")
    assert guest.get(link).status_code == 404
    assert guest.draw(part, "r-1", ring()).status_code == 204


def test_a_judge_sees_only_the_points_of_what_they_are_shown(lab, ann, study):
    ann.upload(study, "a.jsonl", jsonl(*({"writer": "wanda", "strokes": [ring(x)]} for x in range(3))))
    judge = lab.stranger()
    part = judge.join(ann.link(ann.create(VERIFYING | {"per_person": 1}, verify=study)))
    assert [set(stroke) for stroke in judge.get(f"{part}/ink/1").json()] == [{"x", "y"}]
    assert not re.search(f"wanda|{study[3:]}", judge.get(part).text)
    for task in ("2", *(each["id"] for each in ann.sketches(study))):
        assert judge.get(f"{part}/ink/{task}").status_code == 404
    assert judge.draw(part, "1", ring()).status_code == 404
    assert judge.put(f"{part}/votes/1", json={"labels": ["other"]}).status_code == 400


def test_a_closed_study_or_a_finished_part_takes_nothing(lab, ann, study):
    guest, link = lab.stranger(), ann.link(study)
    finished, begun = guest.take_part(link), guest.join(link)
    assert guest.draw(finished, "b-1", ring()).status_code == 409
    ann.submit(f"{study}/close")
    assert guest.draw(begun, "b-1", ring()).status_code == 409
    assert guest.submit(link, **{"q-hand": "Left"}).status_code == 409
    assert ann.upload(study, "a.jsonl", jsonl({"strokes": [ring()]})).status_code == 409
    assert labels_of(ann.sketches(study)) == ["bar", "ring", "ring"]
    ann.submit(f"{study}/close", reopen="1")
    assert guest.draw(begun, "b-1", ring()).status_code == 204


def test_the_operators_routes_need_the_daemons_token(lab, ann):
    made = ann.post(f"{lab.url}/v1/sessions/s/tokens", json={}, headers={"Authorization": f"Bearer {TOKEN}"})
    for method, path in routes(operator):
        for token in ("none", made.json()["token"]):
            headers = {"Authorization": f"Bearer {token}", "X-CSRF-Token": ann.csrf}
            assert ann.request(method, f"{path}?name=ann", headers=headers, json={}).status_code == 403
    assert ann.submit("/signup", name="eve", password=PASSWORD, invitation=made.json()["token"]).status_code == 403


def test_accounts_are_by_invitation(lab, monkeypatch):
    def sign_up(name, code, password=PASSWORD):
        return lab.stranger().submit("/signup", name=name, password=password, invitation=code).status_code

    code = lab.operator("POST", "invitations", json={"uses": 2}).json()
    assert [sign_up("ann", ""), sign_up("ann", "guess"), sign_up("ann", code, "short")] == [403, 403, 400]
    assert [sign_up(name, code) for name in ("<b>", "ann", "ANN", "bob", "eve")] == [400, 303, 409, 303, 403]
    assert sign_up("ann", TOKEN) == 409
    assert sign_up("bob", lab.operator("POST", "resets?name=ann").json()) == 403
    monkeypatch.setattr(accounts, "INVITATION_SECONDS", -1)
    assert sign_up("eve", lab.operator("POST", "invitations", json={}).json()) == 403


def test_logins_end_when_they_should(lab, ann):
    def signing_in(password=PASSWORD):
        visitor = lab.stranger()
        visitor.submit("/signin", name="ann", password=password)
        return visitor

    planted, thief = lab.stranger(), lab.stranger()
    token = planted.csrf
    thief.cookies.update(planted.cookies)
    response = planted.post("/signin", data={"csrf": token, "name": "ann", "password": PASSWORD, "next": "//x.example"})
    assert response.headers["location"] == "/studies"
    assert planted.signed_in and not thief.signed_in
    thief.cookies.update(planted.cookies)
    planted.submit("/signout")
    assert not thief.signed_in

    second = signing_in()
    assert second.submit("/account", old="not the password", password="another password").status_code == 403
    ann.submit("/account", old=PASSWORD, password="another password")
    assert ann.signed_in and not second.signed_in and not signing_in().signed_in

    code = lab.operator("POST", "resets?name=ann").json()
    assert not ann.signed_in and not signing_in("another password").signed_in
    ann.submit("/signup", name="ann", password="a third password", invitation=code)
    lab.stop()
    stored = (lab.folder / "journal.sqlite").read_bytes()
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in ("a third password", code, *ann.cookies.values()))
    lab.start()
    assert ann.signed_in


def test_guessing_is_limited_and_locks_out_only_the_guesser(lab, ann):
    guesser = lab.stranger()
    tries = [guesser.submit("/signin", name="ann", password=each) for each in (*"abcdef", PASSWORD)]
    assert [each.status_code for each in tries] == [403] * 5 + [429] * 2
    guesser.headers["X-Forwarded-For"] = f"198.51.100.7, {guesser.headers['X-Forwarded-For']}"
    assert guesser.submit("/signin", name="ann", password=PASSWORD).status_code == 429
    assert lab.stranger().submit("/signin", name="ann", password=PASSWORD).status_code == 303


def test_attempts_come_back_with_time():
    now = [0]
    attempts = Attempts(2, "tries", lambda: now[0])
    for _ in range(2):
        attempts.count("a")
    with pytest.raises(Refused, match="try again in 15 min"):
        attempts.count("a")
    attempts.forgive("a")
    attempts.count("a")
    now[0] += WINDOW_SECONDS
    attempts.count("a")


def test_cookies_and_pages_are_locked_down(lab, ann, study):
    response = lab.stranger().get("/signin", headers={"X-Forwarded-Proto": "https"})
    assert {"httponly", "samesite=lax", "secure", "path=/studies"} <= set(
        response.headers["set-cookie"].lower().split("; ")
    )
    for content in (b"<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>", b"<script>alert(1)</script>"):
        assert ann.call("PUT", f"{study}/pictures/r", content=content).status_code == 400
    ann.call("PUT", f"{study}/pictures/r", content=b"GIF89a=1;alert(1)")
    picture = ann.get(f"{study}/pictures/r")
    assert picture.headers["content-type"] == "image/gif"
    for each in (response, picture, ann.get(f"{study}/download"), ann.get("/s/absent")):
        assert each.headers["x-content-type-options"] == "nosniff"
        assert each.headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")


def test_studies_are_off_until_enabled(lab):
    lab.stop()
    lab.start(studies=False)
    assert lab.stranger().get("/signin").status_code == 404
