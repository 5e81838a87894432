"""From a network's class probabilities to ranked interpretations with their geometry."""

from collections.abc import Iterable
from functools import lru_cache

from pensrv_protocol.results import Interpretation

from .fits import FITS
from .fits.drawing import Drawing, Fit
from .model import Network
from .parts import complex_fit

# The least confidence that earns each of the five places. A fit takes time, so long shots get none.
LEAST = (0.0, 0.0005, 0.0005, 0.01, 0.01)
# What a shape also is, for when its own label is switched off.
BROADER = {
    **dict.fromkeys(("arc", "spiral", "helix", "wave", "gull", "infinity"), "curve"),
    **{"circle": "ellipse", "triangle": "polygon/3", "rectangle": "polygon/4", "diamond": "polygon/4"},
    **{"star": "polygon", "line": "polyline/1"},
}

Kind = tuple[str, str]  # a label and its variant, as in the class "polygon/6"


@lru_cache(256)
def allowed_kinds(classes: tuple[str, ...], labels: frozenset[str] | None) -> list[Kind]:
    """What each class is called when only these labels are on."""

    def kind(name: str) -> Kind:
        label, _, variant = name.partition("/")
        return (
            (label, variant)
            if labels is None or label in labels or label == "unknown"
            else kind(BROADER.get(label, "unknown"))
        )

    return [kind(name) for name in classes]


def fitted(kind: Kind, drawing: Drawing, strokes: Network) -> Fit | tuple[None, None]:
    """The geometry and path of a drawing as this kind; none for ink that stays as drawn."""
    label, variant = kind
    if label != "complex" and label not in FITS:
        return None, None
    if kind not in drawing.fits:
        geometry, path = complex_fit(drawing, strokes) if label == "complex" else FITS[label](drawing, variant)
        drawing.fits[kind] = geometry | {"dashed": True} if drawing.dashed() else geometry, path
    return drawing.fits[kind]


def ranked(
    chances: Iterable[tuple[float, Kind]], scale: float, drawing: Drawing, strokes: Network
) -> list[Interpretation]:
    """Up to five labels, best first, each fitted as its likeliest variant. `scale` multiplies their chances."""
    totals: dict[str, float] = {}
    kinds: dict[str, Kind] = {}
    for chance, kind in sorted([pair for pair in chances if pair[0] > 1e-4], reverse=True):
        totals[kind[0]] = totals.get(kind[0], 0.0) + chance
        kinds.setdefault(kind[0], kind)
    best = sorted(totals, key=totals.__getitem__, reverse=True)
    return [
        # Rounded down, so that the sum stays within 1.
        Interpretation(label, int(totals[label] * scale * 9999.9) / 10_000, *fitted(kinds[label], drawing, strokes))
        for label, least in zip(best, LEAST)
        if totals[label] >= least
    ]
