"""Scores a preference query from a normal posterior on its margin: first reward minus second."""

from statistics import NormalDist

import numpy as np

from learning.arrays import Floats
from learning.probability import logistic

# Integrals use quantiles of the normal. Gauss-Hermite nodes are too sparse for a steep logistic curve.
_QUANTILES = np.array([NormalDist().inv_cdf((k + 0.5) / 128) for k in range(128)])
_QUANTILES /= _QUANTILES.std()


def _margins(means: Floats, deviations: Floats) -> Floats:
    return np.asarray(means[:, None] + deviations[:, None] * _QUANTILES)


def entropy(chances: Floats) -> Floats:
    """Returns the entropy in bits, over the last axis."""
    return np.asarray(-(chances * np.log2(chances.clip(min=1e-300))).sum(axis=-1))


def mutual_information(means: Floats, deviations: Floats) -> Floats:
    """Returns (k,) bits that an answer tells: H(answer) − H(answer | reward) (Biyik et al. 2019)."""
    chances = logistic(_margins(means, deviations)[..., None] * (1, -1))  # (k, quantiles, 2)
    return np.asarray(entropy(chances.mean(axis=1)) - entropy(chances).mean(axis=1))


def volume_removal(means: Floats, deviations: Floats) -> Floats:
    """Returns (k,) the share of the posterior that the less telling answer removes (Sadigh et al. 2017).

    An answer keeps min(1, exp(±margin)) of each reward. The logistic curve in its place would rate two
    identical trajectories as the best query of all.
    """
    margins = _margins(means, deviations)
    removed = [1 - np.exp(np.minimum(0, sign * margins)).mean(axis=1) for sign in (1, -1)]
    return np.asarray(np.minimum(*removed))
