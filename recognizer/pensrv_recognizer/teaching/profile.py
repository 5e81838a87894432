"""A person's examples."""

import reprlib
from collections.abc import KeysView

from msgspec import Struct

from pensrv_protocol.errors import Refused
from pensrv_protocol.ink import Stroke

from .templates import Stock, Template

MOST_EXAMPLES = 2000  # in a profile
MOST_EXAMPLE_STROKES = 24
MOST_EXAMPLE_POINTS = 20_000
LONGEST_LABEL = 64


class Example(Struct, omit_defaults=True):
    """Ink that means `label`. It is `corrected` if it comes from correcting a shape, and not from teaching one."""

    id: str
    label: str
    strokes: list[Stroke]
    corrected: bool = False


def check_label(label: str) -> None:
    """Raise `Refused` unless this can be taught."""
    if not (0 < len(label) <= LONGEST_LABEL and label.isprintable() and label.strip()):
        shown = reprlib.repr(label)
        raise Refused("bad_message", f"a label is 1 to {LONGEST_LABEL} printable characters, and {shown} is not")


def check_example(example: Example) -> None:
    """Raise `Refused` unless a profile with room would take this."""
    check_label(example.label)
    if not example.strokes:
        raise Refused("bad_message", "an example needs a stroke")
    if len(example.strokes) > MOST_EXAMPLE_STROKES:
        raise Refused("limit", f"an example has at most {MOST_EXAMPLE_STROKES} strokes")
    if sum(len(stroke.x) for stroke in example.strokes) > MOST_EXAMPLE_POINTS:
        raise Refused("limit", f"an example has at most {MOST_EXAMPLE_POINTS:,} points")


class Profile:
    """Examples by id. It may serve many boards: each sees a change when its `adapt` is next called."""

    def __init__(self) -> None:
        self.examples: dict[str, Example] = {}
        self._templates: dict[str, Template] = {}
        self._stock: Stock | None = None

    @property
    def labels(self) -> KeysView[str]:
        """Those of its examples, built in or not."""
        return dict.fromkeys(example.label for example in self.examples.values()).keys()

    @property
    def stock(self) -> Stock | None:
        """Its examples as they are now, ready for matching. It is the same object until they change."""
        if self._templates and not self._stock:
            self._stock = Stock([self._templates[id] for id in sorted(self._templates)])
        return self._stock

    def add(self, example: Example) -> None:
        """Add an example, or replace the one with its id."""
        check_example(example)
        if len(self.examples) >= MOST_EXAMPLES and example.id not in self.examples:
            raise Refused("limit", f"a profile has at most {MOST_EXAMPLES:,} examples")
        self._templates[example.id] = Template(example.label, example.strokes, example.corrected)
        self.examples[example.id], self._stock = example, None

    def remove(self, id: str) -> None:
        """Raises `KeyError` if there is no such example."""
        del self.examples[id], self._templates[id]
        self._stock = None
