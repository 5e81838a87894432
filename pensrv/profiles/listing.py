"""What can be said of profiles without the recognizer."""

from msgspec import Struct

from pensrv.journal.base import Journal
from pensrv_protocol.messages import Example

KIND = "profile"


class Listed(Struct):
    name: str
    examples: int
    changed: float  # seconds since 1970


class Contents(Struct):
    name: str
    examples: list[Example]


async def listed(journal: Journal) -> list[Listed]:
    """A profile's summary counts its examples where a session's counts strokes."""
    summaries = await journal.summaries(KIND)
    return [Listed(each.name.partition(".")[2], each.strokes, each.changed) for each in summaries if each.strokes]
