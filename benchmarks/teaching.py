"""The figures of teaching by example, each measured through a `Board`. PENSRV_SHARED names the folder of real ink."""

import argparse
import gzip
import math
import os
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any
from unittest import mock

import dollarpy
import msgspec
import numpy as np

from pensrv_protocol.ink import Stroke
from pensrv_protocol.results import Interpretation
from pensrv_recognizer.board import Board
from pensrv_recognizer.kernels.compiler import Points
from pensrv_recognizer.kernels.examples.search import search
from pensrv_recognizer.teaching.profile import Example, Profile

SETS = ("mmg", "dollar1")
INTRUDERS = {
    "mmg": ("asterisk", "half_note", "null", "pitchfork", "six_point_star"),
    "dollar1": ("pigtail", "question_mark", "left_curly_brace", "right_curly_brace"),
}
BUILT_IN = {  # gestures that have a label of their own
    *("arrow", "arrowhead", "caret", "circle", "delete_mark", "five_point_star", "left_sq_bracket", "line"),
    *("rectangle", "right_sq_bracket", "star", "triangle", "v", "x", "zig_zag"),
}

Ink = list[Stroke]


class Thing(msgspec.Struct):
    strokes: list[int]
    label: str | None
    source_label: str | None = None
    also: list[str] = []


class Page(msgspec.Struct):
    id: str
    strokes: Ink
    objects: list[Thing]
    writer: str | None = None

    @property
    def shapes(self) -> list[Thing]:
        return [thing for thing in self.objects if thing.label not in (None, "text")]


@cache
def pages(name: str) -> list[Page]:
    with gzip.open(Path(os.environ["PENSRV_SHARED"], "ink", f"{name}.jsonl.gz")) as lines:
        return [msgspec.json.decode(line, type=Page) for line in lines]


@cache
def gestures(name: str) -> list[dict[str, list[Ink]]]:
    """Each writer's samples, by label."""
    found: dict[str | None, dict[str, list[Ink]]] = defaultdict(lambda: defaultdict(list))
    for page in pages(f"train/{name}"):
        found[page.writer][page.objects[0].source_label or ""].append(page.strokes)
    return list(found.values())


def profile_of(examples: Iterable[tuple[str, Ink]], corrected: bool = False) -> Profile:
    profile = Profile()
    for number, (label, strokes) in enumerate(examples):
        profile.add(Example(str(number), label, strokes, corrected))
    return profile


def settle(board: Board) -> None:
    for _ in board.settle():
        pass


def best(strokes: Ink, profile: Profile | None) -> dict[tuple[int, ...], Interpretation]:
    """The best reading of each shape, by its strokes."""
    board = Board()
    board.adapt(profile)
    for order, stroke in enumerate(strokes):
        board.put(str(order), stroke, order)
    settle(board)
    return {tuple(map(int, shape.strokes)): shape.interpretations[0] for shape in board.shapes.values()}


def read(strokes: Ink, profile: Profile | None) -> dict[tuple[int, ...], str]:
    return {members: reading.label for members, reading in best(strokes, profile).items()}


def scrambled(strokes: Ink, dice: random.Random) -> Ink:
    """In another order, direction and size, with one stroke drawn as two."""
    scale = 2 ** dice.uniform(-1, 1)
    runs = [[(x * scale, y * scale) for x, y in zip(stroke.x, stroke.y)] for stroke in strokes]
    *runs, longest = sorted(runs, key=len)
    cut = int(len(longest) * dice.uniform(0.3, 0.7))
    runs = [run[:: dice.choice((1, -1))] for run in (*runs, longest[: cut + 1], longest[cut:])]
    return [Stroke([x for x, _ in run], [y for _, y in run]) for run in dice.sample(runs, len(runs))]


def accuracy(rounds: int) -> Iterator[str]:
    for name in SETS:
        for count in (1, 3):
            dice, plain, changed = random.Random(count), [], []
            for samples in gestures(name) * rounds:
                drawn = {label: dice.sample(own, count + 4) for label, own in samples.items()}
                profile = profile_of((label, ink) for label, own in drawn.items() for ink in own[:count])
                for label, own in drawn.items():
                    plain += [list(read(ink, profile).values()) == [label] for ink in own[count:]]
                    changed.append(list(read(scrambled(own[-1], dice), profile).values()) == [label])
            yield (
                f"{name}, {count} each: {mean(plain):.2%} of {len(plain)};"
                f" in another order, count and size: {mean(changed):.2%}"
            )


def takeover(rounds: int, boards: str = "dev/boards") -> Iterator[str]:
    for count in (1, 3, 5):
        dice, shapes, letters = random.Random(count), [], []
        for _ in range(rounds):
            writers = {name: dice.choice(gestures(name)) for name in SETS}
            profile = profile_of(
                (label, ink)
                for name, labels in INTRUDERS.items()
                for label in labels
                for ink in dice.sample(writers[name][label], count)
            )
            for page in pages(boards):
                found = read(page.strokes, profile)
                taken = {index for strokes, label in found.items() if label in profile.labels for index in strokes}
                shapes += [not taken.isdisjoint(thing.strokes) for thing in page.shapes]
                letters += [
                    index in taken for thing in page.objects if thing.label == "text" for index in thing.strokes
                ]
        yield f"{count} each: {mean(shapes):.2%} of shapes taken over, and {mean(letters):.2%} of written strokes"


def lesson(samples: dict[str, list[Ink]], size: int, dice: random.Random) -> tuple[Profile, dict[str, Ink]]:
    """So many symbols, taught by one or three examples each; and one more drawing of each."""
    count = dice.choice((1, 3))
    drawn = {label: dice.sample(samples[label], count + 1) for label in dice.sample(list(samples), size)}
    profile = profile_of((f"my {label}", ink) for label, own in drawn.items() for ink in own[1:])
    return profile, {f"my {label}": own[0] for label, own in drawn.items()}


def strangers(rounds: int) -> Iterator[str]:
    """Ink by itself, with only some of a set's gestures taught: those, the set's others, and plain shapes."""
    plain = [page.strokes for page in pages("dev/primitives") if page.objects[0].label not in (None, "unknown")]
    for size in (1, 3, 8, 14):
        dice, known, others, shapes = random.Random(size), [], [], []
        for samples in [samples for name in SETS for samples in gestures(name)] * rounds * (1 + 6 // size):
            profile, drawn = lesson(samples, size, dice)
            known += [list(read(ink, profile).values()) == [label] for label, ink in drawn.items()]
            for label, own in samples.items():
                if f"my {label}" not in drawn:
                    found = best(dice.choice(own), profile).values()
                    others.append(max([each.confidence for each in found if each.taught], default=0.0))
            profile, _ = lesson(novel(samples), min(size, len(novel(samples))), dice)
            shapes += [any(each.taught for each in best(ink, profile).values()) for ink in dice.sample(plain, 8)]
        yield (
            f"{size} taught: {mean(known):.1%} found;"
            f" a taught label goes to {mean(map(bool, others)):.1%} of the others"
            f" ({mean(each > 0.9 for each in others):.1%} with over 0.9), and to {mean(shapes):.1%} of plain shapes"
        )


def novel(samples: dict[str, list[Ink]]) -> dict[str, list[Ink]]:
    """The gestures that are no built-in shape."""
    return {label: own for label, own in samples.items() if label not in BUILT_IN}


def points(ink: Ink) -> Points:
    return np.concatenate([np.array(stroke.x) + 1j * np.array(stroke.y) for stroke in ink])


def moved(ink: Ink, factor: complex, shift: complex) -> Ink:
    return [Stroke(z.real.tolist(), z.imag.tolist()) for z in (points([stroke]) * factor + shift for stroke in ink)]


def beside(ink: Ink, others: Ink, gap: float, dice: random.Random) -> Ink:
    """Brought from afar, from any side, until it is this many pixels from the other ink."""
    way = np.exp(1j * dice.uniform(0, math.tau))
    own, theirs = points(ink)[::3] / way, points(others)[::3] / way
    across = theirs[dice.randrange(len(theirs))].imag - np.median(own.imag)
    apart = theirs[:, None] - own - 1j * across
    passing = apart[abs(apart.imag) <= max(gap, abs(apart.imag).min())]
    along = (passing.real + np.sqrt(np.maximum(gap**2 - passing.imag**2, 0))).max()
    return moved(ink, 1, complex(along, across) * way)


def company(rounds: int) -> Iterator[str]:
    """Five symbols are taught. One is drawn, at 0.4 to 1.2 times its size, just before or after some other ink."""
    boards, writing = pages("dev/boards"), pages("dev/handwriting")
    arrows = [
        [page.strokes[i] for i in each.strokes] for page in boards for each in page.shapes if each.label == "arrow"
    ]
    for gap in (4, 15, 40):
        dice, found = random.Random(gap), defaultdict(list)
        for samples in [samples for name in SETS for samples in gestures(name)] * rounds * 3:
            profile, drawn = lesson(novel(samples), 5, dice)
            (label, ink), (_, another) = dice.sample(list(drawn.items()), 2)
            ink = moved(ink, factor := dice.uniform(0.4, 1.2), 0)
            scenes = {
                "a diagram": dice.choice(boards).strokes[:40],
                "writing": dice.choice(writing).strokes[:20],
                "an arrow": dice.choice(arrows),
                "another symbol": moved(another, factor, 0),
            }
            for name, others in scenes.items():
                own, start = beside(ink, others, gap, dice), dice.choice((0, len(others)))
                shapes = read(others[:start] + own + others[start:], profile)
                found[name].append(shapes.get(tuple(range(start, start + len(own)))) == label)
        yield f"{gap} px from " + "; ".join(f"{name}: {mean(own):.1%}" for name, own in found.items())


def errors(page: Page, profile: Profile | None) -> list[Thing]:
    found = read(page.strokes, profile)
    return [thing for thing in page.shapes if found.get(tuple(sorted(thing.strokes))) not in (thing.label, *thing.also)]


def corrections(rounds: int, boards: str = "dev/boards") -> Iterator[str]:
    """A writer corrects up to five errors, page by page in a random order. The other pages are read again."""
    writers: dict[str | None, list[tuple[Page, list[Thing]]]] = defaultdict(list)
    for page in pages(boards):
        writers[page.writer].append((page, errors(page, None)))
    dice, before, mended, added = random.Random(0), 0, 0, 0
    for own in writers.values():
        for _ in range(rounds):
            rest, made = dice.sample(own, len(own)), list[tuple[str, Ink]]()
            while len(made) < 5 and sum(bool(wrong) for _, wrong in rest) > 1:
                page, wrong = rest.pop(next(index for index, (_, wrong) in enumerate(rest) if wrong))
                made += [(thing.label or "", [page.strokes[i] for i in sorted(thing.strokes)]) for thing in wrong]
            profile = profile_of(made[:5], corrected=True)
            for page, wrong in rest if made else ():
                after = errors(page, profile)
                before += len(wrong)
                mended += sum(thing not in after for thing in wrong)
                added += sum(thing not in wrong for thing in after)
    yield f"{(before - mended + added) / before:.1%} of {before} errors left: {mended} mended, {added} added"


def timed(action: Callable[[], object]) -> float:
    start = time.thread_time()
    action()
    return time.thread_time() - start


def hundred() -> Profile:
    """The 32 gestures, and mathematical signs."""
    samples = {f"{name} {label}": own[0] for name in SETS for label, own in gestures(name)[0].items()}
    for page in pages("train/detexify"):
        if len(samples) < 100:
            samples.setdefault(page.objects[0].source_label or "", page.strokes)
    return profile_of(samples.items())


def pen_ups(strokes: Ink, profiles: Sequence[Profile | None]) -> Iterator[list[float]]:
    """The time of each stroke on a board for each profile. They take turns to go first."""
    boards = [Board() for _ in profiles]
    for board, profile in zip(boards, profiles):
        board.adapt(profile)
    for order, stroke in enumerate(strokes):
        times = [0.0] * len(boards)
        for index in random.sample(range(len(boards)), len(boards)):
            start = time.thread_time()
            boards[index].put(str(order), stroke, order)
            settle(boards[index])
            boards[index].changes()
            times[index] = time.thread_time() - start
        yield times


def latency(rounds: int) -> Iterator[str]:
    profile = hundred()
    times = [each for page in pages("dev/boards") * rounds for each in pen_ups(page.strokes, (None, profile))]
    none, taught = ([mean(own), median(own), quantiles(own, n=20)[-1]] for own in zip(*times))
    for name, a, b in zip(("mean", "median", "95th percentile"), none, taught):
        yield f"{name}: {b * 1e6:.0f} us with 100 symbols, {a * 1e6:.0f} us with none: {b / a:.2f}x"


def cloud(strokes: Ink) -> list[dollarpy.Point]:
    return [dollarpy.Point(x, y, index) for index, stroke in enumerate(strokes) for x, y in zip(stroke.x, stroke.y)]


def searches(inks: list[Ink], profile: Profile) -> Iterator[float]:
    """For each gesture on a board, the time of the search that its last stroke starts."""
    times = []

    def clocked(*arguments: Any) -> object:
        start = time.thread_time()
        found = search(*arguments)
        times.append(time.thread_time() - start)
        return found

    with mock.patch("pensrv_recognizer.teaching.finder.search", clocked):
        for ink in inks:
            for _ in pen_ups(ink, (profile,)):
                pass
            yield times[-1]


def matching(rounds: int) -> Iterator[str]:
    for name in SETS:
        for count in (1, 3):
            samples = gestures(name)[0]
            examples = [(label, ink) for label, own in samples.items() for ink in own[:count]]
            profile, inks = profile_of(examples), [ink for own in samples.values() for ink in own[-4:]] * rounds
            peer = dollarpy.Recognizer([dollarpy.Template(label, cloud(ink)) for label, ink in examples])
            theirs = median(timed(partial(peer.recognize, cloud(own[-1]))) for own in samples.values())
            ours = median(searches(inks, profile))
            whole = median(sum(each for (each,) in pen_ups(ink, (profile,))) for ink in inks)
            yield (
                f"{name}, {len(examples)} templates: dollarpy {theirs * 1e3:.1f} ms;"
                f" a match {ours * 1e6:.0f} us (1/{theirs / ours:.0f});"
                f" the board's whole work on the gesture {whole * 1e6:.0f} us (1/{theirs / whole:.0f})"
            )


FIGURES = {
    figure.__name__: figure for figure in (accuracy, strangers, company, takeover, corrections, latency, matching)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="*", choices=FIGURES, help="all, unless some are named")
    parser.add_argument("--rounds", type=int, default=3, help="how often to draw other examples")
    args = parser.parse_args()
    for name in args.figures or FIGURES:
        print(name)
        for line in FIGURES[name](args.rounds):
            print(" ", line, flush=True)
