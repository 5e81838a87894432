"""Which contacts of a circuit's part are which of its terminals, in the order that SPICE wants."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pensrv.exports.bearings import TINY, Form, Points, View, diagonal, length, middle, unit
from pensrv.exports.wiring import Contact, Part


class Terminals(NamedTuple):
    pins: list[list[Contact]]
    p_type: bool = False


def sides(part: Part, centre: complex | None = None) -> tuple[complex, list[Contact], list[Contact]]:
    """The axis of a part with two ends, pointing up or left, and the contacts at its front and at its back."""
    centre = part.form.centre if centre is None else centre
    leads = [contact.lead - centre for contact in part.contacts] or [-1j]
    first = max(leads, key=abs)
    facing = [lead for lead in leads if (lead / unit(first)).real < 0]
    way = unit(first - min(facing, key=lambda lead: (lead / unit(first)).real, default=0))
    way = way if way.real + 1.1 * way.imag < 0 else -way
    ahead = [contact for contact in part.contacts if ((contact.lead - centre) / way).real > 0]
    return way, ahead, [contact for contact in part.contacts if contact not in ahead]


def _two(forward: Callable[[Part, complex], float], ringed: bool = False) -> Callable[[Part], Terminals]:
    """`forward` is negative if the first terminal is at the back."""

    def terminals(part: Part) -> Terminals:
        way, front, back = sides(part, middle(part.form.runs[0]) if ringed and _ringed(part) else None)
        return Terminals([front, back] if forward(part, way) >= 0 else [back, front])

    return terminals


def _ringed(part: Part) -> bool:
    """Whether the longest run is a whole ring, and not half of one."""
    ring = part.form.runs[0]
    return bool(abs(ring[0] - ring[-1]) < 0.25 * length(ring))


def _anode(part: Part, way: complex) -> float:
    return -part.form.facing(way).pointing


def _tail(part: Part, way: complex) -> float:
    """The current leaves at the head of the arrow in the ring, where there is more ink off the shaft."""
    view = part.form.facing(way)
    inside = view.only(abs(view.at) < 0.75 * np.quantile(abs(view.at), 0.7))
    if not len(inside.at):
        return 0
    return -inside._replace(at=inside.at - 1j * np.median(inside.at.imag)).pointing


def _long_plate(part: Part, way: complex) -> float:
    """The plates are the runs that cross the axis, which a sign beside them does not."""
    runs = [(run - middle(part.form.runs[0])) / way for run in part.form.runs]
    plates = [run for run in runs if np.ptp(run.imag) > max(np.ptp(run.real), abs(run.imag.mean()))] or runs
    first, last = (pick(plates, key=lambda run: run.real.mean()) for pick in (max, min))
    return float(np.ptp(first.imag) - np.ptp(last.imag))


def _plus(part: Part, way: complex) -> float:
    """The signs may have been read as text. A plus has ink both ways, and a minus has not."""
    ring, *rest = part.form.runs
    signs = [run for run in rest if length(run) < 0.5 * length(ring)]
    signs += [run for id in part.wiring.captions[part.id] for run in part.wiring.runs(id)]
    centre = middle(ring) if _ringed(part) else part.form.centre
    front, back = ([run for run in signs if ((run.mean() - centre) / side).real > 0] for side in (way, -way))
    return _breadth(front) - _breadth(back)


def _breadth(runs: list[Points]) -> float:
    """The variance of ink across its main direction."""
    if not runs:
        return 0
    offsets = (ink := np.concatenate(runs)) - ink.mean()
    return float((abs(offsets) ** 2).mean() - abs((offsets**2).mean()))


def _barred(part: Part, way: complex) -> tuple[float, View]:
    """How much a transistor looks as if its base lay this way, and its ink with the middle of its bar at 0."""
    view = part.form.facing(way)
    across = view.only(view.across)
    if not len(across.at):
        return -9, view
    bands = abs(across.at.real[:, None] - across.at.real) < 0.06
    bar = across.at[bands[(bands @ abs(across.steps)).argmax()]]
    view = part.form.facing(way, view.origin + complex(bar.real.mean(), middle(bar).imag) * view.scale)
    legs = view.only(abs(view.at.real) > 0.06)
    behind = -(np.sign(legs.at.real) * abs(legs.at.imag * legs.steps)).sum()
    one, base, other = _three(part, view)
    centred = max((0.4 - 2 * abs(view.place(contact.at).imag) for contact in base), default=0)
    wired = 0.3 * (bool(one) + bool(other)) + centred
    return float(np.ptp(bar.imag) - 12 * part.form.facing(way).lopsided + 4 * behind + wired), view


def _three(part: Part, view: View) -> list[list[Contact]]:
    """The contacts of one leg, the base, and the other leg."""
    pins: list[list[Contact]] = [[], [], []]
    for contact in part.contacts:
        at = view.place(contact.lead)
        pins[1 if at.real > 0.5 * abs(at.imag) or abs(at) < 0.15 else 0 if at.imag < 0 else 2].append(contact)
    return pins


def _without_envelope(part: Part) -> Form:
    """Textbooks put a transistor in a circle, which tells nothing of its direction and would pass for a bar."""
    ring, *rest = sorted(part.wiring.runs(part.id), key=length, reverse=True)
    radii = abs(part.form.runs[0] - middle(ring))
    enclosed = rest and _ringed(part) and radii.std() < 0.15 * radii.mean() and diagonal(ring) > 0.7 * part.form.size
    return Form(rest) if enclosed else part.form


def _transistor(part: Part) -> View:
    part.form = _without_envelope(part)
    found = ((*_barred(part, way), bias) for way, bias in part.ways.items())
    return max(found, key=lambda each: each[0] + 3 * each[2])[1]


def _barbs(leg: View) -> tuple[float, float]:
    """How much more ink a leg has than its reach needs, and how much that points away from the bar."""
    if len(leg.at) < 2:
        return 0, 0
    # The leg is the line that has the most ink along it.
    ways = leg.steps / (abs(leg.steps) + TINY) * np.where(leg.steps.real > 0, -1, 1)
    seen = (leg.at - leg.at[:, None]) * ways[:, None].conj()
    best = (abs(seen.imag) < 0.02).sum(1).argmax()
    excess = abs(leg.steps).sum() - diagonal(leg.at)
    return float(excess), leg._replace(at=seen[best], steps=leg.steps * ways[best].conj()).pointing


def _bipolar(part: Part) -> Terminals:
    view = _transistor(part)
    one, other = (_barbs(view.only((view.at.real < -0.04) & (view.at.imag * sign > 0))) for sign in (-1, 1))
    return Terminals(_three(part, view)[:: 1 if other > one else -1], max(one, other)[1] < -0.02)


def _field_effect(part: Part) -> Terminals:
    """The drain is the upper or the left leg. An arrow that leaves the bar marks a p-channel."""
    view = _transistor(part)
    first, gate = -1j * view.scale, view.only(view.at.real > 0.03)
    leaving = len(gate.at) and gate._replace(at=gate.at - 1j * np.median(gate.at.imag)).pointing > 0.03
    return Terminals(_three(part, view)[:: 1 if first.real + first.imag < 0 else -1], bool(leaving))


either_way = _two(lambda part, way: 0)
READERS = {
    "diode": _two(_anode),
    "battery": _two(_long_plate),
    "voltage_source": _two(_plus, ringed=True),
    "current_source": _two(_tail),
    "bjt": _bipolar,
    "jfet": _field_effect,
}


def terminals(part: Part) -> Terminals:
    return READERS.get(part.label, either_way)(part)
