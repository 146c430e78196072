"""The next similarity query, by information gain about what the embedding still gets wrong."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.checks import as_matrix, seeded
from learning.errors import SirlError
from learning.probability import normalised
from learning.queries.criteria import entropy
from learning.queries.uniform import draw_queries
from learning.triplets import opposite_differences

CANDIDATES, SAMPLE_SIZE = 200, 12  # a candidate is a trajectory and its two nearest in a random sample
PEOPLE, CORRECTIONS = 6, 8  # Monte Carlo samples of a person's weights, and of corrections for each
RADIUS = 4.2  # the pool is scaled to this radius in logits, which sets how noisy people are taken to be
MINOR_SHARE = 0.3  # a dimension is minor if its spread is under this share of the largest
CORRECTION_SPREAD = 0.5  # in logits; a correction adds a random mix of the minor dimensions to each one
CONCENTRATION, LAPSE_RATE = 1.5, 0.03  # the gamma shape of a person's weights; the share of guesses


def information_gain(embeddings: Floats, triplets: Ints, rng: np.random.Generator) -> Floats:
    """Returns (k,) bits that an answer to each of `triplets` (k, 3) tells about the embedding's error.

    It is the entropy of the answer less what is left once the correction is known. So a triplet scores low
    if it is a hard call under every correction, or if the person's own weights settle it.
    """
    spreads = embeddings.std(axis=0)
    varies = spreads > 1e-6 * spreads.max()
    if not varies.any():
        return np.zeros(len(triplets))
    differences, spreads = opposite_differences(embeddings[triplets.T][..., varies]), spreads[varies]
    minor = spreads <= max(MINOR_SHARE * spreads.max(), spreads.min())
    mixes = CORRECTION_SPREAD * rng.standard_normal((PEOPLE, CORRECTIONS, 1, minor.sum(), len(spreads)))
    corrections = (differences / spreads)[..., minor] @ mixes / np.sqrt(minor.sum())
    weights = rng.gamma(CONCENTRATION, 1 / CONCENTRATION, (PEOPLE, 1, 1, len(spreads), 1))
    squares = (differences * RADIUS / np.linalg.norm(spreads) + corrections) ** 2 @ weights
    closeness = -np.sqrt(squares[..., 0]).swapaxes(2, 3)  # (people, corrections, k, 3)
    chances = (1 - LAPSE_RATE) * normalised(closeness) + LAPSE_RATE / 3
    return np.asarray((entropy(chances.mean(axis=1)) - entropy(chances).mean(axis=1)).mean(axis=0))


def choose_triplet(
    embeddings: ArrayLike,
    seed: int = 0,
    *,
    avoid: Iterable[tuple[int, ...]] = (),
    among: Sequence[int] | None = None,
) -> tuple[int, ...]:
    """Returns three indices in random order. No triplet in `avoid` is chosen, while there are others.

    With `among`, only those trajectories are shown.
    """
    points, rng = as_matrix(embeddings, "embeddings"), seeded(seed)
    among = range(len(points)) if among is None else among
    if len(among) < 3:
        raise SirlError(f"A similarity query needs three trajectories, not {len(among)}.")
    asked = {frozenset(each) for each in avoid}
    samples = np.asarray(among)[rng.integers(len(among), size=(CANDIDATES, SAMPLE_SIZE))]
    nearest = np.linalg.norm(points[samples] - points[samples[:, :1]], axis=-1).argsort(axis=1)[:, :3]
    drawn = np.take_along_axis(samples, nearest, axis=1).tolist()
    fresh = [tuple(each) for each in drawn if len(set(each)) == 3 and frozenset(each) not in asked]
    fresh = fresh or draw_queries(among, 3, 1, rng, map(tuple, asked))
    return tuple(rng.permutation(fresh[information_gain(points, np.array(fresh), rng).argmax()]).tolist())
