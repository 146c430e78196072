"""Bayesian Bradley-Terry (Eq. 3.5) with a linear reward, by Laplace's approximation.

Nobody knows beforehand how decisive a person is, or whether an embedding's small dimensions matter as
much as its large ones. So several Gaussian priors are fitted and averaged by their evidence.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Bools, Floats, Ints
from learning.checks import as_matrix
from learning.probability import logistic, normalised
from learning.progress import Progress
from learning.settings import Settings, read_settings

REWARD_SPREADS = (1.0, 3.0, 9.0)  # prior standard deviation of the reward over the pool, in logits
WHITENINGS = (0.0, 1.0)  # 0 trusts the embedding's own scale; 1 gives each direction the same share
NEWTON_STEPS = 30


@dataclass(frozen=True)
class LinearReward:
    centre: Floats  # (dimensions,) the mean embedding, which scores 0
    weights: Floats  # (dimensions,) posterior mean, in logits
    covariance: Floats  # (dimensions, dimensions) of the weights

    def score(self, embeddings: ArrayLike) -> Floats:
        return self._centred(embeddings) @ self.weights

    def uncertainty(self, embeddings: ArrayLike) -> Floats:
        """(n,) posterior standard deviation of each score."""
        centred = self._centred(embeddings)
        return np.asarray(np.sqrt(((centred @ self.covariance) * centred).sum(axis=1).clip(min=0)))

    def _centred(self, embeddings: ArrayLike) -> Floats:
        return as_matrix(embeddings, "embeddings", len(self.centre)) - self.centre


def preference_loss(margins: Floats, labels: Floats) -> Floats:
    """Eq. 3.6 over the last axis. A margin is the first reward minus the second; a tie's label is 0.5."""
    return np.asarray((np.logaddexp(0, margins) - labels * margins).sum(axis=-1))


def pool_spread(embeddings: Floats) -> tuple[Floats, Floats, Bools]:
    """Variances (d,) along the principal axes (d, d), and which vary by more than rounding: (d,)."""
    centre = embeddings.mean(axis=0)
    centred = embeddings - centre
    spectrum, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return spectrum, axes, spectrum > 1e-12 * spectrum.max() + 1e-24 * (centre**2).sum()


def laplace_posterior(
    differences: Floats, labels: Floats, variances: Floats
) -> tuple[Floats, Floats, Floats]:
    """Means (b, p, d), covariances (b, p, d, d) and log evidence (b, p) of b rewards under p priors.

    `differences` is (b, m, d), `labels` (b, m), and `variances` (p, d) are the priors' diagonals.
    """
    batch, answers, size = differences.shape
    outer = (differences[..., :, None] * differences[..., None, :]).reshape(batch, answers, -1)
    across, labels = differences.transpose(0, 2, 1), labels[:, None]
    weights = np.zeros((batch, len(variances), size))
    for _ in range(NEWTON_STEPS):
        chance = logistic(weights @ across)
        gradient = (labels - chance) @ differences - weights / variances
        hessian = ((chance * (1 - chance)) @ outer).reshape(*weights.shape, size)
        hessian += np.eye(size) / variances[:, None]
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        decrement = (step * gradient).sum(axis=-1, keepdims=True)
        # Far from the optimum a full Newton step can overshoot.
        weights += step / np.maximum(1, np.sqrt(decrement.clip(min=0) / answers))
        if decrement.max() < 1e-6:
            break
    penalty = (weights**2 / variances + np.log(variances)).sum(axis=-1) + np.linalg.slogdet(hessian).logabsdet
    return weights, np.linalg.inv(hessian), -preference_loss(weights @ across, labels) - penalty / 2


def fit(
    embeddings: Floats,
    pairs: Ints,
    ties: Bools,
    given: Mapping[str, Any],
    rng: np.random.Generator,
    progress: Progress,
) -> list[LinearReward]:
    read_settings(Settings, given)
    centre = embeddings.mean(axis=0)
    spectrum, axes, varies = pool_spread(embeddings)
    spectrum = np.where(varies, spectrum, spectrum.max() if varies.any() else 1)
    whiten = axes * varies / np.sqrt(spectrum)
    shares = [spectrum ** (1 - whitening) for whitening in WHITENINGS]
    shares = [share / (share[varies].sum() or 1) for share in shares]
    variances = np.array([spread**2 * share for spread in REWARD_SPREADS for share in shares])
    differences = (embeddings[pairs[..., 0]] - embeddings[pairs[..., 1]]) @ whiten
    means, covariances, evidence = laplace_posterior(differences, np.where(ties, 0.5, 1.0), variances)
    belief = normalised(evidence)
    mean = (belief[..., None] * means).sum(axis=1)
    offsets = means - mean[:, None]
    spreads = covariances + offsets[..., :, None] * offsets[..., None, :]
    covariance = whiten @ (belief[..., None, None] * spreads).sum(axis=1) @ whiten.T
    return [LinearReward(centre, *moments) for moments in zip(mean @ whiten.T, covariance, strict=True)]
