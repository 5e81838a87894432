"""What an export is made from."""

from collections.abc import Sequence
from typing import NamedTuple

from pensrv_protocol.ink import Stroke
from pensrv_protocol.results import Reading


class Page(NamedTuple):
    """A sketch, or the end of a recording, with what it means."""

    id: str | int | None
    strokes: Sequence[Stroke]
    reading: Reading
