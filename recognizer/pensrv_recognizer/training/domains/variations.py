"""A lesson as another hand might have drawn it."""

from dataclasses import replace
from statistics import median

import numpy as np

from ...kernels.compiler import Indexes, Points
from ...symbols.sheet import Sheet, Vocabulary
from ..hand import Dice, turned
from .lessons import Lesson, Marked

USUAL = 0.35  # the chance that a sketch is first scaled to the usual size
BLIND = 0.3  # that the board's shapes are hidden, so that the networks also learn to do without them


def varied(lesson: Lesson, vocabulary: Vocabulary, dice: Dice) -> Marked:
    unit, amount = vocabulary.unit, dice.uniform(0.2, 1.3)
    if dice.chance(USUAL):
        size = median(lesson.symbol_sizes(vocabulary.loose) or [unit])
        lesson = replace(lesson, points=lesson.points * (unit / size))
    z = _posed(_wobbled(_parts_moved(lesson, vocabulary, dice, amount), unit, dice, amount), dice)
    taught = _relifted(_reordered(replace(lesson, points=z).cut(vocabulary), dice), dice)
    return taught._replace(sheet=_misread(taught.sheet, dice))


def _misread(sheet: Sheet, dice: Dice) -> Sheet:
    """The board takes some strokes for others, as it will where a hand is unlike any that it knows."""
    if dice.chance(BLIND):
        return sheet._replace(evidence=sheet.evidence * 0, shapes=sheet.strokes)
    count, rows = int(sheet.strokes[-1]) + 1, np.arange(len(sheet.strokes))
    wrong, others = dice.shares(count) < dice.choice((0, 0.05, 0.2)), (dice.shares(count) * len(rows)).astype(int)
    return sheet._replace(evidence=sheet.evidence[np.where(wrong[sheet.strokes], others[sheet.strokes], rows)])


def redrawn(sheet: Sheet, dice: Dice) -> Sheet:
    """The same segments, bent and posed again."""
    z = np.concatenate([sheet.starts, sheet.ends])
    z += dice.static(int(sheet.strokes[-1]) + 1, 0.012)[np.tile(sheet.strokes, 2)]
    z = _wobbled(z + z.conj() * dice.offset(0.06), 1.0, dice, 0.7) * turned(dice.gauss(0, 0.04))
    return sheet._replace(starts=z[: len(z) // 2], ends=z[len(z) // 2 :])


def _each_bent(z: Points, groups: Indexes, dice: Dice, shift: float, strain: float) -> Points:
    """How far each point moves when each group is shifted, turned, stretched and sheared about its middle."""
    sizes = np.bincount(groups) + 1e-9
    q = z - ((np.bincount(groups, z.real) + 1j * np.bincount(groups, z.imag)) / sizes)[groups]
    spread = np.sqrt(np.bincount(groups, abs(q) ** 2) / sizes) + 1e-9
    moves, turns, shears, bends = dice.static(4 * len(sizes), 1).reshape(4, -1)[:, groups]
    bent = q * turns + q.conj() * shears + q * q * bends * 0.35 / spread[groups]
    return np.asarray(moves * shift + bent * strain)


def _parts_moved(lesson: Lesson, vocabulary: Vocabulary, dice: Dice, amount: float) -> Points:
    z, unit = lesson.points, vocabulary.unit
    strokes = np.repeat(np.arange(len(lesson.shapes)), np.diff(lesson.offsets))
    fixed = np.array([label not in vocabulary.loose for label in lesson.labels] + [False])[lesson.owners]
    moves = _each_bent(z, strokes, dice, 0.017 * unit * amount, 0.05 * amount)
    moves += fixed * _each_bent(z, lesson.owners + 1, dice, 0, 0.08 * amount)
    moves /= np.sqrt(1 + abs(moves / (0.12 * unit)) ** 2)  # long strokes still meet what they met
    # Where a stroke passes from one object to the next, it follows without a jump.
    steps = np.diff(moves, prepend=0) * (np.diff(lesson.owners, prepend=0) != 0) * (np.diff(strokes, prepend=-1) == 0)
    jumps = np.cumsum(steps)
    return np.asarray(z + moves - (jumps - jumps[lesson.offsets[strokes]]))


def _wobbled(z: Points, unit: float, dice: Dice, amount: float) -> Points:
    for wavelength in (0.5, 1, 1, 2, 2, 4):
        phase = (z * (dice.heading() * 6.3 / wavelength / unit)).real + dice.uniform(0, 7)
        z = z + np.sin(phase.astype(np.float32)) * dice.offset(0.012 * wavelength**0.8 * unit * amount)
    return z


def _posed(z: Points, dice: Dice) -> Points:
    """Upright is the likeliest pose, so that symbols which differ only by a turn stay apart."""
    z = z + z.conj() * dice.offset(0.055)
    if dice.chance(0.5):
        z = (z.conj() if dice.chance(0.5) else z) * 1j ** dice.randrange(4)
    scale = np.exp(dice.gauss(0, 0.27 * dice.choice((1, 1, 1, 2))))
    return np.asarray(z * (turned(dice.gauss(0, 0.05)) * scale))


def _reordered(taught: Marked, dice: Dice) -> Marked:
    """Some strokes are drawn backwards, and some a little earlier or later."""
    sheet = taught.sheet
    count = int(sheet.strokes[-1]) + 1
    backwards = (dice.shares(count) < dice.choice((0, 0.15, 0.5)))[sheet.strokes]
    late = dice.static(count, dice.spread(1, 8)).real * (dice.shares(count) < 0.4 * dice.chance(0.6))
    times = (np.arange(count) + late)[sheet.strokes]
    order = np.lexsort((np.where(backwards, -1, 1) * np.arange(len(times)), times))
    starts, ends = np.where(backwards, sheet.ends, sheet.starts), np.where(backwards, sheet.starts, sheet.ends)
    return taught._replace(sheet=sheet._replace(starts=starts, ends=ends)).at(order)


def _relifted(taught: Marked, dice: Dice) -> Marked:
    """The pen lifts at some more corners, and stays down across some small gaps."""
    sheet, owners, labels = taught
    ways, chance = sheet.ends - sheet.starts, dice.shares(len(owners) - 1)
    lifted = sheet.strokes[1:] != sheet.strokes[:-1]
    corner = (abs(np.angle(ways[1:] * ways[:-1].conj())) > 1.1) | (owners[1:] != owners[:-1])
    more = corner & (chance < dice.choice((0, 0, 0.1, 0.4)))
    less = (abs(sheet.starts[1:] - sheet.ends[:-1]) < 0.08) & (chance > 1 - dice.choice((0, 0, 0.3)))
    return Marked(sheet._replace(strokes=np.append(0, np.cumsum(np.where(lifted, ~less, more)))), owners, labels)


def excerpt(taught: Marked, dice: Dice) -> Marked:
    """Open only the strokes around one place, as a pen-up does."""
    sheet = taught.sheet
    middles = (sheet.starts + sheet.ends) / 2
    gaps = np.full(sheet.strokes[-1] + 1, np.inf)
    np.minimum.at(gaps, sheet.strokes, abs(middles - dice.choice(middles.tolist())))
    reach = np.sort(gaps[sheet.strokes])[:150][-1]
    kept = gaps[sheet.strokes] <= reach + 1.5
    return taught._replace(sheet=sheet._replace(open=gaps[sheet.strokes] <= reach)).at(kept)
