"""Demonstrations by a simulated person: good, but neither the best nor all alike."""

import numpy as np

from learning.arrays import Ints
from learning.people.simulated import SimulatedPerson

CONSIDERED = 20  # trajectories that come to mind for one demonstration


def demonstrate(person: SimulatedPerson, count: int, rng: np.random.Generator) -> Ints:
    """(count,) indices, each chosen from a handful as noisily as the person answers preference queries."""
    options = rng.integers(len(person.rewards), size=(count, CONSIDERED))
    sharpness = min(person.preset.preference_sharpness, 1e9)
    utilities = sharpness * person.rewards[options] + rng.gumbel(size=options.shape)
    return np.asarray(options[np.arange(count), utilities.argmax(axis=1)])
