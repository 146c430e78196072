"""Chapter 6's cross-validation of one person's preferences."""

import numpy as np

from learning.arrays import Bools, Ints
from learning.checks import seeded

TRAINING_SHARE = 0.7


def preference_splits(testable: Bools, count: int, seed: int) -> tuple[Ints, Ints]:
    """Rows to train on (count, 70%) and to test on (count, about 30%), of answers marked (m,) `testable`.

    They depend only on the marks and the seed, so that encoders are compared on the same splits.
    """
    rng = seeded(seed)

    def split(rows: Ints) -> list[Ints]:
        shuffled = rng.permuted(np.tile(rows, (count, 1)), axis=1)
        return np.split(shuffled, [round(TRAINING_SHARE * len(rows))], axis=1)

    train, test = split(np.flatnonzero(testable))
    return np.hstack([train, split(np.flatnonzero(~testable))[0]]), test
