"""The scene in pybullet, for inverse kinematics and collision checks."""

from itertools import product

import numpy as np

from learning.arrays import Floats
from learning.extras import missing_extra
from learning.resources import resource
from learning.worlds.jaco.layout import JOINTS
from learning.worlds.scene import Scene

try:
    import pybullet
    from pybullet_utils.bullet_client import BulletClient
except ImportError as error:
    raise missing_extra("pybullet", "Checking paths for contact") from error

GRIP_INDEX = 7  # pybullet numbers the base -1 and link_1 0
# Pairs that can meet. Links closer along the chain are kept apart by the joint limits.
_SELF_PAIRS = [(a, b) for a, b in product(range(-1, 3), range(3, 8)) if b - a >= 3] + [(3, GRIP_INDEX)]


class Simulator:
    def __init__(self, scene: Scene) -> None:
        self.client = BulletClient(pybullet.DIRECT)
        bodies = {
            body.name: self.client.loadURDF(
                str(resource(f"models/{body.name}.urdf")), body.origin.xyz, useFixedBase=True
            )
            for body in scene.bodies
        }
        self.arm = bodies.pop(scene.traced_body)
        self._obstacles = list(bodies.values())
        self._closest = self.client.getClosestPoints

    def pose(self, angles: Floats) -> None:
        self.client.resetJointStatesMultiDof(self.arm, range(len(JOINTS)), angles[:, None].tolist())

    def is_clear(self, angles: Floats, clearance: float) -> bool:
        """Whether, at (7,) angles, every moving link is `clearance` metres from the scene and the arm."""
        self.pose(angles)
        for obstacle in self._obstacles:
            # Field 3 is the arm's link; the base, -1, stands on the table.
            if any(point[3] >= 0 for point in self._closest(self.arm, obstacle, clearance)):
                return False
        return not any(self._closest(self.arm, self.arm, clearance, a, b) for a, b in _SELF_PAIRS)

    def reach(self, position: Floats, quaternion: Floats, guess: Floats) -> Floats:
        """(7,) angles near `guess` that bring the grip towards a pose. The caller checks how near it got."""
        self.pose(guess)
        angles = self.client.calculateInverseKinematics(
            self.arm,
            GRIP_INDEX,
            position.tolist(),
            quaternion.tolist(),
            maxNumIterations=200,
            residualThreshold=1e-4,
        )
        return np.array(angles)
