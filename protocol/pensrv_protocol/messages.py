"""The messages of a session. These definitions give the validation, both encodings and the JSON Schema."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, field

from pensrv_protocol.errors import Code, Refused
from pensrv_protocol.ink import MAX_POINTS, MAX_STROKES, Coordinate, Stroke, Zoom, check_lengths
from pensrv_protocol.results import Interpretation, Shape

MAX_CLIENT_BYTES = 2**20
MAX_SERVER_BYTES = 2**19
MAX_META_BYTES = 2**10
MAX_CORRECTED = 1_000
MAX_CLAIMS = 64  # on one stroke; even the longest then fit a message beside a piece of it
PIECE_POINTS = 4_000  # four channels of the longest JSON numbers still fit a server message

Id = Annotated[str, Meta(min_length=1, max_length=256)]
Ids = Annotated[list[Id], Meta(max_length=MAX_STROKES)]
Ref = Id | Annotated[int, Meta(ge=-(2**53), le=2**53)]
Index = Annotated[int, Meta(ge=0, le=MAX_POINTS)]
Factor = Annotated[float, Meta(ge=-1e18, le=1e18)]
Labels = Annotated[list[Id], Meta(max_length=1_000)]
Word = Annotated[str, Meta(min_length=1, max_length=64)]
Chosen = Annotated[list[Id], Meta(min_length=1, max_length=MAX_CORRECTED)]


def is_name(name: str) -> bool:
    """Of a session, a profile or a domain. It is safe in a path, a topic and a URL."""
    return bool(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name))


def check_name(name: str, of: str) -> None:
    if not is_name(name):
        raise Refused("bad_message", f"{of}'s name is 1 to 64 of A-Z, a-z, 0-9, _ and -, not {name!r:.80}")


def check_session_name(name: str) -> None:
    check_name(name, "a session")


def _check_meta(meta: Any) -> None:
    """Listeners may use either encoding, so `meta` has to survive both."""
    try:
        text = msgspec.json.encode(meta)
        if len(text) > MAX_META_BYTES:
            raise ValueError(f"`meta` may take up to {MAX_META_BYTES} bytes as JSON")
        if msgspec.json.decode(text) == msgspec.msgpack.decode(msgspec.msgpack.encode(meta)):
            return
    except TypeError, OverflowError:
        pass
    raise ValueError("`meta` must be plain JSON data, with whole numbers of up to 64 bits")


class Correction(Struct, frozen=True, omit_defaults=True, gc=False):
    """The strokes that carry equal corrections are one shape with this label. A `taught` one is not built in."""

    group: Id
    label: Id
    taught: bool = False


class Claim(Struct, frozen=True, gc=False):
    """A symbol's correction of a stroke's points, inclusive. Claims that differ only in their points are one symbol."""

    group: Annotated[str, Meta(min_length=1, max_length=128)]
    label: Word
    first: Index
    last: Index
    domain: Word


class Example(Struct, omit_defaults=True):
    """Ink that means `label`. It is `corrected` if it comes from a correction. Without an `id`, its points give one."""

    label: Id
    strokes: Annotated[list[Stroke], Meta(max_length=MAX_CORRECTED)]
    id: Word | None = None
    corrected: bool = False


class StoredStroke(Stroke, kw_only=True):
    """A finished stroke, or with `at` a later piece of a long one."""

    id: Id
    meta: Any = None
    at: Index = 0
    correction: Correction | None = None
    claims: Annotated[tuple[Claim, ...], Meta(max_length=MAX_CLAIMS)] = ()

    def __post_init__(self) -> None:
        check_lengths(self.x, self.y, self.t, self.p)
        if self.meta is not None:
            _check_meta(self.meta)

    def pieces(self, start: int = 0) -> Iterator[StoredStroke]:
        """The points from `start` on, in one or more pieces that each fit a message."""
        for at in range(start, max(len(self.x), start + 1), PIECE_POINTS):
            cut = slice(at, at + PIECE_POINTS)
            x, y, t, p = self.x[cut], self.y[cut], self.t and self.t[cut], self.p and self.p[cut]
            yield msgspec.structs.replace(self, x=x, y=y, t=t, p=p, at=at, claims=() if at else self.claims)

    def extend(self, points: Ink | StoredStroke, skip: int = 0) -> None:
        """Append all but the first `skip` points. A channel that only some points have is null for the others."""
        had, added = len(self.x), max(len(points.x) - skip, 0)
        self.x += points.x[skip:]
        self.y += points.y[skip:]
        self.t = _extended(self.t, had, points.t and points.t[skip:], added)
        self.p = _extended(self.p, had, points.p and points.p[skip:], added)
        self.zoom = points.zoom or self.zoom
        self.meta = self.meta if points.meta is None else points.meta

    def as_ink(self, end: bool) -> Ink:
        zoom = None if self.zoom == 1 else self.zoom
        return Ink(self.id, self.x, self.y, self.t, self.p, self.at, zoom, self.meta, end)


def _extended(
    old: list[float | None] | None, had: int, new: list[float | None] | None, added: int
) -> list[float | None] | None:
    if not old and not new:
        return None
    old = old or [None] * had
    old += new or [None] * added
    return old


class Config(Struct, frozen=True, omit_defaults=True):
    """How a session reads its ink. Without `labels`, all are allowed."""

    labels: list[str] | None = None
    tidy: bool = True
    domain: str | None = None
    profile: str | None = None


class Message(Struct, tag_field="type", tag=str.lower, omit_defaults=True, gc=False):
    pass


class Hello(Message):
    """A connection's first message. Sent again, it asks for a new snapshot."""

    token: str | None = None
    client: Id | None = None
    ink: bool = False
    previews: bool = False
    scratch: bool = False


class Ink(Message):
    """Points of a stroke. `at` is the index of the first, and `end` is pen-up."""

    stroke: Id
    # A bare pen-up may leave these out. Unlike `[]`, a factory of our own makes msgspec always write them.
    x: Annotated[list[Coordinate], Meta(max_length=MAX_POINTS)] = field(default_factory=lambda: [])
    y: list[Coordinate] = field(default_factory=lambda: [])
    t: list[float | None] | None = None
    p: list[float | None] | None = None
    at: Index | None = None
    zoom: Zoom | None = None
    meta: Any = None
    end: bool = False

    def __post_init__(self) -> None:
        check_lengths(self.x, self.y, self.t, self.p)
        if self.meta is not None:
            _check_meta(self.meta)


class Cancel(Message):
    """Discard an unfinished stroke."""

    stroke: Id


class Edit(Message, kw_only=True):
    ref: Ref | None = None


class Erase(Edit):
    """Remove strokes. Ids that are not on the board are passed over."""

    strokes: Ids


class Clear(Edit):
    """Remove every finished stroke."""


class Transform(Edit):
    """Move strokes by the SVG matrix [a, b, c, d, e, f]."""

    strokes: Ids
    matrix: tuple[Factor, Factor, Factor, Factor, Factor, Factor]


class Correct(Edit):
    """These strokes are one shape, or one symbol, with this label. Of a stroke in `spans`, a symbol has only those."""

    strokes: Chosen
    label: Id
    symbol: bool = False
    spans: Annotated[list[tuple[Id, Index, Index]], Meta(max_length=MAX_CORRECTED)] | None = None


class Teach(Edit):
    """These strokes are one shape with this label, and an example of it in the session's profile."""

    strokes: Chosen
    label: Id


class Put(Edit):
    """Set whole strokes exactly as given, whether they are new, erased or on the board. Replays use it.

    `examples` go into the session's profile, and those whose ids are in `forget` leave it.
    """

    strokes: list[StoredStroke]
    examples: list[Example] = field(default_factory=list)
    forget: list[Word] = field(default_factory=list)


class Configure(Edit):
    """Choose how the session reads ink, for everyone. Null takes a choice back; what is left out stays."""

    labels: Labels | UnsetType | None = UNSET
    domain: Id | UnsetType | None = UNSET
    tidy: bool | None = None
    profile: Id | UnsetType | None = UNSET


class Undo(Edit):
    """Take back this client's latest edit."""


class Redo(Edit):
    """Take back this client's latest undo."""


class Snapshot(Message):
    """One page of the whole state. It replaces everything that came before."""

    epoch: str
    rev: int
    saved: int
    config: Config
    shapes: list[Shape]
    symbols: list[Shape]
    page: int
    more: bool
    strokes: list[StoredStroke] | None = None
    ref: Ref | None = None
    listen_only: bool = False


class Update(Message):
    """What one pen-up or edit changed. `removed` names shapes and symbols, and `erased` names strokes.

    `taught`: the examples that the session reads with have changed, here or in another session.
    """

    epoch: str
    rev: int
    shapes: list[Shape]
    symbols: list[Shape]
    removed: list[str]
    erased: list[str]
    ref: Ref | None = None
    strokes: list[StoredStroke] | None = None
    config: Config | None = None
    taught: bool = False


class Saved(Message):
    """Everything up to `rev` survives a crash."""

    epoch: str
    rev: int


class Preview(Message):
    """A guess at an unfinished stroke. `held`: the pen has come to rest."""

    stroke: str
    interpretations: list[Interpretation]
    held: bool


class Error(Message):
    """A message was refused, and changed no finished ink. `storage` without a `ref`: changes cannot be saved."""

    code: Code
    message: str
    ref: Ref | None = None


EditMessage = Erase | Clear | Transform | Correct | Teach | Put | Configure | Undo | Redo
Event = Ink | Cancel | EditMessage
ClientMessage = Hello | Event
ServerMessage = Snapshot | Update | Saved | Ink | Cancel | Preview | Error
