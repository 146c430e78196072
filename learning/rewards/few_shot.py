"""Few-shot preference learning: earlier people's rewards become the prior of a new person's.

The meta-training is empirical Bayes, which MAML approximates by gradient steps (Grant et al. 2018). The
prior is a mixture and not one starting point, because people want opposite things and their mean is 0.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.errors import SirlError
from learning.probability import normalised
from learning.progress import Progress
from learning.rewards import as_preferences
from learning.rewards.linear import LinearReward
from learning.rewards.mixtures import Prior, default_priors, fit_mixture, pool_spread, prior_shapes
from learning.settings import Settings, read_settings

SAME_TASTE = 0.02  # how far two people of the same taste differ, as a share of the variance between everyone
PSEUDO_COUNT = 3  # the covariance is shrunk to the embedding's own scale, with this many people's weight


class FewShotSettings(Settings):
    earlier: Sequence[tuple[Any, Any]]  # each earlier person's pairs (m, 2), and ties (m,) or None


def meta_train(embeddings: Floats, earlier: Sequence[tuple[Ints, Bools]]) -> list[Prior]:
    """Returns priors for a new person: like one earlier person, like their population, or like neither."""
    shapes = prior_shapes(embeddings)
    plain = default_priors(shapes, share=1)
    people = [
        fit_mixture(plain, embeddings, pairs[None], ties[None])[0] for pairs, ties in earlier if len(pairs)
    ]
    if not people:
        return plain
    count, means = len(people), np.array([each.weights for each in people])  # (people, d)
    posteriors = np.array([each.covariance for each in people])  # (people, d, d)
    strength = np.mean([each.score(embeddings).var() for each in people])
    scatter = means.T @ means + posteriors.sum(axis=0) + PSEUDO_COUNT * strength * shapes[0]
    population = scatter / (count + PSEUDO_COUNT)
    similar = posteriors + SAME_TASTE * population
    spectrum, axes = pool_spread(embeddings)
    basis = axes * np.sqrt(spectrum)  # whitening keeps the covariances well conditioned
    whitened = [basis.T @ each @ basis for each in (posteriors, similar, population)]
    recurring = _recurrence(means @ basis, *whitened)
    return [
        *plain,
        Prior((1 - recurring) * count, np.zeros(len(population)), population),
        *(Prior(recurring, *person) for person in zip(means, similar, strict=True)),
    ]


def _recurrence(means: Floats, posteriors: Floats, similar: Floats, population: Floats) -> float:
    """Estimates, leaving one person out at a time, the chance that a taste has been seen before."""
    count = len(means)
    if count == 1:
        return 0.5
    alike = _log_density(means[:, None] - means, posteriors[:, None] + similar)
    np.fill_diagonal(alike, -np.inf)
    seen = np.logaddexp.reduce(alike, axis=1) - np.log(count - 1)
    new = _log_density(means, posteriors + population)
    chances = np.linspace(0.025, 0.975, 20)[:, None]
    belief = normalised(np.logaddexp(np.log(chances) + seen, np.log1p(-chances) + new).sum(axis=1))
    return float(belief @ chances[:, 0])


def _log_density(offsets: Floats, covariances: Floats) -> Floats:
    """Returns the log density of a zero-mean normal, up to a constant."""
    distances = (offsets * np.linalg.solve(covariances, offsets[..., None])[..., 0]).sum(axis=-1)
    return np.asarray(-(distances + np.linalg.slogdet(covariances).logabsdet) / 2)


def fit(
    embeddings: Floats,
    pairs: Ints,
    ties: Bools,
    given: Mapping[str, Any],
    rng: np.random.Generator,
    progress: Progress,
) -> list[LinearReward]:
    if "earlier" not in given:
        raise SirlError("few-shot needs the setting `earlier`: each earlier person's (pairs, ties).")
    earlier = [
        as_preferences(*each, len(embeddings)) for each in read_settings(FewShotSettings, given).earlier
    ]
    return fit_mixture(meta_train(embeddings, earlier), embeddings, pairs, ties)
