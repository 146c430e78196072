"""Many joint paths at once, and the ways in which the search reshapes them."""

from typing import NamedTuple

import numpy as np

from learning.arrays import Bools, Floats, Ints


class Movements(NamedTuple):
    angles: Floats  # (n, steps, joints) in rad or m, evenly spaced in time
    seconds: Floats  # (n,)

    def take(self, chosen: Ints | Bools) -> "Movements":
        return Movements(self.angles[chosen], self.seconds[chosen])

    def joined(self, other: "Movements") -> "Movements":
        return Movements(np.vstack([self.angles, other.angles]), np.append(self.seconds, other.seconds))

    @property
    def times(self) -> Floats:
        """(n, steps) s"""
        return np.outer(self.seconds, np.linspace(0, 1, self.angles.shape[1]))

    def peaks(self) -> Floats:
        """(n, 2): the greatest speed and the greatest acceleration of any joint."""
        step = self.seconds / (self.angles.shape[1] - 1)
        return np.column_stack(
            [np.abs(np.diff(self.angles, order, axis=1)).max(axis=(1, 2)) / step**order for order in (1, 2)]
        )

    def progress(self) -> Floats:
        """(n, steps): the share of its way that each has covered. It stands still in a pause."""
        strides = np.linalg.norm(np.diff(self.angles, axis=1), axis=2) + 1e-9
        covered = np.pad(strides.cumsum(axis=1), ((0, 0), (1, 0)))
        return np.asarray(covered / covered[:, -1:])

    def at(self, shares: Floats) -> Floats:
        """(n, k, joints): where each is when it has covered (n, k) shares of its way."""
        count, steps, _ = self.angles.shape
        places = [
            np.interp(own, covered, np.arange(steps))
            for own, covered in zip(shares, self.progress(), strict=True)
        ]
        before = np.minimum(np.array(places, np.intp), steps - 2)
        rows, part = np.arange(count)[:, None], (places - before)[..., None]
        return np.asarray((1 - part) * self.angles[rows, before] + part * self.angles[rows, before + 1])

    def between(self, start: Floats, goal: Floats) -> "Movements":
        """The same shapes and timing, with other (joints,) ends."""
        share = self.progress()[..., None]
        shift = (1 - share) * (start - self.angles[:, :1]) + share * (goal - self.angles[:, -1:])
        return Movements(self.angles + shift, self.seconds)
