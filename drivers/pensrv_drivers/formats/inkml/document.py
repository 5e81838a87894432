"""An InkML document: its traces in order, and its groups as labels."""

from contextlib import AbstractContextManager
from pathlib import Path
from xml.etree.ElementTree import Element

from pensrv_drivers.files import blaming
from pensrv_drivers.formats.inkml.contexts import MAX_CHAIN, PARTS, Context, Definitions
from pensrv_drivers.formats.inkml.traces import decode
from pensrv_drivers.formats.inkml.units import Trace, Units
from pensrv_drivers.formats.scale import natural_scale
from pensrv_drivers.formats.strokes import finished, number, place
from pensrv_protocol.ink import MAX_STROKES, Labelled, Sketch
from pensrv_protocol.results import LABELS

DRAWN = ("trace", "traceGroup", "traceView")
WRITING = ("word", "textline", "textblock", "sentence")
MAX_MEMBERS = 50 * MAX_STROKES  # views of views could otherwise multiply a small file without end

Span = tuple[int, int, int]  # a stroke, and its first and last point


def parse(root: Element, path: Path) -> Sketch:
    """The root may be a wrapper around the <ink>."""
    walk = _Walk(root, path)
    for ink in root.iter("ink"):
        walk.visit(ink, Context())
    units, strokes = Units(walk.traces), []
    for trace in walk.traces:
        with blaming(path, f"trace {trace.number}"):
            stroke = units.stroke(trace)
            strokes.append(finished(stroke) if units.stated else stroke)
    if not units.stated:
        place(strokes, natural_scale(strokes))
    for thing in walk.objects:
        parted = {stroke for stroke, first, last in thing.spans if last - first + 1 < len(strokes[stroke].x)}
        thing.spans = [span for span in thing.spans if span[0] in parted]
    writers = (ink.findtext("annotation[@type='writer']", "").strip() for ink in root.iter("ink"))
    return Sketch(strokes, writer=next(writers, "") or None, objects=walk.objects)


class _Walk:
    def __init__(self, root: Element, path: Path) -> None:
        self.traces: list[Trace] = []
        self.objects: list[Labelled] = []
        self._path = path
        self._definitions = Definitions(root)
        self._numbers = {element: n for tag in DRAWN for n, element in enumerate(root.iter(tag), 1)}
        self._members: dict[Element, list[Span]] = {}
        self._children: dict[Element, list[Element]] = {}  # of what has been viewed
        self._budget = MAX_MEMBERS

    def visit(self, ink: Element, context: Context) -> None:
        """Views are followed last, as they may come before their traces. They draw what is only defined."""
        self._draw(ink, context)
        self._gather(ink, 0)

    def _draw(self, element: Element, context: Context) -> None:
        with self._blaming(element):
            context = self._definitions.applied(element, context)
            if element.tag == "trace" and element not in self._members:
                self._members[element] = self._trace(element, context)
        for child in element:
            if child.tag in DRAWN:
                self._draw(child, context)
            elif child.tag in ("context", *PARTS):
                with self._blaming(child):
                    context = self._definitions.applied(child, context)

    def _trace(self, element: Element, context: Context) -> list[Span]:
        if element.get("type") == "penUp":  # the pen's path through the air
            return []
        columns = decode(element.text or "", list(context.channels))
        if not (count := len(columns["X"])):
            return []
        if element.get("continuation") in ("middle", "end") and (reference := element.get("priorRef")):
            for index, _, _ in self._members.get(self._definitions.find(reference, "trace"), ()):
                if (prior := self.traces[index]).context == context:
                    for name, values in columns.items():
                        prior.columns[name] += values
                    return [(index, len(prior.columns["X"]) - count, len(prior.columns["X"]) - 1)]
        if len(self.traces) == MAX_STROKES:
            raise ValueError(f"a sketch holds up to {MAX_STROKES:,} strokes")
        self.traces.append(Trace(self._numbers[element], columns, context, number(element.get("timeOffset", "0"))))
        return [(len(self.traces) - 1, 0, count - 1)]

    def _gather(self, element: Element, depth: int) -> list[Span]:
        """The ink of a trace, group or view. Of labelled groups within one another, the innermost count."""
        if element in self._members:
            return self._members[element]
        with self._blaming(element):
            before = len(self.objects)
            found = [span for child in element if child.tag in DRAWN for span in self._within(child, [], [], depth + 1)]
            if reference := element.get("traceDataRef"):
                target = self._definitions.find(reference, *DRAWN)
                if target not in self._children and target not in self._members:
                    self._draw(target, Context())
                self._children_of(target)
                found += self._within(target, _place(element, "from"), _place(element, "to"), depth + 1)
        self._members[element] = spans = _merged(found)
        thing = _labelled(element, spans) if spans and len(self.objects) == before else None
        if thing and (element.tag != "ink" or thing.label in LABELS):
            self.objects.append(thing)
        return spans

    def _within(self, element: Element, start: list[int], end: list[int], depth: int) -> list[Span]:
        """A view's `from` and `to` count from 1: among a group's children, and so on down to a trace's points."""
        if depth > MAX_CHAIN:
            raise ValueError(f"views run in a circle, or more than {MAX_CHAIN} deep")
        first, last = max(start[0] - 1, 0) if start else 0, end[0] if end else 0
        if (start or end) and (children := self._children_of(element)):
            chosen, found = children[first : last or None], []
            for child in chosen:
                found += self._within(
                    child, start[1:] * (child is chosen[0]), end[1:] * (child is chosen[-1]), depth + 1
                )
            return found
        found = self._gather(element, depth)
        self._budget -= len(found) or 1
        if self._budget < 0:
            raise ValueError(f"the groups may have up to {MAX_MEMBERS:,} members in all")
        if len(found) != 1:
            return found
        stroke, low, high = found[0]
        points = range(low, high + 1)[first : last or None]
        if not points:
            raise ValueError(f"`from` and `to` choose none of a trace's {high + 1 - low} points")
        return [(stroke, points[0], points[-1])]

    def _children_of(self, element: Element) -> list[Element]:
        if element not in self._children:
            self._children[element] = [child for child in element if child.tag in DRAWN]
        return self._children[element]

    def _blaming(self, element: Element) -> AbstractContextManager[None]:
        return blaming(self._path, f"{element.tag} {self._numbers.get(element, '')}".strip())


def _place(view: Element, end: str) -> list[int]:
    return [int(number(step)) for step in (view.get(end) or "").split(":", MAX_CHAIN) if step]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for stroke, first, last in sorted(set(spans)):
        if merged and merged[-1][0] == stroke and first <= merged[-1][2] + 1:
            merged[-1] = stroke, merged[-1][1], max(merged[-1][2], last)
        else:
            merged.append((stroke, first, last))
    return merged


def _labelled(group: Element, spans: list[Span]) -> Labelled | None:
    notes = {note.tag: note.text for note in group.iterfind("annotationXML/*")}
    notes |= {note.get("type", "truth").lower(): note.text for note in group.iterfind("annotation")}
    kind, truth = (notes.get("type") or "").strip(), (notes.get("truth") or notes.get("label") or "").strip()
    if not (name := truth or kind):
        return None
    label = "text" if kind.lower() in WRITING else name.lower() if name.lower() in LABELS else name
    return Labelled(sorted({stroke for stroke, _, _ in spans}), label, name, spans=spans)
