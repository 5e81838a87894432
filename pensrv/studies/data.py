"""What a study gathers."""

import gzip
import hashlib

from msgspec import Struct

from pensrv.studies.design import Study

QUOTA_BYTES = 64 * 2**20


class Answer(Struct, frozen=True, gc=False):
    question: str  # as it was asked, since the owner may reword or remove it
    text: str


class Person(Struct, frozen=True, gc=False):
    """A participant. Its key is a random pseudonym, which is the `writer` of their sketches."""

    secret: str  # the digest of what their own link holds
    started: float
    answers: dict[str, Answer]
    shown: list[str] = []  # the samples that they are to verify
    finished: float | None = None


class Sample(Struct, frozen=True, gc=False):
    """A sketch but for its points."""

    writer: str
    label: str  # empty for a whole diagram, or if nobody said
    strokes: int
    version: str  # the digest of its ink
    shape: str = ""  # the id of what was asked for, if it was drawn here
    device: str = ""
    file: str = ""  # if it was uploaded; the next two are then as in that file
    source_id: str = ""
    objects: bytes = b"[]"
    left_out: bool = False


class Vote(Struct, frozen=True, gc=False):
    """What a person took a sample for. With no labels and no words, it is "none of these"."""

    person: str
    sample: str
    version: str  # it does not count for a drawing that has changed since
    labels: list[str]
    words: str = ""


class Revision(Struct, frozen=True, gc=False):
    log: str | None  # None once deleted; its number is never used again
    note: str
    created: float
    samples: int
    size: int


class Data(Struct):
    ink: dict[str, bytes] = {}  # of each sample: its strokes, as gzipped JSON
    samples: dict[str, Sample] = {}
    people: dict[str, Person] = {}
    votes: dict[str, Vote] = {}
    pictures: dict[str, bytes] = {}  # of each shape that has one
    revisions: dict[str, Revision] = {}
    study: dict[str, Study] = {}  # only in a snapshot, which so explains itself


def digest(value: str | bytes) -> str:
    return hashlib.sha256(value.encode() if isinstance(value, str) else value).hexdigest()[:32]


def packed_ink(strokes: bytes) -> bytes:
    return gzip.compress(strokes, compresslevel=4, mtime=0)
