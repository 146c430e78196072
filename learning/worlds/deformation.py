"""Smooth deformations of a path (thesis A.1, after Dragan et al. 2015)."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from learning.arrays import Floats


@cache
def bump_shapes(waypoints: int) -> Floats:
    """(waypoints, waypoints): row t is A⁻¹ of a push at waypoint t, scaled to a peak of one.

    A is the acceleration norm. The first and last waypoint never move, so their rows are zero.
    """
    acceleration = np.diff(np.eye(waypoints), 2, axis=0)[:, 1:-1]
    inverse = np.linalg.inv(acceleration.T @ acceleration)
    return np.pad(inverse / inverse.max(axis=1, keepdims=True), 1)


def deform(path: Floats, waypoint: int, push: Floats) -> Floats:
    """Eq. A.1 on a (waypoints, joints) path. `push` (joints,) is μu, as each joint's largest change."""
    return path + np.outer(bump_shapes(len(path))[waypoint], push)


def deform_through(path: Floats, places: Mapping[int, Floats]) -> Floats:
    """The smoothest deformation that brings these waypoints to these places: one push at each of them."""
    waypoints = list(places)
    shapes = bump_shapes(len(path))[waypoints]
    pushes = np.linalg.solve(shapes[:, waypoints].T, np.array(list(places.values())) - path[waypoints])
    for waypoint, push in zip(waypoints, pushes, strict=True):
        path = deform(path, waypoint, push)
    return path
