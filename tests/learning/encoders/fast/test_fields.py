"""Single states whose features are directions or change in steps, scored on states that it has not seen."""

import numpy as np
import pytest
from numpy.linalg import norm

import learning
from learning.evaluation import feature_prediction_error

NAMES = ["x", "y", "z", "goal_x", "goal_y", "goal_z"]
STATES = np.random.default_rng(0).uniform(-1, 1, (4000, 1, 6))
HAND, GOAL = STATES[:, 0, :3], STATES[:, 0, 3:]
CORRECTION = "a learned correction"


def unit(vectors):
    return (vectors / norm(vectors, axis=1, keepdims=True)).T


@pytest.fixture(scope="module")
def learn(ask, unit_range):
    """Returns the encoder, the words for its established dimensions and the share of variance missed."""

    def run(columns, presets=("exact",), each=1000, seed=0):
        features = unit_range(*columns)
        answers = ask(features[:3000], presets, each, seed)
        encoder = learning.fit_encoder(STATES[:3000], *answers, channel_names=NAMES)
        missed = feature_prediction_error(encoder.embed(STATES[3000:]), features[3000:])
        lines = encoder.describe()
        return encoder, lines, missed / features.var(axis=0).mean()

    return run


@pytest.fixture(scope="module")
def staircase(learn):
    return learn([np.digitize(HAND[:, 2], [-0.7, -0.1, 0.2, 0.75])])


def test_it_finds_every_component_of_two_directions(learn):
    _, lines, missed = learn([*unit([0.3, -0.2] - HAND[:, :2]), *unit(GOAL - HAND)], each=500)
    assert missed < 0.002
    assert sorted(line.split(" to ")[1] for line in lines) == [
        "(x, y) along x",
        "(x, y) along y",
        "(x, y, z) along x",
        "(x, y, z) along y",
        "(x, y, z) along z",
    ]


def test_steps_along_the_diagonals_are_found_and_told_apart_in_words(learn):
    x, y = (GOAL - HAND).T[:2]
    _, lines, missed = learn([np.sign(x) * (abs(x) > abs(y)), np.sign(y) * (abs(y) >= abs(x))])
    assert missed < 0.02
    words = "sharpened direction from (goal_x, goal_y) to (x, y) along "
    axes = {line.split(" × ")[1].removeprefix(words) for line in lines}
    assert len(axes & {"x + y", "-x - y"}) == len(axes & {"x - y", "-x + y"}) == 1


def test_a_correction_follows_a_staircase(staircase):
    _, lines, missed = staircase
    assert missed < 0.01  # a straight line misses 0.06
    assert f"{CORRECTION} that depends on z" in lines[0]


def test_a_corrected_encoder_is_saved_whole(staircase, tmp_path):
    encoder = staircase[0]
    encoder.save(tmp_path / "e")
    loaded = learning.load_encoder(tmp_path / "e")
    np.testing.assert_array_equal(loaded.embed(STATES), encoder.embed(STATES))
    assert loaded.describe() == encoder.describe()


def test_noise_earns_no_correction_and_a_single_state_has_no_mean(learn):
    _, lines, _ = learn([HAND[:, 2]], ["typical"] * 10, each=100)
    assert [line.split(" × ")[1] for line in lines] == ["z"]
