"""Checked trajectories of equal or unequal length, and the shapes in which encoders read them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.checks import as_numbers
from learning.errors import SirlError

TrajectoriesLike = ArrayLike | Sequence[ArrayLike]
Runs = Floats | list[Floats]  # one array (n, steps, ...), or n arrays (steps, ...) of unequal length
# Squares of larger values overflow single precision when summed.
LARGEST_VALUE = 1e15
VALUES_PER_CHUNK = 4_000_000


@dataclass(frozen=True)
class Trajectories:
    """Each is kept at its own length, and padded only when `states` or `times` is read."""

    runs: Runs  # (steps, channels) each
    run_times: Runs | None = None  # (steps,) each, in seconds from its start

    def __len__(self) -> int:
        return len(self.runs)

    @property
    def channels(self) -> int:
        return int(self.runs[0].shape[1])

    @property
    def timed(self) -> bool:
        return self.run_times is not None

    @cached_property
    def lengths(self) -> Ints:
        """(n,) steps before the padding."""
        return _lengths(self.runs)

    @cached_property
    def states(self) -> Floats:
        """(n, steps, channels), where a short trajectory repeats its last state."""
        return _padded(self.runs)

    @cached_property
    def times(self) -> Floats | None:
        """(n, steps) in seconds from the start, padded like `states`."""
        return None if self.run_times is None else _padded(self.run_times)

    def take(self, indices: Ints | slice) -> "Trajectories":
        times = None if self.run_times is None else _taken(self.run_times, indices)
        return Trajectories(_taken(self.runs, indices), times)

    def chunks(self, channels: int | None = None) -> Iterator["Trajectories"]:
        """Consecutive parts, which need little memory even when padded, or widened to `channels`."""
        start, most_states = 0, max(1, VALUES_PER_CHUNK // (channels or self.channels))
        while start < len(self):
            longest = np.maximum.accumulate(self.lengths[start : start + most_states])
            padded_sizes = longest * np.arange(1, len(longest) + 1)
            count = max(1, int(np.searchsorted(padded_sizes, most_states, side="right")))
            yield self.take(slice(start, start + count))
            start += count

    def clock(self) -> Floats:
        """(n, steps) time of each state: seconds, or steps where no times were given."""
        if self.times is not None:
            return self.times
        return np.minimum(np.arange(self.lengths.max()), self.lengths[:, None] - 1).astype(np.float64)

    def thinned(self, most_steps: int) -> "Trajectories":
        """With at most so many evenly spaced steps of each. The times of the result are those of `clock`."""
        if self.lengths.max() <= most_steps:
            return self
        runs, times = [], []
        for index, run in enumerate(self.runs):
            kept = np.rint(np.linspace(0, len(run) - 1, min(len(run), most_steps))).astype(np.intp)
            runs.append(run[kept])
            times.append(kept.astype(np.float64) if self.run_times is None else self.run_times[index][kept])
        return Trajectories(runs, times)

    def flattened(self, steps: int) -> Floats:
        """(n, steps * channels) in single precision, resampled evenly in time."""
        if not self.timed and (self.lengths == steps).all():
            return self.states.reshape(len(self), -1).astype(np.float32, copy=False)
        flat = np.empty((len(self), steps * self.channels), np.float32)
        for index, run in enumerate(self.runs):
            clock = np.arange(len(run)) if self.run_times is None else self.run_times[index]
            position = np.interp(np.linspace(0, clock[-1], steps), clock, np.arange(len(run)))
            before = position.astype(np.intp)
            after = np.minimum(before + 1, len(run) - 1)
            share = (position - before).astype(np.float32)[:, None]
            flat[index] = ((1 - share) * run[before] + share * run[after]).ravel()
        return flat


def as_trajectories(
    values: TrajectoriesLike | Trajectories, times: TrajectoriesLike | None = None
) -> Trajectories:
    """Check (n, steps, channels), or a list of (steps, channels), and the times that go with it."""
    if isinstance(values, Trajectories):  # They hold their own times, and were checked when they were made.
        return values
    runs = _as_runs(values, "trajectories", ("steps", "channels"))
    if not (_is_usable(runs) if isinstance(runs, np.ndarray) else all(map(_is_usable, runs))):
        index = next(index for index, run in enumerate(runs) if not _is_usable(run))
        step, channel = np.argwhere(~(np.abs(runs[index]) < LARGEST_VALUE))[0]
        raise SirlError(
            f"Trajectory {index} holds {runs[index][step, channel]:g} at step {step}, channel {channel}. "
            f"Values must be finite and smaller than {LARGEST_VALUE:g}."
        )
    return Trajectories(runs, None if times is None else _checked_times(times, _lengths(runs)))


def _is_usable(values: Floats) -> bool:
    # Two reductions find NaN and infinity too, with no temporary array the size of the pool.
    return -LARGEST_VALUE < float(values.min()) <= float(values.max()) < LARGEST_VALUE


def _checked_times(times: TrajectoriesLike, lengths: Ints) -> Runs:
    runs = _as_runs(times, "times", ("steps",))
    if not np.array_equal(_lengths(runs), lengths):
        raise SirlError("times must hold one value for each step of each trajectory.")
    seconds = runs.ravel() if isinstance(runs, np.ndarray) else np.concatenate(runs)
    owners, starts = np.repeat(np.arange(len(runs)), lengths), np.cumsum(lengths) - lengths
    if not np.isfinite(seconds).all():
        raise SirlError(f"The times of trajectory {owners[~np.isfinite(seconds)][0]} are not finite.")
    stalled = np.flatnonzero((np.diff(seconds) <= 0) & (np.diff(owners) == 0))
    if len(stalled):
        index = owners[stalled[0]]
        step = stalled[0] - starts[index]
        raise SirlError(f"The times of trajectory {index} do not increase from step {step} to {step + 1}.")
    elapsed = np.asarray(seconds - seconds[starts][owners], dtype=np.float64)
    return elapsed.reshape(runs.shape) if isinstance(runs, np.ndarray) else np.split(elapsed, starts[1:])


def _as_runs(values: TrajectoriesLike, name: str, axes: tuple[str, ...]) -> Runs:
    expected = f"{name} must have shape (n, {', '.join(axes)}), or be a list of ({', '.join(axes)}) arrays"
    if not isinstance(values, list | tuple) or not values:
        array = as_numbers(np.asarray(values), name)
        if array.ndim != len(axes) + 1 or array.size == 0:
            raise SirlError(f"{expected}, not {array.shape}. A single state is a trajectory of one step.")
        return array
    runs = [as_numbers(run, name) for run in values]
    for index, run in enumerate(runs):
        if run.ndim != len(axes) or run.size == 0 or run.shape[1:] != runs[0].shape[1:]:
            raise SirlError(f"{expected} with the same channels, but number {index} has shape {run.shape}.")
    return runs


def _lengths(runs: Runs) -> Ints:
    if isinstance(runs, np.ndarray):
        return np.full(len(runs), runs.shape[1])
    return np.array([len(run) for run in runs])


def _taken(runs: Runs, indices: Ints | slice) -> Runs:
    if isinstance(runs, np.ndarray):
        return runs[indices]
    return runs[indices] if isinstance(indices, slice) else [runs[index] for index in indices]


def _padded(runs: Runs) -> Floats:
    if isinstance(runs, np.ndarray):
        return runs
    steps = np.arange(_lengths(runs).max())
    return np.stack([run.take(steps, axis=0, mode="clip") for run in runs])
