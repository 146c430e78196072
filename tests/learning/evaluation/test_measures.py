import numpy as np
import pytest

from learning import SirlError
from learning.evaluation import (
    MIN_PREFERENCES,
    feature_prediction_error,
    preference_accuracy,
    triplet_accuracy,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def ordered_pairs(values, count):
    pairs = np.arange(2 * count).reshape(count, 2)
    return np.take_along_axis(pairs, np.argsort(-values[pairs], axis=1), axis=1)


def test_fpe_is_the_mean_over_features_of_what_a_line_cannot_predict(rng):
    features = rng.random((20_000, 2))
    assert feature_prediction_error(features @ [[1, 2], [3, -1]] + 9, features) < 1e-20
    assert feature_prediction_error(features[:, :1], features) == pytest.approx(1 / 12 / 2, rel=0.05)
    assert feature_prediction_error(np.zeros((20_000, 6)), features) == pytest.approx(1 / 12, rel=0.05)


def test_fpe_is_scored_on_trajectories_that_the_regression_did_not_see(rng):
    assert feature_prediction_error(np.eye(200), rng.random((200, 1))) > 0.05


def test_tpa_is_high_for_the_right_embedding_and_chance_for_one_that_can_only_memorise(rng):
    values = rng.random(200)
    pairs = ordered_pairs(values, 100)
    scores = preference_accuracy(values[:, None], pairs)
    assert scores.shape == (50,)
    assert scores.min() == 1
    assert preference_accuracy(rng.normal(size=(200, 80)), pairs, splits=10).mean() == pytest.approx(
        0.5, abs=0.12
    )
    assert (preference_accuracy(np.ones((200, 2)), pairs) == 0.5).all()


def test_tpa_tests_on_thirty_percent_and_never_on_ties(rng):
    values = rng.random(80)
    pairs = ordered_pairs(values, 40)
    pairs[19:] = pairs[19:, ::-1]
    # Of 20 decided answers one is wrong, so a test set of 6 scores 5 or 6.
    scores = preference_accuracy(values[:, None], pairs, ties=np.arange(40) >= 20)
    assert set(np.round(6 * scores, 6)) == {5, 6}


def test_tpa_needs_a_few_decided_answers(rng):
    points, pairs = rng.random((20, 6)), np.arange(2 * MIN_PREFERENCES).reshape(-1, 2)
    assert set(preference_accuracy(points, pairs)) <= {0, 1}
    with pytest.raises(SirlError, match="not ties"):
        preference_accuracy(points, pairs, ties=np.arange(MIN_PREFERENCES) == 0)


def test_triplet_accuracy_worked_by_hand():
    # Right, wrong, and a draw between two pairs.
    assert triplet_accuracy([[0], [1], [5], [2]], [[0, 1, 2], [0, 2, 1], [0, 1, 3]]) == pytest.approx(1.5 / 3)
