"""From one movement of the hand to a joint path that keeps the limits and touches nothing."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from learning.arrays import Floats
from learning.worlds.generating.arm import Arm
from learning.worlds.generating.contacts import ContactChecker
from learning.worlds.generating.design import Grip
from learning.worlds.generating.movements import WAYPOINTS, Movement
from learning.worlds.generating.reaching import Reacher
from learning.worlds.scene import Scene
from learning.worlds.solids.meshes import Mesh

_LIMIT_MARGIN = 1e-5  # rad or m; a value at a joint's limit must not pass it when it is rounded for storing


class Blocked(NamedTuple):
    """Why a movement cannot be made."""

    where: Literal["start", "way", "goal"]
    obstacle: str | None  # None where the arm cannot reach


class Planner:
    """Plans for the arm of a generated pool's scene, among that scene's objects."""

    def __init__(self, scene: Scene, meshes: Mapping[str, Mesh], grip: Grip) -> None:
        self.arm = Arm(scene.actor, meshes)
        self.reacher = Reacher(self.arm, grip)
        self.contacts = ContactChecker(self.arm, scene.objects)

    def plan(self, movement: Movement, posture: Floats) -> Floats | Blocked:
        """(STEPS, joints), evenly spaced over `movement.seconds`.

        It starts near the (joints,) `posture`, such as the first step of any trajectory of the pool.
        """
        waypoints = self.reacher.follow(movement.route(), movement.tilt_degrees, posture)
        if len(waypoints) < WAYPOINTS:
            return Blocked("way" if len(waypoints) else "start", None)
        if obstacle := self.contacts.obstacle_at(waypoints[0]):
            return Blocked("start", obstacle)
        if obstacle := self.contacts.obstacle_at(waypoints[-1]):
            return Blocked("goal", obstacle)
        lower, upper = self.arm.limits
        smooth = CubicSpline(np.linspace(0, 1, WAYPOINTS), waypoints)(movement.progress())
        # Playback is linear in the joints, so limits that hold at the steps hold between them.
        path: Floats = np.clip(smooth, lower + _LIMIT_MARGIN, upper - _LIMIT_MARGIN)
        obstacle = self.contacts.obstacle_on(path)
        return Blocked("way", obstacle) if obstacle else path
