"""Results as lines: tables for people, JSON for programs."""

from collections.abc import Iterable, Iterator

from pensrv.exports.page import Page
from pensrv.exports.printable import printable
from pensrv_protocol.codec import JSON
from pensrv_protocol.messages import Error, Preview, ServerMessage, Snapshot, Update
from pensrv_protocol.results import Interpretation, Shape

COLUMNS = "  {:<18} {:<22} {:>10}  {:<18} {}"
LISTED = 6


def json_line(value: object) -> str:
    return JSON.encode(value).decode() + "\n"


def jsonl(pages: Iterable[Page], ink: bool) -> Iterator[str]:
    for page in pages:
        line: dict[str, object] = {"id": page.id, "shapes": page.reading.shapes, "symbols": page.reading.symbols}
        if page.domain:
            line["domain"] = page.domain
        if ink:
            line |= {"strokes": page.strokes} | ({"objects": page.objects} if page.objects else {})
        yield json_line(line)


def table(pages: Iterable[Page]) -> Iterator[str]:
    for page in pages:
        symbols = _rows("symbol", page.reading.symbols) if page.reading.symbols else ""
        yield f"{printable(page.id)}\n" + _rows("shape", page.reading.shapes) + symbols


def _rows(heading: str, shapes: list[Shape]) -> str:
    return _line(heading, "label", "confidence", "strokes", "notes") + "".join(map(_row, shapes))


def news(message: ServerMessage) -> str:
    """What a message means to someone who watches a session: any number of lines."""
    if isinstance(message, Snapshot):
        rows = "".join(map(_row, (*message.shapes, *message.symbols)))
        return f"rev {message.rev}: the board has {len(message.shapes)} shapes\n" + rows
    if isinstance(message, Update):
        gone = "".join(_line(id, "(removed)", "", "", "") for id in message.removed)
        return f"rev {message.rev}\n" + gone + "".join(map(_row, (*message.shapes, *message.symbols)))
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
    if shape.connects and not notes:
        notes.append(f"connects {_listed(shape.connects)}")
    notes += [f"or {other.label} {other.confidence:.0%}" for other in others[:2] if other.confidence >= 0.05]
    return _line(shape.id, _name(best), f"{best.confidence:.0%}", _listed(shape.strokes), ", ".join(notes))


def _listed(ids: list[str]) -> str:
    return ",".join(ids[:LISTED]) + (f" +{len(ids) - LISTED}" if len(ids) > LISTED else "")


def _name(reading: Interpretation) -> str:
    kind = (reading.geometry or {}).get("kind")
    return f"{reading.label} ({kind})" if kind else reading.label


def _line(*cells: str) -> str:
    return COLUMNS.format(*map(printable, cells)).rstrip() + "\n"
