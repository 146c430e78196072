"""The share of the noise ceiling that sirl-fast reaches with people who do not suit it."""

from functools import cache, partial
from pathlib import Path

import numpy as np

import learning
from tests.benchmarks.learner.crowds import simulate_crowd
from tests.benchmarks.learner.tables import table
from tests.benchmarks.learner.trials import remembered
from tests.benchmarks.learner.unfamiliar import UNFAMILIAR
from tests.benchmarks.learner.unsuited import HELD_OUT, TUNING, UNSUITED

ANSWER_COUNTS = (100, 1000)
COLUMNS = ("Path distance", "Shuffled", *(f"{count:,} answers" for count in ANSWER_COUNTS))


@cache
def _pool(make, data: Path):
    return make(data)


@cache
def _crowd(name: str, data: Path, seed: int):
    make, judging = (UNSUITED | UNFAMILIAR)[name]
    pool = _pool(make, data)
    return pool, simulate_crowd(judging(pool), len(pool.trajectories), seed)


def share(name: str, data: Path, seed: int, count: int, **options) -> float:
    """The learner is told the points, and nothing of orientations or units."""
    pool, crowd = _crowd(name, data, seed)
    given = pool.trajectories, *crowd.answers(count), pool.times
    encoder = learning.fit_encoder(*given, seed=seed, points=pool.points, **options)
    return crowd.share_of_ceiling(encoder.embed(pool.trajectories, pool.times))


def shares(name: str, data: Path, seed: int) -> list[float]:
    """One for each of `COLUMNS`. Path distance has all its dimensions, and needs no answers."""
    pool, crowd = _crowd(name, data, seed)
    paths = pool.path(next(iter(pool.points))).reshape(len(pool.trajectories), -1)
    shuffled = share(name, data, seed, ANSWER_COUNTS[0], method="sirl-fast-shuffled")
    return [crowd.share_of_ceiling(paths), shuffled, *(share(name, data, seed, n) for n in ANSWER_COUNTS)]


def report(data: Path, out: Path, seeds: int) -> str:
    def mean_over_seeds(name):
        paths = [out / "unsuited" / f"{name}_{seed}.json" for seed in range(seeds)]
        return np.mean([remembered(path, partial(shares, name, data, s)) for s, path in enumerate(paths)], 0)

    rows = {}
    for title, names in (("held out", HELD_OUT), ("familiar", TUNING), ("unfamiliar", UNFAMILIAR)):
        rows |= {name: mean_over_seeds(name) for name in names}
        rows[f"**Mean, {title}**"] = np.mean([rows[name] for name in names], axis=0)
    return table(["Problem", *COLUMNS], [[name, *(f"{v:.2f}" for v in row)] for name, row in rows.items()])
