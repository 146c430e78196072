import numpy as np

from learning.worlds import gridrobot, robosuite
from learning.worlds.measures import traced_frames


def named_points(pool):
    return {name: [pool.channel_names[each] for each in xyz] for name, xyz in pool.points.items()}


def test_the_points_are_the_traced_one_and_then_the_objects_that_are_there(jaco_pool):
    # This pool has three channels of zeros for a human who is not in the scene.
    assert list(jaco_pool.points) == ["hand", "laptop"]
    hand = jaco_pool.trajectories[0][:, jaco_pool.points["hand"]]
    np.testing.assert_allclose(hand, traced_frames(jaco_pool).position[: len(hand)], atol=1e-6)
    assert named_points(jaco_pool)["laptop"] == ["laptop_x", "laptop_y", "laptop_z"]
    assert robosuite.load_pool("robosuite").points == {"hand": (0, 1, 2), "goal": (3, 4, 5)}
    assert gridrobot.load_pool("gridrobot").points == {}
