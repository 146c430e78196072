"""A descriptor sums up a track over time: "time of the greatest speed of hand", "course of its height"."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.tracks import TINY, TRACKS, Subject

COURSE_PARTS = 8
LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)


class Series:
    """The values (rows, steps, n) of a track, and the quantities that several summaries share."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self.phases = (np.arange(values.shape[1], dtype=np.float32) + 0.5) / values.shape[1]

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
