"""Contexts: what a trace's numbers mean, where they lie on the canvas, and which brush drew them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from xml.etree.ElementTree import Element

from pensrv_drivers.formats.strokes import PIXELS, number

MAX_CHANNELS = 100
MAX_CHAIN = 100
PARTS = ("inkSource", "traceFormat", "canvas", "canvasTransform", "brush")  # a later one overrules an earlier

Attributes = Mapping[str, str]
Matrix = tuple[list[float], list[float]]


@dataclass(frozen=True)
class Context:
    channels: Mapping[str, Attributes] = field(default_factory=lambda: {"X": {}, "Y": {}})
    resolutions: Mapping[str, Attributes] = field(default_factory=dict)  # by channel
    canvas: Mapping[str, Attributes] = field(default_factory=dict)  # its channels
    matrix: Matrix | None = None  # the rows that give the canvas's X and Y
    brush: Mapping[str, Any] = field(default_factory=dict)


class Definitions:
    """Follows references. Each element is read once, however many refer to it."""

    def __init__(self, root: Element) -> None:
        self._ids = {(each.tag, each.get("id")): each for each in root.iter() if "id" in each.attrib}
        self._settings: dict[Element, dict[str, Any]] = {}
        self._depth = 0

    def find(self, reference: str, *tags: str) -> Element:
        for tag in tags:
            if (found := self._ids.get((tag, reference.removeprefix("#")))) is not None:
                return found
        raise ValueError(f"there is no {tags[0]} {reference!r:.60} in this file")

    def applied(self, element: Element, context: Context) -> Context:
        """The context as a trace, a group, a context or one of its parts changes it."""
        settings = self._read(element)
        return replace(context, **settings) if settings else context

    def _read(self, element: Element) -> dict[str, Any]:
        if element not in self._settings:
            self._depth += 1
            if self._depth > MAX_CHAIN:
                raise ValueError(f"references run in a circle, or more than {MAX_CHAIN} deep")
            self._settings[element] = self._parse(element)
            self._depth -= 1
        return self._settings[element]

    def _referred(self, element: Element, tag: str) -> dict[str, Any]:
        reference = element.get(f"{tag}Ref")
        if not reference:
            return {}
        if reference.removeprefix("#").lower() == f"default{tag.lower()}":
            return self._read(Element(tag)) if tag != "context" else dict(vars(Context()))
        settings = self._read(self.find(reference, tag))
        # A context that is named starts from the default one, and not from the one that is current.
        return vars(Context()) | settings if tag == "context" else settings

    def _part(self, element: Element, tag: str) -> dict[str, Any]:
        child = element.find(tag)
        return self._referred(element, tag) if child is None else self._read(child)

    def _parse(self, element: Element) -> dict[str, Any]:
        match element.tag:
            case "traceFormat":
                return {"channels": _channels(element)}
            case "inkSource":
                found = element.iterfind(".//channelProperty[@name='resolution']")
                resolutions = {each.get("channel"): each.attrib for each in found}
                return self._part(element, "traceFormat") | {"resolutions": resolutions}
            case "canvas":
                return {"canvas": self._part(element, "traceFormat").get("channels", {})}
            case "canvasTransform":
                return {"matrix": None} | self._part(element, "mapping")
            case "mapping":
                return self._referred(element, "mapping") or {"matrix": _matrix(element)}
            case "brush":
                return {"brush": self._referred(element, "brush").get("brush", {}) | _brush(element)}
            case "context":
                parts = [self._referred(element, "context"), *(self._part(element, tag) for tag in PARTS)]
                return {name: value for part in parts for name, value in part.items()}
        return self._referred(element, "context") | self._referred(element, "brush")


def _channels(trace_format: Element) -> Mapping[str, Attributes]:
    channels = [*trace_format.iterfind("channel"), *trace_format.iterfind("*/channel")]
    named = {channel.get("name", "").upper(): channel.attrib for channel in channels}
    if len(channels) > MAX_CHANNELS or len(named) < len(channels):
        raise ValueError(f"a trace format may have up to {MAX_CHANNELS} channels, each with its own name")
    return named or Context().channels


def _matrix(mapping: Element) -> Matrix | None:
    if mapping.get("type", "unknown") in ("identity", "unknown"):
        return None
    if mapping.get("type") != "affine":
        raise ValueError(f"only affine canvas transforms are read, and this one is {mapping.get('type')!r:.40}")
    text = mapping.findtext("affine") or mapping.findtext("matrix") or ""  # the drafts called it a matrix
    rows = [list(map(number, row.split())) for row in text.split(",")[:2]]
    if len(rows) < 2 or not 2 <= len(rows[0]) == len(rows[1]) <= MAX_CHANNELS + 1:
        raise ValueError("an affine transform needs rows of equal length for X and Y, with commas between them")
    return rows[0], rows[1]


def _brush(brush: Element) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for each in brush.iterfind("brushProperty"):
        name, value, units = each.get("name"), each.get("value", ""), each.get("units")
        if name == "color" and (color := re.search("#[0-9a-fA-F]{6}", value)):
            found["color"] = color[0]
        elif name in ("width", "height") and units in PIXELS:
            found["width"] = max(found.get("width", 0), number(value) * PIXELS[units])
        elif name == "transparency":
            found["opacity"] = 1 - number(value) / 255
    return found
