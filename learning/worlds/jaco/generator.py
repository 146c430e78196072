"""Thesis A.1: shortest paths between random starts and goals, smoothly deformed, free of collisions."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from learning.arrays import Floats
from learning.worlds.deformation import deform
from learning.worlds.jaco import layout
from learning.worlds.jaco.simulator import Simulator
from learning.worlds.jaco.world import ANGLE_STEP, Variant, arm_frames, build_scene
from learning.worlds.sweeps import swept_states

MIN_SEPARATION = 0.7  # m between start and goal, as in the thesis authors' related code
CLEARANCE = 0.01  # m; checked states are so close that nothing can cross this gap between two of them
HEIGHTS = (0.06, 0.7)  # m above the table that the mug stays within
_END_HEIGHTS = (0.08, 0.56)
_EDGE = 0.03  # m; the mug stays this far inside the table's edge, so that it always has a shadow
_HAND_RADIUS = 0.09  # m; the mug and every link's hull lie within this of the chain of link origins
_TRIES_A_PAIR = 12  # so that pairs with little room, such as low ones, are not crowded out


class PathSampler:
    """Draws the paths of a shipped pool. Its pushes are in joint space, as in the thesis."""

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._random = np.random.default_rng(variant.seed)
        self._scene, _ = build_scene(variant.human)
        self._simulator = Simulator(self._scene)
        joints = [link for link in self._scene.actor.links if link.joint in layout.JOINTS]
        self._lower, self._upper = np.array([link.limits or (-np.inf, np.inf) for link in joints]).T
        half = np.array(layout.TABLE_SIZE) / 2 - _EDGE
        self._low = np.array([*(layout.TABLE_CENTRE - half), layout.TABLE_TOP + HEIGHTS[0]])
        self._high = np.array([*(layout.TABLE_CENTRE + half), layout.TABLE_TOP + HEIGHTS[1]])

    def __iter__(self) -> Iterator[Floats]:
        """Endless (21, 7) joint paths in radians, each from a start and goal of its own."""
        while True:
            straight = np.linspace(*self._start_and_goal(), layout.WAYPOINTS)
            for _ in range(_TRIES_A_PAIR):
                path = straight
                for _ in range(self._random.integers(1, 4)):
                    push = self._random.uniform(-1, 1, len(layout.JOINTS)) * self._variant.max_push
                    path = deform(path, int(self._random.integers(1, layout.WAYPOINTS - 1)), push)
                # Rounded first, so that the path that ships is the one that was checked.
                path = np.rint(path / ANGLE_STEP) * ANGLE_STEP
                if self._is_allowed(path):
                    yield path
                    break

    def _start_and_goal(self) -> tuple[Floats, Floats]:
        # Ends scatter about a height and a tilt that they share. Independent ends would average out,
        # and leave almost no path that is low, high or upright throughout.
        height = layout.TABLE_TOP + self._random.uniform(*_END_HEIGHTS)
        roll = self._random.uniform(-1, 1) * self._variant.max_end_tilt
        while True:
            ends = self._random.uniform(self._low, self._high, (2, 3))
            ends[:, 2] = np.clip(
                self._random.normal(height, 0.08, 2), *np.add(_END_HEIGHTS, layout.TABLE_TOP)
            )
            if np.linalg.norm(ends[0] - ends[1]) < MIN_SEPARATION + 0.01:
                continue
            start = self._posture(ends[0], roll * self._random.uniform(0.7, 1.3))
            goal = None if start is None else self._posture(ends[1], roll * self._random.uniform(0.7, 1.3))
            if start is not None and goal is not None:
                # A joint without limits goes the short way round.
                short = start + (goal - start + np.pi) % (2 * np.pi) - np.pi
                return start, np.where(np.isinf(self._upper), short, goal)

    def _posture(self, position: Floats, roll: float) -> Floats | None:
        """Elbow-up angles that hold the mug at `position`, the hand pointing roughly away from the base."""
        bearing = np.arctan2(position[1], position[0]) % (2 * np.pi)
        heading = bearing + self._random.uniform(-0.5, 0.5)
        hand = Rotation.from_euler("ZYZ", (heading + np.pi, -np.pi / 2, roll))
        guess = np.array([np.pi - bearing, 3.6, 0.0, 1.6, 0.0, 2.4, np.pi / 2 + roll])
        angles = self._simulator.reach(position, hand.as_quat(), guess)
        grip = arm_frames(self._scene, angles[None])[layout.GRIP]
        reached = np.allclose(grip.position, position, atol=0.002) and np.allclose(
            grip.rotation, hand.as_matrix(), atol=0.03
        )
        allowed = reached and self._within_limits(angles) and self._simulator.is_clear(angles, CLEARANCE)
        return angles if allowed else None

    def _within_limits(self, angles: Floats) -> bool:
        return bool(((self._lower <= angles) & (angles <= self._upper)).all())

    def _is_allowed(self, path: Floats) -> bool:
        # Playback is linear in the joints, so limits that hold at the waypoints hold between them.
        if not self._within_limits(path):
            return False
        frames = arm_frames(self._scene, path)
        mug = frames[layout.GRIP].position
        if (mug < self._low).any() or (mug > self._high).any():
            return False
        states = swept_states(path, frames, dict.fromkeys(frames, _HAND_RADIUS), CLEARANCE)
        return all(self._simulator.is_clear(angles, CLEARANCE) for angles in states)
