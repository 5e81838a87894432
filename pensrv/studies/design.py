"""What an owner decides about a study."""

import secrets
import time
from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct, field

from pensrv_protocol.errors import Refused

MAX_TASKS = 1000  # for one participant
MAX_LABEL = 64

Id = Annotated[str, Meta(pattern=r"\A[a-z0-9]{1,16}\Z")]
Line = Annotated[str, Meta(max_length=200)]
Text = Annotated[str, Meta(max_length=5000)]


class Question(Struct, frozen=True):
    id: Id
    text: Line
    choices: Annotated[list[Line], Meta(max_length=20)] = []  # with none, the answer is in one's own words
    required: bool = False


class Prompt(Struct, frozen=True):
    """A shape to draw."""

    id: Id
    label: str
    description: Annotated[str, Meta(max_length=1000)] = ""
    repetitions: Annotated[int, Meta(ge=1, le=100)] = 1
    max_strokes: Annotated[int, Meta(ge=1, le=1000)] | None = None


class Design(Struct, frozen=True):
    title: Line
    instructions: Text = ""
    before: Annotated[list[Question], Meta(max_length=30)] = []
    after: Annotated[list[Question], Meta(max_length=30)] = []
    # For collecting.
    shapes: Annotated[list[Prompt], Meta(max_length=300)] = []
    shuffle: bool = False
    # For verifying.
    labels: Annotated[list[str], Meta(max_length=300)] = []
    several: bool = True
    none_of_these: bool = True
    own_words: bool = True
    per_person: Annotated[int, Meta(ge=1, le=MAX_TASKS)] = 30

    def check(self, verifying: bool) -> None:
        questions, labels = self.before + self.after, self.labels + [shape.label for shape in self.shapes]
        if not self.title.strip() or not all(question.text.strip() for question in questions):
            raise Refused("bad_message", "the title and each question need some text")
        if self.shapes if verifying else self.labels:
            raise Refused("bad_message", "a study either collects shapes or verifies labels")
        if verifying and not (self.labels or self.own_words):
            raise Refused("bad_message", "give some labels to choose from, or allow people's own words")
        for label in labels:
            if not (0 < len(label) <= MAX_LABEL and label.isprintable() and label == label.strip()):
                raise Refused("bad_message", f"a label is 1 to {MAX_LABEL} printable characters, unlike {label!r:.80}")
        _check_distinct(self.labels, "label")
        _check_distinct((each.id for each in questions), "question's id")
        _check_distinct((each.id for each in self.shapes), "shape's id")
        if (tasks := sum(shape.repetitions for shape in self.shapes)) > MAX_TASKS:
            raise Refused("bad_message", f"a participant makes up to {MAX_TASKS:,} drawings, and not {tasks:,}")


def new_link() -> str:
    return secrets.token_urlsafe(16)


class Study(Struct, frozen=True):
    owner: str
    design: Design
    source: str | None = None  # the study whose sketches this one verifies
    id: str = field(default_factory=lambda: secrets.token_hex(5))
    link: str = field(default_factory=new_link)
    created: float = field(default_factory=time.time)
    closed: bool = False
    listed: bool = False  # anyone may find it and take part
    public_data: bool = False
    public_answers: bool = False
    uploaded: list[str] = []  # the commonest labels in its uploads, for searching

    @property
    def public(self) -> bool:
        return self.listed or self.public_data

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(self.design.labels + [shape.label for shape in self.design.shapes]))

    @property
    def takes_people(self) -> bool:
        return not self.closed and bool(self.source or self.design.shapes)


def _check_distinct(values: Iterable[str], what: str) -> None:
    for value, count in Counter(values).most_common(1):
        if count > 1:
            raise Refused("bad_message", f"the {what} {value!r} is there twice")
