"""Beautified geometry for each label. A fit takes a drawing, and the variant of its label that the network chose."""

from collections.abc import Callable

from .arrows import arrow
from .curved import arc, circle, curve, dot, ellipse, gull, nbc
from .drawing import Drawing, Fit
from .periodic import helix, infinity, spiral, wave
from .straight import diamond, line, polygon, polyline, rectangle, star, triangle

FITS: dict[str, Callable[[Drawing, str], Fit]] = {
    fit.__name__: fit
    for fit in (
        *(line, polyline, triangle, rectangle, diamond, polygon, star, arrow),
        *(circle, dot, ellipse, arc, curve, gull, nbc, spiral, helix, wave, infinity),
    )
}
