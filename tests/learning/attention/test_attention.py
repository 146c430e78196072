import numpy as np
import pytest

from learning.attention.choice_model import fit_parameters, squared_gaps, usual_parameters, weights_and_lapse
from learning.attention.descriptors import Measure, Precedence, built_in_measures, own_measure
from learning.attention.paths import Paths
from learning.attention.selection import Selector
from learning.people import SimulatedPerson
from learning.queries.uniform import draw_queries


def test_measures_by_hand():
    """A straight metre in 2 s; and in 4 s, two sides of a triangle to the left with a pause at the corner."""
    share = np.linspace(0, 1, 81)
    straight = np.column_stack([share, 0 * share, 0 * share + 0.2])
    knots = (0, 0.375, 0.625, 1)
    bent = np.column_stack(
        [np.interp(share, knots, axis) for axis in ((0, 0.5, 0.5, 1), (0, 0.3, 0.3, 0), (0.2, 0.6, 0.6, 0.2))]
    )
    paths = Paths(
        np.array([straight, bent]),
        np.array([2.0, 4.0]),
        np.zeros((2, 81)),
        {"cup": np.array([[[0.5, 0.1, 0.2]]])},
        {},
    )
    measured = {each.name: each.values for each in built_in_measures(paths)}
    length = 2 * 0.5**0.5
    for name, values in {
        "greatest height": [0.2, 0.6],
        "duration": [2, 4],
        "mean speed": [0.5, length / 4],
        "speed while moving": [0.5, length / 3],
        "time paused": [0, 1],
        "number of pauses": [0, 1],
        "straight line over path length": [100, 100 / length],
        "widest detour": [0, 0.5],
        "side of the straight line (1 is left)": [0, 1],
        "side of cup (1 is left)": [-1, 1],
        "descent over the last 5% of the way": [0, np.degrees(np.arcsin(0.4 / 0.5**0.5))],
    }.items():
        assert measured[name] == pytest.approx(values, abs=1e-4), name
    assert measured["least distance to cup"][0] == pytest.approx(0.1)
    assert not {"mean tilt", "starting point", "least height"} & set(measured)  # they do not vary


def test_the_jacos_measures_follow_its_true_features(small_pool):
    measured = {each.name: each.values for each in built_in_measures(Paths.of(small_pool))}
    height, closeness = small_pool.features.T
    assert np.corrcoef(measured["mean height"], height)[0, 1] > 0.999
    assert np.corrcoef(measured["mean distance to laptop, seen from above"], closeness)[0, 1] < -0.99
    assert not [name for name in measured if "table" in name or name == "duration"]


def answers(values, count=1000, preset="typical"):
    person = SimulatedPerson((values - values.min(axis=0)) / np.ptp(values, axis=0), preset, seed=1)
    return person, person.answer_similarity(draw_queries(len(values), 3, count, np.random.default_rng(0)))


def test_the_choice_model_recovers_a_simulated_persons_weights():
    values = np.random.default_rng(0).standard_normal((300, 2))
    values /= values.std(axis=0)
    person, triplets = answers(values, 20_000)
    gaps = np.stack([squared_gaps(column[:, None], triplets) for column in values.T])[None]
    weights, lapse = weights_and_lapse(
        fit_parameters(gaps, np.ones((1, 20_000)), usual_parameters(np.ones((1, 2))), 2.5)
    )
    # The person's distance is 3 sqrt(Σ w Δ²), and a gap is Δ² / 2.
    assert weights[0] == pytest.approx(18 * person.feature_weights, rel=0.1)
    assert lapse[0] == pytest.approx(0.03, abs=0.01)


def found(measures, triplets):
    attended = Selector(measures, triplets, np.ones(len(triplets), bool)).attended()
    return {each.descriptor: each.confounded_with for each in attended}


@pytest.fixture
def traits():
    return np.random.default_rng(3).standard_normal((4, 300))


def test_a_decoy_that_goes_with_both_true_descriptors_is_not_reported(traits):
    a, b, c, d = traits
    named = {"decoy": a + b + 0.5 * c, "a": a, "b": b, "twin of b": 2 * b + 0.01 * d, "unrelated": d}
    measures = [Measure(name, name, "", values) for name, values in named.items()]
    assert found(measures, answers(traits[:2].T)[1]) in (
        {"a": [], "b": ["twin of b"]},
        {"a": [], "twin of b": ["b"]},
    )
    assert found(measures, answers(traits[:2].T, preset="random")[1]) == {}


def test_a_shape_is_named_only_where_plain_descriptors_cannot_stand_in_for_it(traits):
    plain = [Measure(name, name, "", values) for name, values in zip("ab", traits, strict=False)]

    def with_shape(width):
        shape = Measure("shape", "shape", "", traits[:width].T, precedence=Precedence.GENERAL)
        return set(found([*plain, shape], answers(traits[:width].T, preset="exact")[1]))

    assert (with_shape(2), with_shape(4)) == ({"a", "b"}, {"shape"})


def test_an_own_descriptor_wins_only_if_it_is_equivalent(traits):
    a, noise = traits[:2]
    triplets = answers(a[:, None])[1]
    for blur, name in ((0.05, "own"), (1, "a")):
        assert list(found([Measure("a", "a", "", a), own_measure("own", a + blur * noise)], triplets)) == [
            name
        ]
