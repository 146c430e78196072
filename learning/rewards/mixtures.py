"""A linear reward under a mixture of Gaussian priors, which may come from other people or demonstrations."""

from typing import NamedTuple

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.probability import logistic, normalised
from learning.rewards.linear import NEWTON_STEPS, LinearReward, preference_loss

REWARD_SPREADS = (1.0, 3.0, 9.0)  # prior standard deviation of the reward over the pool, in logits


class Prior(NamedTuple):
    share: float  # its weight in the mixture before any answer; the shares need not sum to 1
    mean: Floats  # (dimensions,) weights, in logits
    covariance: Floats  # (dimensions, dimensions)


def pool_centre(embeddings: Floats) -> Floats:
    """Returns the mean embedding (d,). For few columns, a product is ten times as fast as `mean`."""
    return np.asarray(np.ones(len(embeddings)) @ embeddings / len(embeddings))


def pool_spread(embeddings: Floats) -> tuple[Floats, Floats]:
    """Returns the pool's variances (k,) and principal axes (d, k), without axes that hold only rounding."""
    centre = pool_centre(embeddings)
    centred = embeddings - centre
    spectrum, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    varies = spectrum > 1e-12 * spectrum.max() + 1e-24 * (centre**2).sum()
    return spectrum[varies], axes[:, varies]


def prior_shapes(embeddings: Floats) -> Floats:
    """Returns two covariances (2, d, d) of weights, under each of which the reward has variance 1.

    The first trusts the embedding's own scale, and the second gives each direction the same share.
    """
    spectrum, axes = pool_spread(embeddings)
    return np.array([axes / spectrum.sum() @ axes.T, axes / (spectrum * len(spectrum)) @ axes.T])


def default_priors(shapes: Floats, share: float) -> list[Prior]:
    """Returns the zero-mean priors of `bayes-linear`, which together get `share` of the mixture."""
    covariances = [spread**2 * shape for spread in REWARD_SPREADS for shape in shapes]
    return [Prior(share / len(covariances), np.zeros(len(each)), each) for each in covariances]


def square_root(covariances: Floats) -> Floats:
    """Returns R with R Rᵀ = covariance, over the last two axes. Unlike Cholesky, it allows singular ones."""
    variances, axes = np.linalg.eigh(covariances)
    return np.asarray(axes * np.sqrt(variances.clip(min=0))[..., None, :])


def moments(shares: Floats, means: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    """Returns the mean and covariance of mixtures of p Gaussians: (..., p), (..., p, k), (..., p, k, k)."""
    mean = (shares[..., None, :] @ means)[..., 0, :]
    offsets = means - mean[..., None, :]
    within = np.einsum("...p,...pij->...ij", shares, covariances)
    return mean, within + (shares[..., None, :] * offsets.mT) @ offsets


def laplace_posterior(
    differences: Floats, labels: Floats, means: Floats, covariances: Floats
) -> tuple[Floats, Floats, Floats]:
    """Returns means (b, p, d), covariances (b, p, d, d) and log evidence (b, p): b rewards, p priors.

    `differences` is (b, m, d) and `labels` (b, m); the priors are (p, d) and (p, d, d).
    """
    (batch, answers, size), roots = differences.shape, square_root(covariances)
    outer = (differences[..., :, None] * differences[..., None, :]).reshape(batch, answers, -1)
    across, labels = differences.mT, labels[:, None]
    # With weights = mean + root @ shift, every prior on the shift is a standard normal.
    shifts = np.zeros((batch, *means.shape, 1))
    # A prior that the answers contradict starts where the loss is flat, and full steps would cycle.
    # One around zero starts where the loss curves most, so its steps fall short and need no damping.
    damping = np.where(means.any(axis=1), 0.5, 0.0)[:, None, None]
    for _ in range(NEWTON_STEPS):
        weights = means + (roots @ shifts)[..., 0]
        chance = logistic(weights @ across)
        gradient = roots.mT @ ((labels - chance) @ differences)[..., None] - shifts
        curvature = ((chance * (1 - chance)) @ outer).reshape(*weights.shape, size)
        hessian = roots.mT @ curvature @ roots + np.eye(size)
        step = np.linalg.solve(hessian, gradient)
        decrement = (step.mT @ gradient).clip(min=0)
        shifts += step / (1 + damping * np.sqrt(decrement))
        if decrement.max() < 1e-6:
            break
    weights = means + (roots @ shifts)[..., 0]
    penalty = (shifts**2).sum(axis=(-1, -2)) + np.linalg.slogdet(hessian).logabsdet
    evidence = -preference_loss(weights @ across, labels) - penalty / 2
    return weights, roots @ np.linalg.solve(hessian, roots.mT), evidence


def fit_mixture(priors: list[Prior], embeddings: Floats, pairs: Ints, ties: Bools) -> list[LinearReward]:
    """Fits a reward to each row of `pairs` (b, m, 2), averaging the priors' posteriors by their evidence."""
    shares, means, covariances = (np.array(each) for each in zip(*priors, strict=True))
    differences, centre = embeddings[pairs[..., 0]] - embeddings[pairs[..., 1]], pool_centre(embeddings)
    *posteriors, evidence = laplace_posterior(differences, np.where(ties, 0.5, 1.0), means, covariances)
    beliefs = normalised(np.log(shares) + evidence)
    return [LinearReward(centre, *each) for each in zip(*moments(beliefs, *posteriors), strict=True)]
