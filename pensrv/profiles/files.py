"""Examples from files of ink, and a profile as a labelled sketch file."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from pensrv_drivers.files import BadFile
from pensrv_drivers.sources import Recording, read_sources
from pensrv_protocol.ink import Labelled, Sketch, Stroke
from pensrv_protocol.messages import Example
lazy from pensrv import offline
lazy from pensrv_recognizer.board import Board


def read_examples(path: Path, label: str | None = None, by_source: bool = False) -> Iterator[tuple[str, Example]]:
    """Each sketch as one example of `label`, or else each labelled object; each after its place. Raises `BadFile`."""
    found = False
    for number, source in enumerate(read_sources(path), 1):
        sketch = _drawn(source, path) if isinstance(source, Recording) else source
        try:
            examples = list(examples_of(sketch, by_source)) if label is None else [Example(label, sketch.strokes)]
        except ValueError as error:
            raise BadFile(path, error, f"sketch {number}") from None
        found |= bool(examples)
        yield from ((f"{path}: sketch {number}", example) for example in examples)
    if not found:
        wanted = "`source_label`" if by_source else "`label` or `source_label`"
        raise BadFile(path, f"no object in it has a {wanted}" if label is None else "there is no sketch in it")


def examples_of(sketch: Sketch, by_source: bool = False) -> Iterator[Example]:
    """Its objects, each by its `label`, or failing that its `source_label`. Raises `ValueError`."""
    for each in sketch.objects:
        if label := (not by_source and each.label) or each.source_label:
            yield Example(label, _ink(each, sketch.strokes), corrected=each.corrected)


def as_sketch(example: Example) -> Sketch:
    whole = Labelled(list(range(len(example.strokes))), example.label, corrected=example.corrected)
    return Sketch(example.strokes, example.id, objects=[whole])


def _ink(labelled: Labelled, strokes: list[Stroke]) -> list[Stroke]:
    for index in (*labelled.strokes, *(span[0] for span in labelled.spans)):
        if not 0 <= index < len(strokes):
            raise ValueError(f"an object names stroke {index}, which is not there")
    ink = []
    for index, first, last in sorted(set(labelled.ranges(strokes))):
        whole, cut = strokes[index], slice(first, last + 1)
        if not 0 <= first <= last < len(whole.x):
            raise ValueError(f"stroke {index} has {len(whole.x)} points, so none from {first} to {last}")
        t, p = whole.t and whole.t[cut], whole.p and whole.p[cut]
        ink.append(replace(whole, x=whole.x[cut], y=whole.y[cut], t=t, p=p))
    return ink


def _drawn(recording: Recording, path: Path) -> Sketch:
    return Sketch(list(offline.play(recording, path, Board(), offline.Choices(domain="blank")).strokes))
