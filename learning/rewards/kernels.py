"""The Gaussian process's kernels: two linear ones, and two that add a squared exponential."""

from typing import NamedTuple, Self

import numpy as np

from learning.arrays import Floats
from learning.rewards.mixtures import prior_shapes

KERNELS = ("linear", "whitened", "broad", "narrow")
LENGTHS = {"broad": 1.6, "narrow": 0.8}  # length scales of the squared exponential, in radii of the pool


class PoolGeometry(NamedTuple):
    """What the kernels need to know about the pool."""

    centre: Floats  # (dimensions,)
    radius: float  # root mean squared distance from the centre
    shapes: Floats  # (2, dimensions, dimensions) see `prior_shapes`

    @classmethod
    def of(cls, embeddings: Floats) -> Self:
        radius = float(np.sqrt(embeddings.var(axis=0).sum())) or 1.0
        return cls(embeddings.mean(axis=0), radius, prior_shapes(embeddings))

    def kernel(self, name: str, first: Floats, second: Floats) -> Floats:
        """Returns the (k, l) covariances between k and l embeddings, at a spread of 1."""
        first, second = first - self.centre, second - self.centre
        covariances: Floats = first @ self.shapes[int(name == "whitened")] @ second.T
        if name in LENGTHS:
            squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
            covariances += np.exp(squares / (-2 * (LENGTHS[name] * self.radius) ** 2))
        return covariances
