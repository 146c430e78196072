"""Time and memory on the Jaco pool. Each measurement has a fresh process of one thread."""

import multiprocessing
import pkgutil
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from threadpoolctl import threadpool_limits

import learning
from learning.encoders import ENCODERS
from learning.evaluation import feature_prediction_error, preference_accuracy
from learning.people import SimulatedPerson
from learning.worlds.jaco import load_pool
from tests.benchmarks.learner.problems import in_a_study, jaco
from tests.benchmarks.learner.tables import table
from tests.benchmarks.learner.trials import random_queries, remembered, similarity_answers

PANEL_METHODS = ("sirl-fast", "sirl-fast-shuffled", "random", "pca")
POOLS = ("jaco-study", "jaco-full")
LOGS = {
    "1,000 runs of 100 steps and one of 5,000": [100] * 1000 + [5000],
    "20 runs of 10,000 steps": [10_000] * 20,
    "50 runs of 5,000 steps": [5000] * 50,
}


def timed(work) -> dict[str, float]:
    cpu, wall = time.process_time(), time.perf_counter()
    with threadpool_limits(1):
        work()
    return {"cpu_s": time.process_time() - cpu, "wall_s": time.perf_counter() - wall}


def fits(pool: str) -> dict:
    """The mean over three sets of answers, imports aside."""
    problem, found = in_a_study(load_pool(pool)), {}
    pkgutil.resolve_name(ENCODERS["sirl-fast"].fit)
    answers = [similarity_answers(problem.features, ["typical"] * 10, seed) for seed in range(3)]
    for name, seen in (("with points", problem.seen), ("without points", {})):
        runs = [timed(partial(learning.fit_encoder, problem.trajectories, *each, **seen)) for each in answers]
        found[f"{pool}: fit sirl-fast {name}"] = {key: np.mean([run[key] for run in runs]) for key in runs[0]}
    return found


def thesis_fit(pool: str) -> dict:
    """Its time depends only on the shapes, which both pools share."""
    problem = jaco(pool)
    pkgutil.resolve_name(ENCODERS["sirl"].fit)
    answers = similarity_answers(problem.features, ["typical"] * 10, seed=0)
    return {
        f"{pool}: fit sirl": timed(
            partial(learning.fit_encoder, problem.trajectories, *answers, method="sirl")
        )
    }


def long_log(name: str) -> dict:
    """Fit, embed and save four methods on Jaco trajectories that are slowed down to a log's lengths."""
    problem, lengths = in_a_study(load_pool("jaco-study")), LOGS[name]
    runs = [
        make_interp_spline(np.linspace(0, 1, len(run)), run)(np.linspace(0, 1, steps)).astype(np.float32)
        for run, steps in zip(problem.trajectories, lengths, strict=False)
    ]
    times = [np.arange(steps) / 100 for steps in lengths]
    answers = similarity_answers(problem.features[: len(runs)], ["typical"] * 10, seed=0)
    with tempfile.TemporaryDirectory() as folder:

        def work():
            for method in PANEL_METHODS:
                encoder = learning.fit_encoder(runs, *answers, times, method=method, **problem.seen)
                encoder.embed(runs, times)
                encoder.save(Path(folder, method))

        clocks = timed(work)
        saved_mb = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
    return {f"{name}: four methods": clocks | {"peak_gb": peak_gb(), "saved_mb": saved_mb}}


def peak_gb() -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e9


def session(pool: str) -> dict:
    """All that the trainer panel needs after the tenth session, the methods' imports included."""
    problem, rng = in_a_study(load_pool(pool)), np.random.default_rng(0)
    triplets, people = similarity_answers(problem.features, ["typical"] * 10, seed=0)
    preferences = [
        SimulatedPerson(problem.features, seed=seed).answer_preference(random_queries(rng, 10_000, 100, 2))
        for seed in range(10)
    ]

    def work():
        for method in PANEL_METHODS:
            encoder = learning.fit_encoder(
                problem.trajectories, triplets, people, method=method, **problem.seen
            )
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
    name = f"{len(trajectories):,} trajectories, {len(triplets):,} answers: fit and embed"
    return {name: clocks | {"peak_gb": peak_gb()}}


def in_fresh_process(function, argument) -> dict:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, argument).result()


def report(out: Path) -> str:
    found = {}
    parts = [(fits, POOLS), (thesis_fit, POOLS[:1]), (session, POOLS), (scaled, (1, 10)), (long_log, LOGS)]
    for function, arguments in parts:
        for argument in arguments:
            path = out / "costs" / f"{function.__name__}_{argument}.json"
            found |= remembered(path, lambda f=function, a=argument: in_fresh_process(f, a))
    rows = [
        [
            name,
            *(
                f"{cost[key]:.2f}" if key in cost else ""
                for key in ("cpu_s", "wall_s", "peak_gb", "saved_mb")
            ),
        ]
        for name, cost in found.items()
    ]
    return table(["Work", "CPU (s)", "Wall (s)", "Peak memory (GB)", "Saved (MB)"], rows)
