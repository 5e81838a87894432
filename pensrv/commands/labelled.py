"""Reading labelled ink for the commands that learn and score, with its labels checked."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pensrv_drivers.files import blaming
from pensrv_drivers.formats.detect import read_ink
from pensrv_protocol.ink import Labelled, Sketch
from pensrv_recognizer.teaching.profile import check_label

MOST_LABELS = 200


def _check(thing: Labelled, sketch: Sketch) -> None:
    named = sorted({*thing.strokes, *(stroke for stroke, _, _ in thing.spans)})
    for stroke in named:
        if not 0 <= stroke < len(sketch.strokes):
            raise ValueError(f"an object names stroke {stroke}, which is not there")
    for stroke, first, last in thing.spans:
        count = len(sketch.strokes[stroke].x)
        if not 0 <= first <= last < count:
            raise ValueError(f"a span runs from point {first} to {last} of stroke {stroke}, which has 0 to {count - 1}")
    thing.strokes = named


def _placed(files: tuple[Path, ...]) -> Iterator[tuple[Path, str, Sketch]]:
    for path in files:
        for number, sketch in enumerate(read_ink(path), 1):
            with blaming(path, place := f"sketch {number}"):
                for thing in sketch.objects:
                    _check(thing, sketch)
            yield path, place, sketch


def labelled(files: tuple[Path, ...]) -> Iterator[Sketch]:
    return (sketch for _, _, sketch in _placed(files))


def diagrams(files: tuple[Path, ...], without: Collection[str] = ()) -> list[Sketch]:
    """The sketches that have labels, but for those by some writers. `unknown` is no label; a repeated object is one."""
    found, writers = [], set()
    for path, place, sketch in _placed(files):
        distinct = {(each.label, *each.strokes, *each.spans): each for each in sketch.objects}.values()
        sketch.objects = [each for each in distinct if each.strokes and each.label not in (None, "unknown")]
        with blaming(path, place):
            for thing in sketch.objects:
                check_label(str(thing.label))
        writers.add(writer := str(sketch.writer or "unnamed"))
        if sketch.objects and writer not in without:
            found.append(sketch)
    for writer in sorted(set(without) - writers):
        raise ValueError(f"no sketch is by {writer!r:.80}; the writers are {', '.join(sorted(writers)):.300}")
    if files and not found:
        raise ValueError("no sketch in these files has labelled `objects`" + " by other writers" * bool(without))
    if (count := len({thing.label for sketch in found for thing in sketch.objects})) > MOST_LABELS:
        raise ValueError(f"a domain may have up to {MOST_LABELS} labels, and these files have {count:,}")
    return found


def check_present(option: str, labels: Collection[str], sketches: Sequence[Sketch]) -> None:
    present = {str(thing.label) for sketch in sketches for thing in sketch.objects}
    for label in sorted(set(labels) - present):
        raise ValueError(f"--{option} {label}: no object has this label; they have {', '.join(sorted(present)):.300}")
