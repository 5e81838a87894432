"""Looking at what a study has gathered, and weeding it."""

from collections import Counter, defaultdict

from starlette.responses import Response

from pensrv.studies.agreement import Agreement, alpha, verdicts_of
from pensrv.studies.data import QUOTA_BYTES, Data
from pensrv.studies.library import no_study
from pensrv.studies.pace import paced
from pensrv.studies.pages.paging import Paged
from pensrv.studies.pages.site import Pages
from pensrv.studies.pages.visit import Visit, go
from pensrv_protocol.errors import Refused

LISTED = 300  # labels or files on one page

pages = Pages()


@pages.on("GET", "/s/{id}")
async def overview(visit: Visit) -> Response:
    study = await visit.library.study(visit.path["id"])
    if not (own := study.owner == visit.account) and not study.public:
        raise no_study()
    related = [
        other
        for other in await visit.library.studies()
        if (other.source == study.id or other.id == study.source) and (own or other.public)
    ]
    data = await visit.library.data(study) if own or study.public_data else Data()
    labels, files, left_out = Counter(dict.fromkeys(study.labels, 0)), Counter[str](), 0
    async for sample in paced(list(data.samples.values())):
        if sample.file:
            files[sample.file] += 1
        if sample.left_out:
            left_out += 1
        elif sample.label:
            labels[sample.label] += 1
    return visit.page(
        "overview",
        study=study,
        own=own,
        related=related,
        data=data,
        labels=list(labels.items())[:LISTED],
        files=files.most_common(LISTED),
        left_out=left_out,
        finished=sum(bool(person.finished) for person in data.people.values()),
        used=visit.library.table(study.id).size / QUOTA_BYTES,
    )


@pages.on("GET", "/s/{id}/sketches")
async def sketches(visit: Visit) -> Response:
    """In a verification study: those with votes, the most doubtful first."""
    study = await visit.study_with_data()
    own, data = study.owner == visit.account, await visit.library.data(study)
    samples, verdicts = dict(data.samples), await verdicts_of(data)
    label, writer, left_out = visit.query("label"), visit.query("writer"), visit.query("left_out")
    labels, ranks = set[str](), defaultdict[float, list[str]](list)
    async for id, sample in paced(samples.items()):
        if (study.source and id not in verdicts) or (sample.left_out and not own):
            continue
        labels.add(sample.label)
        if label in ("", sample.label) and writer in ("", sample.writer) and (sample.left_out or not left_out):
            ranks[verdicts[id].share if study.source else 0].append(id)
    found = Paged(visit, [id for rank in sorted(ranks) for id in ranks[rank]], 48)
    choices = sorted(labels - {""})[:LISTED]
    return visit.page("sketches", study=study, own=own, found=found, samples=samples, verdicts=verdicts, labels=choices)


@pages.on("GET", "/s/{id}/ink/{sample}")
async def sample_ink(visit: Visit) -> Response:
    study = await visit.study_with_data()
    return ink(await visit.library.data(study), visit.path["sample"], left_out=study.owner == visit.account)


@pages.on("POST", "/s/{id}/sketches/{sample}")
async def leave_out(visit: Visit) -> Response:
    study = await visit.own_study()
    await visit.library.leave_out(study, [visit.path["sample"]], await visit.json(bool, "a choice"))
    return Response(status_code=204)


@pages.on("GET", "/s/{id}/agreement")
async def agreement(visit: Visit) -> Response:
    study = await visit.study_with_data()
    verdicts = await verdicts_of(await visit.library.data(study))
    overall, by_label = Agreement(), defaultdict[str, Agreement](Agreement)
    async for verdict in paced(verdicts.values()):
        overall.add(verdict)
        by_label[verdict.meant].add(verdict)
    return visit.page(
        "agreement",
        study=study,
        own=study.owner == visit.account,
        overall=overall,
        alpha=await alpha(verdicts.values()),
        by_label=sorted(by_label.items(), key=lambda each: each[1].share)[:LISTED],
    )


@pages.on("POST", "/s/{id}/doubtful")
async def leave_out_doubtful(visit: Visit) -> Response:
    study, form = await visit.own_study(), await visit.form()
    try:
        below, votes = float(form.get("below", "")) / 100, int(form.get("votes", ""))
    except ValueError:
        raise Refused("bad_message", "the agreement and the votes must be numbers") from None
    verdicts = await verdicts_of(await visit.library.data(study))
    ids = [id async for id, each in paced(verdicts.items()) if len(each.votes) >= votes and each.share < below]
    await visit.library.leave_out(study, ids, True)
    return go(f"/s/{study.id}/sketches?left_out=1")


@pages.on("GET", "/s/{id}/people")
async def people(visit: Visit) -> Response:
    study = await visit.own_study()
    data, done = await visit.library.data(study), Counter[str]()
    if study.source:
        async for vote in paced(list(data.votes.values())):
            done[vote.person] += 1
    else:
        async for sample in paced(list(data.samples.values())):
            done[sample.writer] += not sample.file
    return visit.page("people", study=study, own=True, people=Paged(visit, list(data.people.items()), 25), done=done)


@pages.on("POST", "/s/{id}/people/{person}/delete")
async def remove_person(visit: Visit) -> Response:
    study = await visit.own_study()
    await visit.library.remove_person(study, visit.path["person"])
    return go(f"/s/{study.id}/people")


def ink(data: Data, id: str, left_out: bool = True) -> Response:
    """Sent as it is stored, for the browser to unpack."""
    if id not in data.samples or (data.samples[id].left_out and not left_out):
        raise Refused("not_found", "there is no such sketch")
    headers = {"Content-Encoding": "gzip", "X-Version": data.samples[id].version}
    return Response(data.ink[id], headers=headers, media_type="application/json")
