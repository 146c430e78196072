"""Feature Prediction Error (thesis 4.1.2)."""

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Ints
from learning.checks import as_matrix, seeded
from learning.errors import SirlError

TRAINING_SHARE = 0.8


def probe_split(embeddings: int, targets: int, seed: int) -> list[Ints]:
    """The rows that a probe is fitted to, and those that it is tested on."""
    if embeddings != targets or embeddings < 2:
        raise SirlError(
            f"This needs embeddings and targets of the same two or more trajectories, "
            f"not {embeddings} and {targets}."
        )
    return np.split(seeded(seed).permutation(embeddings), [int(TRAINING_SHARE * embeddings)])


def feature_prediction_error(embeddings: ArrayLike, features: ArrayLike, seed: int = 0) -> float:
    """Test error of a linear regression from `embeddings` (n, d) to the true `features` (n, f).

    The regression sees 80% of the trajectories. The squared error is averaged over the rest and
    over the features, which should be scaled to [0, 1].
    """
    points, targets = as_matrix(embeddings, "embeddings"), as_matrix(features, "features")
    train, test = probe_split(len(points), len(targets), seed)
    centred, mean = points - points[train].mean(axis=0), targets[train].mean(axis=0)
    # Embeddings are computed in single precision: directions below its rounding hold nothing.
    weights = np.linalg.lstsq(centred[train], targets[train] - mean, rcond=1e-6)[0]
    return float(np.mean((centred[test] @ weights + mean - targets[test]) ** 2))
