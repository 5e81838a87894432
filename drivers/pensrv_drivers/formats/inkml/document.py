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
    return Sketch(strokes, objects=walk.objects)


class _Walk:
    def __init__(self, root: Element, path: Path) -> None:
        self.traces: list[Trace] = []
        self.objects: list[Labelled] = []
        self._path = path
        self._definitions = Definitions(root)
        self._numbers = {element: n for tag in DRAWN for n, element in enumerate(root.iter(tag), 1)}
        self._members: dict[Element, list[int]] = {}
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

    def _trace(self, element: Element, context: Context) -> list[int]:
        if element.get("type") == "penUp":  # the pen's path through the air
            return []
        columns = decode(element.text or "", list(context.channels))
        if not columns["X"]:
            return []
        if element.get("continuation") in ("middle", "end") and (reference := element.get("priorRef")):
            for index in self._members.get(self._definitions.find(reference, "trace"), ()):
                if (prior := self.traces[index]).context == context:
                    for name, values in columns.items():
                        prior.columns[name] += values
                    return [index]
        if len(self.traces) == MAX_STROKES:
            raise ValueError(f"a sketch holds up to {MAX_STROKES:,} strokes")
        self.traces.append(Trace(self._numbers[element], columns, context, number(element.get("timeOffset", "0"))))
        return [len(self.traces) - 1]

    def _gather(self, element: Element, depth: int) -> list[int]:
        """The strokes of a trace, group or view. Of labelled groups within one another, the innermost count."""
        if element in self._members:
            return self._members[element]
        with self._blaming(element):
            if depth > MAX_CHAIN:
                raise ValueError(f"views run in a circle, or more than {MAX_CHAIN} deep")
            parts = [child for child in element if child.tag in DRAWN]
            if reference := element.get("traceDataRef"):
                parts += self._viewed(element, reference)
            before, members = len(self.objects), set()
            for part in parts:
                members.update(found := self._gather(part, depth + 1))
                self._budget -= len(found) or 1
                if self._budget < 0:
                    raise ValueError(f"the groups may have up to {MAX_MEMBERS:,} members in all")
        self._members[element] = strokes = sorted(members)
        thing = _labelled(element, strokes) if strokes and len(self.objects) == before else None
        if thing and (element.tag != "ink" or thing.label in LABELS):
            self.objects.append(thing)
        return strokes

    def _viewed(self, view: Element, reference: str) -> list[Element]:
        """`from` and `to` choose among a group's children, counting from 1. No child is cut."""
        target = self._definitions.find(reference, *DRAWN)
        if target not in self._children:
            self._children[target] = [child for child in target if child.tag in DRAWN]
            if target not in self._members:
                self._draw(target, Context())
        children = self._children[target]
        if not children or not (view.get("from") or view.get("to")):
            return [target]
        first, last = (int(number((view.get(end) or "0").partition(":")[0])) for end in ("from", "to"))
        return children[max(first - 1, 0) : last or None]

    def _blaming(self, element: Element) -> AbstractContextManager[None]:
        return blaming(self._path, f"{element.tag} {self._numbers.get(element, '')}".strip())


def _labelled(group: Element, strokes: list[int]) -> Labelled | None:
    notes = {note.tag: note.text for note in group.iterfind("annotationXML/*")}
    notes |= {note.get("type", "truth").lower(): note.text for note in group.iterfind("annotation")}
    kind, truth = (notes.get("type") or "").strip(), (notes.get("truth") or notes.get("label") or "").strip()
    if not (name := truth or kind):
        return None
    label = "text" if kind.lower() in WRITING else name.lower() if name.lower() in LABELS else name
    return Labelled(strokes, label, name)
