"""What the parts share: a pool, its embeddings, and scoring. The methods were tuned on other seeds."""

from functools import cache

import numpy as np

import learning
from learning.people import SimulatedPerson
from learning.queries.preference import choose_pair
from learning.queries.uniform import draw_queries
from learning.worlds.jaco import load_pool

POOLS, TEST_PAIRS = ("jaco-study", "jaco-full"), 2000


@cache
def embeddings(pool_name):
    """The true features, sirl-fast on ten other people's 100 answers each, and the fallback."""
    pool, rng = load_pool(pool_name), np.random.default_rng(0)
    judges = [SimulatedPerson(pool.features, seed=10_000 + each) for each in range(10)]
    triplets = np.vstack([each.answer_similarity(draw_queries(len(pool), 3, 100, rng)) for each in judges])
    encoders = {
        "learned": learning.fit_encoder(pool.trajectories, triplets, np.repeat(range(10), 100)),
        "fallback": learning.fit_encoder(pool.trajectories, [], method="pca"),
    }
    return {"true": pool.features} | {name: each.embed(pool.trajectories) for name, each in encoders.items()}


@cache
def _test_pairs(size):
    return np.array(draw_queries(size, 2, TEST_PAIRS, np.random.default_rng(1)))


def tpa(reward, points, person):
    """In per cent, on random pairs labelled by the person's reward without noise."""
    pairs = _test_pairs(len(points))
    truth = np.sign(np.subtract(*person.rewards[pairs.T]))
    margins = reward.score(points[pairs[:, 0]]) - reward.score(points[pairs[:, 1]])
    return 50 + 50 * np.mean(np.sign(margins[truth != 0]) * truth[truth != 0])


def ask_at_random(person, count, seed):
    return person.answer_preference(draw_queries(len(person.rewards), 2, count, np.random.default_rng(seed)))


def ask_actively(person, points, count, seed, **options):
    """The answers, and the bits that were on offer before each."""
    pairs, bits = [], []
    for step in range(count):
        choice = choose_pair(points, pairs, seed=1000 * seed + step, **options)
        pairs.append(person.answer_preference([choice.pair])[0])
        bits.append(choice.bits)
    return np.array(pairs), np.array(bits)


def mean(values, form=".1f"):
    """With the half-width of its 95% interval."""
    return f"{np.mean(values):{form}} ± {1.96 * np.std(values, ddof=1) / np.sqrt(len(values)):.1f}"
