"""Shapes or symbols by id, and which of them have changed."""

from pensrv_protocol.results import Shape


class Ledger:
    def __init__(self) -> None:
        self.by_id: dict[str, Shape] = {}
        self._before: dict[str, Shape | None] = {}  # each that has changed, as it was last reported

    def _note(self, id: str, shape: Shape | None) -> None:
        if self._before.setdefault(id, self.by_id.pop(id, None)) == shape:
            del self._before[id]
        if shape:
            self.by_id[id] = shape

    def changes(self) -> tuple[list[Shape], list[str]]:
        ids, self._before = sorted(self._before), {}
        return [self.by_id[id] for id in ids if id in self.by_id], [id for id in ids if id not in self.by_id]
