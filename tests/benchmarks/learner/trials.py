"""One trial: simulate a study, fit one method, and score it. Finished trials are kept on disk."""

import json
import time
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

import learning
from learning.evaluation import feature_prediction_error, pair_accuracy
from learning.people import SimulatedPerson
from tests.benchmarks.learner.fields import FIELDS
from tests.benchmarks.learner.problems import IN_A_STUDY, PROBLEMS, Problem

ANSWERS_EACH, PREFERENCES, TEST_REWARDS, TEST_PAIRS = 100, 70, 20, 1000
CROWDS = {
    "typical": ["typical"] * 10,
    "one": ["typical"],
    "exact": ["exact"] * 10,
    "clicker": ["typical"] * 9 + ["random"],
}
TRUE_FEATURES = "true-features"


@dataclass(frozen=True)
class Trial:
    problem: str
    method: str
    crowd: str
    seed: int
    settings: dict = field(default_factory=dict)

    @property
    def name(self) -> str:
        return "_".join(map(str, [self.problem, self.method, self.crowd, self.seed, *self.settings.values()]))


def random_queries(rng, pool_size: int, count: int, width: int) -> np.ndarray:
    return np.array([rng.choice(pool_size, width, replace=False) for _ in range(count)])


def similarity_answers(features, presets: list[str], seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng([seed, 1])
    people = [SimulatedPerson(features, name, seed=1000 * seed + index) for index, name in enumerate(presets)]
    answers = [p.answer_similarity(random_queries(rng, len(features), ANSWERS_EACH, 3)) for p in people]
    return np.concatenate(answers), np.repeat(np.arange(len(people)), ANSWERS_EACH)


def noise_free_accuracy(embeddings, features, seed: int) -> float:
    """Mean TPA of new `typical` people's rewards, on fresh pairs labelled without noise."""
    rng = np.random.default_rng([seed, 2])
    people = [SimulatedPerson(features, seed=1000 * seed + 500 + index) for index in range(TEST_REWARDS)]
    pairs = [p.answer_preference(random_queries(rng, len(features), PREFERENCES, 2)) for p in people]
    fresh = random_queries(rng, len(features), TEST_PAIRS, 2)
    scores = []
    for person, reward in zip(people, learning.fit_rewards(embeddings, pairs), strict=True):
        judge = SimulatedPerson(features, "exact", person.reward_weights)
        scores.append(pair_accuracy(reward, embeddings, judge.answer_preference(fresh)))
    return float(np.mean(scores))


@lru_cache(maxsize=1)
def load_problem(name: str, data: Path) -> Problem:
    return (PROBLEMS | IN_A_STUDY | FIELDS)[name](data)


def measure(trial: Trial, data: Path) -> dict[str, float]:
    problem = load_problem(trial.problem, data)
    embeddings, clocks = problem.features, {}
    if trial.method != TRUE_FEATURES:
        triplets, people = similarity_answers(problem.features, CROWDS[trial.crowd], trial.seed)
        cpu, wall = time.process_time(), time.perf_counter()
        encoder = learning.fit_encoder(
            problem.trajectories,
            triplets,
            people,
            method=trial.method,
            seed=trial.seed,
            settings=trial.settings,
            **problem.seen,
        )
        clocks = {"cpu_s": time.process_time() - cpu, "wall_s": time.perf_counter() - wall}
        embeddings = encoder.embed(problem.trajectories)
    return clocks | {
        "fpe": feature_prediction_error(embeddings, problem.features, trial.seed),
        "tpa": noise_free_accuracy(embeddings, problem.features, trial.seed),
    }


def remembered(path: Path, compute):
    """The JSON at `path`, computed first if it is not there: a stopped benchmark goes on where it was."""
    if not path.exists():
        result = compute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(result))
    return json.loads(path.read_text())


def result(trial: Trial, data: Path, out: Path) -> dict:
    # The folder's name follows the features, so a changed pool is never compared with old results.
    folder = f"{trial.problem}-{load_problem(trial.problem, data).features.sum():.1f}"
    return remembered(out / folder / f"{trial.name}.json", lambda: asdict(trial) | measure(trial, data))
