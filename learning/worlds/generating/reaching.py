"""Inverse kinematics by mink: postures that bring the grip point to a place, within the joints' limits."""

import mink
import numpy as np

from learning.arrays import Floats
from learning.worlds.generating.arm import GRIP, Arm
from learning.worlds.generating.design import Grip
from learning.worlds.generating.mujoco_model import compile_model
from learning.worlds.robots.anatomy import TURN

_PLACE_TOLERANCE = 0.015  # of the arm's reach
_TILT_TOLERANCE = np.radians(2)
_JOINTS_TO_TILT = 5  # an arm with fewer cannot choose both its hand's place and its tilt
_SETTLED = 0.003  # rad or m; a smaller step of every joint ends the search
_LARGEST_STEP = 0.6  # rad between waypoints; a larger one is a wrist flipping near a singularity


class Reacher:
    """The hand points away from the base. That heading gives way first, so five joints are enough."""

    def __init__(self, arm: Arm, grip: Grip) -> None:
        self._arm, self._grip = arm, grip
        model, ids = compile_model(arm)
        self._id, self._configuration = ids[arm.body.name, GRIP], mink.Configuration(model)
        self._tilts = len(arm.joints) >= _JOINTS_TO_TILT
        turning = np.array([0.4, 0.4, 0.08]) if self._tilts else 0.005
        self._task = mink.FrameTask(model.body(self._id).name, "body", 1 / arm.reach, turning, lm_damping=0.3)
        self._limits = [mink.ConfigurationLimit(model)]

    def _targets(self, places: Floats, tilt_degrees: float) -> tuple[list[mink.SE3], Floats]:
        """The grip point's poses at (k, 3) places, and its (k, 3) upright axes."""
        bearings = np.arctan2(*(places - self._arm.shoulder)[:, 1::-1].T)
        tilt = np.radians(tilt_degrees)
        # A level hand rolls, and one that points down swings outwards, since five joints can do either.
        tilted = mink.SO3.from_x_radians(tilt) if self._grip == "side" else mink.SO3.from_y_radians(tilt)
        w, x, y, _ = tilted.wxyz
        cos, sin = np.cos(bearings / 2), np.sin(bearings / 2)
        turned = np.column_stack([cos * w, cos * x - sin * y, cos * y + sin * x, sin * w, places])
        ahead, left, up = tilted.as_matrix()[:, 2]
        cos, sin = np.cos(bearings), np.sin(bearings)
        ups = np.column_stack([cos * ahead - sin * left, sin * ahead + cos * left, np.full(len(places), up)])
        return list(map(mink.SE3, turned)), ups

    def _approach(self, target: mink.SE3, up: Floats, most_steps: int) -> Floats | None:
        """Moves on from the current posture. Returns the new one, unless it is too far from the target."""
        self._task.set_target(target)
        for _ in range(most_steps):
            try:
                step = mink.solve_ik(self._configuration, [self._task], 1, "daqp", 1e-4, limits=self._limits)
            except mink.NoSolutionFound:
                return None
            self._configuration.integrate_inplace(step, 1)
            if most_steps > 1 and np.abs(step).max() < _SETTLED:
                break
        data = self._configuration.data
        miss = data.xpos[self._id] - target.wxyz_xyz[4:]
        if miss @ miss > (_PLACE_TOLERANCE * self._arm.reach) ** 2:
            return None
        if self._tilts and data.xmat[self._id, 2::3] @ up < np.cos(_TILT_TOLERANCE):
            return None
        return np.array(data.qpos)

    def follow(self, route: Floats, tilt_degrees: float, posture: Floats) -> Floats:
        """(k, joints) postures along a (waypoints, 3) route, from one near `posture`.

        They end before the first waypoint that the arm cannot get to.
        """
        self._configuration.update(posture)
        found = list[Floats]()
        for number, (target, up) in enumerate(zip(*self._targets(route, tilt_degrees), strict=True)):
            reached = self._approach(target, up, 1 if number else 12)
            if reached is None and number:
                reached = self._approach(target, up, 3)
            if reached is None or (found and np.abs(reached - found[-1]).max() > _LARGEST_STEP):
                break
            found.append(reached)
        return np.reshape(found, (len(found), len(posture)))

    def postures(
        self, place: Floats, tilt_degrees: float, tries: int, random: np.random.Generator
    ) -> list[Floats]:
        """Postures for a (3,) place of the grip point, found from random ones; the most natural first."""
        arm, found = self._arm, []
        [target], [up] = self._targets(place[None], tilt_degrees)
        turns = np.array([link.motion != "prismatic" for link in arm.joints])
        for guess in arm.random_postures(tries, random):
            self._configuration.update(guess)
            if (posture := self._approach(target, up, 40)) is not None:
                found.append(posture - turns * TURN * np.round((posture - arm.middle) / TURN))
        return sorted(found, key=self.awkwardness)

    def awkwardness(self, posture: Floats) -> float:
        """It is low with the joints far from their limits, the elbow up, and the arm in one upright plane."""
        arm, frames = self._arm, self._arm.frames(posture[None])
        strain = (((posture - arm.middle) / (arm.limits[1] - arm.middle)) ** 4).sum()
        places = (np.vstack([frames[link.name].position for link in arm.joints]) - arm.shoulder) / arm.reach
        outwards = frames[GRIP].position[0] - arm.shoulder
        bearing = np.arctan2(outwards[1], outwards[0])
        aside = np.abs(places[:, :2] @ (-np.sin(bearing), np.cos(bearing))).max()
        backwards = 1 - frames[GRIP].rotation[0, :2, 0] @ (np.cos(bearing), np.sin(bearing))
        return float(strain + 2 * aside - 4 * places[:, 2].mean() + 2 * backwards)
