"""Trajectories laid out for fast arithmetic over time, and the ways to sum one up over its steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learning.arrays import Floats, Ints
from learning.trajectories import Trajectories


@dataclass(frozen=True)
class Timeline:
    """The steps of n trajectories. Past its length, a trajectory repeats its last value."""

    clock: Floats  # (steps, n)
    lengths: Ints  # (n,)

    @cached_property
    def gaps(self) -> Floats:
        """(steps - 1, n) time to the next step; 0 in the padding."""
        return np.diff(self.clock, axis=0).astype(np.float32)

    @cached_property
    def durations(self) -> Floats:
        """(steps, n) the time that each step stands for. The ends count in full, as in a plain sum."""
        durations = np.zeros(self.clock.shape, np.float32)
        durations[1:] += self.gaps / 2
        durations[:-1] += self.gaps / 2
        durations[0] *= 2
        durations[self.lengths - 1, np.arange(len(self.lengths))] *= 2
        durations[0, self.lengths == 1] = 1
        return durations

    @cached_property
    def equal_durations(self) -> bool:
        """Whether all trajectories last equally long, so that a total says no more than a mean."""
        return bool(np.ptp(self.clock[-1] - self.clock[0]) <= 1e-6 * self.clock.max())

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(self.durations / self.durations.sum(axis=0))

    @cached_property
    def middle_shares(self) -> Floats:
        """Like `shares`, but falling off towards both ends."""
        weights = self.shares * np.sin(np.pi * (np.cumsum(self.shares, axis=0) - self.shares / 2)) ** 4
        return np.asarray(weights / weights.sum(axis=0))

    @cached_property
    def between(self) -> "Timeline":
        """The moments between steps, which is where rates are known."""
        if len(self.clock) == 1:
            return self
        middles = self._held((self.clock[1:] + self.clock[:-1]) / 2)
        return Timeline(middles, np.maximum(self.lengths - 1, 1))

    def rate(self, values: Floats) -> Floats:
        """Change per unit of time of (..., steps, n), on the timeline `between`."""
        if len(self.clock) == 1:
            return np.zeros_like(values)
        return self._held(np.diff(values, axis=-2) / np.where(self.gaps > 0, self.gaps, 1))

    def _held(self, values: Floats) -> Floats:
        """Values between steps, with each trajectory's last one repeated through its padding."""
        if self.lengths.min() == len(self.clock):
            return values
        step = np.minimum(np.arange(len(self.clock) - 1)[:, None], np.maximum(self.lengths - 2, 0))
        return values[..., step, np.arange(len(self.lengths))]

    def summarise(self, values: Floats, summary: str) -> Floats:
        """(..., steps, n) to (..., n)."""
        match summary:
            case "mean" | "total" | "middle":
                return np.asarray(np.einsum("...tn,tn->...n", values, self.influence(values, summary)))
            case "min":
                return np.asarray(values.min(axis=-2))
            case "max":
                return np.asarray(values.max(axis=-2))
            case "first":
                return values[..., 0, :]
            case "last":
                return values[..., -1, :]
            case "spread":
                deviations = values - self.summarise(values, "mean")[..., None, :]
                return np.sqrt(self.summarise(deviations**2, "mean"))
        raise ValueError(f"Unknown summary {summary!r}")

    def influence(self, values: Floats, summary: str) -> Floats:
        """(steps, n) derivative of a summary other than `spread` by each of `values` (steps, n)."""
        match summary:
            case "mean":
                return self.shares
            case "total":
                return self.durations
            case "middle":
                return self.middle_shares
        decisive = (values == self.summarise(values, summary)).astype(np.float32)
        return np.asarray(decisive / decisive.sum(axis=0))


@dataclass(frozen=True)
class Motion:
    """Trajectories with the channel first and the trajectory last, which suits arithmetic over time."""

    values: Floats  # (channels, steps, n) in single precision, measured from `origin`
    origin: Floats  # (channels,) in the pool's precision; taken off so that large values keep small changes
    timeline: Timeline

    def __len__(self) -> int:
        return int(self.values.shape[2])

    @property
    def steps(self) -> int:
        return int(self.values.shape[1])

    def pieces(self, size: int) -> Iterator["Motion"]:
        """Consecutive parts of at most `size` trajectories."""
        if size >= len(self):
            yield self
            return
        for start in range(0, len(self), size):
            at = slice(start, start + size)
            timeline = Timeline(self.timeline.clock[:, at], self.timeline.lengths[at])
            yield Motion(self.values[..., at], self.origin, timeline)

    def resampled(self, channels: Sequence[Sequence[int]], steps: int) -> Floats:
        """(points, components, steps, n) values of each point's channels, at even times from start to end."""
        rows = np.array(channels)
        values, clock = self.values[rows.ravel()], self.timeline.clock
        phases = clock / np.where(clock[-1] > 0, clock[-1], 1)
        if len(clock) != steps or not np.allclose(phases, np.linspace(0, 1, steps)[:, None], atol=1e-6):
            values = interpolated(values, phases, steps)
        values += self.origin[rows.ravel(), None, None].astype(np.float32)
        return np.asarray(values.reshape(*rows.shape, steps, len(self)))

    def thinned(self, steps: int) -> "Motion":
        """A rough copy with at most so many steps, evenly spread over each trajectory."""
        if steps >= self.steps:
            return self
        lengths = np.minimum(self.timeline.lengths, steps)
        phase = np.minimum(np.arange(steps)[:, None] / np.maximum(lengths - 1, 1), 1)
        kept = np.rint(phase * (self.timeline.lengths - 1)).astype(np.intp) * len(self) + np.arange(len(self))
        values = self.values.reshape(len(self.values), -1).take(kept, axis=1)
        return Motion(values, self.origin, Timeline(self.timeline.clock.take(kept), lengths))


def interpolated(values: Floats, phases: Floats, steps: int) -> Floats:
    """`values` (rows, any steps, n) at so many even phases, given their own `phases`, which rise to 1."""
    known, count = phases.shape
    # Shifting each trajectory's phases past those of the one before lets one call serve them all.
    shifts = 2.0 * np.arange(count)[:, None]
    wanted = np.linspace(0, 1, steps) * phases[-1, :, None].astype(np.float64) + shifts
    places = np.interp(wanted, (phases.T + shifts).ravel(), np.tile(np.arange(known), count)).T
    before = places.astype(np.intp)
    flat, columns = values.reshape(len(values), -1), np.arange(count)
    earlier, later = (
        flat.take(step * count + columns, axis=1) for step in (before, np.minimum(before + 1, known - 1))
    )
    return np.asarray(earlier + (places - before).astype(np.float32) * (later - earlier))


def as_motion(trajectories: Trajectories, origin: Floats) -> Motion:
    count, steps, channels = trajectories.states.shape
    values = np.empty((channels, steps, count), np.float32)
    for start in range(0, count, 128):  # a transpose is several times faster in pieces that fit the cache
        part = trajectories.states[start : start + 128]
        values[..., start : start + 128] = (part - origin.astype(np.result_type(part, np.float32))).T
    return Motion(
        values, origin, Timeline(np.ascontiguousarray(trajectories.clock().T), trajectories.lengths)
    )
