import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning import SirlError
from learning.evaluation import (
    MIN_PREFERENCES,
    feature_prediction_error,
    preference_accuracy,
    triplet_accuracy,
)
from learning.evaluation.splits import query_numbers, similarity_folds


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


@given(st.integers(1, 8), st.integers(0, 6), st.integers(0, 1000))
def test_no_fold_tests_on_a_person_or_a_triplet_that_it_trained_on(count, shared, seed):
    random = np.random.default_rng(seed)
    common = random.permuted(np.tile(np.arange(9), (shared, 1)), axis=1)[:, :3]
    own = [random.permuted(np.tile(np.arange(9), (8, 1)), axis=1)[:, :3] for _ in range(count)]
    triplets = random.permuted(np.vstack([np.vstack([common, each]) for each in own]), axis=1)
    people, scorable = np.repeat(np.arange(count), shared + 8), random.random(len(triplets)) < 0.8
    folds = similarity_folds(triplets, people, scorable, 5, seed)
    assert len(folds) == min(count, 5) or count == 1
    for fold in folds:
        trained, tested = ({frozenset(row) for row in triplets[rows].tolist()} for rows in fold[:2])
        assert not trained & tested
        assert scorable[fold.test].all()
        assert count == 1 or not set(people[fold.train]) & set(people[fold.test])
    tested = np.concatenate([fold.test for fold in folds])
    assert len(set(tested)) == len(tested)
    once = np.bincount(query_numbers(triplets))[query_numbers(triplets)] == 1
    assert set(np.flatnonzero(once & scorable)) <= set(tested)
