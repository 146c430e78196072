"""The pool of states that ships with the package."""

import numpy as np

from learning.arrays import Floats
from learning.checks import look_up
from learning.resources import resource
from learning.worlds.pool import Pool
from learning.worlds.robosuite.layout import CHANNELS, UNITS
from learning.worlds.robosuite.models import build_scene
from learning.worlds.robosuite.reward import FEATURE_NAMES, true_features
from learning.worlds.robosuite.storage import load_episodes

POOLS = {"robosuite": "pools/robosuite.npz"}


def load_pool(name: str) -> Pool:
    """The 50,000 states of 1,000 episodes, in the order in which SAC met them."""
    return pool_of(load_episodes(resource(look_up(POOLS, name, "Robosuite pool"))), name)


def pool_of(episodes: Floats, name: str) -> Pool:
    """Each of (n, steps, 15) states as a trajectory of one step."""
    states = episodes.reshape(-1, len(CHANNELS))
    scene, meshes = build_scene()
    return Pool(
        states=states.astype(np.float32),
        starts=np.arange(len(states) + 1, dtype=np.int64),
        recorded_names=CHANNELS,
        recorded_units=UNITS,
        source_ids=tuple(f"{name}/{episode}/{step}" for episode, step in np.ndindex(episodes.shape[:2])),
        scene=scene,
        meshes=meshes,
        features=true_features(states),
        feature_names=FEATURE_NAMES,
        task="robosuite",
    )
