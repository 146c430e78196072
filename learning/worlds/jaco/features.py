"""The four true features, as the thesis authors' related code (FERL, Masked-IRL) defines them."""

import numpy as np

from learning.arrays import Floats
from learning.worlds.jaco.layout import HUMAN, LAPTOP, TABLE_TOP
from learning.worlds.kinematics import Frames


def waypoint_features(grip: Frames) -> dict[str, Floats]:
    """The (n,) values of each feature at n poses of the mug. Each is named for the way that it grows."""
    x, y, z = grip.position.T
    return {
        "table_height": z - TABLE_TOP,
        "laptop_closeness": np.maximum(0, 0.8 - np.hypot(x - LAPTOP[0], y - LAPTOP[1])),
        "tilt": 1 - grip.rotation[:, 2, 0],
        # Personal space reaches three times as far along the gaze as to the side.
        "human_closeness": np.maximum(0, 0.3 - np.hypot(x - HUMAN[0], (y - HUMAN[1]) / 3)),
    }
