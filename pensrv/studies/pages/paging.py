"""Long lists, a page at a time."""

import math
from collections.abc import Sequence

from pensrv.studies.pages.visit import Visit


class Paged[T]:
    def __init__(self, visit: Visit, items: Sequence[T], size: int) -> None:
        asked = visit.query("page")[:6]
        self.total = len(items)
        self.pages = max(1, math.ceil(len(items) / size))
        self.number = min(max(1, int(asked) if asked.isdecimal() else 1), self.pages)
        self.rows = items[(self.number - 1) * size :][:size]
        self._url = visit.request.url

    def link(self, step: int) -> str:
        return "?" + self._url.include_query_params(page=self.number + step).query
