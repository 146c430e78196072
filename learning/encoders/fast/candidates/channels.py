"""What can be told about each channel from its values alone."""

from dataclasses import dataclass

import numpy as np

from learning.arrays import Bools, Floats
from learning.encoders.fast.features.motion import Motion
from learning.encoders.landmarks import Landmarks


@dataclass(frozen=True)
class Channels:
    mean: Floats  # (channels,)
    spread: Floats  # (channels,) standard deviation; 0 for a constant
    moving: Bools  # changes within a trajectory
    item: Bools  # is 1 for a few whole trajectories and else 0, so it names them and describes nothing
    spatial: Bools  # could be a coordinate of a point
    seen: Bools  # belongs to a named point or orientation; true of all where no point is named


def survey(motion: Motion, landmarks: Landmarks) -> Channels:
    values = motion.values.reshape(len(motion.values), -1)
    mean = motion.origin + values.mean(axis=1).astype(np.float64)
    spread = np.array([channel.std() for channel in values], dtype=np.float64)
    # Below this a channel varies by the rounding of its own value, or of unit vectors, alone.
    varies = spread > 2 * np.finfo(motion.origin.dtype).eps * np.abs(mean) + 1e-7 * min(spread.max(), 1)
    moving = varies & (np.ptp(motion.values, axis=1).max(axis=1) > 1e-3 * spread)
    sample = values[:, :: max(1, values.shape[1] // 500)] + motion.origin[:, None]
    binary = varies & np.isin(sample, (0, 1)).all(axis=1)
    spatial = ~binary
    for size in (3, 4):  # unit vectors and quaternions are orientations
        for start in range(len(values) - size + 1):
            run = slice(start, start + size)
            if varies[run].any() and np.abs((sample[run] ** 2).sum(axis=0) - 1).max() < 1e-3:
                spatial[run] = False
    seen = np.full(len(values), not landmarks.points)
    for group in (*landmarks.points.values(), *landmarks.orientations.values()):
        seen[list(group)] = True
    item = binary & ~moving & (mean < 0.15)
    return Channels(mean, np.where(varies, spread, 0), moving, item, spatial, seen)
