"""A page as one JSON document, which is also a sketch file of one line."""

from collections.abc import Iterator

from pensrv.exports.page import Page
from pensrv.exports.text import jsonl


def write(page: Page) -> Iterator[str]:
    return jsonl([page], ink=True)
