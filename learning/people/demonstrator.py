"""Demonstrations by a simulated person: good, but neither the best nor all alike."""

import numpy as np

from learning.arrays import Ints
from learning.people.simulated import SimulatedPerson

CONSIDERED = 20  # each demonstration is chosen among this many random trajectories


def demonstrate(person: SimulatedPerson, count: int, rng: np.random.Generator) -> Ints:
    """Returns (count,) indices. Each is the best of a random sample, judged with the person's own noise."""
    options = rng.integers(len(person.rewards), size=(count, CONSIDERED))
    sharpness = min(person.preset.preference_sharpness, 1e9)
    utilities = sharpness * person.rewards[options] + rng.gumbel(size=options.shape)
    return np.asarray(options[np.arange(count), utilities.argmax(axis=1)])
