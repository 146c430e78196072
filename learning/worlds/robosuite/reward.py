"""What counts in this world (thesis 4.2.1). States are (..., 9 or more) in the order of `CHANNELS`."""

import numpy as np

from learning.arrays import Floats
from learning.worlds.robosuite.layout import GOAL, HAND
from learning.worlds.solids.meshes import unit

# The laptop is at the origin, and its farthest corner is 0.25 m from there.
PROXIMITY = 0.32  # m: that, the tool's radius, and 5 cm to spare
PENALTY = 10.0  # for each metre inside PROXIMITY: 10 cm inside costs as much as 1 m from the goal
GOAL_TOLERANCE = 0.03  # m
FEATURE_NAMES = ("to_laptop_x", "to_laptop_y", "to_goal_x", "to_goal_y", "to_goal_z")


def goal_distance(states: Floats) -> Floats:
    """The (...,) distances from the hand to the goal, in m."""
    distance: Floats = np.linalg.norm(states[..., GOAL] - states[..., HAND], axis=-1)
    return distance


def reward(states: Floats) -> Floats:
    """The (...,) rewards for arriving in each state."""
    intrusion: Floats = np.maximum(PROXIMITY - np.linalg.norm(states[..., HAND], axis=-1), 0)
    return -goal_distance(states) - PENALTY * intrusion


def true_features(states: Floats) -> Floats:
    """(..., 5) unit directions to the laptop, seen from above, and to the goal, mapped alike to [0, 1]."""
    hand = states[..., HAND]
    return (np.concatenate([unit(-hand[..., :2]), unit(states[..., GOAL] - hand)], axis=-1) + 1) / 2
