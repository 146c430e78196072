"""What simulated people notice of a pool's movements besides its true features.

These formulas are kept apart from the learner's own, so that it is not handed what the people use.
"""

from functools import cached_property

import numpy as np

from learning.arrays import Floats, Ints
from learning.worlds.kinematics import link_frames
from learning.worlds.pool import Pool

GLANCES = 16  # moments of each trajectory that a simulated person takes in


class Impressions:
    """Each public property is (n, k), a row for each trajectory, and is worked out when first read."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    @cached_property
    def plain(self) -> Floats:
        """Features for a pool that has no true ones: the path's height, its length and where it lies."""
        place = _along_main_axis(self._path[..., :2].mean(axis=1))
        return np.column_stack([self._path[..., 2].mean(axis=1), self._strides.sum(axis=1), place])

    @cached_property
    def distractions(self) -> Floats:
        """What novices notice although nobody asked them to: the path's start, its end and its bend."""
        start, middle, end = self._path[:, [0, GLANCES // 2, -1]].swapaxes(0, 1)
        return np.column_stack([_along_main_axis(each) for each in (start, end, middle - (start + end) / 2)])

    @cached_property
    def shape(self) -> Floats:
        """The path, as x, y and z at each glance. Where it lies counts half as much as its form."""
        return np.asarray(self._path - self._path.mean(axis=1, keepdims=True) / 2).reshape(
            len(self._path), -1
        )

    @cached_property
    def timing(self) -> Floats:
        """The duration, and the moments at which the path is half covered and at its highest."""
        covered = np.cumsum(self._strides, axis=1)
        halfway = (covered < covered[:, -1:] / 2).sum(axis=1)
        return np.column_stack([self._durations, halfway, self._path[..., 2].argmax(axis=1)])

    @cached_property
    def posture(self) -> Floats:
        """How far the body is spread out, how high it is held, and its pace."""
        body = self._body
        spread = np.linalg.norm(body - body.mean(axis=0), axis=-1).mean(axis=(0, 2))
        travelled = np.linalg.norm(np.diff(body, axis=2), axis=-1).sum(axis=(0, 2))
        pace = travelled / np.where(self._durations > 0, self._durations, 1)
        return np.column_stack([spread, body[..., 2].mean(axis=(0, 2)), pace])

    @cached_property
    def outline(self) -> Floats:
        """The path's length and its mean place, in metres."""
        return np.column_stack([self._strides.sum(axis=1), self._path.mean(axis=1)])

    @cached_property
    def places(self) -> Floats:
        """Where the traced point and each link that learners see are at each glance."""
        return np.asarray(self._parts.swapaxes(0, 1).reshape(len(self._pool), -1))

    @cached_property
    def _rows(self) -> Ints:
        """(n, glances) rows of the pool's states, evenly spread over each trajectory."""
        first, last = self._pool.starts[:-1], self._pool.starts[1:] - 1
        return np.rint(np.linspace(first, last, GLANCES, axis=1)).astype(np.intp)

    @cached_property
    def _durations(self) -> Floats:
        """(n,) in seconds, or in steps where the pool has no times."""
        times, (first, last) = self._pool.row_times, self._rows[:, [0, -1]].T
        return np.asarray(last - first if times is None else times[last], dtype=np.float64)

    @cached_property
    def _body(self) -> Floats:
        """The traced point, then the parts that move."""
        traced, *others = self._parts
        return np.array([traced, *(each for each in others if np.ptp(each, axis=1).any())])

    @cached_property
    def _parts(self) -> Floats:
        """(points, n, glances, 3) in metres: the traced point, the links, and bodies that have channels."""
        pool, scene = self._pool, self._pool.scene
        rows, places = np.unique(self._rows, return_inverse=True)
        channels = pool.named(pool.states[rows])
        frames = link_frames(scene.actor, channels)
        points = [frames[link].position for link in dict.fromkeys([scene.traced_link, *scene.posed_links])]
        for body in scene.bodies:
            if body is not scene.actor and body.position_channels:
                points.append(np.column_stack([channels[name] for name in body.position_channels]))
        return np.array(points, dtype=np.float64)[:, places.reshape(self._rows.shape)]

    @cached_property
    def _path(self) -> Floats:
        return np.asarray(self._body[0])

    @cached_property
    def _strides(self) -> Floats:
        return np.asarray(np.linalg.norm(np.diff(self._path, axis=1), axis=2))


def _along_main_axis(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    return np.asarray(centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1])
