"""Inverse reinforcement learning over the pool: linear rewards under which demonstrations stand out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Bools, Floats, Ints
from learning.checks import as_matrix, as_numbers, as_queries, look_up
from learning.errors import SirlError
from learning.probability import normalised
from learning.progress import Progress
from learning.rewards import Reward
from learning.rewards.linear import NEWTON_STEPS, LinearReward
from learning.rewards.mixtures import Prior, default_priors, fit_mixture, moments, prior_shapes, square_root
from learning.settings import Settings, read_settings

DEMONSTRATOR_SPREAD = 2.0  # prior standard deviation of the reward over the pool, in logits
SHARPNESS = (1.0, 2.5)  # how much sharper a person's comparisons may be than the demonstrations
MISMATCH_CHANCE = 0.2  # the chance that a person does not want what the demonstrations show
MARGIN_PENALTY, MARGIN_STEPS = 0.3, 200


class DemonstrationSettings(Settings):
    demonstrations: Any = ()  # (k,) indices into the pool


@dataclass(frozen=True)
class MarginReward:
    """A linear reward with no posterior. Its scores have no unit, and only their order counts."""

    centre: Floats  # (dimensions,)
    weights: Floats  # (dimensions,)

    def score(self, embeddings: ArrayLike) -> Floats:
        return (as_matrix(embeddings, "embeddings", len(self.centre)) - self.centre) @ self.weights


def maximum_entropy(embeddings: Floats, demonstrations: Ints) -> LinearReward:
    """Ziebart et al. 2008: a demonstration is drawn from the pool with probability ∝ exp(reward)."""
    centre, roots = embeddings.mean(axis=0), DEMONSTRATOR_SPREAD * square_root(prior_shapes(embeddings))
    fits = [_entropy_posterior((embeddings - centre) @ root, demonstrations) for root in roots]
    means, covariances, evidence = (np.array(each) for each in zip(*fits, strict=True))
    weights, spreads = (roots @ means[..., None])[..., 0], roots @ covariances @ roots.transpose(0, 2, 1)
    return LinearReward(centre, *moments(normalised(evidence), weights, spreads))


def _entropy_posterior(points: Floats, demonstrations: Ints) -> tuple[Floats, Floats, float]:
    """Returns the Laplace mean (d,), covariance (d, d) and log evidence, under a standard normal prior."""
    count, shown, weights = len(demonstrations), points[demonstrations].sum(axis=0), np.zeros(points.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = normalised(points @ weights)
        expected = chances @ points
        spread = (points.T * chances) @ points - np.outer(expected, expected)
        gradient = shown - count * expected - weights
        covariance = np.linalg.inv(count * spread + np.eye(len(weights)))
        if (decrement := gradient @ covariance @ gradient) < 1e-6:
            break
        weights += covariance @ gradient / (1 + np.sqrt(decrement / count))
    penalty = weights @ weights - np.linalg.slogdet(covariance).logabsdet
    return weights, covariance, float(np.log(chances[demonstrations].clip(min=1e-300)).sum() - penalty / 2)


def maximum_margin(embeddings: Floats, demonstrations: Ints) -> MarginReward:
    """Ratliff et al. 2006: a demonstration should beat each trajectory by their distance, up to a slack."""
    centre, root = embeddings.mean(axis=0), square_root(prior_shapes(embeddings)[0])
    points = (embeddings - centre) @ root
    shown, weights = points[demonstrations], np.zeros(len(centre))
    margins = np.array([np.linalg.norm(points - each, axis=1) for each in shown])  # (k, n)
    for step in range(1, MARGIN_STEPS + 1):
        rivals = points[(margins + points @ weights).argmax(axis=1)]
        subgradient = MARGIN_PENALTY * weights + (rivals - shown).mean(axis=0)
        weights -= subgradient / (MARGIN_PENALTY * step)
    return MarginReward(centre, root @ weights)


INVERSE_RL: dict[str, Callable[[Floats, Ints], Reward]] = {
    "max-entropy": maximum_entropy,
    "max-margin": maximum_margin,
}


def as_demonstrations(values: ArrayLike, pool_size: int) -> Ints:
    numbers = as_numbers(values, "demonstrations")
    if numbers.ndim != 1 or numbers.size == 0:
        raise SirlError("This reward is learned from demonstrations: give a list of indices into the pool.")
    return as_queries(numbers[:, None], "demonstrations", 1, pool_size)[:, 0]


def fit_from_demonstrations(
    embeddings: ArrayLike, demonstrations: ArrayLike, method: str = "max-entropy"
) -> Reward:
    """Learns a reward on `embeddings` (n, dimensions) from the indices (k,) of good trajectories alone."""
    solve, points = look_up(INVERSE_RL, method, "inverse RL method"), as_matrix(embeddings, "embeddings")
    return solve(points, as_demonstrations(demonstrations, len(points)))


def _given_demonstrations(given: Mapping[str, Any], embeddings: Floats) -> Ints:
    return as_demonstrations(read_settings(DemonstrationSettings, given).demonstrations, len(embeddings))


def _without_answers(method: str) -> Callable[..., list[Reward]]:
    """Wraps an inverse RL method as a `fit` for REWARDS. It ignores the preferences, which only score it."""

    def fit(
        embeddings: Floats, pairs: Ints, ties: Bools, given: Mapping[str, Any], *_: object
    ) -> list[Reward]:
        return [INVERSE_RL[method](embeddings, _given_demonstrations(given, embeddings))] * len(pairs)

    return fit


fit_entropy, fit_margin = _without_answers("max-entropy"), _without_answers("max-margin")


def fit_with_prior(
    embeddings: Floats,
    pairs: Ints,
    ties: Bools,
    given: Mapping[str, Any],
    rng: np.random.Generator,
    progress: Progress,
) -> list[LinearReward]:
    """Learns from preferences, with the maximum-entropy posterior of the demonstrations as its prior."""
    shown = maximum_entropy(embeddings, _given_demonstrations(given, embeddings))
    share = (1 - MISMATCH_CHANCE) / len(SHARPNESS)
    priors = [Prior(share, each * shown.weights, each**2 * shown.covariance) for each in SHARPNESS]
    return fit_mixture(
        priors + default_priors(prior_shapes(embeddings), MISMATCH_CHANCE), embeddings, pairs, ties
    )
