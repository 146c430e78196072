"""Simulated people for one pool, whether or not it has true features."""

from collections.abc import Sequence

import numpy as np

from learning.checks import look_up
from learning.people.impressions import Impressions
from learning.people.simulated import PRESETS, SimulatedPerson
from learning.worlds.pool import Pool

MIXED = "mixed"
MIX = ("typical", "shapes", "categories", "timing", "one-feature", "ratios", "posture")


def preset_of(preset: str, number: int) -> str:
    """The preset of the person with this number. A `mixed` crowd takes those of `MIX` in turn."""
    look_up(dict.fromkeys([MIXED, *PRESETS]), preset, "simulated person")
    return MIX[number % len(MIX)] if preset == MIXED else preset


class SimulatedCrowd:
    def __init__(self, pool: Pool) -> None:
        self._pool, self._impressions = pool, Impressions(pool)

    def person(
        self, preset: str, rng: np.random.Generator, wanted: Sequence[float] = (), distracted: bool = False
    ) -> SimulatedPerson:
        """`wanted` weights the true features in their reward; without it they draw a reward of their own.

        Distractions count towards similarity, but not towards the reward.
        """
        features = self._impressions.plain if self._pool.features is None else self._pool.features
        if self._pool.features is None:
            ranges = np.ptp(features, axis=0)
            features = (features - features.min(axis=0)) / np.where(ranges > 1e-6, ranges, np.inf)
        count = features.shape[1]
        weights = np.array(wanted) if any(wanted) else rng.standard_normal(count)
        if distracted:
            features = np.hstack([features, self._impressions.distractions])
        weights = np.pad(weights, (0, features.shape[1] - count))
        return SimulatedPerson(
            features, preset, weights, int(rng.integers(2**31)), impressions=self._impressions
        )
