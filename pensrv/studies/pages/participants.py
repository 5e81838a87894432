"""A participant's pages. The study's link lets anyone start; each then has a link of their own, and needs no cookie."""

import hmac

import msgspec
from starlette.responses import Response

from pensrv.server.web import json_response
from pensrv.studies import taking
from pensrv.studies.design import Study
from pensrv.studies.pages.designs import picture
from pensrv.studies.pages.results import ink
from pensrv.studies.pages.site import Pages, status_of
from pensrv.studies.pages.visit import Visit, go
from pensrv.studies.taking import Choice, Drawing, Part
from pensrv_protocol.codec import UNREADABLE, explain
from pensrv_protocol.errors import Refused

MAX_DRAWING_BYTES = 2**20

pages = Pages()


@pages.on("GET", "/take/{link}")
async def welcome(visit: Visit) -> Response:
    study = await _linked(visit)
    try:
        key = visit.request.cookies.get(_cookie(study), "")
        if (await Part.open(visit.library, key)).person.finished:
            key = ""
    except Refused:
        key = ""
    return visit.page("welcome", study=study, begun=key, form={}, error=None)


@pages.on("POST", "/take/{link}")
async def start(visit: Visit) -> Response:
    study, form = await _linked(visit), await visit.form()
    try:
        answers = taking.answers_to(study.design.before, form)
        visit.site.joins.count(visit.address)
        key = await taking.join(visit.library, study, answers)
    except Refused as why:
        return visit.page("welcome", status_of(why), study=study, begun="", form=form, error=why)
    response = go(f"/part/{key}")
    visit.set_cookie(response, _cookie(study), key)
    return response


@pages.on("GET", "/part/{key}", "link")
async def work(visit: Visit) -> Response:
    part = await _part(visit)
    study, tasks = part.study, part.tasks()
    if part.person.finished or study.closed:
        return visit.page("thanks", study=study, part=part)
    if not tasks:
        return go(f"/part/{visit.path['key']}/finish")
    prompts = {task: shape.id for task, shape in part.prompts().items()}
    state = {
        "tasks": [{"id": task, "done": done, "shape": prompts.get(task)} for task, done in tasks.items()],
        "shapes": study.design.shapes,
        "pictures": list(part.data.pictures),
    }
    return visit.page("verify" if study.source else "draw", study=study, state=msgspec.json.encode(state).decode())


@pages.on("GET", "/part/{key}/pictures/{shape}", "link")
async def shape_picture(visit: Visit) -> Response:
    return picture((await _part(visit)).data, visit.path["shape"])


@pages.on("GET", "/part/{key}/ink/{task}", "link")
async def task_ink(visit: Visit) -> Response:
    """One's own drawing, or a sketch to verify: its points, and nothing of its label or its writer."""
    part = await _part(visit)
    if part.study.source and (part.study.closed or part.person.finished):
        raise Refused("conflict", "this study is over")
    id = part.sample_id(visit.path["task"])
    return ink(part.data, id) if part.study.source or id in part.data.samples else json_response([])


@pages.on("PUT", "/part/{key}/ink/{task}", "link")
async def draw(visit: Visit) -> Response:
    await _part(visit)  # before the body is read, and again after, as the study may close meanwhile
    drawing = await visit.json(Drawing, "a drawing", MAX_DRAWING_BYTES)
    try:
        await (await _part(visit)).draw(visit.path["task"], drawing)
    except Refused:
        raise
    except UNREADABLE as error:
        raise Refused("bad_message", explain(error)) from None
    return Response(status_code=204)


@pages.on("GET", "/part/{key}/votes/{task}", "link")
async def own_vote(visit: Visit) -> Response:
    vote = (await _part(visit)).vote(visit.path["task"])
    return json_response(Choice(vote.labels, not (vote.labels or vote.words), vote.words) if vote else Choice())


@pages.on("PUT", "/part/{key}/votes/{task}", "link")
async def vote(visit: Visit) -> Response:
    if not (await _part(visit)).study.source:
        raise Refused("not_found", "this study takes no votes")
    choice = await visit.json(Choice, "a vote")
    await (await _part(visit)).choose(visit.path["task"], choice)
    return Response(status_code=204)


@pages.on("GET", "/part/{key}/pause", "link")
async def pause(visit: Visit) -> Response:
    part = await _part(visit)
    return visit.page("pause", study=part.study, tasks=list(part.tasks().values()))


@pages.on("GET", "/part/{key}/finish", "link")
async def last_questions(visit: Visit) -> Response:
    part = await _part(visit)
    if part.person.finished or part.study.closed:
        return go(f"/part/{visit.path['key']}")
    return visit.page("finish", study=part.study, tasks=list(part.tasks().values()), form={}, error=None)


@pages.on("POST", "/part/{key}/finish", "link")
async def finish(visit: Visit) -> Response:
    form, part = await visit.form(), await _part(visit)
    try:
        if not part.person.finished:  # a second click
            await part.finish(taking.answers_to(part.study.design.after, form))
    except Refused as why:
        tasks = list(part.tasks().values())
        return visit.page("finish", status_of(why), study=part.study, tasks=tasks, form=form, error=why)
    response = go(f"/part/{visit.path['key']}")
    visit.set_cookie(response, _cookie(part.study), "")  # the tablet may go to the next person
    return response


@pages.on("POST", "/part/{key}/withdraw", "link")
async def withdraw(visit: Visit) -> Response:
    part = await _part(visit)
    await visit.library.remove_person(part.study, part.name)
    return visit.page("thanks", study=part.study, part=None)


async def _part(visit: Visit) -> Part:
    return await Part.open(visit.library, visit.path["key"])


async def _linked(visit: Visit) -> Study:
    """A listed study needs only its id. So its own link is never shown, and unlisting it shuts strangers out."""
    id, _, secret = visit.path["link"].partition(".")
    try:
        study = await visit.library.study(id)
        if study.listed or hmac.compare_digest(secret.encode(), study.link.encode()):
            return study
    except Refused:
        pass
    raise Refused("not_found", "this link is wrong, or no longer valid")


def _cookie(study: Study) -> str:
    return f"pensrv_part_{study.id}"
