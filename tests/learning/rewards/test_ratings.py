import numpy as np
import pytest

import learning
from learning.errors import SirlError
from learning.people import SimulatedPerson
from learning.rewards.ratings import rating_pairs


def test_each_rating_is_compared_with_the_two_before_it():
    pairs, ties = rating_pairs([10, 11, 12, 13], [2, 4, 2, 0])
    assert pairs.tolist() == [[11, 10], [11, 12], [10, 12], [12, 13], [11, 13]]
    assert ties.tolist() == [False, False, True, False, False]


def test_only_the_order_of_the_points_counts_and_nothing_is_compared_with_itself():
    rated, points = [4, 4, 7, 9], np.array([0, 1, 3, 2])
    pairs, _ = rating_pairs(rated, points)
    assert (
        pairs.tolist() == rating_pairs(rated, np.exp(points))[0].tolist() == [[7, 4], [7, 4], [7, 9], [9, 4]]
    )
    assert rating_pairs([3], [1])[0].shape == (0, 2)
    with pytest.raises(SirlError, match="one rating for each"):
        rating_pairs([1, 2], [1])


def test_a_reward_is_learned_from_ratings_alone():
    features = np.random.default_rng(0).random((300, 3))
    person = SimulatedPerson(features, seed=1)
    ratings = [person.rating(each, 5) for each in range(80)]
    reward = learning.fit_reward(features, *rating_pairs(range(80), ratings))
    assert set(ratings) == {0, 1, 2, 3, 4}
    assert np.corrcoef(reward.score(features[80:]), person.rewards[80:])[0, 1] > 0.9
