"""The next preference query for one person, given their answers so far."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.checks import as_matrix, look_up, seeded
from learning.errors import SirlError
from learning.progress import unreported
from learning.queries import BELIEFS, DEFAULT_BELIEF, DEFAULT_CRITERION, PREFERENCE_QUERIES
from learning.queries.criteria import mutual_information
from learning.rewards import as_preferences
from learning.rewards.gaussian_process import GaussianProcessReward
from learning.rewards.linear import LinearReward

# Trajectories drawn afresh for each query, whose pairs are all weighed. Searching the whole pool would
# show the person the same few extremes over and over.
SHORTLIST = 250


class Choice(NamedTuple):
    pair: tuple[int, int]  # in random order
    bits: float  # the most that any pair weighed would tell; near 0, little is left to learn


def choose_pair(
    embeddings: ArrayLike,
    pairs: ArrayLike = (),
    ties: ArrayLike | None = None,
    method: str = DEFAULT_CRITERION,
    belief: str = DEFAULT_BELIEF,
    seed: int = 0,
    *,
    demonstrations: ArrayLike | None = None,
    avoid: Iterable[tuple[int, ...]] = (),
) -> Choice:
    """`pairs` (m, 2) are the answers so far, the preferred one first; m may be 0.

    Neither they nor the pairs in `avoid` are chosen, while there are others.
    """
    criterion = pkgutil.resolve_name(look_up(PREFERENCE_QUERIES, method, "query method").function)
    fit = pkgutil.resolve_name(look_up(BELIEFS, belief, "belief").function)
    points, rng = as_matrix(embeddings, "embeddings"), seeded(seed)
    if len(points) < 2:
        raise SirlError("A preference query needs two trajectories, and there is one.")
    answers, tied = as_preferences(pairs, ties, len(points))
    if len(answers) == 0:  # a tie of a trajectory with itself leaves any prior as it is
        answers, tied = np.zeros((1, 2), np.intp), np.ones(1, np.bool_)
    settings = {} if demonstrations is None else {"demonstrations": demonstrations}
    [reward] = fit(points, answers[None], tied[None], settings, rng, unreported)

    shortlist = rng.choice(len(points), min(SHORTLIST, len(points)), replace=False)
    first, second = _open_pairs(shortlist, [*map(tuple, answers.tolist()), *avoid])
    means, covariance = _joint(reward, points[shortlist])
    covariance = _at_known_scale(means, covariance)
    own = covariance.diagonal()
    gaps = np.abs(means[first] - means[second])
    variances = own[first] + own[second] - 2 * covariance[first, second]
    front = undominated(gaps, variances)
    margins = gaps[front], np.sqrt(variances[front].clip(min=0))
    best = front[criterion(*margins).argmax()]
    a, b = rng.permutation(shortlist[[first[best], second[best]]]).tolist()
    return Choice((a, b), max(0.0, float(mutual_information(*margins).max())))


def undominated(gaps: Floats, variances: Floats) -> Ints:
    """Indices of the pairs that no other beats by being both a closer call and less known.

    Every criterion has its best among them, and they are a few dozen out of tens of thousands.
    """
    order = np.argsort(gaps)
    return order[variances[order] >= np.maximum.accumulate(variances[order])]


def _joint(reward: LinearReward | GaussianProcessReward, points: Floats) -> tuple[Floats, Floats]:
    if isinstance(reward, GaussianProcessReward):
        return reward.joint(points)
    centred = points - reward.centre
    return centred @ reward.weights, centred @ reward.covariance @ centred.T


def _at_known_scale(means: Floats, covariance: Floats) -> Floats:
    """The covariance of (k,) rewards, given how strongly they follow `means`.

    That strength changes no ranking. Laplace's approximation also mistakes doubt about it for a chance
    that the whole reward is upside down, and would spend query after query on the best against the worst.
    """
    centred = means - means.mean()
    along = covariance @ centred
    return np.asarray(covariance - np.outer(along, along) / (centred @ along or 1))


@cache
def _all_pairs(count: int) -> tuple[Ints, ...]:
    return np.triu_indices(count, 1)


def _open_pairs(shortlist: Ints, asked: list[tuple[int, ...]]) -> tuple[Ints, Ints]:
    """Places in the shortlist of each pair that has not been asked, or of all pairs if all have."""
    place = {item: index for index, item in enumerate(shortlist.tolist())}
    closed = np.zeros((len(place), len(place)), np.bool_)
    for a, b in asked:
        if a in place and b in place:
            closed[place[a], place[b]] = closed[place[b], place[a]] = True
    first, second = _all_pairs(len(place))
    still = ~closed[first, second]
    return (first[still], second[still]) if still.any() else (first, second)
