"""A term describes a trajectory: a signal made of channels, read at each step and summed up over time.

"The least distance between channels 0-2 and 6-8" is the signal of their three differences, read as a
length, with the summary `min`. Saved encoders are lists of terms, so no name here may change its meaning.
"""

from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.motion import Motion, Timeline

TINY = np.float32(1e-12)


@dataclass(frozen=True, eq=False)
class Signal:
    """`matrix @ channels + offset` at each step, of the channels or of their rate or acceleration."""

    channels: Ints  # (c,) in ascending order
    matrix: Floats  # (k, c)
    offset: Floats  # (k,)
    order: int = 0  # derivative by time

    def trace(self, motion: Motion) -> tuple[Floats, Timeline]:
        """(k, steps, n) and the timeline of those steps."""
        inputs = motion.values if len(self.channels) == len(motion.values) else motion.values[self.channels]
        matrix, flat = self.matrix.astype(np.float32), inputs.reshape(len(inputs), -1)
        values: Floats = (matrix * flat if len(flat) == 1 else matrix @ flat).reshape(-1, *inputs.shape[1:])
        timeline = motion.timeline
        for _ in range(self.order):
            values, timeline = timeline.rate(values), timeline.between
        offset = self.offset if self.order else self.offset + self.matrix @ motion.origin[self.channels]
        values += offset.astype(np.float32)[:, None, None]
        return values, timeline

    def mapped(self, affine: Floats) -> "Signal":
        """This signal through `affine` (rows, k + 1), whose last column is added."""
        linear = affine[:, :-1]
        return Signal(self.channels, linear @ self.matrix, linear @ self.offset + affine[:, -1], self.order)


@dataclass(frozen=True, eq=False)
class Term:
    signal: Signal
    reading: str  # "length" gives one output; "value", "direction" and "wave" give one a row of the signal
    summary: str  # see `Timeline.summarise`
    profile: str = "plain"  # see `shaped`
    reach: float = 0.0  # where the profile bends, in the signal's units

    @property
    def outputs(self) -> int:
        return 1 if self.reading == "length" else len(self.signal.offset)

    def evaluate(self, motion: Motion) -> Floats:
        """(outputs, n)."""
        values, timeline = self.signal.trace(motion)
        return self.summed_up(read(values, self.reading), timeline)

    def summed_up(self, readings: Floats, timeline: Timeline) -> Floats:
        return timeline.summarise(shaped(readings, self.profile, self.reach), self.summary)

    def sensitivity(self, values: Floats, timeline: Timeline) -> tuple[Floats, Floats]:
        """The first output (n,), and its derivative by the signal's `values` (k, steps, n)."""
        readings = read(values, self.reading)[0]
        curve = shaped(readings, self.profile, self.reach)
        by_reading = timeline.influence(curve, self.summary) * slope(readings, self.profile, self.reach)
        if self.reading == "length":
            by_value = values * (by_reading / (readings + TINY))
        elif self.reading == "direction":
            lengths = read(values, "length")[0] + TINY
            by_value = values / lengths * -readings
            by_value[0] += 1
            # The direction turns without bound at the centre, which must not drown all other steps.
            by_value *= by_reading / np.maximum(lengths, 0.05 * lengths.mean())
        else:
            by_value = by_reading[None]
        return timeline.summarise(curve, self.summary), by_value


def read(values: Floats, reading: str) -> Floats:
    """(k, steps, n) to (outputs, steps, n)."""
    match reading:
        case "value":
            return values
        case "length":
            return np.asarray(np.sqrt(np.einsum("ktn,ktn->tn", values, values)))[None]
        case "direction":
            return values / (read(values, "length") + TINY)
        case "wave":
            return np.cos(values)
    raise ValueError(f"Unknown reading {reading!r}")


def shaped(readings: Floats, profile: str, reach: float) -> Floats:
    match profile:
        case "plain":
            return readings
        case "square":
            return readings**2
        case "below":
            return np.asarray(np.maximum(reach - readings, 0))
        case "near":
            return np.asarray(np.exp(-np.minimum((readings / reach) ** 2, 50)))
    raise ValueError(f"Unknown profile {profile!r}")


def slope(readings: Floats, profile: str, reach: float) -> Floats:
    """The derivative of `shaped`."""
    match profile:
        case "square":
            return np.asarray(2 * readings)
        case "below":
            return np.where(readings < reach, np.float32(-1), np.float32(0))
        case "near":
            return np.asarray(-2 / reach**2 * readings * shaped(readings, profile, reach))
    return np.ones((1, 1), np.float32)
