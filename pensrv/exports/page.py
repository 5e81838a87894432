"""What an export is made from."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from pensrv_protocol.ink import Labelled, Stroke
from pensrv_protocol.messages import StoredStroke
from pensrv_protocol.results import Reading


class Page(NamedTuple):
    """A sketch, or the end of a recording, with what it means."""

    id: str | int | None
    strokes: Sequence[Stroke]
    reading: Reading
    objects: Sequence[Labelled] = ()  # the labels that came with the ink
    domain: str | None = None  # a session's

    def by_id(self) -> dict[str, Stroke]:
        """The strokes in drawing order, under the ids that the shapes use."""
        return {each.id if isinstance(each, StoredStroke) else str(i): each for i, each in enumerate(self.strokes)}


class _Stored(Reading):
    id: str
    strokes: list[StoredStroke]
    objects: Sequence[Labelled] = ()
    domain: str | None = None


def as_page(line: bytes) -> Page:
    """From a session as the daemon gives it in JSON."""
    sketch = msgspec.json.decode(line, type=_Stored)
    return Page(sketch.id, sketch.strokes, sketch, sketch.objects, sketch.domain)
