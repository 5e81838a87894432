"""The temporal model: inference against brute force, and learning from composed circuits."""

import math
from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from pensrv_recognizer.symbols.markov import Chain, scaled, shares
from pensrv_recognizer.symbols.sheet import Sheet, Vocabulary
from pensrv_recognizer.symbols.temporal import MIXTURES, STATES, Temporal, features
from pensrv_recognizer.training.composers import compose
from pensrv_recognizer.training.domains.lessons import Lesson, vocabulary_of
from pensrv_recognizer.training.domains.temporal import baseline, fit

TWO = Vocabulary(("part", "wire"), frozenset(["wire"]), 60.0)


def sheet_of(corners, strokes=None):
    z, count = np.array(corners, complex), len(corners) - 1
    strokes = np.zeros(count, int) if strokes is None else np.array(strokes)
    return Sheet(z[:-1], z[1:], strokes, strokes, np.zeros((count, 0)), np.ones(count, bool), np.full(count, -1))


def any_model(seed):
    chance, gaussians = np.random.default_rng(seed), (2, STATES, MIXTURES)
    rows = [shares(chance.random(shape) ** 3 + 1e-3) for shape in (2, (2, 2), (2, STATES), (2, STATES, STATES))]
    whitenings = np.tril(chance.normal(0, 0.3, (*gaussians, 4, 4)), -1) + np.eye(4) * chance.uniform(0.5, 2)
    ends, turns = chance.uniform(0.05, 0.95, (2, STATES)), chance.uniform(0.1, 0.9, gaussians)
    return Temporal(
        TWO, *rows, ends, shares(chance.random(gaussians)), chance.random((*gaussians, 4)), whitenings, turns
    )


@pytest.fixture(scope="module")
def lessons():
    return [Lesson.of(sketch) for sketch in compose("circuit", 90)]


def test_the_five_features():
    expected = [[2, 1, 0, 0, 1], [1, 0.5, math.pi / 2, 1, 1], [2**0.5, 2**0.5, math.pi / 4, 0.5**0.5, 0]]
    seam = np.array([0, 0, 0.2, 0, 0])
    assert features(sheet_of([0, 2, 2 + 1j, 3 + 2j])) + seam == pytest.approx(np.array(expected), abs=2e-3)


def test_a_chain_worked_by_hand():
    chain = Chain(np.array([0.6, 0.4]), np.array([[0.7, 0.3], [0.4, 0.6]]), np.array([0.5, 1]))
    fits = np.log([[0.5, 0.1], [0.4, 0.3]])
    # The four paths 00, 01, 10 and 11 have chances 0.042, 0.027, 0.0032 and 0.0072.
    assert chain.best_path(fits).tolist() == [0, 0]
    posterior = shares(scaled(np.add(*chain.passes(np.tile(fits, (2, 1)), np.array([2, 2])))))
    assert posterior[:, 0] == pytest.approx(np.array([0.069, 0.0452] * 2) / 0.0794)


@pytest.mark.parametrize("seed", range(6))
def test_decoding_agrees_with_trying_every_reading(seed):
    model, seen = any_model(seed), features(sheet_of(np.random.default_rng(seed).random(8).view(complex)))
    fits = np.zeros((3, 2, STATES))
    for at in np.ndindex(model.weights.shape):
        normal = multivariate_normal(model.means[at], np.linalg.inv(model.whitenings[at].T @ model.whitenings[at]))
        turn = np.where(seen[:, 4], model.turns[at], 1 - model.turns[at])
        fits[:, at[0], at[1]] += model.weights[at] * normal.pdf(seen[:, :4]) * turn
    readings, posterior = [], np.zeros((3, 2))
    for path, ends in product(product(np.ndindex(2, STATES), repeat=3), product((False, True), repeat=2)):
        chance = model.openings[path[0][0]] * model.starts[path[0]] * math.prod(fits[t][path[t]] for t in range(3))
        for old, new, ended in zip(path, path[1:], ends):
            if ended:
                chance *= model.ends[old] * model.successions[old[0], new[0]] * model.starts[new]
            else:
                chance *= (1 - model.ends[old]) * (old[0] == new[0]) * model.steps[old][new[1]]
        readings.append((chance, labels := [label for label, _ in path], [*ends, True]))
        posterior[range(3), labels] += chance
    labels, ended, found = model.decode(seen)
    assert (labels.tolist(), ended.tolist()) == max(readings)[1:]
    assert found == pytest.approx(shares(posterior))


def test_long_and_wild_ink_stays_finite():
    chance = np.random.default_rng(0)
    corners = np.cumsum(chance.normal(size=10_000).view(complex) * chance.choice([0, 1e-9, 1, 1e7], 5000))
    guesses = any_model(0).read(sheet_of(corners))
    assert sum(len(guess.segments) for guess in guesses) == 4999
    assert np.array([guess.chances.sum() for guess in guesses]) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_guesses_share_out_the_open_segments_and_loose_ones_keep_to_a_run(seed):
    chance = np.random.default_rng(seed)
    sheet = sheet_of(chance.random(82).view(complex), np.cumsum(chance.random(40) < 0.3))
    sheet = sheet._replace(open=chance.random(40) < 0.8)
    guesses = any_model(seed).read(sheet)
    assert np.concatenate([guess.segments for guess in guesses]).tolist() == np.flatnonzero(sheet.open).tolist()
    for segments, chances in guesses:
        assert chances.argmax() == 0 or (len(set(sheet.strokes[segments])) == 1 and (np.diff(segments) == 1).all())


def test_it_learns_circuits_and_that_wires_follow_parts(lessons):
    vocabulary = vocabulary_of(lessons, ["wire"])
    model, tests = fit(lessons[:70], vocabulary), [lesson.cut(vocabulary) for lesson in lessons[70:]]

    def right(model):
        return np.concatenate([model.decode(features(sheet))[0] == labels for sheet, _, labels in tests]).mean()

    assert right(model) > max(0.4, right(baseline(model)), right(fit(lessons[:70], vocabulary, effort=0)))
    assert vocabulary.labels[model.successions[vocabulary.labels.index("resistor")].argmax()] == "wire"


def test_one_sketch_gives_a_sound_model_even_for_labels_that_it_lacks(lessons):
    vocabulary = vocabulary_of(lessons, ["wire"])
    model = Temporal.from_arrays(fit(lessons[:1], vocabulary).arrays(), vocabulary)
    assert all(np.isfinite(guess.chances).all() for guess in model.read(lessons[1].cut(vocabulary)[0]))


@pytest.mark.parametrize("name", any_model(0).arrays())
def test_damaged_arrays_are_refused(name):
    arrays = any_model(0).arrays()
    for damaged in (arrays[name][1:], arrays[name] * np.nan, *[-arrays[name]] * (name != "means")):
        with pytest.raises(ValueError, match=name):
            Temporal.from_arrays(arrays | {name: damaged}, TWO)
