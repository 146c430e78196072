"""Bayesian Bradley-Terry (Eq. 3.5) with a linear reward, by Laplace's approximation.

Nobody knows beforehand how decisive a person is, or whether an embedding's small dimensions matter as
much as its large ones. So several Gaussian priors are fitted and averaged by their evidence.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.progress import Progress
from learning.rewards.linear import LinearReward
from learning.rewards.mixtures import default_priors, fit_mixture, prior_shapes
from learning.settings import Settings, read_settings


def fit(
    embeddings: Floats,
    pairs: Ints,
    ties: Bools,
    given: Mapping[str, Any],
    rng: np.random.Generator,
    progress: Progress,
) -> list[LinearReward]:
    read_settings(Settings, given)
    return fit_mixture(default_priors(prior_shapes(embeddings), share=1), embeddings, pairs, ties)
