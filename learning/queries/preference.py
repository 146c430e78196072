"""The next preference query for one person, given their answers so far."""

import pkgutil
from collections.abc import Iterable, Sequence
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

# Each query is the best pair among this many random trajectories. Searching the whole pool would show
# the person the same few extremes over and over.
SHORTLIST = 250


class Choice(NamedTuple):
    pair: tuple[int, int]  # in random order
    bits: float  # the best candidate's mutual information; near 0, little is left to learn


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
    among: Sequence[int] | None = None,
) -> Choice:
    """Chooses the next pair. `pairs` (m, 2) are the answers so far, preferred one first; m may be 0.

    Neither they nor the pairs in `avoid` are chosen, while there are others.
    With `among`, only those trajectories are shown.
    """
    criterion = pkgutil.resolve_name(look_up(PREFERENCE_QUERIES, method, "query method").function)
    fit = pkgutil.resolve_name(look_up(BELIEFS, belief, "belief").function)
    points, rng = as_matrix(embeddings, "embeddings"), seeded(seed)
    among = range(len(points)) if among is None else among
    if len(among) < 2:
        raise SirlError("A preference query needs two trajectories, and there is one.")
    answers, tied = as_preferences(pairs, ties, len(points))
    if len(answers) == 0:  # fits need an answer, and a trajectory tied with itself tells them nothing
        answers, tied = np.zeros((1, 2), np.intp), np.ones(1, np.bool_)
    settings = {} if demonstrations is None else {"demonstrations": demonstrations}
    [reward] = fit(points, answers[None], tied[None], settings, rng, unreported)

    shortlist = rng.choice(np.asarray(among), min(SHORTLIST, len(among)), replace=False)
    first, second = _unasked_pairs(shortlist, [*map(tuple, answers.tolist()), *avoid])
    means, covariance = _posterior(reward, points[shortlist])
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
    """Returns the Pareto front of pairs, for a small gap in reward and a large variance.

    Every criterion has its best among them, and they are a few dozen out of tens of thousands.
    """
    order = np.argsort(gaps)
    return order[variances[order] >= np.maximum.accumulate(variances[order])]


def _posterior(reward: LinearReward | GaussianProcessReward, points: Floats) -> tuple[Floats, Floats]:
    if isinstance(reward, GaussianProcessReward):
        return reward.joint(points)
    centred = points - reward.centre
    return centred @ reward.weights, centred @ reward.covariance @ centred.T


def _at_known_scale(means: Floats, covariance: Floats) -> Floats:
    """Conditions the covariance of (k,) rewards on their overall scale along `means`.

    The scale changes no ranking. Laplace's approximation also turns uncertainty about it into a chance that
    the whole reward has the wrong sign, and would spend many queries on the best against the worst.
    """
    centred = means - means.mean()
    along = covariance @ centred
    return np.asarray(covariance - np.outer(along, along) / (centred @ along or 1))


@cache
def _all_pairs(count: int) -> tuple[Ints, ...]:
    return np.triu_indices(count, 1)


def _unasked_pairs(shortlist: Ints, asked: list[tuple[int, ...]]) -> tuple[Ints, Ints]:
    """Returns the shortlist indices of each pair not yet asked, or of all pairs if none is left."""
    place = {item: index for index, item in enumerate(shortlist.tolist())}
    was_asked = np.zeros((len(place), len(place)), np.bool_)
    for a, b in asked:
        if a in place and b in place:
            was_asked[place[a], place[b]] = was_asked[place[b], place[a]] = True
    first, second = _all_pairs(len(place))
    unasked = ~was_asked[first, second]
    return (first[unasked], second[unasked]) if unasked.any() else (first, second)
