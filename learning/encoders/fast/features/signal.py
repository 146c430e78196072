"""A few numbers made of a trajectory's channels at each step."""

from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.features.motion import Motion, Timeline


@dataclass(frozen=True, eq=False)
class Signal:
    """`matrix @ channels + offset` at each step, of the channels or of their rate or acceleration."""

    channels: Ints  # (c,) in ascending order
    matrix: Floats  # (k, c)
    offset: Floats  # (k,)
    order: int = 0  # derivative by time

    def trace(self, motion: Motion) -> tuple[Floats, Timeline]:
        """(k, steps, n) and the timeline of those steps."""
        values = self.linear_part(motion.values)
        timeline = motion.timeline
        for _ in range(self.order):
            values, timeline = timeline.rate(values), timeline.between
        values += self.offset_in(motion).astype(np.float32)[:, None, None]
        return values, timeline

    def linear_part(self, values: Floats) -> Floats:
        """`matrix` times this signal's rows of `values` (channels, ...)."""
        matrix = self.matrix.astype(np.float32)
        if len(self.channels) == 1:
            return np.asarray(np.multiply.outer(matrix[:, 0], values[self.channels[0]]))
        if 2 * len(self.channels) < len(values):
            values = values[self.channels]
        else:  # multiplying a few channels by zero is cheaper than copying all the others
            matrix = np.zeros((len(matrix), len(values)), np.float32)
            matrix[:, self.channels] = self.matrix
        return np.asarray((matrix @ values.reshape(len(values), -1)).reshape(-1, *values.shape[1:]))

    def offset_in(self, motion: Motion) -> Floats:
        """(k,) the offset that goes with channels measured from the motion's origin."""
        return self.offset if self.order else self.offset + self.matrix @ motion.origin[self.channels]

    def mapped(self, affine: Floats) -> "Signal":
        """This signal through `affine` (rows, k + 1), whose last column is added."""
        linear = affine[:, :-1]
        return Signal(self.channels, linear @ self.matrix, linear @ self.offset + affine[:, -1], self.order)

    def rolled(self, first: int) -> "Signal":
        """This signal with its rows rotated so that row `first` comes first."""
        return Signal(
            self.channels, np.roll(self.matrix, -first, 0), np.roll(self.offset, -first), self.order
        )

    def stacked(self, other: "Signal") -> "Signal":
        """The rows of both signals, which share no channel and have the same order."""
        rows, columns = self.matrix.shape
        matrix = np.zeros(np.add(self.matrix.shape, other.matrix.shape))
        matrix[:rows, :columns], matrix[rows:, columns:] = self.matrix, other.matrix
        channels = np.concatenate([self.channels, other.channels])
        ascending = np.argsort(channels)
        return Signal(
            channels[ascending], matrix[:, ascending], np.append(self.offset, other.offset), self.order
        )
