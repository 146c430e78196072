"""A pool's arm among its objects: its limits, what it would touch, and its usual movements."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.attention.paths import UNTIMED_SECONDS
from learning.checks import as_numbers
from learning.errors import SirlError
from learning.planning.levelling import levelled, peak_tilts
from learning.planning.movements import Movements
from learning.planning.plannable import why_not_plannable
from learning.rewards.personal import Layout
from learning.trajectories import as_trajectories
from learning.worlds.generating.arm import Arm
from learning.worlds.generating.contacts import CLEARANCE, ContactChecker
from learning.worlds.generating.movements import STEPS
from learning.worlds.kinematics import base_rotation
from learning.worlds.pool import Pool, Trajectory
from learning.worlds.scene import Body, pose_of

_CLEARANCES = (CLEARANCE, CLEARANCE / 3, CLEARANCE / 9)  # a start or goal may itself be close to something
_ROUNDING = 1e-3  # rad or m; a stored posture at a limit may have been rounded to just beyond it


class Workspace:
    def __init__(self, pool: Pool, layout: Layout) -> None:
        if problem := why_not_plannable(layout):
            raise SirlError(f"{problem} `sirl rank` scores movements from a planner of your own.")
        self.pool, self.layout = pool, layout
        self.arm = Arm(pool.scene.actor, pool.meshes, pool.scene.traced_link)
        self.joint_names = tuple(str(link.joint) for link in self.arm.joints)
        self._checker = cache(
            lambda share: ContactChecker(self.arm, list(map(self._placed, pool.scene.objects)), share)
        )

    def warm_up(self) -> None:
        """Builds the contact model now, which the first plan would otherwise wait for."""
        self._checker(CLEARANCE)

    def _placed(self, body: Body) -> Body:
        """The object where its channels put it."""
        first = self.pool.named(self.pool.states[:1].astype(float))
        position = [first[name][0] for name in body.position_channels or ()] or body.origin.xyz
        return body.model_copy(update={"origin": pose_of(position, base_rotation(body, first)[0])})

    def movements(self, indices: Ints) -> Movements:
        """These trajectories of the pool."""
        pool, fractions = self.pool, np.linspace(0, 1, max(3, self.layout.steps or STEPS))
        columns = [pool.recorded_names.index(name) for name in self.joint_names]
        angles = np.array([pool.states_at(index, fractions)[:, columns] for index in indices])
        if pool.row_times is None:
            return Movements(angles, np.full(len(indices), UNTIMED_SECONDS))
        return Movements(angles, np.maximum(pool.row_times[pool.starts[indices + 1] - 1], 1e-3))

    def tilts(self, angles: Floats) -> Floats:
        """(n,) rad: the greatest on each of (n, steps, joints) paths; 0 where nothing is held upright."""
        axis = self.pool.scene.upright_axis
        return peak_tilts(self.arm, axis, angles) if axis else np.zeros(len(angles))

    def levelled(self, movements: Movements, most: float) -> Movements:
        axis = self.pool.scene.upright_axis
        return (
            movements._replace(angles=levelled(self.arm, axis, movements.angles, most)) if axis else movements
        )

    def as_recorded(self, movements: Movements) -> tuple[Floats, Floats | None]:
        """Their trajectories and times, as a reward takes them."""
        order = [self.joint_names.index(name) for name in self.layout.varying]
        return movements.angles[..., order], movements.times if self.layout.timed else None

    def as_trajectories(self, movements: Movements) -> list[Trajectory]:
        """With all the pool's channels, as they can be drawn."""
        made = self.layout.pool_of(as_trajectories(*self.as_recorded(movements)))
        return [made.trajectory(index) for index in range(len(made))]

    def checked_posture(self, values: ArrayLike, name: str) -> Floats:
        """(joints,) within the limits. `name` is "start" or "goal"."""
        posture, (lower, upper) = as_numbers(values, f"The {name}").astype(float), self.arm.limits
        if posture.shape != lower.shape or not np.isfinite(posture).all():
            raise SirlError(f"The {name} needs {len(lower)} numbers, for {', '.join(self.joint_names)}.")
        for joint in np.flatnonzero((posture < lower - _ROUNDING) | (posture > upper + _ROUNDING)):
            raise SirlError(
                f"At the {name}, {self.joint_names[joint]} is at {posture[joint]:.3g}, and its limits are "
                f"{lower[joint]:.3g} and {upper[joint]:.3g}. Angles are in radians."
            )
        return posture.clip(lower + 1e-6, upper - 1e-6)

    def contacts(self, start: Floats, goal: Floats) -> ContactChecker:
        """The checker with the widest clearance that both postures keep."""
        for share in _CLEARANCES:
            checker = self._checker(share)
            obstacles = {"start": checker.obstacle_at(start), "goal": checker.obstacle_at(goal)}
            if not any(obstacles.values()):
                return checker
        name = "start" if obstacles["start"] else "goal"
        raise SirlError(f"At the {name} the arm touches {obstacles[name]}. Choose another {name}.")
