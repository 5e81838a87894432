"""Connected sets of strokes, kept small so that no edit has to read many."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from .marks import Mark, by_order

Cluster = tuple[Mark, ...]  # in drawing order
# The strokes that are tied to one more strongly than a level. The set is for noting ties that need no second look.
Ties = Callable[[Mark, float, set[object]], Iterable[Mark]]


class Clusters:
    """A stroke's cluster is all that its ties reach, at the first level where that is no more than `most` strokes."""

    def __init__(self, ties: Ties, levels: Sequence[float], most: int) -> None:
        self._ties, self._levels, self._most = ties, levels, most
        self._of: dict[Mark, Cluster] = {}  # a stroke that is alone is left out

    def refresh(self, touched: Iterable[Mark]) -> Iterator[tuple[Cluster, float]]:
        """Every cluster that may have changed, with its level; an empty one for each stroke that has left.

        `touched` holds both ends of each changed tie.
        """
        pending = list(touched)
        done: set[Mark] = set()
        crowded: dict[float, set[Mark]] = {}  # by level, the strokes that are known to reach too many
        while pending:
            mark = pending.pop()
            if mark in done:
                continue
            cluster, level = self._find(mark, crowded) if mark.row >= 0 else ((mark,), 0.0)
            done.update(cluster)
            for member in cluster:
                for other in self._of.get(member, ()):
                    self._of.pop(other, None)
                    pending.append(other)
            if len(cluster) > 1:
                self._of.update(dict.fromkeys(cluster, cluster))
            yield cluster if mark.row >= 0 else (), level

    def _find(self, mark: Mark, crowded: dict[float, set[Mark]]) -> tuple[Cluster, float]:
        for level in self._levels:
            found, queue, known = {mark}, [mark], crowded.get(level, ())
            seen: set[object] = set()
            while queue and len(found) <= self._most and queue[-1] not in known:
                for other in self._ties(queue.pop(), level, seen):
                    if other not in found:
                        found.add(other)
                        queue.append(other)
            if not queue and len(found) <= self._most:
                return tuple(sorted(found, key=by_order)), level
            crowded.setdefault(level, set()).update(found)
        return (mark,), float("inf")
