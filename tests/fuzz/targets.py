"""What is fuzzed: each parser's valid inputs, how they are damaged, and what must hold of all that it accepts."""

import gzip
import json
import zipfile
from collections.abc import Callable
from typing import NamedTuple

import damage
import msgpack
import msgspec
import specimens
from kit import line, ring

from pensrv import oneshot
from pensrv.exports.formats import document
from pensrv.exports.page import Page
from pensrv_drivers.files import BadFile
from pensrv_drivers.recordings import HEADER
from pensrv_drivers.sources import Recording, events_of, read_sources
from pensrv_protocol import codec
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import Sketch, Stroke
from pensrv_recognizer.board import Board
from pensrv_recognizer.symbols import domain

INK = [Stroke(**each) for each in (ring(), line(150, 100, 300, 100), line(300, 70, 300, 130), line(310, 70, 310, 130))]


class Target(NamedTuple):
    """`check` gives whether a file was accepted, and raises if that was wrong or it was refused in the wrong way."""

    check: Callable
    specimens: list
    encode: Callable = bytes
    damage: Callable | None = None  # of a specimen; without one, only its bytes are damaged

    def case(self, dice):
        specimen = dice.choice(self.specimens)
        if self.damage and dice.random() < 0.7:
            return self.damage(dice, specimen)
        return damage.in_bytes(dice, self.encode(specimen))


def of_trees(check, trees, encode):
    return Target(check, trees, encode, lambda dice, tree: encode(damage.in_tree(dice, tree)))


def of_arrays(check, archives):
    return Target(check, archives, damage.npz, damage.in_arrays)


def _refused(error, path):
    assert str(error).startswith(str(path)) and len(str(error)) < len(str(path)) + 600, "the message is unclear"
    return False


def _read(board, strokes):
    reading = oneshot.read(board, strokes)
    for each in (*reading.shapes, *reading.symbols):
        confidences = [guess.confidence for guess in each.interpretations]
        assert min(confidences) >= 0 and sum(confidences) <= 1.001, "the confidences are no probabilities"
    for form in ("svg", "inkml", "json", "excalidraw", "drawio", "dot"):
        "".join(document(Page("fuzz", strokes, reading), form)).encode()
    return True


def ink_file(path):
    """A daemon must take each event. A sketch must be valid, and is recognized and exported."""
    try:
        for source in read_sources(path):
            for _, event in events_of(source):
                codec.MSGPACK.decode_client(codec.MSGPACK.encode(event))
            if not isinstance(source, Recording):
                msgspec.json.decode(codec.JSON.encode(source), type=Sketch)
                _read(Board(), source.strokes[:5])
    except BadFile as error:
        return _refused(error, path)
    return True


def message(form):
    """What is accepted must reach listeners in either encoding."""

    def check(path):
        codec.JSON.encode(form.envelope(data := path.read_bytes()).ref)
        try:
            found = form.decode_client(data)
        except Refused as error:
            return _refused(f"{path}: {error}", path)
        return all(other.decode_client(other.encode(found)) for other in (codec.JSON, codec.MSGPACK))

    return check


def model_file(path):
    try:
        board = Board(model=path)
    except ValueError as error:
        return _refused(error, path)
    return _read(board, INK)


def domain_file(path):
    try:
        loaded = domain.load(path)
    except ValueError as error:
        return _refused(error, path)
    (board := Board()).use(loaded)
    return _read(board, INK)


def _json(tree):
    return json.dumps(tree, default=repr).encode()


def _recording(events):
    return b"".join(map(msgpack.packb, (HEADER, *(events if isinstance(events, list) else [events]))))


MESSAGES = [specimens.HELLO, *specimens.EVENTS]
ARCHIVE = damage.zipped({"content.xml": specimens.NOTEBOOK}, zipfile.ZIP_DEFLATED)
TARGETS = {
    "captures": Target(ink_file, specimens.captures()),
    "recordings": of_trees(ink_file, [[[8 * i, each] for i, each in enumerate(specimens.EVENTS)]], _recording),
    "sketches": of_trees(ink_file, [specimens.SKETCH, specimens.DOODLE, specimens.SCENE], _json),
    "inkml": Target(ink_file, [specimens.INKML] * 3 + [specimens.PLAIN_INKML]),
    "xournal": Target(ink_file, [specimens.NOTEBOOK, gzip.compress(specimens.NOTEBOOK, mtime=0), ARCHIVE]),
    "json": of_trees(message(codec.JSON), MESSAGES, _json),
    "msgpack": of_trees(message(codec.MSGPACK), MESSAGES, msgpack.packb),
    "models": of_arrays(model_file, specimens.models()),
    "domains": of_arrays(domain_file, specimens.domains()),
}
