"""A small circuit in simple ink: each piece with its label."""

import numpy as np
from plain_ink import ring, through

SIZE = 64


def zigzag(start, way):
    teeth = [(i + 0.5) / 6 + 0.2j * (-1) ** i for i in range(6)]
    return through(*(start + way * 1.25 * SIZE * z for z in (0, *teeth, 1)), step=2.5)


def bars(centre, *halves, gap=14):
    """Level lines, one under another."""
    return [through(centre - half + 1j * gap * i, centre + half + 1j * gap * i) for i, half in enumerate(halves)]


def wire(*corners):
    return "wire", [through(*corners)]


def circuit():
    return [
        ("battery", bars(270 + 360j, 34, 15, gap=16)),
        wire(270 + 359j, 270 + 200j, 330 + 200j),
        ("resistor", [zigzag(330 + 200j, 1)]),
        wire(410 + 200j, 570 + 200j),
        ("diode", [through(571 + 172j, 571 + 228j, 618 + 200j, 571 + 172j), through(620 + 170j, 620 + 230j)]),
        wire(621 + 200j, 710 + 200j, 710 + 330j),
        ("resistor", [zigzag(710 + 330j, 1j)]),
        wire(710 + 410j, 710 + 540j, 270 + 540j, 270 + 377j),
        wire(490 + 201j, 490 + 358j),
        ("capacitor", bars(490 + 360j, 32, 32, gap=18)),
        wire(490 + 379j, 490 + 540j),
        wire(400 + 541j, 400 + 610j),
        ("ground", bars(400 + 611j, 32, 20, 8, gap=12)),
        wire(711 + 200j, 890 + 200j, 890 + 334j),
        ("current_source", [ring(890 + 370j, 36), through(890 + 392j, 890 + 348j), arrowhead(890 + 348j)]),
        wire(890 + 407j, 890 + 540j, 711 + 540j),
    ]


def arrowhead(tip):
    return through(tip - 10 + 12j, tip, tip + 10 + 12j, step=2)


def leaded_resistor(start):
    """One stroke: a wire, a resistor and another wire."""
    body = zigzag(start + 120, 1)
    return np.concatenate([through(start, body[0])[:-1], body, through(body[-1], body[-1] + 120)[1:]])
