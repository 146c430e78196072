import numpy as np
import pytest

from learning import SirlError
from learning.worlds.gridrobot import load_pool, thesis_inputs
from learning.worlds.kinematics import link_frames
from sirl_desktop.study.folder import Study
from sirl_desktop.study.templates import new_study


@pytest.fixture(scope="module")
def pool():
    return load_pool("gridrobot")


def test_the_pool_is_every_shortest_path_between_opposite_corners_at_every_angle(pool):
    inputs, names = thesis_inputs(pool)
    assert inputs.shape == (1960, 1, 19)
    assert len(np.unique(inputs, axis=0)) == 1960
    paths, angles = inputs[:, 0, :18].reshape(-1, 9, 2), inputs[:, 0, names.index("angle")]
    assert (np.abs(np.diff(paths, axis=1)).sum(axis=2) == 1).all()
    assert set(map(tuple, paths[:, 0])) == {(0, 0), (0, 4), (4, 0), (4, 4)}
    assert (paths[:, 0] + paths[:, -1] == 4).all()
    assert set(np.degrees(angles).round()) == {-90, -60, -30, 0, 30, 60, 90}
    np.testing.assert_array_equal(pool.trajectories[..., :2], paths)
    np.testing.assert_array_equal(pool.trajectories[:, -1, 2], angles)


def test_features_worked_by_hand(pool):
    # From the laptop at (2, 2): along two edges, up the staircase, and one step in from the edges.
    farthest, nearest = 3 * 8**0.5 + 4 * 5**0.5 + 4, 2 * 8**0.5 + 2 * 5**0.5 + 2 * 2**0.5 + 2
    inside = 2 * 8**0.5 + 2 * 5**0.5 + 3 * 2**0.5 + 2
    path = [(0, 0), (1, 0), (1, 1), (2, 1), (3, 1), (3, 2), (3, 3), (4, 3), (4, 4)]
    found = pool.features[(pool.trajectories[..., :2] == path).all(axis=(1, 2))]
    np.testing.assert_allclose(found[:, 2], (inside - nearest) / (farthest - nearest))
    np.testing.assert_allclose(found[:, 3], np.array([3, 2, 1, 0, 1, 2, 3]) / 3)
    assert (pool.features.min(axis=0) == 0).all()
    assert (pool.features.max(axis=0) == 1).all()
    assert np.linalg.eigvalsh(np.corrcoef(pool.features.T)).min() > 0.1  # none follows from the others


def test_the_features_are_those_of_what_is_drawn(pool):
    frames = link_frames(pool.scene.actor, pool.named(pool.states))
    path = frames[pool.scene.traced_link].position.reshape(-1, 9, 3)[..., :2]
    drawn = {
        f"{body.name}_distance": np.linalg.norm(path - body.origin.xyz[:2], axis=-1).sum(axis=1)
        for body in pool.scene.bodies
    }
    mug, dial = (frames[link].rotation[8::9, :, 2].astype(float) for link in ("mug", "dial"))
    drawn["tilt"] = np.arctan2(np.linalg.norm(np.cross(mug, dial), axis=1), (mug * dial).sum(axis=1))
    for name, values in zip(pool.feature_names, pool.features.T, strict=True):
        assert np.corrcoef(values, drawn[name])[0, 1] > 0.99999


def test_the_simple_world_keeps_the_laptop_and_the_angle(pool):
    simple = load_pool("gridrobot-simple")
    np.testing.assert_array_equal(simple.features, pool.features[:, 2:])
    assert {body.name for body in simple.scene.bodies} == {"robot", "board", "laptop"}
    with pytest.raises(SirlError, match="Choose from: gridrobot"):
        load_pool("grid")


def test_the_template_makes_a_sound_study_whose_words_are_true(tmp_path, pool):
    with Study(new_study(tmp_path / "grid", "gridrobot")) as study:
        study.check()
        script = study.read_script()
        np.testing.assert_array_equal(study.pool.trajectories, pool.trajectories)
    things = ("the blue box", "the green box", "the laptop")
    for scenario in script.scenario:
        words = [(f"**away from {thing}**", f"**close to {thing}**") for thing in things]
        said = [
            (up in scenario.text) - (down in scenario.text)
            for up, down in [*words, ("**tipped", "**upright")]
        ]
        assert said == list(scenario.vector(pool.feature_names))
    routes, tilts = ([each.trajectory for each in script.phase[n].examples] for n in (1, 2))
    assert pool.features[routes, range(3)].tolist() == [0, 0, 0]
    np.testing.assert_allclose(pool.features[tilts, 3], [0, 1 / 3, 1])
