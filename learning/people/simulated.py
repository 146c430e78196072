"""A simulated participant, who judges in the way and with the noise that a preset says."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.checks import as_matrix, as_queries, look_up, seeded
from learning.errors import SirlError
from learning.people import judging as ways
from learning.people.impressions import Impressions
from learning.people.judging import Judging, standardised
from learning.triplets import opposite_differences


@dataclass(frozen=True)
class Preset:
    judging: Judging
    concentration: float | None  # of the Dirichlet behind their own feature weights; None for equal weights
    similarity_sharpness: float  # logits per unit of distance
    lapse_rate: float  # share of similarity answers that are guesses
    preference_sharpness: float  # logits per standard deviation of the reward


def _noisy(judging: Judging) -> Preset:
    """This noise resembles public odd-one-out studies, where people differ as much as they err."""
    return Preset(judging, 1.5, 3.0, 0.03, 2.0)


PRESETS: dict[str, Preset] = {
    "exact": Preset(Judging(ways.as_they_are), None, math.inf, 0.0, math.inf),
    "typical": _noisy(Judging()),
    "random": Preset(Judging(ways.as_they_are), None, 0.0, 1.0, 0.0),
    "shapes": _noisy(Judging(ways.on_one_scale, ways.widest_gap, "shape")),
    "categories": _noisy(Judging(ways.high_or_low)),
    "one-feature": _noisy(Judging(distance=ways.largest_difference)),
    "ratios": _noisy(Judging(ways.ratios_and_products)),
    "timing": _noisy(Judging(impression="timing")),
    "posture": _noisy(Judging(impression="posture")),
}


class SimulatedPerson:
    """`features` is (n, f), scaled to [0, 1]. Without `reward_weights` (f,), a unit vector is drawn.

    The presets that judge the movement itself also need the pool's `impressions`.
    """

    def __init__(
        self,
        features: ArrayLike,
        preset: str = "typical",
        reward_weights: ArrayLike | None = None,
        seed: int = 0,
        *,
        impressions: Impressions | None = None,
    ) -> None:
        self.preset = look_up(PRESETS, preset, "simulated person")
        self._rng = seeded(seed)
        true = as_matrix(features, "features")
        count, judging = true.shape[1], self.preset.judging
        judged = true
        if judging.impression:
            if impressions is None:
                raise SirlError(
                    f"The preset {preset!r} judges movements, so give it impressions=Impressions(pool)."
                )
            noticed = getattr(impressions, judging.impression)
            # Single states have no timing, so there such a person goes by the features after all.
            if standardised(noticed).any():
                judged = noticed
            else:
                judging = Judging()
        judged, self._distance = judging.perceive(judged), judging.distance
        self.feature_weights: Floats = np.ones(judged.shape[1])
        if self.preset.concentration is not None:
            self.feature_weights = 2 * self._rng.dirichlet(
                np.full(judged.shape[1], self.preset.concentration)
            )
        self._perceived = judged * np.sqrt(self.feature_weights)
        direction = self._rng.standard_normal(count)
        weights = direction / np.linalg.norm(direction) if reward_weights is None else reward_weights
        self.reward_weights = as_matrix(np.atleast_2d(weights), "reward_weights", count)[0]
        self.rewards = standardised(true @ self.reward_weights)  # (n,) free of noise

    def odd_position(self, triplet: ArrayLike) -> int:
        """Which of three pool indices is the odd one: 0, 1 or 2."""
        return int(self._odd_positions(self._checked(np.atleast_2d(triplet), 3))[0])

    def preferred_position(self, pair: ArrayLike) -> int:
        """Which of two pool indices is the better: 0 or 1."""
        return int(self._preferred_positions(self._checked(np.atleast_2d(pair), 2))[0])

    def rating(self, trajectory: int, points: int) -> int:
        """A point from 0. The scale's points share the middle 95% of a normal reward evenly."""
        sharpness = self.preset.preference_sharpness
        if not sharpness:
            return int(self._rng.integers(points))
        # This noise is that of a preference: two ratings on a fine scale disagree with the reward as often.
        felt = self.rewards[trajectory] + (self._rng.gumbel() - np.euler_gamma) / sharpness
        return int(np.digitize(felt, np.linspace(-2, 2, points + 1)[1:-1]))

    def favourite(self, rewards: Floats) -> int:
        """Which of several movements they choose. Their (k,) `rewards` are on the scale of the pool's."""
        return int(self._choose(rewards[None], self.preset.preference_sharpness)[0])

    def answer_similarity(self, queries: ArrayLike) -> Ints:
        """`queries` (m, 3) with each row reordered so that the odd one is last."""
        shown = self._checked(queries, 3)
        return _rotated(shown, self._odd_positions(shown) + 1)

    def answer_preference(self, queries: ArrayLike) -> Ints:
        """`queries` (m, 2) with each row reordered so that the preferred one is first."""
        shown = self._checked(queries, 2)
        return _rotated(shown, self._preferred_positions(shown))

    def _checked(self, queries: ArrayLike, width: int) -> Ints:
        # A catch trial shows one trajectory twice.
        return as_queries(queries, "queries", width, len(self.rewards), distinct=False)

    def _odd_positions(self, triplets: Ints) -> Ints:
        distances = self._distance(opposite_differences(self._perceived[triplets.T])).T
        chosen = self._choose(-distances, self.preset.similarity_sharpness)
        lapsed = self._rng.random(len(triplets)) < self.preset.lapse_rate
        return np.where(lapsed, self._rng.integers(3, size=len(triplets)), chosen)

    def _preferred_positions(self, pairs: Ints) -> Ints:
        return self._choose(self.rewards[pairs], self.preset.preference_sharpness)

    def _choose(self, utilities: Floats, sharpness: float) -> Ints:
        """One column a row, with probability in proportion to exp(sharpness * utility), by Gumbel-max."""
        noise = self._rng.gumbel(size=utilities.shape)
        if math.isinf(sharpness):
            best = utilities == utilities.max(axis=1, keepdims=True)
            return np.asarray(np.where(best, noise, -np.inf).argmax(axis=1))
        return np.asarray((sharpness * utilities + noise).argmax(axis=1))


def _rotated(queries: Ints, first: Ints) -> Ints:
    """Each row, starting from its position `first`."""
    width = queries.shape[1]
    return np.take_along_axis(queries, (first[:, None] + np.arange(width)) % width, axis=1)
