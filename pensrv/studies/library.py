"""All studies: their designs in one table, the data of each in another, and each revision in a log of its own."""

import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pensrv.journal.base import Append, Journal, Summary
from pensrv.studies.data import QUOTA_BYTES, Data, Revision, Sample
from pensrv.studies.design import Design, Study
from pensrv.studies.pace import paced
from pensrv.studies.rows import Row, pack, rows_of
from pensrv.studies.table import Table
from pensrv_protocol.errors import Refused

MAX_STUDIES = 100  # of one account
MAX_REVISIONS = 100
REVISIONS_BYTES = 256 * 2**20  # of one study, together
MEMORY_BYTES = 128 * 2**20
MEMORY_TABLES = 100


class Index(Struct):
    studies: dict[str, Study] = {}


def no_study() -> Refused:
    """The same for a private study, so that nobody learns which exist."""
    return Refused("not_found", "there is no such study, or it is private")


class Library:
    """It trusts its caller: the pages decide who may do what."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._index = Table(journal, "studies.index", Index)
        self._tables: dict[str, Table[Data]] = {}  # the last used comes last

    async def studies(self) -> list[Study]:
        """The newest first."""
        return list(reversed((await self._index.read()).studies.values()))

    async def counts(self) -> dict[str, int]:
        """How many sketches or votes each study has, without reading them."""
        return {each.name.removeprefix("study."): each.strokes for each in await self._journal.summaries("study")}

    async def study(self, id: str) -> Study:
        return _find(await self._index.read(), id)

    def table(self, id: str) -> Table[Data]:
        table = self._tables.pop(id, None) or Table(self._journal, f"study.{id}", Data, counted=("samples", "votes"))
        while len(self._tables) >= MEMORY_TABLES or sum(each.size for each in self._tables.values()) > MEMORY_BYTES:
            del self._tables[next(iter(self._tables))]
        self._tables[id] = table
        return table

    async def data(self, study: Study) -> Data:
        """With the sketches of its source, if it verifies another. They go on changing, so copy before a pause."""
        data = await self.table(study.id).read()
        source = await self.table(study.source).read() if study.source else data
        return replace(data, samples=source.samples, ink=source.ink)

    async def create(self, study: Study) -> None:
        study.design.check(verifying=bool(study.source))

        def decide(index: Index) -> Iterator[Row]:
            if study.source and ((source := _find(index, study.source)).owner != study.owner or source.source):
                raise no_study()
            if sum(each.owner == study.owner for each in index.studies.values()) >= MAX_STUDIES:
                raise Refused("conflict", f"an account has up to {MAX_STUDIES} studies; delete one first")
            yield "studies", study.id, study

        await self._index.change(decide)

    async def update(self, id: str, **fields: Any) -> None:
        await self._index.change(lambda index: [("studies", id, replace(_find(index, id), **fields))])

    async def redesign(self, study: Study, design: Design) -> None:
        """The drawings of a shape follow its new label. Those of a removed shape stay as they are."""
        design.check(verifying=bool(study.source))
        await self.update(study.id, design=design)
        labels = {shape.id: shape.label for shape in design.shapes}

        def decide(data: Data) -> Iterator[Row]:
            yield from (("pictures", shape, None) for shape in data.pictures if shape not in labels)
            for id, sample in data.samples.items():
                if labels.get(sample.shape, sample.label) != sample.label:
                    yield "samples", id, replace(sample, label=labels[sample.shape])

        await self.table(study.id).change(decide)

    async def delete(self, id: str) -> None:
        """With the studies that verify it. It stays listed until the rest is gone, so a failure can be repeated."""
        await self.update(id, closed=True)
        for other in await self.studies():
            if other.source == id:
                await self.delete(other.id)
        for summary in await self._journal.summaries("revision"):
            if summary.name.startswith(f"revision.{id}-"):
                await self._journal.delete(summary.name)
        await self.table(id).delete()
        self._tables.pop(id, None)
        await self._index.change(lambda _: [("studies", id, None)], wipe=True)

    async def add(self, study: Study, uploaded: Data) -> int:
        """Returns how many of the samples were new."""
        new: list[str] = []

        def decide(data: Data) -> Iterator[Row]:
            new.clear()
            for id, sample in uploaded.samples.items():
                if id not in data.samples:
                    new.append(id)
                    yield from (("ink", id, uploaded.ink[id]), ("samples", id, sample))

        await self.table(study.id).change(decide, QUOTA_BYTES)
        await self._note_uploads(study)
        return len(new)

    async def leave_out(self, study: Study, ids: list[str], out: bool) -> None:
        def decide(data: Data) -> Iterator[Row]:
            return (("samples", id, replace(data.samples[id], left_out=out)) for id in ids if id in data.samples)

        await self.table(study.source or study.id).change(decide)

    async def remove_person(self, study: Study, person: str) -> None:
        def decide(data: Data) -> Iterator[Row]:
            yield from _removals(data, lambda sample: sample.writer == person and not sample.file)
            yield from (("votes", id, None) for id, vote in data.votes.items() if vote.person == person)
            yield "people", person, None

        await self.table(study.id).change(decide, wipe=True)

    async def remove_upload(self, study: Study, file: str) -> None:
        def decide(data: Data) -> Iterator[Row]:
            return _removals(data, lambda sample: sample.file == file and not sample.shape)

        await self.table(study.id).change(decide, wipe=True)
        await self._note_uploads(study)

    async def snapshot(self, study: Study, revision: str | None = None) -> AsyncIterator[bytes]:
        """The records that a download is made from."""
        if revision is None:
            async for record in _packed(study, await self.data(study)):
                yield record
            return
        data = await self.table(study.id).read()
        log, missing = _log_of(data, revision), data.revisions[revision].size
        async for _, record in self._journal.read(log):
            missing -= len(record)
            yield record
        if missing:  # it went while it was being read
            raise Refused("not_found", f"revision {revision} was deleted")

    async def freeze(self, study: Study, note: str) -> None:
        data = await self.data(study)
        samples = list(data.samples.values())
        records = [record async for record in _packed(study, data)]
        kept = sum([not sample.left_out async for sample in paced(samples)])
        log, size = f"revision.{study.id}-{secrets.token_hex(6)}", sum(map(len, records))

        def decide(data: Data) -> list[Row]:
            if len(data.revisions) >= MAX_REVISIONS:
                raise Refused("conflict", f"a study has up to {MAX_REVISIONS} revisions")
            if size + sum(each.size for each in data.revisions.values()) > REVISIONS_BYTES:
                raise Refused("too_large", f"a study's revisions take up to {REVISIONS_BYTES // 2**20} MiB; delete one")
            return [("revisions", str(len(data.revisions) + 1), Revision(log, note[:200], time.time(), kept, size))]

        decide(data)  # before any room is taken
        await self._journal.append(Append(Summary(log, 0, kept, time.time()), 0, records))
        try:
            await self.table(study.id).change(decide)
        except Refused:
            await self._journal.delete(log)
            raise

    async def delete_revision(self, study: Study, number: str) -> None:
        table = self.table(study.id)
        await self._journal.delete(_log_of(await table.read(), number))
        await table.change(lambda data: [("revisions", number, replace(data.revisions[number], log=None, size=0))])

    async def _note_uploads(self, study: Study) -> None:
        samples = list((await self.data(study)).samples.values())
        labels = Counter([sample.label async for sample in paced(samples) if sample.file])
        await self.update(study.id, uploaded=[label for label, _ in labels.most_common(300)])


def _find(index: Index, id: str) -> Study:
    if id not in index.studies:
        raise no_study()
    return index.studies[id]


def _log_of(data: Data, number: str) -> str:
    if number not in data.revisions:
        raise Refused("not_found", f"this study has no revision {number:.20}")
    if not (log := data.revisions[number].log):
        raise Refused("not_found", f"revision {number} was deleted")
    return log


def _removals(data: Data, doomed: Callable[[Sample], bool]) -> Iterator[Row]:
    for id, sample in data.samples.items():
        if doomed(sample):
            yield from (("samples", id, None), ("ink", id, None))


def _packed(study: Study, data: Data) -> AsyncIterator[bytes]:
    rows = rows_of(replace(data, pictures={}, revisions={}, study={study.id: study}))
    return paced(pack(rows, fresh=True))
