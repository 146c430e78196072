"""Few-shot preference learning: earlier people's rewards become the prior of a new person's.

The meta-training is empirical Bayes, which MAML approximates by gradient steps (Grant et al. 2018). The
prior is a mixture and not one starting point, because people want opposite things and their mean is 0.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.errors import SirlError
from learning.progress import Progress
from learning.rewards import as_preferences
from learning.rewards.bayes_linear import LinearReward
from learning.rewards.mixtures import Prior, fit_under, plain_reward, uninformed, unit_covariance
from learning.settings import Settings, read_settings

KINSHIP = 0.02  # how far two people of the same taste differ, as a share of the variance between everyone


class FewShotSettings(Settings):
    earlier: Sequence[tuple[Any, Any]]  # each earlier person's pairs (m, 2), and ties (m,) or None


def meta_train(embeddings: Floats, earlier: Sequence[tuple[Ints, Bools]]) -> list[Prior]:
    """A newcomer wants what one earlier person did, or a new mix of what they cared about, or neither."""
    people = [plain_reward(embeddings, pairs, ties) for pairs, ties in earlier if len(pairs)]
    # As in a Dirichlet process, what is new keeps the weight of a few people however many there are.
    priors = uninformed(unit_covariance(embeddings), share=1)
    if people:
        cared_about = np.mean([np.outer(each.weights, each.weights) + each.covariance for each in people], 0)
        priors += [Prior(2, np.zeros(len(cared_about)), cared_about)]
        priors += [Prior(1, each.weights, each.covariance + KINSHIP * cared_about) for each in people]
    return priors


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
