"""Which strokes an eraser crosses."""

from collections.abc import Generator, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from pensrv_drivers.tablets.trails import ERASER_RADIUS, Rub
from pensrv_protocol.ink import Stroke

RUN = 64  # segments of each path that one step compares

Path = NDArray[np.complex128]
Box = tuple[float, float, float, float]  # left, top, right, bottom


def crossed(rub: Rub, strokes: Iterable[tuple[str, Stroke]]) -> Iterator[str | None]:
    """The ids of the strokes that the eraser touched, among many a None: each is a chance to let others run."""
    whole, runs = _box(rub.x, rub.y), list(_runs(rub.x, rub.y))
    for id, stroke in strokes:
        touched = _overlap(whole, _box(stroke.x, stroke.y)) and (yield from _touches(runs, stroke))
        yield id if touched else None


def _touches(runs: list[tuple[Box, Path]], stroke: Stroke) -> Generator[None, None, bool]:
    for box, path in _runs(stroke.x, stroke.y):
        for other_box, other in runs:
            if _overlap(box, other_box) and _meet(path, other):
                return True
            yield
    return False


def _runs(x: list[float], y: list[float]) -> Iterator[tuple[Box, Path]]:
    for start in range(0, max(len(x) - 1, 1), RUN):
        xs, ys = x[start : start + RUN + 1], y[start : start + RUN + 1]
        path = np.array(xs) + 1j * np.array(ys)
        yield _box(xs, ys), path if len(path) > 1 else np.repeat(path, 2)


def _box(x: list[float], y: list[float]) -> Box:
    return min(x), min(y), max(x), max(y)


def _overlap(a: Box, b: Box) -> bool:
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3]) <= ERASER_RADIUS


def _meet(a: Path, b: Path) -> bool:
    """Two segments are closest at an end of one, unless they cross."""
    (a_near, a_parted), (b_near, b_parted) = _against(a, b), _against(b, a)
    return a_near or b_near or bool((a_parted & b_parted.T).any())


def _against(points: Path, path: Path) -> tuple[bool, NDArray[np.bool_]]:
    """Whether a point is in reach of the path, and which segments have their ends on both sides of which of its."""
    run, offset = np.diff(path), points[:, None] - path[:-1]
    turned = offset * run.conj()
    along = np.clip(turned.real / np.maximum(np.abs(run) ** 2, 1e-12), 0, 1)
    return bool(np.abs(offset - along * run).min() <= ERASER_RADIUS), turned.imag[:-1] * turned.imag[1:] < 0
