"""Taking part in a study: joining, drawing or voting, and finishing."""

import asyncio
import hmac
import random
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from pensrv.studies.data import QUOTA_BYTES, Answer, Data, Person, Sample, Vote, digest, packed_ink
from pensrv.studies.design import Line, Prompt, Question, Study
from pensrv.studies.library import Library
from pensrv.studies.pace import paced
from pensrv.studies.rows import Row
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import Stroke

MAX_PEOPLE = 5000
MAX_ANSWER = 2000
MAX_STROKES = 1000


class Drawing(Struct):
    """Its strokes are decoded later, one at a time."""

    strokes: Annotated[list[msgspec.Raw], Meta(max_length=MAX_STROKES)]
    device: Literal["pen", "touch", "mouse", ""] = ""


class Choice(Struct):
    """With nothing set, it takes a vote back."""

    labels: Annotated[list[str], Meta(max_length=300)] = []
    none: bool = False
    words: Line = ""
    version: str = ""  # of the sample, as it was shown


_decode_stroke = msgspec.json.Decoder(Stroke).decode


def answers_to(questions: list[Question], form: Mapping[str, str]) -> dict[str, Answer]:
    answers = {}
    for question in questions:
        text = form.get(f"q-{question.id}", "").replace("\r\n", "\n").strip()
        if question.required and not text:
            raise Refused("bad_message", f"please answer: {question.text}")
        if len(text) > MAX_ANSWER:
            raise Refused("bad_message", f"an answer has up to {MAX_ANSWER:,} characters: {question.text}")
        if text and question.choices and text not in map(str.strip, question.choices):
            raise Refused("bad_message", f"please choose one of the answers to: {question.text}")
        if text:
            answers[question.id] = Answer(question.text, text)
    return answers


async def join(library: Library, study: Study, answers: dict[str, Answer]) -> str:
    """Returns the key of the new participant's own link."""
    _check_open(study)
    shown = await _least_seen(await library.data(study), study.design.per_person) if study.source else []
    if not (shown or study.design.shapes):
        raise Refused("conflict", "this study has nothing to show yet")
    name, secret = f"p{secrets.token_hex(4)}", secrets.token_urlsafe(16)

    def decide(data: Data) -> Iterator[Row]:
        if len(data.people) >= MAX_PEOPLE:
            raise Refused("conflict", f"this study is full: it has {MAX_PEOPLE:,} participants")
        if name in data.people:
            raise Refused("conflict", "please try again")
        yield "people", name, Person(digest(secret), time.time(), answers, shown)

    await library.table(study.id).change(decide, QUOTA_BYTES)
    return f"{study.id}.{name}.{secret}"


@dataclass(frozen=True)
class Part:
    """One person's part in a study."""

    library: Library
    study: Study
    data: Data
    name: str
    person: Person

    @classmethod
    async def open(cls, library: Library, key: str) -> Part:
        id, name, secret = [*key.split("."), "", ""][:3]
        try:
            study = await library.study(id)
        except Refused:
            raise _no_part() from None
        data = await library.data(study)
        if name not in data.people or not hmac.compare_digest(data.people[name].secret, digest(secret)):
            raise _no_part()
        return cls(library, study, data, name, data.people[name])

    def prompts(self) -> dict[str, Prompt]:
        """By task, in rounds: every shape once, then again. Editing the study keeps the order of what it leaves."""
        design = self.study.design
        tasks = [(round, shape) for shape in design.shapes for round in range(1, shape.repetitions + 1)]
        tasks.sort(key=lambda task: (task[0], design.shuffle and digest(f"{self.name}{task[0]}{task[1].id}")))
        return {f"{shape.id}-{round}": shape for round, shape in tasks}

    def tasks(self) -> dict[str, bool]:
        """Each with whether it is done. A vote's task is a number, which tells nothing of its sample."""
        if not self.study.source:
            return {task: self._key(task) in self.data.samples for task in self.prompts()}
        return {task: self.vote(task) is not None for task in self._shown()}

    def sample_id(self, task: str) -> str:
        if not self.study.source:
            return self._key(task)
        if task not in (shown := self._shown()):
            raise Refused("not_found", "this sketch is no longer in the study")
        return shown[task]

    def vote(self, task: str) -> Vote | None:
        vote = self.data.votes.get(self._key(task))
        sample = self.data.samples.get(vote.sample) if vote else None
        return vote if vote and sample and sample.version == vote.version else None

    async def draw(self, task: str, drawing: Drawing) -> None:
        if not (prompt := self.prompts().get(task)):
            raise Refused("not_found", "this shape is no longer in the study")
        if len(drawing.strokes) > (prompt.max_strokes or MAX_STROKES):
            raise Refused("bad_message", f"this shape's limit of strokes is {prompt.max_strokes}")
        strokes = [msgspec.json.encode(replace(_decode_stroke(raw), meta=None)) async for raw in paced(drawing.strokes)]
        id, ink = self._key(task), await asyncio.to_thread(packed_ink, b"[%b]" % b",".join(strokes))
        sample = Sample(self.name, prompt.label, len(strokes), digest(ink), prompt.id, drawing.device)

        def decide(data: Data) -> list[Row]:
            if not strokes:
                return [("samples", id, None), ("ink", id, None)] if id in data.samples else []
            return [("ink", id, ink), ("samples", id, replace(sample, left_out=data.samples.get(id, sample).left_out))]

        await self._change(decide)

    async def choose(self, task: str, choice: Choice) -> None:
        design, id, words = self.study.design, self.sample_id(task), choice.words.strip()
        labels = [label for label in design.labels if label in set(choice.labels)]
        if len(labels) != len(choice.labels) or (len(labels) > 1 and not design.several):
            raise Refused("bad_message", "these labels are not on offer")
        if (choice.none and (labels or not design.none_of_these)) or (words and not design.own_words):
            raise Refused("bad_message", "this answer is not on offer")
        vote = Vote(self.name, id, choice.version[:32], labels, words) if labels or words or choice.none else None
        await self._change(lambda _: [("votes", self._key(task), vote)])

    async def finish(self, answers: dict[str, Answer]) -> None:
        person = replace(self.person, answers=self.person.answers | answers, finished=time.time())
        await self._change(lambda _: [("people", self.name, person)])

    async def _change(self, decide: Callable[[Data], Iterable[Row]]) -> None:
        _check_open(self.study)

        def checked(data: Data) -> Iterable[Row]:
            if self.name not in data.people:
                raise _no_part()
            if data.people[self.name].finished:
                raise Refused("conflict", "you have finished this study")
            return decide(data)

        await self.library.table(self.study.id).change(checked, QUOTA_BYTES)

    def _key(self, task: str) -> str:
        return f"{self.name}-{task}"

    def _shown(self) -> dict[str, str]:
        return {str(number): id for number, id in enumerate(self.person.shown, 1) if id in self.data.samples}


def _no_part() -> Refused:
    return Refused("not_found", "this link is wrong, or what it led to was deleted")


def _check_open(study: Study) -> None:
    if study.closed:
        raise Refused("conflict", "this study is closed")


async def _least_seen(data: Data, count: int) -> list[str]:
    """So that the votes spread evenly, even if many people start at once, and some never finish."""
    seen = Counter[str]()
    async for person in paced(list(data.people.values())):
        seen.update(person.shown)
    async for vote in paced(list(data.votes.values())):
        seen[vote.sample] += 1
    tiers = defaultdict[int, list[str]](list)
    async for id, sample in paced(dict(data.samples).items()):
        if not sample.left_out:
            tiers[seen[id]].append(id)
    chosen: list[str] = []
    for _, ids in sorted(tiers.items()):
        chosen += random.sample(ids, min(len(ids), count - len(chosen)))
    return random.sample(chosen, len(chosen))
