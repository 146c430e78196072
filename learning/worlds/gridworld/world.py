"""The pool of states, and their true features."""

import numpy as np

from learning.checks import look_up
from learning.worlds.gridworld.layout import CHANNELS
from learning.worlds.gridworld.models import build_scene
from learning.worlds.gridworld.routes import optimal_direction
from learning.worlds.gridworld.walking import TASK
from learning.worlds.pool import Pool

POOLS = {"gridworld": 50_000}
STRAIGHT_AHEAD = 2.0  # cells: the length of the optimal direction on a straight path, the mean of 1, 2 and 3


def load_pool(name: str) -> Pool:
    """Random starts and goals. The features are the optimal direction, both scaled alike to [0, 1]."""
    count = look_up(POOLS, name, "Gridworld pool")
    states = TASK.starts(count, np.random.default_rng(0))
    return Pool(
        states=states,
        starts=np.arange(count + 1, dtype=np.int64),
        recorded_names=CHANNELS,
        recorded_units=("m",) * len(CHANNELS),
        source_ids=tuple(f"{name}/{index}" for index in range(count)),
        scene=build_scene(),
        meshes={},
        features=(optimal_direction(states) / STRAIGHT_AHEAD + 1) / 2,
        feature_names=("direction_x", "direction_y"),
        task="gridworld",
    )
