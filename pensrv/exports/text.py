"""Results as lines: tables for people, JSON for programs."""

from collections.abc import Iterable, Iterator

from pensrv.exports.page import Page
from pensrv.exports.printable import printable
from pensrv_protocol.codec import JSON
from pensrv_protocol.messages import Error, Preview, ServerMessage, Snapshot, Update
from pensrv_protocol.results import Interpretation, Shape

COLUMNS = "  {:<18} {:<22} {:>10}  {:<18} {}"
LISTED_STROKES = 6


def json_line(value: object) -> str:
    return JSON.encode(value).decode() + "\n"


def jsonl(pages: Iterable[Page], ink: bool) -> Iterator[str]:
    for page in pages:
        line: dict[str, object] = {"id": page.id, "shapes": page.reading.shapes, "symbols": page.reading.symbols}
        if ink:
            line |= {"strokes": page.strokes} | ({"objects": page.objects} if page.objects else {})
        yield json_line(line)


def table(pages: Iterable[Page]) -> Iterator[str]:
    for page in pages:
        heading = _line("shape", "label", "confidence", "strokes", "notes")
        yield f"{printable(page.id)}\n" + heading + "".join(map(_row, page.reading.shapes))


def news(message: ServerMessage) -> str:
    """What a message means to someone who watches a session: any number of lines."""
    if isinstance(message, Snapshot):
        return f"rev {message.rev}: the board has {len(message.shapes)} shapes\n" + "".join(map(_row, message.shapes))
    if isinstance(message, Update):
        gone = "".join(_line(id, "(removed)", "", "", "") for id in message.removed)
        return f"rev {message.rev}\n" + gone + "".join(map(_row, message.shapes))
    if isinstance(message, Preview):
        best = message.interpretations[0]
        return _line(
            "(held)" if message.held else "(drawing)", _name(best), f"{best.confidence:.0%}", message.stroke, ""
        )
    if isinstance(message, Error):
        return f"error: {printable(message.message)}\n"
    return ""


def _row(shape: Shape) -> str:
    best, *others = shape.interpretations
    links = {"from": shape.from_, "to": shape.to, "of": shape.of}
    notes = [f"{link} {id}" for link, id in links.items() if id]
    notes += [f"or {other.label} {other.confidence:.0%}" for other in others[:2] if other.confidence >= 0.05]
    strokes = ",".join(shape.strokes[:LISTED_STROKES])
    if len(shape.strokes) > LISTED_STROKES:
        strokes += f" +{len(shape.strokes) - LISTED_STROKES}"
    return _line(shape.id, _name(best), f"{best.confidence:.0%}", strokes, ", ".join(notes))


def _name(reading: Interpretation) -> str:
    kind = (reading.geometry or {}).get("kind")
    return f"{reading.label} ({kind})" if kind else reading.label


def _line(*cells: str) -> str:
    return COLUMNS.format(*map(printable, cells)).rstrip() + "\n"
