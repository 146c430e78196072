"""A trajectory in words, for a participant who cannot watch it."""

import numpy as np

from learning.worlds.kinematics import link_frames
from learning.worlds.pool import Pool
from learning.worlds.scene import TracedPoint

_LEVELS = ("very low", "low", "medium", "high", "very high")  # fifths of the pool


def describe(pool: Pool, index: int) -> str:
    """Describes a trajectory by its true features or, without those, by the paths that are drawn."""
    if pool.features is None:
        drawn = [point for point in pool.scene.traced_points if point.path]
        if len(drawn) == 1:
            return _path(pool, index, drawn[0])
        return ". ".join(f"Its {point.name.replace('_', ' ')} {_path(pool, index, point)}" for point in drawn)
    below = (pool.features < pool.features[index]).mean(axis=0)
    return "; ".join(
        f"{name.replace('_', ' ')} is {_LEVELS[int(share * len(_LEVELS))]} ({100 * value:.0f} of 100)"
        for name, value, share in zip(pool.feature_names, pool.features[index], below, strict=True)
    )


def _path(pool: Pool, index: int, point: TracedPoint) -> str:
    states = pool.named(pool.states[pool.rows(index)])
    points = link_frames(pool.scene.body(point.body), states)[point.link].position  # (steps, 3), m
    start, middle, end = (
        "({:.2f}, {:.2f}, {:.2f})".format(*points[step]) for step in (0, len(points) // 2, -1)
    )
    return (
        f"goes from {start} by {middle} to {end}, as (x, y, height) in metres; "
        f"its height is {points[:, 2].min():.2f} to {points[:, 2].max():.2f} m; "
        f"the path is {np.linalg.norm(np.diff(points, axis=0), axis=1).sum():.2f} m long"
    )
