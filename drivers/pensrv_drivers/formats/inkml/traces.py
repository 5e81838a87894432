"""The text of a trace: points between commas, whose values may be first or second differences."""

import re
from collections.abc import Sequence

from pensrv_drivers.formats.strokes import check_count

SPACED_MINUS = re.compile(r"-\s+")  # the standard allows a space there
TOKEN = re.compile(r"""([!'"]\s*)?(?:([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(-?#[0-9A-Fa-f]+)|([TF*?]))|(\S+)""")
ORDERS = {"!": 0, "'": 1, '"': 2}
SPARE_VALUES = 2  # data sets often add time and pressure without declaring them
LONGEST_POINT = 10_000  # characters; its tokens take about 100 times the memory of its text
WANTED = ("X", "Y", "T", "F")

Columns = dict[str, list[float | None]]


class _Channel:
    """A prefix holds for its channel until the next one, and `*` repeats the last value, speed or acceleration."""

    def __init__(self) -> None:
        self.order = 0
        self.value: float | None = None
        self.speed = self.acceleration = 0.0

    def read(self, prefix: str, decimal: str, hexadecimal: str, sign: str) -> float | None:
        if prefix:
            self.order = ORDERS[prefix[0]]
        if sign == "?" or (sign == "*" and self.value is None):
            return None
        if sign == "*":
            given = (self.value or 0.0, self.speed, self.acceleration)[self.order]
        else:
            given = float(decimal or (int(hexadecimal.replace("#", ""), 16) if hexadecimal else sign == "T"))
        if self.value is None:
            if self.order:
                raise ValueError("a difference needs a value before it")
            self.value = given
            return given
        speed = (given - self.value, given, self.speed + given)[self.order]
        self.value = self.value + speed if self.order else given
        self.speed, self.acceleration = speed, speed - self.speed
        return self.value


def decode(text: str, names: Sequence[str]) -> Columns:
    """The values of X, Y, T and F, in the file's units. Points whose place is unknown are left out."""
    check_count(text.rstrip().rstrip(",").count(",") + 1)
    channels = {name: (names.index(name), _Channel()) for name in WANTED if name in names}
    if "X" not in channels or "Y" not in channels:
        raise ValueError("its format lacks the channel X or Y")
    fewest, most = max(channels["X"][0], channels["Y"][0]) + 1, len(names) + SPARE_VALUES
    columns: Columns = {name: [] for name in channels}
    for number, point in enumerate(map(str.strip, text.split(",")), 1):
        if len(point) > LONGEST_POINT:
            raise ValueError(f"point {number} is over {LONGEST_POINT:,} characters; expected commas between points")
        tokens = TOKEN.findall(SPACED_MINUS.sub("-", point))
        if bad := next((token[4] for token in tokens if token[4]), None):
            raise ValueError(f"point {number} has {bad!r:.40}, which is not a number")
        if len(tokens) < fewest and all(token[3] == "?" for token in tokens):
            continue
        if not fewest <= len(tokens) <= most:
            expected = f"expected {' '.join(names):.80}, with commas only between points"
            raise ValueError(f"point {number} is {point!r:.40}; {expected}")
        most = max(len(names), len(tokens)) if number == 1 else most
        # An intermittent channel that is left off keeps its value.
        values = {name: c.read(*tokens[at][:4]) if at < len(tokens) else c.value for name, (at, c) in channels.items()}
        if values["X"] is not None and values["Y"] is not None:
            for name, value in values.items():
                columns[name].append(value)
    return columns
