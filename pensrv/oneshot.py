"""Reading a whole sketch in one call, with no session."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

import msgspec

from pensrv.sessions.batches import BATCH
from pensrv_protocol.codec import UNREADABLE, explain, from_numpy
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import MAX_STROKES, Stroke
from pensrv_protocol.results import Reading, check_labels
from pensrv_recognizer.board import Board, read_alone
lazy from pensrv.domains import by_name_or_path
lazy from pensrv.profiles.book import Book
lazy from pensrv.profiles.loading import load_profile
lazy from pensrv_clients.settings import load_settings


def recognize(
    strokes: Iterable[Any],
    labels: Collection[str] | None = None,
    *,
    domain: str | PathLike[str] | None = None,
    profile: Book | str | PathLike[str] | Iterable[Mapping[str, Any]] | None = None,
) -> dict[str, Any]:
    """Read strokes, given in drawing order, and return `{"shapes": [...], "symbols": [...]}` as plain data.

    A stroke is a dict of `x` and `y` (and `t`, `p`, `zoom`), or a sequence of points `(x, y)`, `(x, y, t)` or
    `(x, y, t, p)`. Lists, tuples and numpy arrays all serve. The strokes' ids are "0", "1", ...
    `labels` limits the shapes to these labels and `unknown`. `domain` is a name or a model's path. `profile` is what
    `load_profile` takes or gives. Raises `Refused`, a `ValueError`, on bad input.
    """
    book = profile if profile is None or isinstance(profile, Book) else load_profile(profile)
    if labels is not None:
        labels = [labels] if isinstance(labels, str) else list(labels)
        check_labels(labels, book.profile.labels if book else ())
    ink = list(checked(strokes, as_stroke))
    if len(ink) == 1 and domain is None and not book:
        found = Reading([read_alone(ink[0], labels)], [])
    else:
        board = Board(labels)
        if domain is not None:
            board.use(by_name_or_path(domain, load_settings().state_folder)[1])
        if book:
            board.adapt(book.profile)
        found = read(board, ink)
    result: dict[str, Any] = msgspec.to_builtins(found)
    return result


def read(board: Board, strokes: Iterable[Stroke]) -> Reading:
    for _ in fill(board, strokes):
        pass
    return reading(board)


def fill(board: Board, strokes: Iterable[Stroke]) -> Iterator[None]:
    """Draw a sketch on an empty board, in small steps. Symbols need it to settle after each stroke, as for a pen."""
    for index, stroke in enumerate(strokes):
        board.put(str(index), stroke, index)
        if board.domain or index % BATCH == BATCH - 1:
            yield from board.settle()
        yield
    yield from board.settle()


def reading(board: Board) -> Reading:
    """The shapes and symbols of a filled board, in drawing order."""
    shapes, symbols = list(board.shapes.values()), list(board.symbols.values())
    if len(shapes) > 1:
        shapes.sort(key=lambda shape: board.marks[shape.strokes[0]].order)
    symbols.sort(key=lambda symbol: (board.marks[symbol.strokes[0]].order, symbol.spans))
    return Reading(shapes, symbols)


def checked(items: Iterable[Any], convert: Callable[[Any], Stroke]) -> Iterator[Stroke]:
    """Convert one stroke at a time. Raises `Refused`, with the number of the stroke."""
    if type(items) is not list and (isinstance(items, Mapping | str) or not isinstance(items, Iterable)):
        raise Refused("bad_message", f"expected a list of strokes, got a {type(items).__name__}")
    for index, item in enumerate(items):
        if index == MAX_STROKES:
            raise Refused("limit", f"a sketch holds up to {MAX_STROKES:,} strokes")
        try:
            yield convert(item)
        except (*UNREADABLE, TypeError) as error:
            raise Refused("bad_message", f"stroke {index}: {explain(error)}") from None


def as_stroke(given: Any) -> Stroke:
    if type(given) is dict:
        try:
            return msgspec.convert(given, Stroke)
        except msgspec.ValidationError:
            pass  # it may hold arrays; if it is really bad, the slower way says so too
    plain = msgspec.to_builtins(given, enc_hook=from_numpy)
    if isinstance(plain, list | tuple):
        points = msgspec.convert(plain, list[list[float | None]])
        if set(map(len, points)) not in ({2}, {3}, {4}):
            raise ValueError("expected one or more points, all (x, y), all (x, y, t) or all (x, y, t, p)")
        plain = dict(zip("xytp", zip(*points)))
    return msgspec.convert(plain, Stroke)
