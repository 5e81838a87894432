"""Telling a finished stroke that is sent again from another one with its id. Both functions raise `Refused`."""

from pensrv.profiles.book import checksum
from pensrv.sessions.steps import Entry
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import Stroke
from pensrv_protocol.messages import Ink


def check_whole(stroke: Stroke, known: Entry) -> None:
    _check(known.checksum == checksum(stroke))


def check_tail(ink: Ink, at: int, known: Entry) -> None:
    """Of a stroke that has since been moved or erased, only the length is left to compare."""
    end = at + len(ink.x)
    if known.ink and checksum(stroke := known.stroke()) == known.checksum:
        _check((stroke.x[at:end], stroke.y[at:end]) == (ink.x, ink.y))
    else:
        _check(end <= known.count)


def _check(same: bool) -> None:
    if not same:
        raise Refused("conflict", "a stroke with this id was already finished, with other points")
