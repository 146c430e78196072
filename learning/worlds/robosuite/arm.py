"""The UR5e's dimensions, and the poses in which episodes start."""

import numpy as np

from learning.arrays import Floats
from learning.worlds.robosuite import layout

# m. Universal Robots' published lengths, rounded as the simulator's model rounds them.
SHOULDER_HEIGHT, UPPER_ARM, FOREARM, WRIST, FLANGE = 0.163, 0.425, 0.392, 0.1, 0.098
SHOULDER_OFFSET, ELBOW_OFFSET, WRIST_OFFSET = 0.138, -0.131, 0.127  # along the three parallel axes


def joint_angles(hands: Floats) -> Floats:
    """The (n, 6) joint angles in rad that reach (n, 3) points, with elbow up, tool down and one yaw."""
    x, y, z = (hands - layout.ROBOT_BASE).T
    sideways = SHOULDER_OFFSET + ELBOW_OFFSET + WRIST_OFFSET
    ahead = np.sqrt(x**2 + y**2 - sideways**2)
    pan = np.arctan2(y, x) - np.arctan2(sideways, ahead)
    # Upper arm and forearm make a triangle with the line from the shoulder to the first wrist joint.
    out, up = ahead - WRIST, z + layout.TOOL_LENGTH + FLANGE - SHOULDER_HEIGHT
    elbow = np.arccos((out**2 + up**2 - UPPER_ARM**2 - FOREARM**2) / (2 * UPPER_ARM * FOREARM))
    lift = -np.arctan2(up, out) - np.arctan2(FOREARM * np.sin(elbow), UPPER_ARM + FOREARM * np.cos(elbow))
    quarter = np.full_like(pan, np.pi / 2)
    return np.column_stack([pan, lift, elbow, -quarter - lift - elbow, -quarter, pan - quarter])


def starts(count: int, rng: np.random.Generator) -> Floats:
    """(count, 15) states at rest, with hand and goal each uniform in its box."""
    low, high = np.hstack([layout.START_BOX, layout.GOAL_BOX])
    places = rng.uniform(low, high, (count, 6))
    return np.hstack([places, np.zeros((count, 3)), joint_angles(places[:, layout.HAND])])
