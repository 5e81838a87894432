"""Labelled sketches to learn from: a study's, or a board's."""

import asyncio
from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from pensrv.catalogue import Catalogue
from pensrv.studies.remote import office_of
from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import Labelled, Sketch
from pensrv_protocol.results import LABELS
from pensrv_recognizer.teaching.profile import MOST_EXAMPLE_POINTS, MOST_EXAMPLE_STROKES

Sources = dict[str, list[Sketch]]  # by a name that can be a file's


class Exported(Sketch):
    domain: str | None = None


def gather(
    catalogue: Catalogue,
    studies: Collection[tuple[str, str | None]],
    sessions: Collection[str],
    writers: Collection[str],
    for_profile: bool,
) -> Sources:
    """`writers` narrows the studies. For a profile, a board gives only what a person labelled."""
    sources = {
        f"study-{id}{f'@{revision}' if revision else ''}": _of_study(catalogue, id, revision)
        for id, revision in studies
    }
    if writers:
        for writer in sorted(set(writers) - {str(each.writer) for found in sources.values() for each in found}):
            raise Refused("not_found", f"no labelled sketch of these studies is by {writer!r:.80}")
        sources = {name: [each for each in found if str(each.writer) in writers] for name, found in sources.items()}
    return sources | {f"session-{name}": [_of_session(catalogue, name, for_profile)] for name in sessions}


def drop_large(sources: Sources) -> int:
    """Remove the objects that a profile would refuse, so that one scribble does not keep out the rest. Counts them."""
    dropped = 0
    for sketch in (each for found in sources.values() for each in found):
        kept = [thing for thing in sketch.objects if _fits(thing, sketch)]
        dropped += len(sketch.objects) - len(kept)
        sketch.objects = kept
    return dropped


def _fits(thing: Labelled, sketch: Sketch) -> bool:
    ranges = set(thing.ranges(sketch.strokes))
    points = sum(last - first + 1 for _, first, last in ranges)
    return 0 < len(ranges) <= MOST_EXAMPLE_STROKES and points <= MOST_EXAMPLE_POINTS


def _of_study(catalogue: Catalogue, id: str, revision: str | None) -> list[Sketch]:
    with asyncio.run(office_of(catalogue).export(id, revision, "jsonl")) as file:
        sketches = [sketch for line in file if (sketch := msgspec.json.decode(line, type=Sketch)).objects]
    if not sketches:
        raise Refused("not_found", f"study {id} has no labelled sketches")
    return sketches


def _of_session(catalogue: Catalogue, name: str, corrections: bool) -> Sketch:
    board = msgspec.json.decode(catalogue.export(name), type=Exported)
    objects = board.objects
    if corrections:
        # A built-in label corrects a habit, as it would have in a session with the profile. Any other is a new symbol.
        objects = [
            replace(each, from_=None, to=None, corrected=(each.label or each.source_label) in LABELS)
            for each in objects
            if each.corrected or each.source_label or not board.domain
        ]
    if not objects:
        raise Refused("not_found", f"nothing in session {name} is labelled; correct its symbols on the whiteboard")
    return Sketch(board.strokes, name, objects=objects)
