"""A Gaussian-process reward from preferences (Chu and Ghahramani 2005), by Laplace's approximation.

Kernels from linear to sharply curved are averaged by their evidence, so a linear reward is learned well too.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Bools, Floats, Ints
from learning.checks import as_matrix
from learning.probability import logistic, normalised
from learning.progress import Progress
from learning.rewards.kernels import KERNELS, PoolGeometry
from learning.rewards.linear import NEWTON_STEPS, preference_loss
from learning.rewards.mixtures import moments
from learning.settings import Settings, read_settings

SPREADS = (2.0, 6.0)  # prior standard deviation of the reward under a kernel, in logits
NEGLIGIBLE = 0.01  # a kernel with a smaller share of the belief is dropped
_ROWS_AT_ONCE = 512


class Component(NamedTuple):
    """The posterior under one kernel. If c holds a reward's covariances with the m answered margins, the
    reward's mean is c @ alpha, and the answers have lowered its variance by c @ explained @ c."""

    kernel: str
    spread: float
    alpha: Floats  # (m,)
    explained: Floats  # (m, m)


@dataclass(frozen=True)
class GaussianProcessReward:
    geometry: PoolGeometry
    shown: Floats  # (2 m, dimensions): the preferred embeddings, then the others
    components: list[Component]
    shares: Floats  # (components,)

    def score(self, embeddings: ArrayLike) -> Floats:
        means = [self._means(self._cross_covariances(rows)) for rows in self._chunks(embeddings)]
        return np.concatenate([self.shares @ each for each in means])

    def uncertainty(self, embeddings: ArrayLike) -> Floats:
        """Returns (n,) the posterior standard deviation of each score."""
        variances = np.concatenate([self.joint(rows)[1].diagonal() for rows in self._chunks(embeddings)])
        return np.asarray(np.sqrt(variances.clip(min=0)))

    def joint(self, points: Floats) -> tuple[Floats, Floats]:
        """Returns the posterior mean (k,) and covariance (k, k) of the rewards of `points` (k, d)."""
        crosses, priors = self._cross_covariances(points), self._kernels(points, points)
        covariances = [
            each.spread**2 * priors[each.kernel] - cross @ each.explained @ cross.T
            for each, cross in zip(self.components, crosses, strict=True)
        ]
        return moments(self.shares, self._means(crosses), np.array(covariances))

    def _chunks(self, embeddings: ArrayLike) -> list[Floats]:
        points = as_matrix(embeddings, "embeddings", len(self.geometry.centre))
        return [points[start : start + _ROWS_AT_ONCE] for start in range(0, len(points), _ROWS_AT_ONCE)]

    def _kernels(self, first: Floats, second: Floats) -> dict[str, Floats]:
        names = {each.kernel for each in self.components}
        return {name: self.geometry.kernel(name, first, second) for name in names}

    def _cross_covariances(self, points: Floats) -> list[Floats]:
        kernels = self._kernels(points, self.shown)
        return [each.spread**2 * _to_margins(kernels[each.kernel]) for each in self.components]

    def _means(self, crosses: list[Floats]) -> Floats:
        return np.array([cross @ each.alpha for each, cross in zip(self.components, crosses, strict=True)])


def _to_margins(kernel: Floats) -> Floats:
    """Turns covariances (k, 2 m) with the preferred and other trajectories into (k, m) with margins."""
    preferred, other = np.split(kernel, 2, axis=1)
    return preferred - other


def laplace_margins(prior: Floats, labels: Floats) -> tuple[Floats, Floats, float]:
    """Returns a `Component`'s `alpha` and `explained`, and the log evidence. `prior` (m, m) is of margins.

    It is Newton's method as in Rasmussen and Williams (2006, 3.4), in a form that allows a singular prior.
    """
    alpha, margins, loss = np.zeros(len(labels)), np.zeros(len(labels)), len(labels) * np.log(2)
    for _ in range(NEWTON_STEPS):
        chance = logistic(margins)
        curvature = chance * (1 - chance)
        system = np.eye(len(labels)) + curvature[:, None] * prior
        step, before = np.linalg.solve(system, labels - chance - alpha), loss
        for size in 0.5 ** np.arange(12):
            margins = prior @ (moved := alpha + size * step)
            if (loss := preference_loss(margins, labels) + moved @ margins / 2) <= before:
                break
        alpha = moved
        if before - loss < 1e-3:
            break
    return alpha, np.linalg.inv(system) * curvature, float(-loss - np.linalg.slogdet(system).logabsdet / 2)


def fit(
    embeddings: Floats,
    pairs: Ints,
    ties: Bools,
    given: Mapping[str, Any],
    rng: np.random.Generator,
    progress: Progress,
) -> list[GaussianProcessReward]:
    read_settings(Settings, given)
    geometry, rewards = PoolGeometry.of(embeddings), []
    for done, (answers, tied) in enumerate(zip(pairs, ties, strict=True)):
        progress(done / len(pairs))
        shown, components, evidence = embeddings[answers.T.ravel()], [], []
        priors = {name: _to_margins(_to_margins(geometry.kernel(name, shown, shown)).T) for name in KERNELS}
        for name, spread in product(KERNELS, SPREADS):
            alpha, explained, log_evidence = laplace_margins(
                spread**2 * priors[name], np.where(tied, 0.5, 1.0)
            )
            components.append(Component(name, spread, alpha, explained))
            evidence.append(log_evidence)
        shares = normalised(np.array(evidence))
        kept = np.flatnonzero(shares > NEGLIGIBLE)
        components, shares = [components[k] for k in kept], shares[kept] / shares[kept].sum()
        rewards.append(GaussianProcessReward(geometry, shown, components, shares))
    return rewards
