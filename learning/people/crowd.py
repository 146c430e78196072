"""Simulated people for one pool, whether or not it has true features."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from learning.arrays import Floats
from learning.checks import look_up
from learning.people.correcting import SimulatedCorrections
from learning.people.impressions import Impressions
from learning.people.simulated import PRESETS, SimulatedPerson
from learning.worlds.pool import Pool

MIXED = "mixed"
MIXED_PRESETS = ("typical", "shapes", "categories", "timing", "one-feature", "ratios", "posture")


def preset_of(preset: str, number: int) -> str:
    """The preset of the person with this number. A `mixed` crowd takes those of `MIXED_PRESETS` in turn."""
    look_up(dict.fromkeys([MIXED, *PRESETS]), preset, "simulated person")
    return MIXED_PRESETS[number % len(MIXED_PRESETS)] if preset == MIXED else preset


class SimulatedCrowd:
    def __init__(self, pool: Pool) -> None:
        self._pool, self._impressions = pool, Impressions(pool)

    @cached_property
    def corrections(self) -> SimulatedCorrections:
        return SimulatedCorrections(self._pool)

    def person(
        self,
        preset: str,
        rng: np.random.Generator,
        reward_weights: Sequence[float] = (),
        distracted: bool = False,
    ) -> SimulatedPerson:
        """`reward_weights` are on the true features; without them the person draws a reward of their own.

        A `distracted` person also compares things that nobody asked about, which their reward ignores.
        """
        features = (
            _in_unit_range(self._impressions.plain) if self._pool.features is None else self._pool.features
        )
        weights = np.array(reward_weights) if any(reward_weights) else rng.standard_normal(features.shape[1])
        if distracted:
            features = np.hstack([features, self._impressions.distractions])
        weights = np.pad(weights, (0, features.shape[1] - np.size(weights)))
        return SimulatedPerson(
            features, preset, weights, int(rng.integers(2**31)), impressions=self._impressions
        )


def _in_unit_range(features: Floats) -> Floats:
    """Each column of (n, f) scaled to [0, 1], as true features are. A constant one becomes 0."""
    ranges = np.ptp(features, axis=0)
    return np.asarray((features - features.min(axis=0)) / np.where(ranges > 1e-6, ranges, np.inf))
