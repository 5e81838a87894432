"""A snapshot of a study as a file."""

import asyncio
import csv
import gzip
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import IO

import msgspec

from pensrv.exports import inkml
from pensrv.exports.page import Page
from pensrv.exports.printable import xml_text
from pensrv.studies.agreement import Verdict, verdicts_of
from pensrv.studies.data import Data
from pensrv_protocol.ink import Labelled, Stroke
from pensrv_protocol.results import Interpretation, Reading, Shape

FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "\0]*[-=+@\uff1d\uff0b\uff0d\uff20])|^(?=[\t\r\n])""")


class Line(msgspec.Struct, omit_defaults=True):
    """Of a sketch file."""

    id: str
    strokes: msgspec.Raw
    objects: list[Labelled]
    writer: str = ""
    device: str = ""
    source_id: str = ""


def write(data: Data, form: str, out: IO[bytes]) -> None:
    verdicts = asyncio.run(verdicts_of(data))
    if form == "jsonl":
        out.writelines(msgspec.json.encode(line) + b"\n" for line in _lines(data, verdicts))
    elif form == "inkml":
        with zipfile.ZipFile(out, "w") as archive:
            for line in _lines(data, verdicts):
                # A ZipInfo has a fixed date, so a revision always gives the same bytes.
                archive.writestr(zipfile.ZipInfo(f"{line.id}.inkml"), _inkml(line), zipfile.ZIP_DEFLATED)
    else:
        _csv({"answers": _answers(data), "samples": _samples(data, verdicts), "votes": _votes(verdicts)}[form], out)


def _lines(data: Data, verdicts: dict[str, Verdict]) -> Iterator[Line]:
    for id, sample in data.samples.items():
        if sample.left_out:
            continue
        verdict = verdicts.get(id, Verdict(sample.label))
        objects = msgspec.json.decode(sample.objects, type=list[Labelled])
        if not objects and verdict.label:
            objects = [Labelled(list(range(sample.strokes)), verdict.label)]
        if len(objects) == 1:
            liked = [label for label, count in verdict.tally.items() if label and 2 * count > len(verdict.votes)]
            objects[0].also += [label for label in liked if label not in (verdict.label, *objects[0].also)]
        strokes = msgspec.Raw(gzip.decompress(data.ink[id]))
        yield Line(id, strokes, objects, sample.writer, sample.device, sample.source_id)


def _inkml(line: Line) -> str:
    strokes, symbols = msgspec.json.decode(line.strokes, type=list[Stroke]), []
    for number, each in enumerate(line.objects):
        if label := each.label or each.source_label:
            spans = [(str(stroke), first, last) for stroke, first, last in sorted(each.ranges(strokes))]
            symbols.append(Shape(str(number), list(map(str, each.strokes)), [Interpretation(label, 1.0)], spans=spans))
    text = "".join(inkml.write(Page(line.id, strokes, Reading([], symbols))))
    writer = f'<annotation type="writer">{xml_text(line.writer)}</annotation>\n' if line.writer else ""
    return text.replace("</definitions>\n", f"</definitions>\n{writer}", 1)


def _answers(data: Data) -> Iterator[list[object]]:
    """A question that was reworded has a column for each wording that someone answered."""
    [study] = data.study.values()
    columns = dict.fromkeys((question.id, question.text) for question in study.design.before + study.design.after)
    for person in data.people.values():
        columns |= dict.fromkeys((id, answer.question) for id, answer in person.answers.items())
    yield ["participant", "started", "finished", *(text for _, text in columns)]
    for name, person in data.people.items():
        given = {(id, answer.question): answer.text for id, answer in person.answers.items()}
        yield [name, _time(person.started), _time(person.finished), *map(given.get, columns)]


def _samples(data: Data, verdicts: dict[str, Verdict]) -> Iterator[list[object]]:
    [study] = data.study.values()
    yield ["sample", "writer", "label", "strokes", "device", "left_out", *(["votes", "agreement"] * bool(study.source))]
    for id, sample in data.samples.items():
        judged = [len(verdicts[id].votes), round(verdicts[id].share, 4)] if id in verdicts else [0, None]
        row = [id, sample.writer, sample.label, sample.strokes, sample.device, int(sample.left_out)]
        yield [*row, *(judged if study.source else [])]


def _votes(verdicts: dict[str, Verdict]) -> Iterator[list[object]]:
    """A row for each label of a vote, since a label may hold any separator."""
    yield ["participant", "sample", "meant", "label", "own_words"]
    for id, verdict in verdicts.items():
        for vote in verdict.votes:
            for label in vote.labels or [""]:
                yield [vote.person, id, verdict.meant, label, vote.words]


def _time(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None


def _csv(rows: Iterable[list[object]], out: IO[bytes]) -> None:
    text = io.TextIOWrapper(out, "utf-8-sig", newline="")  # without the mark, Excel guesses another encoding
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    text.detach()


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula. One that splits at semicolons finds more starts."""
    return FORMULA.sub("'", cell) if isinstance(cell, str) else cell
