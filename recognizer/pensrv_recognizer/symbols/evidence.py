"""What the board's shapes tell a domain. It comes before any limit on labels, and before anything taught."""

import numpy as np

from ..boards.marks import Mark, describe
from ..kernels.compiler import Rows, Vector
from ..model import Model

KINDS = (
    *("text", "arrow", "line", "polyline", "arc", "curve", "dot", "triangle", "rectangle", "rectangle/rounded"),
    *("diamond", "polygon", "circle", "ellipse", "other"),
)
EVIDENCE = len(KINDS) + 1  # and last, the chance that the stroke is one of several in its shape


def _sorter(classes: tuple[str, ...]) -> Rows:
    """The matrix that adds up the chances of classes by kind."""
    matrix = np.zeros((len(classes), EVIDENCE), np.float32)
    for row, name in zip(matrix, classes):
        row[next(KINDS.index(kind) for kind in (name, name.partition("/")[0], "other") if kind in KINDS)] = 1
    return matrix


class Evidence:
    def __init__(self, model: Model) -> None:
        self._strokes = model["stroke"]
        self._of_stroke, self._of_group = _sorter(self._strokes.classes), _sorter(model["group"].classes[1:])
        self._text = _sorter(("text",))[0]

    def __call__(self, mark: Mark) -> Vector:
        if mark.pin:
            found: Vector = _sorter((mark.pin.label,))[0]
        elif mark.group:
            found = mark.group.chances[1:] @ self._of_group
            found /= found.sum() + 1e-30
            found[-1] = mark.group.valid
        elif mark.text is not None and mark.text > 0.98:
            found = self._text
        else:
            if mark.chances is None:
                mark.chances = self._strokes(describe(mark.drawing))
            found = mark.chances @ self._of_stroke
            if mark.text is not None:
                found[0] = 0
                found *= (1 - mark.text) / (found.sum() + 1e-30)
                found[0] = mark.text
        return found


def shape_of(mark: Mark) -> object:
    """Equal for the strokes of one shape."""
    return mark.pin or (mark.group.marks[0] if mark.group else mark)
