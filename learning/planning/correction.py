"""Bending a movement by hand. The push spreads as in thesis A.1, and least squares finds the joints for it.

With no simulator, it knows the joints' limits and the region that the pool's paths fill, but no obstacle.
"""

import numpy as np

from learning.arrays import Floats
from learning.worlds.deformation import bump_shapes
from learning.worlds.kinematics import Frames, link_frames
from learning.worlds.measures import traced_frames
from learning.worlds.pool import Pool, Trajectory
from learning.worlds.robots.anatomy import lineage
from learning.worlds.scene import Body

KNOTS = 41  # places at which a bend is worked out. They are even along the path, so a pause stays a pause.
HANDLES = (8, 14, 20, 26, 32)  # the knots that can be dragged; nearer the ends, a push would overshoot
_SAMPLED = 300  # trajectories of the pool that mark out the region
_MARGIN = 0.15  # of the region's size; a path may leave it by so much, but never downwards
# These four are shares of the region's size.
_STRIDE, _LONGEST_PUSH, _MISS = 0.06, 0.6, 0.02
_STEADY_HAND = 0.25  # what a radian of the hand's turn counts for
_DAMPING, _NUDGE = 0.04, 1e-4  # per rad or m of a channel
_SHARPEST = 0.05  # rad; a greater second difference of a joint's change over the knots is a jerk


def free_channels(pool: Pool) -> dict[str, tuple[float, float]]:
    """The channels that vary in the pool and move its traced point, with their limits."""
    body = pool.scene.actor
    limits = dict.fromkeys(body.position_channels or (), (-np.inf, np.inf))
    carriers = lineage(body.links, pool.scene.traced_link)
    for link in body.links:
        if link.name in carriers and link.joint in body.joint_channels:
            limits[body.joint_channels[link.joint]] = link.limits or (-np.inf, np.inf)
    return {
        name: ends for name, ends in limits.items() if np.ptp(pool.states[:, pool.recorded_names.index(name)])
    }


def why_not_correctable(pool: Pool) -> str | None:
    if pool.clips:
        return "a video cannot be corrected"
    if np.diff(pool.starts).min() < 3:
        return "a correction bends a path, and this pool has trajectories of fewer than three steps"
    if pool.scene.bones or not free_channels(pool):
        return "nothing in this pool can be bent by dragging its path"
    if carried := next((body.name for body in pool.scene.objects if _is_carried(pool, body)), None):
        return f"the recorded object {carried!r} goes along with the path, and would be left behind by a bend"
    return None


def _is_carried(pool: Pool, body: Body) -> bool:
    """Whether most of its way is covered in step with the traced point."""
    columns = [pool.recorded_names.index(name) for name in body.position_channels or ()]
    strides = np.delete(np.diff(pool.states[:, columns], axis=0), pool.starts[1:-1] - 1, axis=0)
    if not strides.any():
        return False
    traced = np.delete(np.diff(traced_frames(pool).position, axis=0), pool.starts[1:-1] - 1, axis=0)
    lengths = np.linalg.norm(strides, axis=1)
    return bool(lengths[np.linalg.norm(strides - traced, axis=1) < 0.3 * lengths].sum() > lengths.sum() / 2)


class Corrector:
    def __init__(self, pool: Pool) -> None:
        self._pool, free = pool, free_channels(pool)
        self._columns = [pool.recorded_names.index(name) for name in free]
        self._limits = np.array(list(free.values())).T  # (2, free channels)
        sampled = np.linspace(0, len(pool) - 1, min(len(pool), _SAMPLED)).astype(int)
        moments = np.linspace(0, 1, KNOTS)
        places = self._traced(np.vstack([pool.states_at(each, moments) for each in sampled])).position
        low, high = places.min(axis=0), places.max(axis=0)
        self.size = float((high - low).max())  # m
        self.is_level = bool(high[2] - low[2] < 1e-3 * self.size)  # as paths on the ground are
        margin = _MARGIN * (high - low)
        self._region = low - margin * (1, 1, 0), high + margin

    def path(self, trajectory: Trajectory) -> Floats:
        """(knots, 3) m in the world frame."""
        return self._traced(self._at_knots(trajectory)).position

    def places(self, trajectory: Trajectory, moments: Floats) -> Floats:
        """(k, 3) m in the world frame, at (k,) shares of its duration."""
        return self._traced(self._pool.holding([trajectory]).states_at(0, moments)).position

    def bent(self, trajectory: Trajectory, knot: int, offset: Floats) -> Trajectory:
        """With its path moved by (3,) m at `knot`, as far as the limits allow. The ends stay."""
        states = self._at_knots(trajectory)
        start, shape = self._traced(states), bump_shapes(KNOTS)[knot]
        push = np.outer(shape / shape[knot], offset)
        # Each axis of the push is scaled back as a whole, since cutting it off would leave corners.
        room = np.where(push > 0, self._region[1] - start.position, start.position - self._region[0]).clip(
            min=0
        )
        shares = np.divide(room, np.abs(push), out=np.ones_like(room), where=push != 0)
        changes = self._following(states, start, push * shares.min(axis=0).clip(max=1))
        changes[[0, -1]] = 0
        fractions, knots = self._progress(trajectory), np.linspace(0, 1, KNOTS)
        bent, before = trajectory.states.astype(float), trajectory.states[:, self._columns]
        after = before + np.column_stack([np.interp(fractions, knots, each) for each in changes.T])
        bent[:, self._columns] = after.clip(
            np.minimum(self._limits[0], before), np.maximum(self._limits[1], before)
        )
        return Trajectory(bent.astype(trajectory.states.dtype), trajectory.times)

    def distance(self, one: Trajectory, other: Trajectory) -> float:
        """The furthest that their paths are apart at one moment, in metres."""
        first, second = (self._traced(each.states).position for each in (one, other))
        return float(np.linalg.norm(first - second, axis=1).max())

    def moment(self, trajectory: Trajectory, knot: int) -> float:
        """The share of its duration after which it passes this knot."""
        times = np.arange(len(trajectory.states)) if trajectory.times is None else trajectory.times
        return float(np.interp(knot / (KNOTS - 1), self._progress(trajectory), times / (times[-1] or 1)))

    def _progress(self, trajectory: Trajectory) -> Floats:
        """(steps,) the share of its path that it has covered."""
        strides = np.linalg.norm(
            np.diff(self._traced(trajectory.states.astype(float)).position, axis=0), axis=1
        )
        covered = np.append(0, (strides + 1e-9).cumsum())
        return np.asarray(covered / covered[-1])

    def _at_knots(self, trajectory: Trajectory) -> Floats:
        progress, knots = self._progress(trajectory), np.linspace(0, 1, KNOTS)
        return np.column_stack([np.interp(knots, progress, each) for each in trajectory.states.T])

    def _traced(self, states: Floats) -> Frames:
        return link_frames(self._pool.scene.actor, self._pool.named(states))[self._pool.scene.traced_link]

    def _following(self, states: Floats, start: Frames, push: Floats) -> Floats:
        """(knots, free channels) changes that follow the (knots, 3) `push` in strides, while they can."""
        length, now = float(np.linalg.norm(push, axis=1).max()) / self.size, states
        given = states[:, self._columns]
        lower, upper = np.minimum(self._limits[0], given), np.maximum(self._limits[1], given)
        for reached in np.arange(_STRIDE, min(length, _LONGEST_PUSH) + _STRIDE, _STRIDE).clip(max=length):
            goal, tried = Frames(start.rotation, start.position + push * reached / length), now.copy()
            for _ in range(2):
                tried[:, self._columns] = (tried[:, self._columns] + self._step(tried, goal)).clip(
                    lower, upper
                )
            miss = np.linalg.norm(self._traced(tried).position - goal.position, axis=1).max()
            jerk = np.abs(np.diff(tried - states, 2, axis=0)).max()
            if miss > _MISS * self.size or jerk > _SHARPEST * max(self.size, 1):
                break
            now = tried
        return np.asarray(now[:, self._columns] - given)

    def _step(self, states: Floats, goal: Frames) -> Floats:
        """(knots, free channels) towards `goal`, by damped least squares (Wampler 1986)."""
        count = len(self._columns)
        nudges = np.zeros((count + 1, 1, states.shape[1]))
        nudges[np.arange(count) + 1, 0, self._columns] = _NUDGE
        poses = self._as_rows(self._traced((states + nudges).reshape(-1, states.shape[1])))
        poses = poses.reshape(count + 1, KNOTS, -1)
        slopes = ((poses[1:] - poses[0]) / _NUDGE).swapaxes(0, 1)  # (knots, free channels, 12)
        pull = slopes @ (self._as_rows(goal) - poses[0])[..., None]
        return np.linalg.solve(slopes @ slopes.swapaxes(1, 2) + _DAMPING**2 * np.eye(count), pull)[..., 0]

    def _as_rows(self, frames: Frames) -> Floats:
        """(n, 12) in metres: the position, and the rotation as a lever. Only six joints can keep both."""
        lever = _STEADY_HAND * self.size if len(self._columns) >= 6 else 0
        return np.hstack([frames.position, lever * frames.rotation.reshape(-1, 9)])
