"""What the people of the load benchmark draw, encoded beforehand so that sending it costs next to nothing."""

from itertools import cycle
from typing import NamedTuple

from msgspec.structs import replace

from benchmarks import ink
from pensrv_drivers.sources import PEN_UP_MS, events_of
from pensrv_protocol.codec import JSON
from pensrv_protocol.ink import Sketch
from pensrv_protocol.messages import Ink, Message

MESSAGES, STROKES = 30, 2  # a second, for each person


class Move(NamedTuple):
    pause: float  # seconds since the one before
    frame: bytes
    ref: bytes | None = None  # of the answer that it is timed by


Script = list[list[Move]]  # by stroke


def framed(payload: bytes) -> bytes:
    """A client's text frame. Its mask is zero, which spares us the masking but not the daemon."""
    size = len(payload)
    if size < 126:
        return bytes((0x81, 0x80 | size)) + bytes(4) + payload
    return (b"\x81\xfe" + size.to_bytes(2) if size < 2**16 else b"\x81\xff" + size.to_bytes(8)) + bytes(4) + payload


def frame_of(message: Message) -> bytes:
    return framed(JSON.encode(message))


def script_of(boards: list[Sketch], least_strokes: int = 4000) -> Script:
    """The boards side by side, as `pensrv replay` streams them, at the slowest pace that reaches both rates."""
    script: Script = []
    for page, board in enumerate(cycle(boards)):
        if page >= len(boards) and len(script) >= least_strokes:
            break
        last, moves = -float(PEN_UP_MS), []
        for ms, event in events_of(replace(board, strokes=ink.shifted(board.strokes, page))):
            assert isinstance(event, Ink)
            id = str(len(script))
            moves.append(Move(ms - last, frame_of(replace(event, stroke=id)), id.encode() if event.end else None))
            last = ms
            if event.end:
                script.append(moves)
                moves = []
    pauses = [move.pause for stroke in script for move in stroke]
    scale = min(len(pauses) / MESSAGES, len(script) / STROKES) / sum(pauses)
    return [[move._replace(pause=move.pause * scale) for move in stroke] for stroke in script]
