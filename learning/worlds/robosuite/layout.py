"""Where things stand and what a state is. Metres, seconds and radians, in the world frame.

The origin is the middle of the laptop's hinge, on the table top. Seen from +x, the arm stands behind the
laptop, left is -y and right is +y. The thesis gives no figures, so those without a source are ours.
"""

import numpy as np

from learning.arrays import Floats

TABLE_CENTRE = (0.03, 0.0)
TABLE_SIZE = (1.04, 1.4, 0.8)  # the last is its height, as in robosuite's own tasks
ROBOT_BASE = (-0.38, 0.0, 0.0)
TOOL_LENGTH = 0.15  # from the flange to the hand's point: about a Robotiq 2F-85, robosuite's usual gripper
TOOL_RADIUS = 0.02

# The hand is steered within this part of a ring about the base: above the table, and clear of the
# singular poses of an arm that points its tool down.
REACH = (0.33, 0.73)
BEARING = 1.05  # to either side of +x
HEIGHT = (0.03, 0.38)

# Lowest and highest corners. Both boxes lie just outside the laptop's penalty zone.
START_BOX = ((-0.04, -0.44, 0.05), (0.16, -0.33, 0.2))
GOAL_BOX = ((-0.08, 0.32, 0.04), (0.18, 0.46, 0.28))

STEPS = 50  # thesis: 1,000 trajectories make 50,000 states
STEP_SECONDS = 0.05  # robosuite's default of 20 Hz
MAX_DELTA = 0.15  # the controller's set point for an action of 1; its default, 0.05, cannot cross in time

JOINTS = ("shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3")
CHANNELS = (*(f"{name}_{axis}" for name in ("hand", "goal", "velocity") for axis in "xyz"), *JOINTS)
UNITS = ("m",) * 6 + ("m/s",) * 3 + ("rad",) * 6
HAND, GOAL, VELOCITY, ANGLES = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 15)
OBSERVED = 9  # learners and policies see the channels before the joint angles


def within_workspace(points: Floats) -> Floats:
    """(..., 3) points with their reach, bearing and height each brought within its limits."""
    x, y = points[..., 0] - ROBOT_BASE[0], points[..., 1] - ROBOT_BASE[1]
    reach = np.minimum(np.maximum(np.hypot(x, y), REACH[0]), REACH[1])  # np.clip is slow on small arrays
    bearing = np.minimum(np.maximum(np.arctan2(y, x), -BEARING), BEARING)
    moved = np.empty(points.shape)
    moved[..., 0] = ROBOT_BASE[0] + reach * np.cos(bearing)
    moved[..., 1] = ROBOT_BASE[1] + reach * np.sin(bearing)
    moved[..., 2] = np.minimum(np.maximum(points[..., 2], HEIGHT[0]), HEIGHT[1])
    return moved
