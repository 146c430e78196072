"""Time and memory on the Jaco pool. Each measurement has a fresh process of one thread."""

import multiprocessing
import pkgutil
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import learning
from learning.encoders import ENCODERS
from learning.evaluation import feature_prediction_error, preference_accuracy
from learning.people import SimulatedPerson
from tests.benchmarks.learner.problems import jaco
from tests.benchmarks.learner.tables import table
from tests.benchmarks.learner.trials import random_queries, remembered, similarity_answers

PANEL_METHODS = ("sirl-fast", "sirl-fast-shuffled", "random", "pca")
POOLS = ("jaco-study", "jaco-full")


def timed(work) -> dict[str, float]:
    cpu, wall = time.process_time(), time.perf_counter()
    with threadpool_limits(1):
        work()
    return {"cpu_s": time.process_time() - cpu, "wall_s": time.perf_counter() - wall}


def fits(pool: str) -> dict:
    """Both methods in one process, imports aside."""
    problem, found = jaco(pool), {}
    triplets, people = similarity_answers(problem.features, ["typical"] * 10, seed=0)
    for method in ("sirl-fast", "sirl"):
        pkgutil.resolve_name(ENCODERS[method].fit)
        found[f"{pool}: fit {method}"] = timed(
            lambda method=method: learning.fit_encoder(problem.trajectories, triplets, people, method=method)
        )
    return found


def session(pool: str) -> dict:
    """All that the trainer panel needs after the tenth session, the methods' imports included."""
    problem, rng = jaco(pool), np.random.default_rng(0)
    triplets, people = similarity_answers(problem.features, ["typical"] * 10, seed=0)
    preferences = [
        SimulatedPerson(problem.features, seed=seed).answer_preference(random_queries(rng, 10_000, 100, 2))
        for seed in range(10)
    ]

    def work():
        for method in PANEL_METHODS:
            encoder = learning.fit_encoder(problem.trajectories, triplets, people, method=method)
            embeddings = encoder.embed(problem.trajectories)
            feature_prediction_error(embeddings, problem.features)
            for pairs in preferences:
                preference_accuracy(embeddings, pairs)

    return {f"{pool}: four methods with FPE and ten TPAs": timed(work)}


def scaled(copies: int) -> dict:
    """Fit and embed on so many copies of the pool, with ten people for each."""
    problem = jaco("jaco-study")
    trajectories = problem.trajectories if copies == 1 else np.tile(problem.trajectories, (copies, 1, 1))
    triplets, people = similarity_answers(
        np.tile(problem.features, (copies, 1)), ["typical"] * 10 * copies, 0
    )
    clocks = timed(lambda: learning.fit_encoder(trajectories, triplets, people).embed(trajectories))
    peak_kb = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    name = f"{len(trajectories):,} trajectories, {len(triplets):,} answers: fit and embed"
    return {name: clocks | {"peak_gb": peak_kb * 1024 / 1e9}}


def in_fresh_process(function, argument) -> dict:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, argument).result()


def report(out: Path) -> str:
    found = {}
    for function, arguments in [(fits, POOLS), (session, POOLS), (scaled, (1, 10))]:
        for argument in arguments:
            path = out / "costs" / f"{function.__name__}_{argument}.json"
            found |= remembered(path, lambda f=function, a=argument: in_fresh_process(f, a))
    rows = [
        [name, *(f"{cost[key]:.2f}" if key in cost else "" for key in ("cpu_s", "wall_s", "peak_gb"))]
        for name, cost in found.items()
    ]
    return table(["Work", "CPU (s)", "Wall (s)", "Peak memory (GB)"], rows)
