"""How well an embedding predicts similarity answers."""

import numpy as np
from numpy.typing import ArrayLike

from learning.checks import as_matrix, as_queries
from learning.errors import SirlError
from learning.triplets import opposite_differences


def triplet_accuracy(embeddings: ArrayLike, triplets: ArrayLike) -> float:
    """The share of `triplets` (m, 3) whose first two are the closest pair. Equal distances share it."""
    points = as_matrix(embeddings, "embeddings")
    answers = as_queries(triplets, "triplets", 3, len(points))
    if len(answers) == 0:
        raise SirlError("Triplet accuracy needs at least one answer.")
    distances = np.linalg.norm(opposite_differences(points[answers.T]), axis=-1)
    closest = distances == distances.min(axis=0)
    return float(np.mean(closest[2] / closest.sum(axis=0)))
