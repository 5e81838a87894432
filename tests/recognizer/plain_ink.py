"""Simple ink for tests. It shares nothing with the generator that the model learned from, except the alphabet."""

import re
from itertools import pairwise

import numpy as np

from pensrv_protocol.ink import Stroke
from pensrv_recognizer.board import Board
from pensrv_recognizer.training.hand import Dice, Hand
from pensrv_recognizer.training.lettering import printed

TAU = 2 * np.pi


def through(*corners, step=4.0):
    parts = [np.linspace(a, b, max(2, int(abs(b - a) / step)), endpoint=False) for a, b in pairwise(corners)]
    return np.append(np.concatenate(parts), corners[-1]).astype(complex)


def bend(centre, radius, start, sweep, count=70):
    return centre + radius * np.exp(1j * np.linspace(start, start + sweep, count))


def ring(centre, radius):
    return bend(centre, radius, -1.2, -TAU)


def box_corners(corner, size):
    return [corner, corner + size.real, corner + size, corner + 1j * size.imag, corner]


def box(corner, size, step=4.0):
    return through(*box_corners(corner, size), step=step)


def box_sides(corner, size):
    corners = box_corners(corner, size)
    return [through(a, b) for a, b in pairwise(corners)]


def regular(count, radius=90, skip=1):
    return through(*(radius * np.exp(1j * (TAU * skip * np.arange(count + 1) / count - TAU / 4))))


def barbs(before, tip, size=20):
    back = (before - tip) / abs(before - tip) * size
    return tip + back * np.exp(0.55j), tip, tip + back * np.exp(-0.55j)


def arrow(*corners):
    """A shaft and a separate open head."""
    return [through(*corners), through(*barbs(*corners[-2:]), step=2)]


def writing(text, at, height=22, seed=0):
    dice = Dice(seed)
    return [z + at for z in printed(text, height, Hand(dice, 0.5, 2, 0.1, False, 0))]


def shaken(z, seed=0, amount=0.4):
    random = np.random.default_rng(seed)
    along = np.linspace(0, 1, len(z))
    sway = np.sin(along * random.uniform(4, 9) + random.uniform(0, TAU)) * np.exp(1j * random.uniform(0, TAU))
    return z + amount * (2 * sway + random.normal(size=len(z)) * 0.6 + 0.6j * random.normal(size=len(z)))


def stroke(z, zoom=1.0):
    return Stroke(np.real(z).tolist(), np.imag(z).tolist(), zoom=zoom)


def settle(board):
    for _ in board.settle():
        pass
    return board


def board_of(paths, shake=0.4):
    board = Board()
    for order, z in enumerate(paths):
        board.put(str(order), stroke(shaken(z, order, shake)), order)
    return settle(board)


def reading(board):
    """Each shape's label, by the numbers of its strokes."""
    return {tuple(map(int, shape.strokes)): shape.interpretations[0].label for shape in board.shapes.values()}


def best(z, zoom=1.0, labels=None):
    return Board(labels).guess(stroke(z, zoom))[0]


def points(geometry):
    return np.array([complex(*point) for point in geometry["points"]])


def traced(path):
    """Points along SVG path data."""
    runs = []
    for command, text in re.findall(r"([MLCZ])([^MLCZ]*)", path):
        z = np.array(text.split(), float).view(complex)
        if command == "M":
            runs.append(z)
            start = z[0]
        elif command == "C":
            t, pen = np.linspace(0, 1, 20), runs[-1][-1]
            runs.append((1 - t) ** 3 * pen + 3 * t * (1 - t) * ((1 - t) * z[0] + t * z[1]) + t**3 * z[2])
        else:
            runs.append(np.linspace(runs[-1][-1], start if command == "Z" else z[0], 40))
    return np.concatenate(runs)


def stray(path, z):
    """How far the path and the ink lie from each other, as a share of the ink's diagonal."""
    gaps = np.abs(traced(path)[:, None] - z)
    return max(gaps.min(0).max(), gaps.min(1).max()) / np.hypot(np.ptp(z.real), np.ptp(z.imag))


T = np.linspace(0, 1, 300)
FIGURES = {
    "line": through(0, 220 + 60j),
    "polyline": through(0, 100 + 90j, 190, 280 + 80j),
    "triangle": regular(3),
    "rectangle": box(0, 200 + 120j),
    "diamond": through(-60j, 100, 60j, -100, -60j),
    "polygon": regular(6),
    "star": regular(5, skip=2),
    "circle": ring(0, 80),
    "dot": (1 - T) * 6 * np.exp(1j * TAU * 5 * T),
    "ellipse": 120 * np.cos(TAU * T) + 55j * np.sin(TAU * T),
    "arc": bend(0, 110, 0.3, 2.3),
    "arrow": through(0, 220, 190 - 18j, 220, 190 + 18j),
    "curve": 240 * T + 40j * np.sin(TAU * T),
    "spiral": (10 + 100 * T) * np.exp(1j * TAU * 3 * T),
    "helix": 260 * T + 35 * np.exp(1j * TAU * 5 * T),
    "wave": 320 * T + 22j * np.sin(TAU * 4 * T),
    "gull": np.concatenate([bend(0, 60, 3.6, 2.3), bend(120 * np.cos(5.9), 60, 3 * np.pi - 5.9, 2.3)]),
    "infinity": 110 * np.sin(TAU * T) + 45j * np.sin(2 * TAU * T),
    "nbc": np.concatenate([through(-110 + 90j, 0), 14 * np.sin(np.pi * T) ** 0.7 * np.exp(1j * TAU * 7 * T)]),
    "complex": np.concatenate([through(-170, -60), bend(0, 60, np.pi, np.pi), through(60, 170)]),
}
