"""Checked trajectories of equal or unequal length, and the two shapes in which encoders read them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.checks import as_numbers
from learning.errors import SirlError

TrajectoriesLike = ArrayLike | Sequence[ArrayLike]
# Squares of larger values overflow single precision when summed.
LARGEST_VALUE = 1e15
VALUES_PER_CHUNK = 4_000_000


@dataclass(frozen=True)
class Trajectories:
    states: Floats  # (n, steps, channels); a short trajectory repeats its last state
    lengths: Ints  # (n,) steps before the padding
    times: Floats | None  # (n, steps) in seconds from the start, padded likewise

    def __len__(self) -> int:
        return len(self.states)

    @property
    def channels(self) -> int:
        return int(self.states.shape[2])

    def take(self, indices: Ints | slice) -> "Trajectories":
        times = None if self.times is None else self.times[indices]
        return Trajectories(self.states[indices], self.lengths[indices], times)

    def chunks(self) -> Iterator["Trajectories"]:
        """Consecutive parts, small enough that working on one needs little memory."""
        size = max(1, VALUES_PER_CHUNK // self.states[0].size)
        return (self.take(slice(start, start + size)) for start in range(0, len(self), size))

    def clock(self) -> Floats:
        """(n, steps) time of each state: seconds, or steps where no times were given."""
        if self.times is not None:
            return self.times
        return np.minimum(np.arange(self.states.shape[1]), self.lengths[:, None] - 1).astype(np.float64)

    def flattened(self, steps: int) -> Floats:
        """(n, steps * channels) in single precision, resampled evenly in time."""
        if self.times is None and (self.lengths == steps).all():
            return self.states[:, :steps].reshape(len(self), -1).astype(np.float32, copy=False)
        position = np.array(
            [
                np.interp(np.linspace(0, clock[-1], steps), clock[:length], np.arange(length))
                for clock, length in zip(self.clock(), self.lengths, strict=True)
            ]
        )
        before, rows = position.astype(np.intp), np.arange(len(self))[:, None]
        after = np.minimum(before + 1, self.states.shape[1] - 1)
        share = (position - before).astype(np.float32)[..., None]
        states = (1 - share) * self.states[rows, before] + share * self.states[rows, after]
        return np.asarray(states.reshape(len(self), -1), dtype=np.float32)


def as_trajectories(values: TrajectoriesLike, times: TrajectoriesLike | None = None) -> Trajectories:
    """Check (n, steps, channels), or a list of (steps, channels), and the times that go with it."""
    states, lengths = _padded(values, "trajectories", ("steps", "channels"))
    # Two reductions find NaN and infinity too, with no temporary the size of the pool.
    if not -LARGEST_VALUE < float(states.min()) <= float(states.max()) < LARGEST_VALUE:
        index, step, channel = np.argwhere(~(np.abs(states) < LARGEST_VALUE))[0]
        raise SirlError(
            f"Trajectory {index} holds {states[index, step, channel]:g} at step {step}, channel {channel}. "
            f"Values must be finite and smaller than {LARGEST_VALUE:g}."
        )
    return Trajectories(states, lengths, None if times is None else _checked_times(times, lengths))


def _checked_times(times: TrajectoriesLike, lengths: Ints) -> Floats:
    seconds, counts = _padded(times, "times", ("steps",))
    if not np.array_equal(counts, lengths):
        raise SirlError("times must hold one value for each step of each trajectory.")
    if not np.isfinite(seconds).all():
        raise SirlError(f"The times of trajectory {np.argwhere(~np.isfinite(seconds))[0, 0]} are not finite.")
    stalled = (np.diff(seconds, axis=1) <= 0) & (np.arange(1, seconds.shape[1]) < lengths[:, None])
    if stalled.any():
        index, step = np.argwhere(stalled)[0]
        raise SirlError(f"The times of trajectory {index} do not increase from step {step} to {step + 1}.")
    return np.asarray(seconds - seconds[:, :1], dtype=np.float64)


def _padded(values: TrajectoriesLike, name: str, axes: tuple[str, ...]) -> tuple[Floats, Ints]:
    expected = f"{name} must have shape (n, {', '.join(axes)}), or be a list of ({', '.join(axes)}) arrays"
    if not isinstance(values, list | tuple) or not values:
        array = as_numbers(np.asarray(values), name)
        if array.ndim != len(axes) + 1 or array.size == 0:
            raise SirlError(f"{expected}, not {array.shape}. A single state is a trajectory of one step.")
        return array, np.full(len(array), array.shape[1])
    parts = [as_numbers(part, name) for part in values]
    for index, part in enumerate(parts):
        if part.ndim != len(axes) or part.size == 0 or part.shape[1:] != parts[0].shape[1:]:
            raise SirlError(f"{expected} with the same channels, but number {index} has shape {part.shape}.")
    lengths = np.array([len(part) for part in parts])
    steps = np.arange(lengths.max())
    return np.stack([part.take(steps, axis=0, mode="clip") for part in parts]), lengths
