"""A coincidence says how two tracks go together over time, such as being fast while close to a person."""

from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.tracks import Subject


@dataclass(frozen=True)
class Cue:
    """A track of one number, against what is usual in the pool."""

    subject: Subject
    track: str  # a row of `TRACKS`
    centre: float  # in the track's unit
    spread: float  # likewise

    def levels(self, values: Floats) -> Floats:
        """The track's `values` (steps, n) between -2 and 2, at each of the subject's steps."""
        steps = self.subject.steps
        held = values[np.arange(steps) * len(values) // steps]  # A rate has fewer steps.
        return np.asarray(2 * np.tanh((held - np.float32(self.centre)) / np.float32(2 * self.spread)))


@dataclass(frozen=True)
class Coincidence:
    """Puts out the mean over time of the product of two cues' levels."""

    first: Cue
    second: Cue
    outputs = 1
