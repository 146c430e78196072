"""Feature Prediction Error (thesis 4.1.2)."""

import numpy as np
from numpy.typing import ArrayLike

from learning.checks import as_matrix, seeded
from learning.errors import SirlError

TRAINING_SHARE = 0.8


def feature_prediction_error(embeddings: ArrayLike, features: ArrayLike, seed: int = 0) -> float:
    """Test error of a linear regression from `embeddings` (n, d) to the true `features` (n, f).

    The regression sees 80% of the trajectories. The squared error is averaged over the rest and
    over the features, which should be scaled to [0, 1].
    """
    points, targets = as_matrix(embeddings, "embeddings"), as_matrix(features, "features")
    if len(points) != len(targets) or len(points) < 2:
        raise SirlError(
            f"FPE needs embeddings and features of the same two or more trajectories, "
            f"not {len(points)} and {len(targets)}."
        )
    train, test = np.split(seeded(seed).permutation(len(points)), [int(TRAINING_SHARE * len(points))])
    centred, mean = points - points[train].mean(axis=0), targets[train].mean(axis=0)
    # Embeddings are computed in single precision: directions below its rounding hold nothing.
    weights = np.linalg.lstsq(centred[train], targets[train] - mean, rcond=1e-6)[0]
    return float(np.mean((centred[test] @ weights + mean - targets[test]) ** 2))
