from itertools import combinations, islice

import numpy as np
import pytest

from learning.resources import resource
from learning.worlds.jaco import POOLS, layout, load_pool
from learning.worlds.jaco.arm_model import arm_model
from learning.worlds.jaco.features import waypoint_features
from learning.worlds.jaco.generator import PathSampler
from learning.worlds.jaco.prop_models import human_model, laptop_model, table_model
from learning.worlds.jaco.simulator import Simulator
from learning.worlds.kinematics import Frames
from learning.worlds.solids.meshes import merge, shape_mesh


@pytest.fixture(scope="module", params=POOLS)
def named_pool(request):
    return request.param, load_pool(request.param)


def collisions(simulator, path):
    """Contacts with any body, or between links that are not neighbours, at 12 states a step."""
    client, found = simulator.client, []
    for angles in np.concatenate(np.linspace(path[:-1], path[1:], 13)):
        simulator.pose(angles.astype(float))
        for body in set(range(client.getNumBodies())) - {simulator.arm}:
            found += [point for point in client.getClosestPoints(simulator.arm, body, 0) if point[3] >= 0]
        for a, b in combinations(range(-1, 8), 2):
            found += client.getClosestPoints(simulator.arm, simulator.arm, 0, a, b) if b - a > 2 else ()
    return found


def test_the_pool_has_the_thesis_shape_and_is_small(named_pool):
    name, pool = named_pool
    assert pool.trajectories.shape == (10_000, 21, 97)
    assert resource(f"pools/{name}.npz").stat().st_size <= 3_000_000
    names = pool.channel_names
    assert [names[index] for index in (0, 7, 70, 88, 91, 94)] == [
        "j2s7s300_joint_1",
        "link_1_r00",
        "link_1_x",
        "grip_x",
        "human_x",
        "laptop_x",
    ]
    grip = pool.trajectories[:, :, 88:91]
    assert np.linalg.norm(grip[:, 0] - grip[:, -1], axis=1).min() >= 0.7
    assert len(np.unique(grip[:, 0], axis=0)) == 10_000


def test_no_joint_limit_is_broken(named_pool):
    degrees = np.degrees(named_pool[1].states[:, [1, 3, 5]])
    assert (degrees >= [47, 30, 65]).all()
    assert (degrees <= [313, 330, 295]).all()


def test_shipped_paths_touch_nothing_even_between_waypoints(named_pool):
    _, pool = named_pool
    simulator, paths = Simulator(pool.scene), pool.trajectories[:, :, :7]
    low, near = pool.features[:, 0], pool.features[:, 1]
    riskiest = [
        *np.argsort(low)[:5],
        *np.argsort(low - near)[:10],
        *np.argsort(-pool.features[:, -1])[:5],
        *range(10),
    ]
    assert [index for index in riskiest if collisions(simulator, paths[index])] == []
    dipped = paths[np.argmin(low)].copy()
    dipped[:, 1] += 0.5
    assert collisions(simulator, dipped)


def test_the_generator_makes_new_clear_paths(named_pool):
    name, pool = named_pool
    paths = np.array(list(islice(PathSampler(POOLS[name]), 3)))
    assert paths.shape == (3, 21, 7)
    assert not any(collisions(Simulator(pool.scene), path) for path in paths)
    assert (np.abs(np.diff(paths, 2, axis=1)).max(axis=(1, 2)) > 1e-3).all()  # deformed, not straight


def test_features_span_their_range_and_vary_apart(named_pool):
    features = named_pool[1].features
    assert features.min(axis=0).tolist() == [0] * features.shape[1]
    assert features.max(axis=0).tolist() == [1] * features.shape[1]
    assert all(np.histogram(column, 5)[0].min() >= 30 for column in features.T)
    assert np.abs(np.triu(np.corrcoef(features.T), 1)).max() < 0.3


def test_features_by_hand():
    upright, on_its_side = [[0, 0, -1], [0, 1, 0], [1, 0, 0]], np.eye(3)
    positions = np.array([[-0.5, 0.0, 0.925], [-0.2, -0.42, 0.725]])
    features = waypoint_features(Frames(np.array([upright, on_its_side]), positions))
    assert features["table_height"] == pytest.approx([0.3, 0.1])
    assert features["laptop_closeness"] == pytest.approx([0.8, 0.8 - np.hypot(0.3, 0.42)])
    assert features["tilt"] == pytest.approx([0, 1])
    assert features["human_closeness"] == pytest.approx([0, 0.2])


def test_tilt_is_measured_on_the_mug_as_drawn(jaco_pool):
    mug, coffee = (shape_mesh(shape, jaco_pool.meshes) for shape in jaco_pool.scene.actor.links[-1].shapes)
    assert jaco_pool.scene.actor.links[-1].name == layout.GRIP
    assert merge([coffee]).normals().mean(axis=0) == pytest.approx(jaco_pool.scene.upright_axis, abs=0.2)
    assert coffee.vertices[:, 0].mean() > mug.vertices[:, 0].mean()


def test_the_shipped_models_are_what_their_code_builds():
    pool = load_pool("jaco-full")
    for model in (arm_model(), table_model(), laptop_model(), human_model()):
        for name, mesh in model.meshes.items():
            shipped = pool.meshes[name]
            assert shipped.vertices[shipped.faces] == pytest.approx(mesh.vertices[mesh.faces], abs=1e-5)
