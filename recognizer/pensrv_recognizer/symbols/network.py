"""Keeping what each symbol joins right as symbols come and go. It depends only on those that are present."""

from collections.abc import Iterator
from itertools import islice

from ..boards.index import FAR, Index
from ..kernels.contacts.touch import nearest
from .joining import chosen
from .pieces import Piece, Probe, Role

CROWD = 40  # a probe looks at no more pieces than this: the earliest. A later one in such a heap joins nothing.
MOST_JOINS = 6  # of one probe, which keeps updates small where ink is drawn over and over
CHAIN = 6  # arrows that are followed, one into the next


class Network:
    def __init__(self) -> None:
        self._pieces: Index[Piece] = Index()  # keyed so that the earliest come first
        self._probes: Index[Probe] = Index()  # keyed by the last place in drawing order that each has room for
        self._stale: dict[Probe, None] = {}

    def add(self, piece: Piece) -> None:
        if piece.role < Role.TEXT:
            piece.row = self._pieces.add(piece, piece.field, -piece.key)
            self._disturb(piece)
        for probe in piece.probes:
            probe.row = self._probes.add(probe, probe.box, FAR - 1)
            self._stale[probe] = None

    def remove(self, piece: Piece) -> None:
        for probe in piece.probes:
            self._probes.remove(probe.row)
            probe.row = -1
            self._stale[probe] = None
        if piece.row >= 0:
            self._pieces.remove(piece.row)
            self._disturb(piece)
            self._stale.update(piece.joined)

    def _disturb(self, piece: Piece) -> None:
        """Note the probes that may see a piece come or go. A long wire's box holds many that are far from it."""
        for probe in self._probes.find(piece.field, above=piece.key - 1):
            probe.seen += 1
            at = probe.box[0]
            if not probe.way or probe.seen >= CROWD or abs(nearest(at, piece.ink) - at) < piece.reach:
                self._stale[probe] = None

    def settle(self, changed: dict[Piece, None]) -> Iterator[None]:
        """Add to `changed` each piece whose links may have changed."""
        stale, self._stale = self._stale, {}
        arrows = set()
        for probe in stale:
            before, probe.joins = probe.joins, self._choose(probe) if probe.row >= 0 else {}
            if before != probe.joins:
                for other in before:
                    del other.joined[probe]
                for other in probe.joins:
                    other.joined[probe] = None
                changed[probe.piece] = None
                if probe.piece.role is not Role.TEXT:
                    changed.update(dict.fromkeys(before | probe.joins))
                if probe.piece.role is Role.ARROW:
                    arrows.add(probe.piece)
            yield
        for _ in range(CHAIN if arrows else 0):
            arrows = {probe.piece for each in arrows for probe in each.joined if probe.piece.role is Role.ARROW}
            changed.update(dict.fromkeys(arrows))

    def _choose(self, probe: Probe) -> dict[Piece, complex]:
        near, piece = self._pieces.find(probe.box, most=CROWD), probe.piece
        probe.seen, last = len(near), near[-1].key if len(near) == CROWD else FAR - 1
        self._probes.rekey(probe.row, last)
        if piece in near:
            near.remove(piece)
        joins = chosen(probe, near) if near and piece.key <= last else {}
        return joins if len(joins) <= MOST_JOINS else dict(islice(joins.items(), MOST_JOINS))


def contacts(piece: Piece) -> list[tuple[Piece, complex]]:
    """What a piece joins and what joins it, each with the place."""
    found = [contact for probe in piece.probes for contact in probe.joins.items()]
    return found + [(probe.piece, probe.joins[piece]) for probe in piece.joined if probe.piece.role is not Role.TEXT]


def destination(arrow: Piece, end: int) -> Piece | None:
    """What an arrow's tail (0) or tip (1) joins. One that runs into an arrow, or branches from one, shares its end."""
    first = target = next(iter(arrow.probes[end].joins), None)
    for _ in range(CHAIN):
        if not target or target.role is not Role.ARROW:
            return target or first
        target = next(iter(target.probes[end].joins), None)
    return first
