"""Switching a board's domain on, over and off."""

from collections.abc import Iterable, Iterator

from ..boards.marks import Mark
from ..model import Model
from .diagram import Diagram
from .domain import Domain
from .evidence import Evidence
from .published import Published


class Layer:
    """The symbols that lie over a board's shapes. It is made when the first domain is chosen."""

    def __init__(self, model: Model) -> None:
        self.published = Published()
        self.diagram: Diagram | None = None
        self.domain: Domain | None = None  # `settle` makes it the diagram's
        self._evidence = Evidence(model)

    def settle(self, marks: Iterable[Mark]) -> Iterator[None]:
        """`marks` are all of the board's, and its shapes are settled."""
        if self.domain is not (self.diagram.domain if self.diagram else None):
            old, self.diagram = self.diagram, None
            for mark in marks if old else ():
                assert old
                old.remove(mark)
                yield
            if self.domain:
                self.published.use(self.domain.vocabulary)
                self.diagram = Diagram(self.domain, self._evidence, self.published)
                for mark in marks:
                    self.diagram.add(mark)
                    yield
        if self.diagram:
            yield from self.diagram.settle()
        yield from self.published.publish()
