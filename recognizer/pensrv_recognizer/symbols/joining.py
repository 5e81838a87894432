"""What a probe joins, of the pieces near it. The rules are geometric, and the same in every domain."""

from ..kernels.contacts.touch import approach, meeting, nearest
from .pieces import Piece, Probe, Role

Joins = dict[Piece, complex]
PART, WIRE, ARROW, DOT, TEXT = Role.PART, Role.WIRE, Role.ARROW, Role.DOT, Role.TEXT

SIDEWAYS = {PART: (2.0, 0.0), WIRE: (1.4, 3.5), DOT: (1.4, 0.0)}  # wires may run close beside each other
SLACK = 0.05  # units: a wire's end also joins what is so little further than the nearest
LURE = 0.6  # a part counts as this much of its distance, as it is what wires are drawn to


def chosen(probe: Probe, near: list[Piece]) -> Joins:
    role = probe.piece.role
    if role is WIRE:
        return _of_wire(probe, near)
    if role is TEXT:
        return _of_text(probe, near)
    if role is PART:
        return _of_tip(probe, near) if probe.way else _of_body(probe.piece, near)
    return _of_arrow(probe, near) if role is ARROW else _of_dot(probe.piece, near)


def _of_wire(end: Probe, near: list[Piece]) -> Joins:
    """Only ends join, so wires that cross or hop stay apart. Several wires may meet at one end."""
    found, best, best_part = [], 1e30, 1e30
    for other in near:
        if other.role is not ARROW:
            gap, at = approach(end.box[0], end.way, other.ink, *SIDEWAYS[other.role])
            if gap < other.reach:
                if other.role is PART:
                    best_part = min(gap, best_part)
                    gap *= LURE
                found.append((other, gap, at))
                best = min(gap + SLACK * other.unit if other.role is DOT else gap, best)  # a dot hides no wire
    limit = best + SLACK * end.piece.unit
    # A wire beyond the part, as across a capacitor, is not met.
    return {other: at for other, gap, at in found if gap <= (limit if other.role is PART else min(limit, best_part))}


def _of_tip(tip: Probe, near: list[Piece]) -> Joins:
    """A lead that was drawn with its part. It must come closer than a wire, as not every tip is a lead."""
    best, joins = 0.1 * min(tip.piece.size, 1.5 * tip.piece.unit), {}
    for other in near:
        if other.role is not ARROW:
            gap, at = approach(tip.box[0], tip.way, other.ink, 1.4, 0.0)
            if gap < min(best, other.reach):
                best, joins = gap, {other: at}
    return joins


def _of_body(part: Piece, near: list[Piece]) -> Joins:
    """Parts that touch. One that is small beside the other is an attachment, and may sit further off."""
    joins = {}
    for other in near:
        if other.role is PART and (other.size, other.key) > (part.size, part.key):
            gap, at = meeting(part.ink, other.ink)
            if gap < min((0.13 if part.size < 0.4 * other.size else 0.03) * other.size, other.reach):
                joins[other] = at
    return joins


def _of_dot(dot: Piece, near: list[Piece]) -> Joins:
    centre = (dot.box[0] + dot.box[1]) / 2
    met = {other: nearest(centre, other.ink) for other in near if other.role is WIRE}
    return {other: at for other, at in met.items() if abs(at - centre) < 0.35 * dot.size + 0.05 * dot.unit}


def _of_arrow(end: Probe, near: list[Piece]) -> Joins:
    """Two arrows that share a part's port do not join each other."""
    best, joins = 1e30, {}
    for other in near:
        gap, at = approach(end.box[0], end.way, other.ink, 1.4, 0.0)
        cost = gap
        if other.role is not PART:
            apart = min([abs(theirs.box[0] - end.box[0]) for theirs in other.probes])
            cost += 0.08 * other.unit + max(0.15 * other.unit - apart, 0.0)
        if gap < other.reach and cost < best:
            best, joins = cost, {other: at}
    return joins


def _of_text(probe: Probe, near: list[Piece]) -> Joins:
    """The nearest thing. A part counts as much nearer from within its box, and so wins unless a line runs by."""
    text, centre = probe.piece, (probe.box[0] + probe.box[1]) / 2
    best, joins = 1e30, {}
    for other in near:
        if other.role is not DOT:
            gap, (low, high) = abs(nearest(centre, other.ink) - centre), other.box
            if other.role is PART and low.real < centre.real < high.real and low.imag < centre.imag < high.imag:
                gap = min(gap, 0.03 * other.size, other.reach)
            if gap < min(best, other.reach + 0.25 * text.unit):
                best, joins = gap, {other: centre}
    return joins
