"""A profile for reading ink with no session."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from pensrv.catalogue import open_catalogue
from pensrv.oneshot import as_stroke, checked
from pensrv.profiles.book import Book, refusal
from pensrv.profiles.files import read_examples
from pensrv_clients.settings import Settings, load_settings
from pensrv_protocol.codec import UNREADABLE
from pensrv_protocol.messages import Example, is_name


def load_profile(source: str | PathLike[str] | Iterable[Mapping[str, Any]], settings: Settings | None = None) -> Book:
    """A stored profile by its name, a labelled sketch file, or `[{"label", "strokes"}, ...]`, for `recognize`.

    It is a copy, which later teaching does not change. Raises `ValueError` or `OSError`.
    """
    if isinstance(source, str) and is_name(source) and not Path(source).is_file():
        with ThreadPoolExecutor(1) as thread:  # the journal needs an event loop, and the caller may have one running
            stored = thread.submit(_stored, source, settings or load_settings()).result()
        examples: Iterable[tuple[str, Any]] = ((f"profile {source}", example) for example in stored)
    elif isinstance(source, str | PathLike):
        examples = read_examples(Path(source))
    else:
        examples = ((f"example {number}", given) for number, given in enumerate(source))
    book = Book("given")
    for place, example in examples:
        try:
            list(book.learn([book.adding(example if isinstance(example, Example) else _example(example))]))
        except UNREADABLE as error:
            raise refusal(place, error) from None
    return book


class _Given(msgspec.Struct):
    label: str
    strokes: Any
    corrected: bool = False


def _example(given: Any) -> Example:
    fields = msgspec.convert(given, _Given)
    return Example(fields.label, list(checked(fields.strokes, as_stroke)), corrected=fields.corrected)


def _stored(name: str, settings: Settings) -> list[Example]:
    with open_catalogue(settings) as catalogue:
        return catalogue.examples(name)
