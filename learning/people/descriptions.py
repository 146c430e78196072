"""A trajectory in words, for a participant who cannot watch it."""

import numpy as np

from learning.worlds.kinematics import link_frames
from learning.worlds.pool import Pool

_LEVELS = ("very low", "low", "medium", "high", "very high")  # fifths of the pool


def describe(pool: Pool, index: int) -> str:
    """By its true features, as any simulated participant sees it; without those, by its traced path."""
    if pool.features is None:
        return _path(pool, index)
    below = (pool.features < pool.features[index]).mean(axis=0)
    return "; ".join(
        f"{name.replace('_', ' ')} is {_LEVELS[int(share * len(_LEVELS))]} ({100 * value:.0f} of 100)"
        for name, value, share in zip(pool.feature_names, pool.features[index], below, strict=True)
    )


def _path(pool: Pool, index: int) -> str:
    states = pool.named(pool.states[pool.rows(index)])
    points = link_frames(pool.scene.actor, states)[pool.scene.traced_link].position  # (steps, 3), m
    start, middle, end = (
        "({:.2f}, {:.2f}, {:.2f})".format(*points[step]) for step in (0, len(points) // 2, -1)
    )
    return (
        f"goes from {start} by {middle} to {end}, as (x, y, height) in metres; "
        f"its height is {points[:, 2].min():.2f} to {points[:, 2].max():.2f} m; "
        f"the path is {np.linalg.norm(np.diff(points, axis=0), axis=1).sum():.2f} m long"
    )
