"""Why a request was turned down."""

from typing import Literal

Code = Literal[
    "bad_message",
    "unauthorized",
    "too_large",
    "limit",
    "gap",
    "conflict",
    "not_found",
    "timeout",
    "storage",
    "internal",
]


class Refused(ValueError):
    """A request that changed no finished ink. It travels as an `error` message."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code: Code = code

    def __reduce__(self) -> tuple[type[Refused], tuple[Code, str]]:
        # Worker processes hand their exceptions back by pickling them.
        return Refused, (self.code, str(self))
