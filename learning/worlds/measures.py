"""Simple true features of any pool, measured at its traced point."""

from typing import Literal

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds.kinematics import Frames, link_frames
from learning.worlds.pool import Pool
from learning.worlds.scene import Body, Vector, vector

Summary = Literal["mean", "min", "max"]


def traced_frames(pool: Pool, point: str | None = None) -> Frames:
    """The pose of a traced point at every row of the pool. Without a name it is the first one."""
    traced = next(each for each in pool.scene.traced_points if point in (None, each.name))
    body = pool.scene.body(traced.body)
    frames = [link_frames(body, channels)[traced.link] for channels in pool.chunks()]
    return Frames(*map(np.concatenate, zip(*frames, strict=True)))


def offsets(pool: Pool, traced: Frames, body: Body) -> Floats:
    """(rows, 3) m from the body's origin to the traced point."""
    columns = list(map(pool.recorded_names.index, body.position_channels or ()))
    return np.asarray(traced.position - (pool.states[:, columns] if columns else body.origin.xyz))


def tilts(traced: Frames, upright_axis: Vector) -> Floats:
    """(rows,) rad between the vertical and an axis of the traced link."""
    return np.asarray(np.arccos(np.clip(traced.rotation[:, 2] @ np.array(upright_axis), -1, 1)))


def most_upright_axis(rotations: Floats) -> Vector:
    """Of a link's six half axes, the one that points most nearly up over (n, 3, 3) rotations."""
    upwards = rotations[:, 2].mean(axis=0)
    return vector(np.eye(3)[np.abs(upwards).argmax()] * np.copysign(1, upwards))


def _gaps(pool: Pool) -> Floats:
    """(rows,) time to the next step, in s or else in steps; 0 at a trajectory's end."""
    gaps = np.ones(len(pool.states)) if pool.row_times is None else np.diff(pool.row_times, append=0.0)
    gaps[pool.starts[1:] - 1] = 0
    return gaps


def summarised(pool: Pool, values: Floats, summary: Summary) -> Floats:
    """Sums up (rows,) values as (n,), one for each trajectory.

    The mean is over time, so that a densely sampled stretch counts no more than another.
    """
    gaps = _gaps(pool)
    return _reduced(pool, values, gaps + np.roll(gaps, 1), summary)


def speeds(pool: Pool, traced: Frames, summary: Summary) -> Floats:
    """The (n,) speeds of the traced point in m/s, or in m a step where the pool has no times."""
    gaps, moved = _gaps(pool), np.linalg.norm(np.roll(traced.position, -1, axis=0) - traced.position, axis=1)
    return _reduced(pool, np.divide(moved, gaps, out=np.zeros(len(gaps)), where=gaps > 0), gaps, summary)


def _reduced(pool: Pool, values: Floats, weights: Floats, summary: Summary) -> Floats:
    firsts, weights = pool.starts[:-1], weights.copy()
    weights[firsts[np.diff(pool.starts) == 1]] = 1
    if summary == "mean":
        return np.asarray(np.add.reduceat(values * weights, firsts) / np.add.reduceat(weights, firsts))
    return (np.fmin if summary == "min" else np.fmax).reduceat(np.where(weights > 0, values, np.nan), firsts)


def scaled(name: str, values: Floats) -> Floats:
    """Scales (n,) values to [0, 1] over the pool, as every true feature is."""
    values = values.astype(np.float64)
    if np.ptp(values) <= 1e-6 * np.abs(values).max():
        raise SirlError(f"The feature {name!r} is the same for every trajectory. Remove it.")
    return np.asarray((values - values.min()) / np.ptp(values))
