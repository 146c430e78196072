"""A term describes a trajectory: a signal made of channels, read at each step and summed up over time.

"The least distance between channels 0-2 and 6-8" is the signal of their three differences, read as a
length, with the summary `min`. Saved encoders are lists of terms, so no name here may change its meaning.
"""

from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.motion import Motion, Timeline
from learning.encoders.fast.features.signal import Signal

VALUES_AT_ONCE = 2_000_000
TINY = np.float32(1e-12)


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
        signal = self.signal
        is_linear = (self.reading, self.profile, signal.order) == ("value", "plain", 0)
        if is_linear and self.outputs > 1 and self.summary in ("mean", "first", "last"):
            # Summing up first spares a product at every step.
            summed = motion.timeline.summarise(motion.values, self.summary)
            return signal.linear_part(summed) + signal.offset_in(motion).astype(np.float32)[:, None]
        pieces = motion.pieces(max(1, VALUES_AT_ONCE // (len(signal.offset) * motion.values.shape[1])))
        traces = (signal.trace(piece) for piece in pieces)
        return np.hstack(
            [self.summed_up(read(values, self.reading), timeline) for values, timeline in traces]
        )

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
    """Reads a signal's values (k, steps, n) at each step, which gives (outputs, steps, n)."""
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
    """The readings bent by a profile: a square, a hinge that ends at `reach`, or a bell of that width."""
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
