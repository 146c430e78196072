import numpy as np
import pytest

from learning import SirlError
from learning.people import SimulatedPerson

FEATURES = np.array([[0.0, 0.0], [0.1, 0.3], [1.0, 0.2], [0.5, 1.0]])
STANDARD = (FEATURES - FEATURES.mean(axis=0)) / FEATURES.std(axis=0)
REPEATS = 40_000


def test_an_exact_person_is_right_wherever_the_trajectories_are_shown():
    person = SimulatedPerson(FEATURES, "exact", reward_weights=[1, -1])
    assert [person.odd_position(shown) for shown in ([2, 0, 1], [1, 2, 0], [0, 1, 2])] == [0, 1, 2]
    assert [person.preferred_position(shown) for shown in ([2, 3], [3, 2])] == [0, 1]
    assert person.answer_similarity([[2, 0, 1], [1, 2, 0]]).tolist() == [[0, 1, 2], [0, 1, 2]]
    assert person.answer_preference([[2, 3], [3, 2]]).tolist() == [[2, 3], [2, 3]]


def test_a_typical_person_follows_the_softmax_with_lapses():
    person = SimulatedPerson(FEATURES, seed=1)
    distances = np.sqrt((STANDARD[[1, 0, 0]] - STANDARD[[2, 2, 1]]) ** 2 @ person.feature_weights)
    expected = 0.97 * np.exp(-3 * distances) / np.exp(-3 * distances).sum() + 0.01
    odd = person.answer_similarity([[0, 1, 2]] * REPEATS)[:, 2]
    np.testing.assert_allclose(np.bincount(odd) / REPEATS, expected, atol=0.004)


def test_a_typical_person_follows_bradley_terry_on_the_standardised_reward():
    first = SimulatedPerson(FEATURES, reward_weights=[0, 50]).answer_preference([[1, 2]] * REPEATS)[:, 0]
    expected = 1 / (1 + np.exp(-2 * (STANDARD[1, 1] - STANDARD[2, 1])))
    assert np.mean(first == 1) == pytest.approx(expected, abs=0.008)


def test_people_differ_as_the_dirichlet_says():
    people = [SimulatedPerson(FEATURES, seed=seed) for seed in range(1000)]
    weights = np.array([person.feature_weights for person in people])
    np.testing.assert_allclose(weights.sum(axis=1), 2)
    assert weights[:, 0].std() == pytest.approx(0.5, abs=0.03)
    np.testing.assert_allclose([np.linalg.norm(person.reward_weights) for person in people], 1)


@pytest.mark.parametrize(("features", "preset"), [(FEATURES, "random"), (np.ones((4, 2)), "exact")])
def test_guesses_and_exact_draws_favour_no_position(features, preset):
    person = SimulatedPerson(features, preset)
    odd = person.answer_similarity([[0, 1, 2]] * REPEATS)[:, 2]
    np.testing.assert_allclose(np.bincount(odd) / REPEATS, 1 / 3, atol=0.01)
    assert person.answer_preference([[0, 1]] * REPEATS)[:, 0].mean() == pytest.approx(0.5, abs=0.01)


def test_bad_input_gets_a_message():
    with pytest.raises(SirlError, match="Choose from: exact, typical, random"):
        SimulatedPerson(FEATURES, "perfect")
    with pytest.raises(SirlError, match="reward_weights"):
        SimulatedPerson(FEATURES, reward_weights=[1, 2, 3])
