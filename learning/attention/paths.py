"""A pool's movements as a participant saw them, resampled so that all have the same number of steps."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from learning.arrays import Floats
from learning.worlds import measures
from learning.worlds.pool import Pool

UNTIMED_SECONDS = 4.0  # how long a trajectory without times is played
_MOST_STEPS, _MOST_VALUES = 100, 4_000_000
_MOST_OBJECTS = 12


@dataclass(frozen=True, eq=False)
class Paths:
    """Positions are (n, steps, 3), in metres in the world frame, evenly spaced in time."""

    traced: Floats  # the point whose path is drawn
    seconds: Floats  # (n,) how long each trajectory was played
    tilts: Floats  # (n, steps) degrees from upright
    objects: dict[str, Floats]  # by name; an object that never moves is (1, 1, 3)
    others: dict[str, Floats]  # further traced points, such as a second hand or a body's joints

    @classmethod
    def of(cls, pool: Pool, playback_seconds: float | None = None) -> Self:
        """With `playback_seconds`, every trajectory was stretched to that duration."""
        lengths = np.diff(pool.starts)
        counted = np.arange(len(pool.states), dtype=float) - np.repeat(pool.starts[:-1], lengths)
        clock = counted if pool.row_times is None else pool.row_times
        ends = clock[pool.starts[1:] - 1]
        steps = int(min(2 * lengths.max() - 1, _MOST_STEPS, max(_MOST_VALUES // len(pool), 12)))
        if pool.row_times is None and np.ptp(lengths) == 0:
            steps = min(steps, int(lengths[0]))
        # One interpolation serves the whole pool: trajectory i runs from 2i to 2i + 1 on a common axis.
        shares = clock / np.repeat(np.where(ends > 0, ends, 1), lengths)
        known = np.repeat(2.0 * np.arange(len(pool)), lengths) + shares
        wanted = 2.0 * np.arange(len(pool))[:, None] + np.outer(ends > 0, np.linspace(0, 1, steps))

        def resampled(rows: Floats) -> Floats:
            return np.stack(
                [np.interp(wanted, known, column) for column in rows.T], axis=-1, dtype=np.float32
            )

        frames, scene = measures.traced_frames(pool), pool.scene
        traced = resampled(frames.position)
        upright = scene.upright_axis or measures.most_upright_axis(frames.rotation)
        objects, extent = {}, np.ptp(traced[..., :2], axis=(0, 1)).max()
        for body in scene.objects:
            # Closeness to a table or a floor is height, not the distance to its middle.
            is_ground = body.surface is not None and max(body.surface.size) > extent / 2
            if not is_ground and any(link.shapes for link in body.links):
                columns = [pool.recorded_names.index(name) for name in body.position_channels or ()]
                origin = np.array([[body.origin.xyz]], np.float32)
                objects[body.name] = resampled(pool.states[:, columns]) if columns else origin
        centre = traced.mean(axis=(0, 1))
        nearest = sorted(objects, key=lambda name: np.linalg.norm(objects[name].mean(axis=(0, 1)) - centre))
        others = {
            point.name.replace("_", " "): resampled(measures.traced_frames(pool, point.name).position)
            for point in scene.traced_points[1:]
        }
        timed = pool.row_times is not None and playback_seconds is None
        return cls(
            traced=traced,
            seconds=np.maximum(ends, 1e-6)
            if timed
            else np.full(len(pool), playback_seconds or UNTIMED_SECONDS),
            tilts=resampled(np.degrees(measures.tilts(frames, upright))[:, None])[..., 0],
            objects={name: objects[name] for name in objects if name in nearest[:_MOST_OBJECTS]},
            others=others,
        )


def common_duration(playback_seconds: Collection[float | None]) -> float | None:
    """One duration for a study whose queries had these, or None if any played trajectories at their own pace.

    Within a query, stretched trajectories all last equally long, so that duration told none from another.
    """
    return None if None in playback_seconds else max(filter(None, playback_seconds), default=None)


def along_the_way(path: Floats, shares: Floats) -> Floats:
    """(n, len(shares), 3) where each of the paths (n, steps, 3) has covered these shares of its length."""
    covered = np.pad(
        np.linalg.norm(np.diff(path, axis=1), axis=-1).cumsum(axis=1, dtype=float), ((0, 0), (1, 0))
    )
    # The small ramp keeps the axis rising where a path stands still.
    covered += np.linspace(0, 1e-7, path.shape[1])
    offsets = 2.0 * np.arange(len(path))[:, None]
    known = (covered / covered[:, -1:] + offsets).ravel()
    return np.stack(
        [np.interp(offsets + shares, known, axis.ravel()) for axis in np.moveaxis(path, -1, 0)], -1
    )
