"""A part that is drawn on top of a wire is in series with it: the wire is cut there."""

from collections import defaultdict
from itertools import pairwise, product

import numpy as np

from pensrv.exports.bearings import Points, middle, unit
from pensrv.exports.terminals import sides
from pensrv.exports.wiring import Contact, Net, Nets, Part, Wiring

CENTRED = 0.15  # of a part's size: how near to its middle the wire runs
SLACK = 0.25  # of a part's size: stretches of wire that are so much further apart than the nearest still meet
MOST_WIRES, MOST_CUTS = 8, 12  # that are tried for one part, and that are made in one wire

Cut = tuple[int, int, Part]  # the points of the wire's cloud just before and after the part
Stretches = dict[Net, Points]


def splice(wiring: Wiring, parts: list[Part]) -> None:
    """`parts` have two ends. Call it before any nets are merged, as it makes them anew."""
    if not (cuts := _cuts(wiring, parts)):
        return
    stretches = {id: _stretches(id, wiring.cloud(id), cuts.get(id, [])) for id in wiring.wires}
    slack, wiring.nets = SLACK * min(part.form.size for found in cuts.values() for *_, part in found), Nets()
    for id, wire in wiring.wires.items():
        for other in wire.connects or ():
            if other in stretches:
                for pair in _meeting(stretches[id], stretches[other], slack):
                    wiring.nets.merge(pair)
    for part in wiring.parts.values():
        part.contacts = [_moved(each, stretches[each.other]) if each.other in cuts else each for each in part.contacts]
    for id, found in cuts.items():
        ink, nets = wiring.cloud(id), list(stretches[id])
        met = [wiring.cloud(other) for other in wiring.wires[id].connects or () if other in wiring.parts]
        # A whole loop in one stroke, unless its ends are at a part.
        if abs(ink[0] - ink[-1]) < slack and all(abs(cloud - ink[0]).min() > slack for cloud in met):
            wiring.nets.merge([nets[0], nets[-1]])
        for (*ends, part), pair in zip(found, pairwise(nets)):
            part.contacts = [each for each in part.contacts if each.other != id]
            part.contacts += [Contact(id, net, ink.item(end), ink.item(end)) for end, net in zip(ends, pair)]


def _cuts(wiring: Wiring, parts: list[Part]) -> dict[str, list[Cut]]:
    ids, cuts = list(wiring.wires), defaultdict[str, list[Cut]](list)
    clouds = list(map(wiring.cloud, ids))
    centres = np.array(list(map(middle, clouds)), complex)
    widths, heights = (np.array([np.ptp(axis(ink)) / 2 for ink in clouds]) for axis in (np.real, np.imag))
    for part in parts:
        offsets, margin = centres - part.form.centre, CENTRED * part.form.size
        near = np.flatnonzero((abs(offsets.real) < widths + margin) & (abs(offsets.imag) < heights + margin))
        for i in near[:MOST_WIRES]:
            # A wire only crosses a part that has others at both its ends.
            wired = all(any(each.other != ids[i] for each in side) for side in sides(part)[1:])
            if not wired and len(cuts.get(ids[i], ())) < MOST_CUTS and (cut := _cut(part, clouds[i])):
                cuts[ids[i]].append(cut)
                break
    return {id: sorted(found, key=lambda cut: cut[:2]) for id, found in cuts.items()}


def _cut(part: Part, ink: Points) -> Cut | None:
    """Where a wire enters and leaves a part, if it runs through its middle and out on both sides."""
    gaps = abs(ink - part.form.centre)
    if gaps[at := int(gaps.argmin())] > CENTRED * part.form.size:
        return None
    way = unit(ink[min(at + 3, len(ink) - 1)] - ink[max(at - 3, 0)])
    outside = np.flatnonzero(gaps > 0.9 * abs(((part.form.points - part.form.centre) / way).real).max())
    before, after = outside[outside < at], outside[outside > at]
    return (int(before[-1]), int(after[0]), part) if len(before) and len(after) else None


def _stretches(id: str, ink: Points, cuts: list[Cut]) -> Stretches:
    starts, stops = [0, *(cut[1] for cut in cuts)], [*(cut[0] for cut in cuts), len(ink)]
    return {
        (id, n) if n else id: ink[start : max(start, stop) + 1] for n, (start, stop) in enumerate(zip(starts, stops))
    }


def _meeting(one: Stretches, other: Stretches, slack: float) -> list[tuple[Net, Net]]:
    if len(pairs := list(product(one, other))) == 1:
        return pairs
    gaps = [abs(one[a][:, None] - other[b]).min() for a, b in pairs]
    return [pair for pair, gap in zip(pairs, gaps) if gap <= min(gaps) + slack]


def _moved(contact: Contact, stretches: Stretches) -> Contact:
    return contact._replace(net=min(stretches, key=lambda net: abs(stretches[net] - contact.at).min()))
