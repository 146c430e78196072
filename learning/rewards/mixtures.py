"""A linear reward under a mixture of Gaussian priors, which may come from other people or demonstrations."""

from typing import NamedTuple

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.probability import logistic, normalised
from learning.rewards.bayes_linear import (
    NEWTON_STEPS,
    REWARD_SPREADS,
    LinearReward,
    pool_spread,
    preference_loss,
)


class Prior(NamedTuple):
    share: float  # of the belief before any answer, in proportion to the other priors'
    mean: Floats  # (dimensions,) weights, in logits
    covariance: Floats  # (dimensions, dimensions)


def prior_shapes(embeddings: Floats) -> Floats:
    """(2, d, d) covariances of weights under which the reward varies by 1 over the pool.

    As in `bayes-linear`, the first trusts the embedding's own scale and the second gives each direction
    the same share.
    """
    spectrum, axes, varies = pool_spread(embeddings)
    spectrum, axes = spectrum[varies], axes[:, varies]
    return np.array([axes / spectrum.sum() @ axes.T, axes / (spectrum * len(spectrum)) @ axes.T])


def uninformed(shapes: Floats, share: float) -> list[Prior]:
    """`bayes-linear`'s own priors: what stays open to someone who is like nothing seen before."""
    covariances = [spread**2 * shape for spread in REWARD_SPREADS for shape in shapes]
    return [Prior(share / len(covariances), np.zeros(len(each)), each) for each in covariances]


def square_root(covariances: Floats) -> Floats:
    """R with R Rᵀ = covariance, over the last two axes. Unlike Cholesky's, it allows singular ones."""
    variances, axes = np.linalg.eigh(covariances)
    return np.asarray(axes * np.sqrt(variances.clip(min=0))[..., None, :])


def moments(shares: Floats, means: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    """Mean (k,) and covariance (k, k) of a mixture of p Gaussians: (p,), (p, k) and (p, k, k)."""
    mean = shares @ means
    offsets = means - mean
    return mean, np.tensordot(shares, covariances, 1) + (shares * offsets.T) @ offsets


def fit_under(priors: list[Prior], embeddings: Floats, pairs: Ints, ties: Bools) -> list[LinearReward]:
    """One reward for each of `pairs` (b, m, 2): Laplace's approximation under each prior, by its evidence."""
    shares, means, covariances = (np.array(each) for each in zip(*priors, strict=True))
    roots, centre = square_root(covariances), embeddings.mean(axis=0)

    def fit_one(answers: Ints, tied: Bools) -> LinearReward:
        differences = embeddings[answers[:, 0]] - embeddings[answers[:, 1]]
        labels, expected = np.where(tied, 0.5, 1.0), means @ differences.T
        # With weights = mean + root @ shift, every prior on the shift is a standard normal.
        inputs, shifts = differences @ roots, np.zeros_like(means)  # (p, m, d) and (p, d)
        across = inputs.transpose(0, 2, 1)
        for _ in range(NEWTON_STEPS):
            margins = expected + (inputs @ shifts[..., None])[..., 0]
            chance = logistic(margins)
            gradient = (across @ (labels - chance)[..., None])[..., 0] - shifts
            hessian = (across * (chance * (1 - chance))[:, None]) @ inputs + np.eye(len(centre))
            step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
            decrement = (step * gradient).sum(axis=-1, keepdims=True).clip(min=0)
            if decrement.max() < 1e-5:
                break
            # A prior that the answers contradict starts where the loss is flat, and full steps would cycle.
            shifts += step / (1 + np.sqrt(decrement) / 2)
        penalty = (shifts**2).sum(axis=-1) + np.linalg.slogdet(hessian).logabsdet
        belief = normalised(np.log(shares) - preference_loss(margins, labels) - penalty / 2)
        weights = means + (roots @ shifts[..., None])[..., 0]
        spreads = roots @ np.linalg.solve(hessian, roots.transpose(0, 2, 1))
        return LinearReward(centre, *moments(belief, weights, spreads))

    return [fit_one(*each) for each in zip(pairs, ties, strict=True)]
