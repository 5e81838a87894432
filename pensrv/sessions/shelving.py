"""Acts on whole sessions. Each raises `Refused` or `JournalError`, and has then changed nothing."""

from collections.abc import Generator, Iterable

from pensrv.sessions.hub import Hub
from pensrv.sessions.lane import finish, result_of
from pensrv.sessions.objects import objects_of
from pensrv.sessions.room import Room
from pensrv_protocol.codec import JSON
from pensrv_protocol.errors import Refused

PIECE_BYTES = 2**17


async def archive(hub: Hub, name: str, new_name: str) -> bool:
    """Move a session's board to an unused name, and show its peers an empty one. Returns whether it had any ink.

    The copy is on disk before the board is emptied, so a crash may leave the ink in both places but never in neither.
    """
    if name == new_name:
        raise Refused("conflict", f"session {name} cannot be its own archive")

    async def move(room: Room) -> bool:
        async def receive(target: Room) -> None:
            if target.session.fault or not target.session.document.blank:
                raise Refused("conflict", f"there is already a session {new_name}")
            await target.diary.copy(document)
            await target.reload()

        await finish(room.session.ready())
        document = room.session.document
        if not document.canvas.entries:
            return False
        await hub.visit(new_name, receive)
        await finish(room.session.turn_page())
        await finish(room.diary.compact(document))  # so that deleting the archive leaves none of its ink
        return True

    return await hub.visit(name, move)


async def delete(hub: Hub, name: str) -> None:
    """Forget a session, even a damaged one. Whoever is in it is shown an empty board."""

    async def work(room: Room) -> None:
        if not room.session.fault:
            _check_exists(room)
        await room.warmed()  # until then, shapes may yet be written to the log
        await room.diary.flush()  # a client would send again what it never saw saved
        await room.diary.delete()
        hub.renew_epoch()
        await room.reload()

    await hub.visit(name, work)


async def export(hub: Hub, name: str) -> list[bytes]:
    """The pieces of one line of a sketch file: `{"id", "domain"?, "strokes", "shapes", "symbols", "objects"?}`."""
    return await hub.visit(name, lambda room: result_of(_sketch(room)))


def _sketch(room: Room) -> Generator[None, None, list[bytes]]:
    yield from room.session.ready(to_show=True)
    _check_exists(room)
    document, domain = room.session.document, room.session.canvas.config.domain
    entries = document.canvas.entries
    symbols = sorted(document.symbols.values(), key=lambda each: (entries[each.strokes[0]].order, each.spans))
    lists: dict[bytes, Iterable[object]] = {
        b"strokes": (entry.stroke() for entry in sorted(entries.values(), key=lambda entry: entry.order)),
        b"shapes": sorted(document.shapes.values(), key=lambda shape: entries[shape.strokes[0]].order),
        b"symbols": symbols,
    }
    if objects := (yield from objects_of(document.canvas, symbols)):
        lists[b"objects"] = objects
    pieces, text = [], bytearray(JSON.encode({"id": room.name} | ({"domain": domain} if domain else {}))[:-1])
    for key, values in lists.items():
        text += b',"%s":[' % key
        for number, value in enumerate(values):
            text += (b"," if number else b"") + JSON.encode(value)
            if len(text) > PIECE_BYTES:
                pieces.append(bytes(text))
                text.clear()
            yield
        text += b"]"
    return [*pieces, bytes(text + b"}\n")]


def _check_exists(room: Room) -> None:
    if room.session.document.blank:
        raise Refused("not_found", f"there is no session {room.name}")
