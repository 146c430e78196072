"""The presets whose people do not judge by a weighted distance between the true features."""

from dataclasses import replace

import numpy as np
import pytest

from learning import SirlError
from learning.evaluation import triplet_accuracy
from learning.people import SimulatedPerson
from learning.people.crowd import MIXED_PRESETS, SimulatedCrowd, preset_of
from learning.people.impressions import Impressions
from learning.people.judging import high_or_low, largest_difference, ratios_and_products, widest_gap
from learning.queries.uniform import draw_queries
from learning.worlds import gridworld


def test_categories_part_neighbours_across_the_median():
    low, just_below, just_above, _ = high_or_low(np.array([[0], [0.49], [0.51], [1]]))[:, 0]
    assert just_above - just_below > 5 * (just_below - low)


def test_only_the_most_striking_difference_counts():
    assert largest_difference(np.array([[1, -3], [3, 2.9]])).tolist() == [3, 3]


def test_two_paths_are_as_unlike_as_their_widest_gap():
    assert widest_gap(np.array([1, 0, 0, 0, 3, 4])) == pytest.approx(5)


def test_equal_ratios_look_alike_at_any_size():
    share, product = ratios_and_products(np.array([[0, 0], [1, 1], [0, 1], [1, 0]])).T
    assert share[0] == pytest.approx(share[1])
    assert product[0] < product[2] == pytest.approx(product[3])


@pytest.mark.parametrize(
    ("preset", "impression"), [("shapes", "shape"), ("timing", "timing"), ("posture", "posture")]
)
def test_people_who_judge_the_movement_ignore_the_true_features(small_pool, preset, impression):
    impressions, queries = (
        Impressions(small_pool),
        draw_queries(len(small_pool), 3, 300, np.random.default_rng(0)),
    )
    first, second = (
        SimulatedPerson(features, preset, impressions=impressions).answer_similarity(queries)
        for features in (small_pool.features, small_pool.features[::-1])
    )
    np.testing.assert_array_equal(first, second)
    assert triplet_accuracy(getattr(impressions, impression), first) > 0.45
    with pytest.raises(SirlError, match="impressions"):
        SimulatedPerson(small_pool.features, preset)


@pytest.mark.parametrize("preset", MIXED_PRESETS)
def test_everyone_in_the_mix_has_an_opinion_on_single_states_without_features(preset):
    pool = replace(gridworld.load_pool("gridworld"), features=None, feature_names=())
    rng = np.random.default_rng(0)
    person, queries = SimulatedCrowd(pool).person(preset, rng), draw_queries(len(pool), 3, 300, rng)
    once, again = (person.answer_similarity(queries)[:, 2] for _ in range(2))
    assert np.mean(once == again) > 0.45


def test_a_mixed_crowd_takes_turns_and_a_wrong_name_is_refused():
    assert [preset_of("mixed", number) for number in (0, 1, len(MIXED_PRESETS))] == [
        "typical",
        "shapes",
        "typical",
    ]
    with pytest.raises(SirlError, match="Choose from: mixed, exact"):
        preset_of("mix", 0)
