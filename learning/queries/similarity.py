"""The next similarity query, by information gain about what the embedding still gets wrong."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.checks import as_matrix, seeded
from learning.errors import SirlError
from learning.probability import normalised
from learning.queries.criteria import entropy
from learning.queries.uniform import draw_queries
from learning.triplets import opposite_differences

CANDIDATES, HANDFUL = 200, 12  # a candidate is a trajectory and its two nearest among a random handful
PEOPLE, CORRECTIONS = 6, 8  # samples of personal weights, and of corrections for each
RADIUS = 4.2  # of the pool in logits: how sharply people are taken to tell distances apart
MINOR = 0.3  # a dimension this much smaller than the largest is a runner-up, as in sirl-fast's spare ones
DOUBT = 0.5  # logits by which a dimension may be off, along the runners-up
CONCENTRATION, LAPSE_RATE = 1.5, 0.03  # of people's own weights on the dimensions; share of guesses


def information_gain(embeddings: Floats, triplets: Ints, rng: np.random.Generator) -> Floats:
    """(k,) bits that an answer to each of `triplets` (k, 3) would tell about a correction to the embedding.

    It is the entropy of the answer less what is left once the correction is known. So a triplet scores low
    if it is a hard call under every correction, or if the person's own weights settle it.
    """
    spreads = embeddings.std(axis=0)
    varies = spreads > 1e-6 * spreads.max()
    if not varies.any():
        return np.zeros(len(triplets))
    differences, spreads = opposite_differences(embeddings[triplets.T][..., varies]), spreads[varies]
    minor = spreads <= max(MINOR * spreads.max(), spreads.min())
    mixes = DOUBT * rng.standard_normal((PEOPLE, CORRECTIONS, 1, minor.sum(), len(spreads)))
    corrections = (differences / spreads)[..., minor] @ mixes / np.sqrt(minor.sum())
    weights = rng.gamma(CONCENTRATION, 1 / CONCENTRATION, (PEOPLE, 1, 1, len(spreads), 1))
    squares = (differences * RADIUS / np.linalg.norm(spreads) + corrections) ** 2 @ weights
    closeness = -np.sqrt(squares[..., 0]).swapaxes(2, 3)  # (people, corrections, k, 3)
    chances = (1 - LAPSE_RATE) * normalised(closeness) + LAPSE_RATE / 3
    return np.asarray((entropy(chances.mean(axis=1)) - entropy(chances).mean(axis=1)).mean(axis=0))


def choose_triplet(
    embeddings: ArrayLike, seed: int = 0, *, avoid: Iterable[tuple[int, ...]] = ()
) -> tuple[int, ...]:
    """Three indices in random order. No triplet in `avoid` is chosen, while there are others."""
    points, rng = as_matrix(embeddings, "embeddings"), seeded(seed)
    if len(points) < 3:
        raise SirlError(f"A similarity query needs three trajectories, not {len(points)}.")
    asked = {frozenset(each) for each in avoid}
    handfuls = rng.integers(len(points), size=(CANDIDATES, HANDFUL))
    nearest = np.linalg.norm(points[handfuls] - points[handfuls[:, :1]], axis=-1).argsort(axis=1)[:, :3]
    drawn = np.take_along_axis(handfuls, nearest, axis=1).tolist()
    fresh = [tuple(each) for each in drawn if len(set(each)) == 3 and frozenset(each) not in asked]
    fresh = fresh or draw_queries(len(points), 3, 1, rng, map(tuple, asked))
    return tuple(rng.permutation(fresh[information_gain(points, np.array(fresh), rng).argmax()]).tolist())
