"""A descriptor sums up a track over time: "time of the greatest speed of hand", "course of its height"."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.tracks import TINY, TRACKS, Path, Subject, around_least

COURSE_PARTS = 8
LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)


class Series:
    """The values (rows, steps, n) of a track, and the quantities that several summaries share."""

    def __init__(self, path: Path, track: str) -> None:
        values = TRACKS[track].formula(path)
        self.values, self._path = values.reshape(-1, *values.shape[2:]), path
        self.phases = (np.arange(values.shape[2], dtype=np.float32) + 0.5) / values.shape[2]

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.values.mean(axis=1))

    @cached_property
    def least(self) -> Floats:
        return np.asarray(self.values.min(axis=1))

    @cached_property
    def greatest(self) -> Floats:
        return np.asarray(self.values.max(axis=1))

    @cached_property
    def range(self) -> Floats:
        return self.greatest - self.least

    @cached_property
    def deviations(self) -> Floats:
        return self.values - self.mean[:, None]

    @cached_property
    def spread(self) -> Floats:
        return np.asarray(np.sqrt((self.deviations**2).mean(axis=1)))

    @cached_property
    def variation(self) -> Floats:
        return np.asarray(np.abs(np.diff(self.values, axis=1)).sum(axis=1))

    def around(self, phase: float, width: float) -> Floats:
        """The mean near a share of the duration."""
        weights = np.exp(-0.5 * ((self.phases - phase) / width) ** 2)
        return np.asarray((weights / weights.sum()) @ self.values)

    def when(self, level: Floats) -> Floats:
        """The share of the duration at which the track is at `level` (rows, n), or within rounding of it."""
        there = np.abs(self.values - level[:, None]) <= 1e-3 * self.range[:, None]
        return np.asarray(self.phases @ there.astype(np.float32) / there.sum(axis=1))

    def share_below(self, height: float) -> Floats:
        """The share of the time spent below a share of the track's own range."""
        return np.asarray((self.values < (self.least + height * self.range)[:, None]).mean(axis=1))

    def onset(self) -> Floats:
        """The share of the duration that passes before the track first crosses the middle of its range."""
        above = self.values > (self.least + self.range / 2)[:, None]
        return np.asarray(self.phases[(above != above[:, :1]).argmax(axis=1)])

    def reversals(self) -> Floats:
        """How often the track turns from rising to falling or back. Very small changes count less."""
        changes = np.diff(self.values, axis=1)
        signs = (changes * (20 * len(self.phases) / (self.range + TINY))[:, None]).clip(-1, 1)
        return np.asarray(np.abs(np.diff(signs, axis=1)).sum(axis=1) / 2)

    def asymmetry(self) -> Floats:
        """How much the track differs from itself played backwards, against its own spread."""
        return np.asarray(np.abs(self.values - self.values[:, ::-1]).mean(axis=1) / (self.spread + TINY))

    def at_extreme(self, track: str, sign: int) -> Floats:
        """The values around the moment at which another track is greatest (`sign` 1) or least (-1)."""
        return np.asarray((self.values * around_least(-sign * self._beside(track))).sum(axis=1))

    def correlation(self, track: str) -> Floats:
        """With another track, over time."""
        other = self._beside(track)
        other = other - other.mean(axis=0)
        spreads = self.spread * np.sqrt((other**2).mean(axis=0))
        return np.asarray((self.deviations * other).mean(axis=1) / (spreads + TINY))

    def _beside(self, track: str) -> Floats:
        """(steps, n) another track of one component, as the mean over the points, at this one's steps."""
        values = TRACKS[track].formula(self._path).mean(axis=(0, 1))
        return np.asarray(values[(self.phases * len(values)).astype(np.intp)])

    def course(self) -> Floats:
        phases = np.linspace(0, 1, COURSE_PARTS, dtype=np.float32)
        return np.concatenate([self.around(phase, 0.4 / COURSE_PARTS) for phase in phases])

    def levels(self) -> Floats:
        """Quantiles over time, which say where the track spends its time in whatever order."""
        ordered = np.sort(self.values, axis=1)
        return np.concatenate([ordered[:, int(level * len(self.phases))] for level in LEVELS])


class Summary(NamedTuple):
    words: str  # in which {} stands for the track
    formula: Callable[[Series], Floats]  # gives (rows * outputs, n)
    outputs: int = 1


SUMMARIES = {
    "mean": Summary("mean {}", lambda series: series.mean),
    "min": Summary("least {}", lambda series: series.least),
    "max": Summary("greatest {}", lambda series: series.greatest),
    "range": Summary("range of {}", lambda series: series.range),
    "spread": Summary("variation in {}", lambda series: series.spread),
    "first": Summary("initial {}", lambda series: series.values[:, 0]),
    "last": Summary("final {}", lambda series: series.values[:, -1]),
    "change": Summary("net change in {}", lambda series: series.values[:, -1] - series.values[:, 0]),
    "early": Summary("early {}", lambda series: series.around(0.2, 0.12)),
    "middle": Summary("midway {}", lambda series: series.around(0.5, 0.12)),
    "late": Summary("late {}", lambda series: series.around(0.8, 0.12)),
    "trend": Summary(
        "trend in {}", lambda series: series.phases @ series.deviations / (series.spread + TINY)
    ),
    "peak time": Summary("time of the greatest {}", lambda series: series.when(series.greatest)),
    "dip time": Summary("time of the least {}", lambda series: series.when(series.least)),
    "variation": Summary("total change in {}", lambda series: series.variation),
    "swings": Summary("number of swings in {}", lambda series: series.variation / (series.range + TINY)),
    "low time": Summary("share of time at low {}", lambda series: series.share_below(0.1)),
    "high time": Summary("share of time at high {}", lambda series: 1 - series.share_below(0.75)),
    "onset": Summary("time of the first large change in {}", Series.onset),
    "reversals": Summary("number of reversals in {}", Series.reversals),
    "asymmetry": Summary("asymmetry in time of {}", Series.asymmetry),
    "when highest": Summary("{} at the highest moment", lambda series: series.at_extreme("height", 1)),
    "when lowest": Summary("{} at the lowest moment", lambda series: series.at_extreme("height", -1)),
    "when fastest": Summary("{} at the fastest moment", lambda series: series.at_extreme("speed", 1)),
    "when slowest": Summary("{} at the slowest moment", lambda series: series.at_extreme("speed", -1)),
    "with speed": Summary("correlation with speed of {}", lambda series: series.correlation("speed")),
    "course": Summary("whole course of {}", Series.course, COURSE_PARTS),
    "levels": Summary("time spent at each {}", Series.levels, len(LEVELS)),
}


@dataclass(frozen=True)
class Descriptor:
    subject: Subject
    track: str  # a row of `TRACKS`
    summary: str  # a row of `SUMMARIES`

    @property
    def outputs(self) -> int:
        return len(self.subject.points) * TRACKS[self.track].components * SUMMARIES[self.summary].outputs
