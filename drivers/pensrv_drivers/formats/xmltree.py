"""XML from strangers, as a tree without namespaces: programs write InkML in the right one, a wrong one, or none."""

from pathlib import Path
from pyexpat import ErrorString
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from pensrv_drivers.files import BadFile

MAX_DEPTH = 100
MAX_ELEMENTS = 1_000_000


class _Builder(TreeBuilder):
    depth = count = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self.depth += 1
        self.count += 1
        if self.depth > MAX_DEPTH or self.count > MAX_ELEMENTS:
            raise ValueError(f"XML may have up to {MAX_ELEMENTS:,} elements, nested up to {MAX_DEPTH} deep")
        return super().start(_local(tag), {_local(name): value for name, value in attributes.items()})

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(_local(tag))


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def parse(data: bytes, path: Path) -> Element:
    """Raises `BadFile`, or `ValueError` past a limit."""
    parser = DefusedXMLParser(target=_Builder())
    parser.parser.specified_attributes = True  # a default from a DTD would be copied into every element
    try:
        parser.feed(data.lstrip())  # pasted text often has a blank line before its declaration
        root: Element = parser.close()
    except ParseError as error:
        line = error.position[0] + data[: len(data) - len(data.lstrip())].count(b"\n")
        raise BadFile(path, f"bad XML: {ErrorString(error.code)}", f"line {line}") from None
    except DefusedXmlException:
        raise BadFile(path, "XML entities are refused") from None
    except LookupError as error:
        raise BadFile(path, f"{error!s:.80}", "line 1") from None
    return root
