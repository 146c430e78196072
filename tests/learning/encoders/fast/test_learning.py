"""What sirl-fast learns from noisy simulated people, scored on trajectories that it has not seen."""

import numpy as np
import pytest
from numpy.linalg import norm

import learning
from learning.evaluation import feature_prediction_error, triplet_accuracy

NAMES = ["idle", "hand_x", "hand_y", "hand_z", "cup_x", "cup_y", "cup_z"]


def unexplained(embeddings, features):
    return feature_prediction_error(embeddings, features) / features.var(axis=0).mean()


@pytest.fixture(scope="module")
def learn(ask):
    """Trains on 800 trajectories; returns the encoder and the share of variance missed on the rest."""

    def run(pool, features, presets=("typical",) * 10, times=None, **options):
        answers = ask(features[:800], presets)
        encoder = learning.fit_encoder(pool[:800], *answers, times and times[:800], **options)
        return encoder, unexplained(encoder.embed(pool[800:], times and times[800:]), features[800:])

    return run


@pytest.fixture(scope="module")
def scene(wander, unit_range):
    """A hand passes a cup that stands somewhere else each time."""
    pool = wander(1200, 10, 7)
    pool[..., 4:] = pool[:, :1, 4:]
    gap = norm(pool[..., 1:4] - pool[..., 4:], axis=2)
    return pool, unit_range(gap.min(axis=1), pool[..., 3].max(axis=1))


def test_it_finds_and_names_the_features(scene, learn):
    encoder, missed = learn(*scene, channel_names=NAMES)
    assert missed < 0.01
    assert {line.split(" × ")[1] for line in encoder.describe()[:2]} == {
        "least distance between (hand_x, hand_y, hand_z) and (cup_x, cup_y, cup_z)",
        "greatest hand_z",
    }
    assert len(encoder.describe()) == 2


def test_shuffled_answers_establish_nothing_and_predict_little(scene, learn):
    encoder, missed = learn(*scene, method="sirl-fast-shuffled")
    assert encoder.settings["established_dimensions"] == 0
    assert encoder.describe() == []
    assert missed > 0.3


def test_the_control_cannot_see_which_was_the_odd_one(scene, ask):
    pool, features = scene
    triplets, _ = ask(features, ["exact"])
    first, second = (
        learning.fit_encoder(pool, each, method="sirl-fast-shuffled").embed(pool)
        for each in (triplets, triplets[:, ::-1])
    )
    np.testing.assert_array_equal(first, second)


def test_one_person_is_enough_for_simple_features(scene, learn):
    assert learn(*scene, presets=["typical"])[1] < 0.15


def test_a_random_clicker_is_recognised_and_costs_little(scene, learn):
    encoder, missed = learn(*scene, presets=["typical"] * 4 + ["random"] + ["typical"] * 5)
    rates = encoder.settings["lapse_rates"]
    assert rates.pop(4) > 0.6
    assert max(rates) < 0.2
    assert missed < 0.01


def test_each_person_gets_their_own_weights(scene, ask):
    pool, features = scene
    first, second = (ask(features * weights, ["exact"], 200)[0] for weights in ([1, 0.4], [0.4, 1]))
    encoder = learning.fit_encoder(pool, np.vstack([first, second]), ["a"] * 200 + ["b"] * 200, None, NAMES)
    height = ["greatest hand_z" in line for line in encoder.describe()[:2]].index(True)
    weights = np.array(encoder.settings["dimension_weights"])
    assert weights[1, height] > 3 * weights[0, height]
    assert weights[0, 1 - height] > 3 * weights[1, 1 - height]


def test_it_learns_when_no_channel_means_anything(scene, learn):
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(7, 7))).Q
    assert learn(scene[0] @ rotation, scene[1])[1] < 0.05


def test_coordinates_need_not_be_neighbours(scene, learn):
    assert learn(scene[0][..., [4, 2, 0, 6, 1, 5, 3]], scene[1])[1] < 0.05


def test_units_and_far_origins_do_not_matter(scene, learn):
    assert learn(scene[0] * 1e-3 + 5e3, scene[1])[1] < 0.01


def test_it_locates_an_object_that_no_channel_holds(wander, unit_range, learn):
    pool = wander(1200, 10, 3)
    closeness = np.maximum(0, 0.8 - norm(pool[..., :2] - [0.5, -0.4], axis=2)).sum(axis=1)
    assert learn(pool, unit_range(closeness))[1] < 0.02


def test_speeds_and_durations_are_in_seconds_for_unequal_lengths(wander, unit_range, learn):
    rng = np.random.default_rng(0)
    pool = [wander(1, steps, 3, seed)[0] for seed, steps in enumerate(rng.integers(5, 15, 1200))]
    times = [np.linspace(0, rng.uniform(2, 5), len(path)) for path in pool]
    peaks = [
        norm(np.diff(path, axis=0), axis=1).max() / clock[1] for path, clock in zip(pool, times, strict=True)
    ]
    encoder, missed = learn(pool, unit_range(peaks, [clock[-1] for clock in times]), times=times)
    assert missed < 0.02
    with pytest.raises(learning.SirlError, match="needs the times"):
        encoder.embed(pool)


def test_a_timed_encoder_needs_times_even_if_it_was_trained_at_one_rate(wander, unit_range, ask):
    pool, times = wander(200, 6, 2), np.tile(np.arange(6) / 20, (200, 1))
    speeds = unit_range(norm(np.diff(pool, axis=1), axis=2).mean(axis=1))
    encoder = learning.fit_encoder(pool, *ask(speeds, ["exact"]), times)
    with pytest.raises(learning.SirlError, match="needs the times"):
        encoder.embed(pool)
    assert np.abs(encoder.embed(pool, times) - encoder.embed(pool, 2 * times)).max() > 1


def test_single_states_with_a_direction_as_their_feature(unit_range, learn):
    states = np.random.default_rng(0).uniform(0, 39, (1200, 4))
    towards = states[:, 2:] - states[:, :2]
    assert learn(states[:, None], unit_range(*towards.T / norm(towards, axis=1)))[1] < 0.01


def test_one_hot_items(ask):
    items, features = np.eye(16)[:, None], np.random.default_rng(0).random((16, 2))
    embeddings = learning.fit_encoder(items, *ask(features)).embed(items)
    fresh, _ = ask(features, seed=1)
    assert triplet_accuracy(embeddings, fresh) > triplet_accuracy(features, fresh) - 0.03


@pytest.mark.parametrize("dimensions", [1, 9])
def test_the_width_is_a_setting(scene, learn, dimensions):
    encoder, _ = learn(*scene, presets=["exact"], settings={"dimensions": dimensions})
    assert np.linalg.matrix_rank(encoder.embed(scene[0])) == dimensions
