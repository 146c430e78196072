"""The Gaussian process, few-shot learning and inverse RL, each against the linear reward."""

from collections import defaultdict
from itertools import product

import numpy as np

import learning
from learning.people import SimulatedPerson
from learning.people.demonstrator import demonstrate
from learning.rewards.demonstrations import fit_from_demonstrations
from tests.benchmarks.feedback.setting import POOLS, ask_actively, ask_at_random, embeddings, mean, tpa
from tests.benchmarks.learner.tables import table

RUNS, FIRST_SEED, GP = 60, 1000, "gaussian-process"


def peaked(features, seed):
    """Likes the mug neither too high nor too low, with a best height of their own."""
    best = np.quantile(features[:, 0], np.random.default_rng(seed).uniform(0.3, 0.7))
    return SimulatedPerson(-((features[:, :1] - best) ** 2), "typical", [1], seed)


def score(points, person, pairs, method="bayes-linear", **settings):
    return tpa(learning.fit_reward(points, pairs, method=method, settings=settings), points, person)


def gaussian_process(features, points, seed, taste):
    person = peaked(features, seed) if taste == "peaked" else SimulatedPerson(features, seed=seed)
    pairs, chosen = (
        ask_at_random(person, 70, 100 + seed),
        ask_actively(person, points, 35, seed, belief=GP)[0],
    )
    linear, curved = score(points, person, pairs), score(points, person, pairs, GP)
    return {
        "Linear, 70 random": linear,
        "GP, 70 random": curved,
        "GP − linear": curved - linear,
        "GP, 35 random": score(points, person, pairs[:35], GP),
        "GP, 35 active": score(points, person, chosen, GP),
    }


def few_shot(features, points, seed, taste):
    """Each newcomer follows ten people of their own, who gave 100 answers each."""
    rng = np.random.default_rng(200 + seed)
    scenarios = [each for each in product((-1, 0, 1), repeat=features.shape[1]) if any(each)]
    scenarios = rng.permutation(scenarios)[:8]
    *earlier, person = (
        SimulatedPerson(features, "typical", rng.choice(scenarios) if taste == "8 scenarios" else None, each)
        for each in rng.integers(2**31, size=11)
    )
    known = [(ask_at_random(each, 100, rng.integers(2**31)), None) for each in earlier]
    pairs = ask_at_random(person, 10, 100 + seed)
    alone, helped = score(points, person, pairs), score(points, person, pairs, "few-shot", earlier=known)
    return {"From nothing, 10 answers": alone, "Few-shot, 10 answers": helped, "Gain": helped - alone}


def demonstrations(features, points, seed, taste):
    person = SimulatedPerson(features, seed=seed)
    shown = person if taste == "their own" else SimulatedPerson(features, "typical", -person.reward_weights)
    marked, pairs = (
        demonstrate(shown, 5, np.random.default_rng(300 + seed)),
        ask_at_random(person, 10, 100 + seed),
    )
    return {
        **{
            method: tpa(fit_from_demonstrations(points, marked, method), points, person)
            for method in ("max-entropy", "max-margin")
        },
        "10 answers alone": score(points, person, pairs),
        "max-entropy-prior, 10 answers": score(
            points, person, pairs, "max-entropy-prior", demonstrations=marked
        ),
    }


def compare(trial, runs, heading, tastes):
    rows = []
    for pool, taste, on in product(POOLS, tastes, ("true", "learned")):
        columns = defaultdict(list)
        for seed in range(FIRST_SEED, FIRST_SEED + runs):
            for name, value in trial(embeddings(pool)["true"], embeddings(pool)[on], seed, taste).items():
                columns[name].append(value)
        rows.append([pool, taste, on, *map(mean, columns.values())])
    return table(["Pool", heading, "On", *columns], rows)


def report(runs):
    tables = [
        compare(gaussian_process, runs // 2, "Taste", ("peaked", "linear")),
        compare(few_shot, 2 * runs, "Tastes", ("8 scenarios", "any")),
        compare(demonstrations, runs, "Five demonstrations", ("their own", "the opposite")),
    ]
    return "\n\n".join([f"{runs // 2}, {2 * runs} and {runs} people.", *tables])
