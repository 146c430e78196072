"""A linear reward with a Gaussian posterior, and the likelihood of preferences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats
from learning.checks import as_matrix

NEWTON_STEPS = 30


@dataclass(frozen=True)
class LinearReward:
    centre: Floats  # (dimensions,) the mean embedding, which scores 0
    weights: Floats  # (dimensions,) posterior mean, in logits
    covariance: Floats  # (dimensions, dimensions) of the weights

    def score(self, embeddings: ArrayLike) -> Floats:
        return self._centred(embeddings) @ self.weights

    def uncertainty(self, embeddings: ArrayLike) -> Floats:
        """Returns (n,) the posterior standard deviation of each score."""
        centred = self._centred(embeddings)
        return np.asarray(np.sqrt(((centred @ self.covariance) * centred).sum(axis=1).clip(min=0)))

    def _centred(self, embeddings: ArrayLike) -> Floats:
        return as_matrix(embeddings, "embeddings", len(self.centre)) - self.centre


def preference_loss(margins: Floats, labels: Floats) -> Floats:
    """Sums Eq. 3.6 over the last axis. A margin is the first reward minus the second; a tie's label is ½."""
    softplus = margins.clip(min=0) + np.log1p(np.exp(-np.abs(margins)))  # `logaddexp` is five times slower
    return np.asarray((softplus - labels * margins).sum(axis=-1))
