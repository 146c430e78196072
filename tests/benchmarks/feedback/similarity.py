"""Whole studies in which the encoder is retrained after each person and chooses the next one's triplets."""

import numpy as np

import learning
from learning.evaluation import feature_prediction_error
from learning.people import SimulatedPerson
from learning.queries.similarity import choose_triplet
from learning.queries.uniform import draw_queries
from learning.worlds.jaco import load_pool
from tests.benchmarks.learner.tables import table

RUNS, POOL_SIZE, EACH = 40, 3000, 40
SIZES, RANDOM_SIZES = (2, 3, 4), (2, 3, 4, 6)  # people; the first always gets random queries


def by_information(points, asked, rng):
    return [choose_triplet(points, seed) for seed in rng.integers(2**31, size=EACH)]


def by_spreading(points, asked, rng):
    """Each trajectory is, of 100 drawn, the farthest from all that have been shown."""
    even = points / points.std(axis=0).clip(min=1e-9)
    gaps, chosen = (
        np.min([np.linalg.norm(even - even[each], axis=1) for each in np.unique(asked)], axis=0),
        [],
    )
    for options in rng.integers(len(points), size=(3 * EACH, 100)):
        chosen.append(options[gaps[options].argmax()])
        gaps = np.minimum(gaps, np.linalg.norm(even - even[chosen[-1]], axis=1))
    return np.reshape(chosen, (EACH, 3))


STRATEGIES = {"information gain": by_information, "spreading over the pool": by_spreading}


def study(trajectories, features, seed):
    """Log FPE by strategy and number of people. Every strategy meets the same people."""
    rng = np.random.default_rng(seed)

    def person(number):
        return SimulatedPerson(features, seed=20_000 + 10 * seed + number)

    def embed(answers):
        people = np.repeat(range(len(answers)), EACH)
        return learning.fit_encoder(trajectories, np.vstack(answers), people, seed=seed).embed(trajectories)

    drawn = [
        person(n).answer_similarity(draw_queries(POOL_SIZE, 3, EACH, rng)) for n in range(RANDOM_SIZES[-1])
    ]
    found, first = {"random": [embed(drawn[:size]) for size in RANDOM_SIZES]}, embed(drawn[:1])
    for name, choose in STRATEGIES.items():
        answers, found[name] = drawn[:1], []
        for number in range(1, SIZES[-1]):
            latest = [first, *found[name]][-1]
            answers.append(person(number).answer_similarity(choose(latest, np.vstack(answers), rng)))
            found[name].append(embed(answers))
    return {
        name: np.log([feature_prediction_error(e, features) for e in each]) for name, each in found.items()
    }


def saving(random, active):
    """How many times more random answers give the same FPE, along the random queries' own log-log slope."""
    slope = np.polyfit(np.log(RANDOM_SIZES), random.mean(axis=0), 1)[0]
    return np.exp((active - random[:, : len(SIZES)]).mean() / slope)


def report(runs):
    pool = load_pool("jaco-full")
    studies = [study(pool.trajectories[:POOL_SIZE], pool.features[:POOL_SIZE], seed) for seed in range(runs)]
    logs = {name: np.array([each[name] for each in studies]) for name in studies[0]}
    resamples, rows = np.random.default_rng(0).integers(runs, size=(2000, runs)), []
    for name, values in logs.items():
        rows.append([name, *(f"{each:.4f}" for each in np.exp(values.mean(axis=0))), ""])
        if name != "random":
            low, high = np.percentile([saving(logs["random"][r], values[r]) for r in resamples], (2.5, 97.5))
            rows[-1].append(f"{saving(logs['random'], values):.2f} [{low:.2f}, {high:.2f}]")
    header = ["Queries", *(f"FPE at {EACH * size}" for size in RANDOM_SIZES), "Times fewer answers [95%]"]
    return f"{runs} studies on jaco-full; geometric means.\n\n{table(header, rows)}"
