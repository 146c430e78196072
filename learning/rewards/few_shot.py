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
from learning.rewards.mixtures import Prior, fit_under, pool_spread, prior_shapes, uninformed
from learning.settings import Settings, read_settings

KINSHIP = 0.02  # how far two people of the same taste differ, as a share of the variance between everyone
IMAGINED = 3  # people who follow the embedding's own scale, added because a few cannot fix a covariance


class FewShotSettings(Settings):
    earlier: Sequence[tuple[Any, Any]]  # each earlier person's pairs (m, 2), and ties (m,) or None


def meta_train(embeddings: Floats, earlier: Sequence[tuple[Ints, Bools]]) -> list[Prior]:
    """A newcomer wants what one earlier person did, or a new mix of what they cared about, or neither."""
    shapes = prior_shapes(embeddings)
    plain = uninformed(shapes, share=1)
    people = [
        fit_under(plain, embeddings, pairs[None], ties[None])[0] for pairs, ties in earlier if len(pairs)
    ]
    if not people:
        return plain
    count, means = len(people), np.array([each.weights for each in people])  # (people, d)
    doubts = np.array([each.covariance for each in people])  # (people, d, d)
    strength = np.mean([each.score(embeddings).var() for each in people])
    scatter = means.T @ means + doubts.sum(axis=0) + IMAGINED * strength * shapes[0]
    cared_about = scatter / (count + IMAGINED)
    kin = doubts + KINSHIP * cared_about
    spectrum, axes = pool_spread(embeddings)
    basis = axes * np.sqrt(spectrum)  # in which no covariance is singular, or nearly so by its unit alone
    recurring = _recurrence(means @ basis, *(basis.T @ each @ basis for each in (doubts, kin, cared_about)))
    return [
        *plain,
        Prior((1 - recurring) * count, np.zeros(len(cared_about)), cared_about),
        *(Prior(recurring, *person) for person in zip(means, kin, strict=True)),
    ]


def _recurrence(means: Floats, doubts: Floats, kin: Floats, cared_about: Floats) -> float:
    """The chance that a person's taste is one already seen, from treating each earlier person as the last."""
    count = len(means)
    if count == 1:
        return 0.5
    alike = _log_density(means[:, None] - means, doubts[:, None] + kin)
    np.fill_diagonal(alike, -np.inf)
    seen = np.logaddexp.reduce(alike, axis=1) - np.log(count - 1)
    new = _log_density(means, doubts + cared_about)
    chances = np.linspace(0.025, 0.975, 20)[:, None]
    belief = normalised(np.logaddexp(np.log(chances) + seen, np.log1p(-chances) + new).sum(axis=1))
    return float(belief @ chances[:, 0])


def _log_density(offsets: Floats, covariances: Floats) -> Floats:
    """Of a normal, up to a constant."""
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
    return fit_under(meta_train(embeddings, earlier), embeddings, pairs, ties)
