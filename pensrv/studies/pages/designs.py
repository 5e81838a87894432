"""Finding, making and managing studies."""

import msgspec
from starlette.responses import Response

from pensrv.server.web import json_response, read_body
from pensrv.studies.data import QUOTA_BYTES, Data
from pensrv.studies.design import Design, Study, new_link
from pensrv.studies.library import no_study
from pensrv.studies.pace import paced
from pensrv.studies.pages.paging import Paged
from pensrv.studies.pages.site import Pages
from pensrv.studies.pages.visit import Visit, go
from pensrv.studies.pictures import MAX_PICTURE_BYTES, media_type
from pensrv.studies.rows import Row
from pensrv_protocol.errors import Refused

pages = Pages()


@pages.on("GET", "")
async def home(visit: Visit) -> Response:
    words, own, others = visit.query("q").casefold().split()[:10], list[Study](), list[Study]()
    async for study in paced(await visit.library.studies()):
        if study.owner == visit.account or study.public:
            text = _searched(study, study.owner == visit.account) if words else ""
            if all(word in text for word in words):
                (own if study.owner == visit.account else others).append(study)
    first = not await visit.site.office.accounts.all()
    return visit.page(
        "home", own=own, others=Paged(visit, others, 30), counts=await visit.library.counts(), first=first
    )


@pages.on("GET", "/new")
async def new_form(visit: Visit) -> Response:
    account, source, design = visit.signed_in(), None, Design("", shuffle=True)
    if visit.query("verify"):
        source = await visit.library.study(visit.query("verify"))
        if source.owner != account or source.source:
            raise no_study()
        labels = dict.fromkeys(source.labels)
        async for sample in paced(list((await visit.library.data(source)).samples.values())):
            labels[sample.label] = None
        design = Design(f"Verify: {source.design.title}"[:200], labels=[label for label in labels if label][:300])
    return _editor(visit, None, source.id if source else None, design, [])


@pages.on("POST", "/new")
async def create(visit: Visit) -> Response:
    study = Study(visit.signed_in(), await visit.json(Design, "a study's design"), visit.query("verify") or None)
    await visit.library.create(study)
    return json_response({"id": study.id}, 201)


@pages.on("GET", "/s/{id}/edit")
async def edit_form(visit: Visit) -> Response:
    study = await visit.own_study()
    return _editor(visit, study, study.source, study.design, list((await visit.library.data(study)).pictures))


@pages.on("POST", "/s/{id}/edit")
async def edit(visit: Visit) -> Response:
    study = await visit.own_study()
    await visit.library.redesign(study, await visit.json(Design, "a study's design"))
    return json_response({"id": study.id})


@pages.on("GET", "/s/{id}/pictures/{shape}")
async def own_picture(visit: Visit) -> Response:
    return picture(await visit.library.data(await visit.own_study()), visit.path["shape"])


@pages.on("PUT", "/s/{id}/pictures/{shape}")
async def set_picture(visit: Visit) -> Response:
    """An empty body removes it."""
    visit.signed_in()
    body = await read_body(visit.request, MAX_PICTURE_BYTES, "a picture")
    study, shape = await visit.own_study(), visit.path["shape"]  # only now, as it may be deleted meanwhile
    if all(each.id != shape for each in study.design.shapes):
        raise Refused("not_found", "this study has no such shape")
    if body:
        media_type(body)
    rows: list[Row] = [("pictures", shape, body or None)]
    await visit.library.table(study.id).change(lambda _: rows, QUOTA_BYTES)
    return Response(status_code=204)


@pages.on("POST", "/s/{id}/sharing")
async def share(visit: Visit) -> Response:
    study, form = await visit.own_study(), await visit.form()
    listed, data = "listed" in form, "public_data" in form
    await visit.library.update(
        study.id, listed=listed, public_data=data, public_answers=data and "public_answers" in form
    )
    return go(f"/s/{study.id}")


@pages.on("POST", "/s/{id}/close")
async def close(visit: Visit) -> Response:
    study = await visit.own_study()
    await visit.library.update(study.id, closed="reopen" not in await visit.form())
    return go(f"/s/{study.id}")


@pages.on("POST", "/s/{id}/link")
async def replace_link(visit: Visit) -> Response:
    study = await visit.own_study()
    await visit.library.update(study.id, link=new_link())
    return go(f"/s/{study.id}")


@pages.on("POST", "/s/{id}/delete")
async def delete(visit: Visit) -> Response:
    await visit.library.delete((await visit.own_study()).id)
    return go()


def picture(data: Data, shape: str) -> Response:
    if not (body := data.pictures.get(shape)):
        raise Refused("not_found", "this shape has no picture")
    return Response(body, media_type=media_type(body))


def _editor(visit: Visit, study: Study | None, source: str | None, design: Design, pictures: list[str]) -> Response:
    state = {"id": study and study.id, "source": source, "design": design, "pictures": pictures}
    return visit.page("editor", study=study, source=source, state=msgspec.json.encode(state).decode())


def _searched(study: Study, own: bool) -> str:
    design, uploaded = study.design, study.uploaded if own or study.public_data else []
    descriptions = (shape.description for shape in design.shapes)
    return "\n".join(
        (design.title, design.instructions, study.owner, *study.labels, *uploaded, *descriptions)
    ).casefold()
