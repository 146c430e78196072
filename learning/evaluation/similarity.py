"""How well an embedding predicts similarity answers."""

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.checks import as_matrix, as_queries
from learning.errors import SirlError
from learning.triplets import opposite_differences


def triplet_accuracy(embeddings: ArrayLike, triplets: ArrayLike) -> float:
    """The share of `triplets` (m, 3) whose first two are the closest pair. Equal distances share it."""
    points = as_matrix(embeddings, "embeddings")
    answers = as_queries(triplets, "triplets", 3, len(points))
    if len(answers) == 0:
        raise SirlError("Triplet accuracy needs at least one answer.")
    return float(np.mean(triplet_hits(points, answers)))


def triplet_hits(embeddings: Floats, triplets: Ints) -> Floats:
    """(m,) 1 where the first two of a triplet are its closest pair, and a share of 1 where pairs tie."""
    distances = np.linalg.norm(opposite_differences(embeddings[triplets.T]), axis=-1)
    closest = distances == distances.min(axis=0)
    return np.asarray(closest[2] / closest.sum(axis=0))
