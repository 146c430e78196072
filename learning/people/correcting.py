"""How a simulated person corrects a movement: they try a few drags, and keep the best."""

import numpy as np

from learning.arrays import Floats
from learning.people.impressions import Impressions
from learning.people.simulated import SimulatedPerson
from learning.planning.correction import HANDLES, Corrector
from learning.worlds.pool import Pool, Trajectory

_TRIES = 3  # directions, each tried both ways
_DRAG = 0.15  # of the size of the region that the pool's paths fill
_REMEMBERED, _RIDGE = 1500, 1e-3


class SimulatedCorrections:
    """True features are known only for the pool, so a new movement's reward is worked out from the pool's.

    That is kernel ridge regression: linear in the path's length and mean place, which is exact where a pool
    has no true features, and smooth in the places of the body's parts. Its errors add to the person's noise.
    """

    def __init__(self, pool: Pool) -> None:
        self._pool, self._corrector = pool, Corrector(pool)
        self._known = np.linspace(0, len(pool) - 1, min(len(pool), _REMEMBERED)).astype(int)
        self._seen = Impressions(pool.holding([pool.trajectory(each) for each in self._known]))
        self._inverse = np.linalg.inv(self._likeness(self._seen) + _RIDGE * np.eye(len(self._known)))

    def correct(
        self, person: SimulatedPerson, index: int, rng: np.random.Generator
    ) -> tuple[Trajectory, float] | None:
        """The corrected trajectory and how many metres its path moved. None where they leave it."""
        original, tried = self._pool.trajectory(index), []
        for direction in rng.standard_normal((_TRIES, 3)):
            knot, push = (
                rng.choice(HANDLES),
                _DRAG * self._corrector.size * direction / np.linalg.norm(direction),
            )
            tried += [self._corrector.bent(original, knot, sign * push) for sign in (1, -1)]
        likeness = self._likeness(Impressions(self._pool.holding([original, *tried])))
        rewards = likeness @ (self._inverse @ person.rewards[self._known])
        if chosen := person.favourite(rewards):
            return tried[chosen - 1], self._corrector.distance(original, tried[chosen - 1])
        return None

    def _likeness(self, others: Impressions) -> Floats:
        """(k, remembered)"""
        new, known, usual = others.places, self._seen.places, self._seen.outline
        squares = (new**2).sum(axis=1)[:, None] + (known**2).sum(axis=1) - 2 * new @ known.T
        first, second = (
            (each - usual.mean(axis=0)) / (usual.std(axis=0) + 1e-6) for each in (others.outline, usual)
        )
        return np.asarray(first @ second.T + np.exp(-squares / (4 * known.var(axis=0).sum() or 1)))
