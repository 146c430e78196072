"""Behaviour cloning on a frozen embedding (thesis 3.2.1). Training imports torch; acting does not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats
from learning.checks import as_matrix, seeded
from learning.errors import SirlError
from learning.layers import Layer, apply_layers
from learning.progress import Progress, unreported

__all__ = ["ClonedPolicy", "fit_policy"]


@dataclass(frozen=True)
class ClonedPolicy:
    centre: Floats  # (dimensions,)
    spread: float  # one scale for all dimensions, so that the embedding's distances keep their ratios
    layers: Sequence[Layer]

    def act(self, embeddings: ArrayLike) -> Floats:
        """Returns (n, action size). For discrete actions these are scores, and the highest is the best."""
        points = as_matrix(embeddings, "embeddings", len(self.centre))
        return apply_layers(self.layers, (points - self.centre) / self.spread)


def fit_policy(
    embeddings: ArrayLike,
    actions: ArrayLike,
    discrete: bool = False,
    seed: int = 0,
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> ClonedPolicy:
    """Learn to take `actions` (m, action size) in the states that have `embeddings` (m, dimensions).

    A `discrete` action is a one-hot row.
    """
    from learning.policies.network import train_head

    points, taken = as_matrix(embeddings, "embeddings"), as_matrix(actions, "actions")
    if len(points) != len(taken):
        raise SirlError(f"There are {len(points)} embeddings and {len(taken)} actions. Give one for each.")
    if discrete and not (taken.min() >= 0 and np.allclose(taken.sum(axis=1), 1)):
        raise SirlError("A discrete action is a one-hot row, such as [0, 1, 0, 0] for the second of four.")
    centre, spread = points.mean(axis=0), float(np.sqrt(points.var(axis=0).mean())) or 1.0
    inputs, report = (points - centre) / spread, progress or unreported
    layers = train_head(inputs, taken, discrete, settings or {}, seeded(seed), report)
    report(1.0)
    return ClonedPolicy(centre, spread, layers)
