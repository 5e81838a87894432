"""Downloads, uploads and revisions."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import IO

from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from pensrv.exports.printable import printable
from pensrv.server.files import MAX_FILE_BYTES
from pensrv.server.web import CHUNK_BYTES, json_response, read_body
from pensrv.studies import worker
from pensrv.studies.formats import FORMATS
from pensrv.studies.pace import closed_in_a_thread
from pensrv.studies.pages.site import Pages
from pensrv.studies.pages.visit import Visit, go
from pensrv_protocol.errors import Refused

MAX_SENDING = 4  # of others' studies, as each holds a temporary file
SENDING_SECONDS = 30 * 60

pages = Pages()


class Download(StreamingResponse):
    """It closes the file however the sending ends."""

    def __init__(self, file: IO[bytes], name: str, form: str, ended: Callable[[], None] = lambda: None) -> None:
        ending, media_type = FORMATS[form]
        self._file, self._ended = file, ended
        size = os.fstat(file.fileno()).st_size
        headers = {"Content-Disposition": f'attachment; filename="{name}{ending}"', "Content-Length": str(size)}
        super().__init__(self._chunks(), headers=headers, media_type=media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with closed_in_a_thread(self._file):
                with suppress(TimeoutError):  # Starlette's own call would import anyio's back end, on the loop
                    await asyncio.wait_for(self.stream_response(send), SENDING_SECONDS)
        finally:
            self._ended()

    async def _chunks(self) -> AsyncIterator[bytes]:
        while chunk := await asyncio.to_thread(self._file.read, CHUNK_BYTES):
            yield chunk


@pages.on("GET", "/s/{id}/download")
async def download(visit: Visit) -> Response:
    study, site = await visit.study_with_data(), visit.site
    own, form, revision = study.owner == visit.account, visit.query("format") or "jsonl", visit.query("revision")
    if form == "answers" and not (own or study.public_answers):
        raise Refused("unauthorized", "this study's answers are private")
    if not own:
        if site.sending >= MAX_SENDING:
            raise Refused("limit", "many people are downloading; try again in a moment")
        site.downloads.count(visit.address)

    def ended() -> None:
        site.sending -= not own

    site.sending += not own
    try:
        async with site.converting[own]:
            file = await site.office.export(study.id, revision or None, form)
    except BaseException:
        ended()
        raise
    return Download(file, f"study-{study.id}" + (f"-r{revision}" if revision else ""), form, ended)


@pages.on("POST", "/s/{id}/uploads")
async def upload(visit: Visit) -> Response:
    study, name = await visit.own_study(), printable(visit.query("filename") or "the file")
    if study.source or study.closed:
        raise Refused("conflict", "only an open collection study takes uploads")
    async with visit.site.uploading[study.owner]:  # so that an account has one file in memory at a time
        body = await read_body(visit.request, MAX_FILE_BYTES, f"{name}: a file")
        async with visit.site.converting[True]:
            uploaded = await worker.upload(body, name)
            added = await visit.library.add(await visit.own_study(), uploaded)  # it may have been deleted meanwhile
    return json_response({"added": added, "known": len(uploaded.samples) - added})


@pages.on("POST", "/s/{id}/uploads/delete")
async def remove_upload(visit: Visit) -> Response:
    study = await visit.own_study()
    await visit.library.remove_upload(study, (await visit.form()).get("file", ""))
    return go(f"/s/{study.id}")


@pages.on("POST", "/s/{id}/revisions")
async def freeze(visit: Visit) -> Response:
    study, form = await visit.own_study(), await visit.form()
    async with visit.site.converting[True]:  # each takes the study's size in memory
        await visit.library.freeze(study, form.get("note", "").strip())
    return go(f"/s/{study.id}#downloads")


@pages.on("POST", "/s/{id}/revisions/{number}/delete")
async def delete_revision(visit: Visit) -> Response:
    study = await visit.own_study()
    await visit.library.delete_revision(study, visit.path["number"])
    return go(f"/s/{study.id}#downloads")
