"""Examples as the matcher holds them."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pensrv_protocol.ink import Stroke
from pensrv_protocol.results import LABELS

from ..boards.candidates import features_of
from ..boards.graph import Graph
from ..boards.marks import Mark, describe, drawn
from ..fits.drawing import Drawing
from ..kernels.compiler import Vector
from ..kernels.examples.clouds import CLOUD, GLANCE, portray
from ..kernels.layout import SAMPLES
from ..kernels.plane import extent, resample
from ..model import Model, Network

LEAST_CHAIN = 8  # a symbol may be drawn in this many strokes, or in a few more than its example has
MANY_LABELS = 16  # more than these make it no likelier that a lone drawing is one of them

Opinion = dict[str, float]  # the chances of built-in labels


@lru_cache(8)
def _labels(network: Network) -> list[str]:
    return [name.partition("/")[0] for name in network.classes]


def opinion(network: Network, chances: Vector) -> Opinion:
    found: Opinion = {}
    for label, chance in zip(_labels(network), chances.tolist()):
        if chance > 1e-5:
            found[label] = found.get(label, 0.0) + chance
    return found


class Template:
    """One example. It is a `habit` if it corrects a shape to a built-in label."""

    def __init__(self, label: str, strokes: Sequence[Stroke], corrected: bool) -> None:
        self.label, self.habit = label, corrected and label in LABELS
        self.drawings: list[Drawing] = [drawn(stroke) for stroke in strokes]
        points, zoom = np.array([resample(each.paths[0], SAMPLES) for each in self.drawings]), strokes[-1].zoom
        # A way of drawing arrows holds wherever they point.
        views = (
            [z * 1j**k for z in (points, points.conj()) for k in range(4)]
            if self.habit and label == "arrow"
            else [points]
        )
        self.clouds, self.glances = (
            np.empty((len(views), CLOUD), np.float32),
            np.empty((len(views), GLANCE), np.float32),
        )
        size = extent(points.ravel())
        for view, cloud, glance in zip(views, self.clouds, self.glances):
            self.ink = portray(cloud, glance, view, size, 1 / zoom)
        self.size = size * zoom  # in pixels
        self._opinions: dict[Network, Opinion] = {}

    def opinion(self, model: Model) -> Opinion:
        """What the networks make of it as one shape. That is worked out when it is first needed."""
        network = model["stroke" if len(self.drawings) == 1 else "group"]
        if network not in self._opinions:
            self._opinions[network] = opinion(network, network(self._features(model)))
        return self._opinions[network]

    def _features(self, model: Model) -> Vector:
        if len(self.drawings) == 1:
            return describe(self.drawings[0])
        graph, marks = Graph(), tuple(Mark("", order, None, each) for order, each in enumerate(self.drawings))
        for mark in marks:
            graph.add(mark, model["solo"](describe(mark.drawing)))
            graph.pair(mark, model["pair"])
        return features_of(graph, marks)


class Stock:
    """A profile's templates at one time. It never changes."""

    def __init__(self, templates: list[Template]) -> None:
        self.templates = [template for template in templates for _ in range(len(template.clouds))]  # by row
        self.clouds = np.concatenate([template.clouds for template in templates])
        self.glances = np.concatenate([template.glances for template in templates])
        self.sizes = np.array([template.size for template in self.templates], np.float32)
        self.counts = Counter([template.label for template in templates if not template.habit])
        self.breadth = min(len(self.counts), MANY_LABELS)
        self.chain = max(LEAST_CHAIN, 3 + max([len(template.drawings) for template in templates]))
        self._scatters: dict[Template, float] = {}

    def scatter(self, template: Template) -> float:
        """1 less the mean likeness, at a glance, of an example to the others of its label. There must be one."""
        if template not in self._scatters:
            rows = [each.label == template.label and not each.habit and each is not template for each in self.templates]
            self._scatters[template] = 1 - float(self.glances[rows].mean(0) @ template.glances[0])
        return self._scatters[template]
