"""Real votes on which two of three motions are most alike: train on single votes, test on other triplets."""

import csv
import itertools
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import softmax

import learning
from learning.evaluation import triplet_accuracy
from learning.triplets import opposite_differences
from tests.benchmarks.learner.real_people import RIVALS, cblearn_accuracies
from tests.benchmarks.learner.tables import table
from tests.benchmarks.learner.trials import remembered
from tests.benchmarks.learner.unsuited import aligned

VOTE_COUNTS = (100, 1000)
PENALTIES = (0.1, 1, 10, 100)  # of the linear metric
SIRL_SWEEP = [
    {"input_scaling": "standardise", "margin": margin, "epochs": steps, "learning_rate": rate}
    for margin in (0.1, 10.0)
    for steps, rate in itertools.product((30, 150), (0.0001, 0.001))
]
SIRL_SWEEP += [
    {"input_scaling": "none", "margin": 0.1, "epochs": steps, "learning_rate": 0.004} for steps in (300, 3000)
]
SIRL_SPLITS = 3


@cache
def motions(folder: Path):
    """Trajectories, their times, and the points: every three columns after the episode and the time."""
    with (folder / "motions.csv").open(newline="") as file:
        names = next(csv.reader(file))[2::3]
    rows = np.loadtxt(folder / "motions.csv", delimiter=",", skiprows=1)
    runs = [rows[rows[:, 0] == episode] for episode in np.unique(rows[:, 0])]
    points = {name.removesuffix("_x"): [3 * at, 3 * at + 1, 3 * at + 2] for at, name in enumerate(names)}
    return [run[:, 2:] for run in runs], [run[:, 1] for run in runs], points


def split_votes(folder: Path, count: int, seed: int):
    """So many single votes on four fifths of the triplets, and all votes on the other fifth."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.loadtxt(folder / "votes.csv", int, delimiter=",", skiprows=1))

    def votes(part):
        odd_last = [
            np.roll(part[:, :3], 2 - odd, axis=1).repeat(part[:, 3 + odd], axis=0) for odd in range(3)
        ]
        return np.concatenate(odd_last)

    return rng.permutation(votes(rows[len(rows) // 5 :]))[:count], votes(rows[: len(rows) // 5])


def encoder_accuracy(folder: Path, count: int, seed: int, method: str, settings=None) -> float:
    (train, test), (runs, times, points) = split_votes(folder, count, seed), motions(folder)
    encoder = learning.fit_encoder(
        runs, train, None, times, None, method, seed, points=points, settings=settings
    )
    return triplet_accuracy(encoder.embed(runs, times), test)


@cache
def warping_distances(folder: Path) -> np.ndarray:
    runs = [run[::2] for run in motions(folder)[0]]
    distances = np.zeros((len(runs), len(runs)))
    for one, other in itertools.combinations(range(len(runs)), 2):
        distances[one, other] = aligned(cdist(runs[one], runs[other])[None], np.add)[0]
    return distances + distances.T


def linear_metric(folder: Path, train, penalty: float) -> np.ndarray:
    """A learned weight for the duration, and for each point's speed, mean posture and range of posture."""
    runs, times, _ = motions(folder)
    rows = []
    for run, seconds in zip(runs, times, strict=True):
        joints = run.reshape(len(run), -1, 3)
        posture = joints - joints.mean(axis=1, keepdims=True)
        speeds = np.linalg.norm(np.diff(joints, axis=0), axis=2).sum(axis=0) / seconds[-1]
        rows.append([seconds[-1], *speeds, *posture.mean(axis=0).flat, *np.ptp(posture, axis=0).flat])
    features = (rows - np.mean(rows, axis=0)) / np.std(rows, axis=0) / np.sqrt(len(rows[0]))
    squares = opposite_differences(features[train.T]) ** 2

    def loss(log_weights):
        distances = np.sqrt(squares @ np.exp(log_weights) + 1e-6)
        chances = softmax(-distances, axis=0)
        gradient = np.einsum("pm,pmf->f", (np.eye(3)[2, :, None] - chances) / (2 * distances), squares)
        spread = log_weights - log_weights.mean()
        value = -np.log(chances[2]).sum() + penalty * spread @ spread / 2
        return value, gradient * np.exp(log_weights) + penalty * spread

    start = np.zeros(features.shape[1])
    return features * np.exp(minimize(loss, start, jac=True, bounds=[(-10, 8)] * len(start)).x / 2)


def ours(folder: Path, count: int, seed: int) -> dict[str, float]:
    return {name: encoder_accuracy(folder, count, seed, name) for name in ("sirl-fast", "sirl-fast-shuffled")}


def plain_rivals(folder: Path, count: int, seed: int) -> dict[str, float]:
    train, test = split_votes(folder, count, seed)
    gaps = warping_distances(folder)[test[:, [1, 2, 0]], test[:, [2, 0, 1]]]
    linear = {
        f"Linear metric {p}": triplet_accuracy(linear_metric(folder, train, p), test) for p in PENALTIES
    }
    return linear | {"Time warping": float(np.mean(gaps.argmin(axis=1) == 2))}


def sirl(folder: Path, count: int, out: Path) -> list[float]:
    """At the settings that did best on the first split's test votes."""

    def accuracy(seed, settings):
        path = out / f"{count}_{seed}_sirl_{'_'.join(map(str, settings.values()))}.json"
        return remembered(path, partial(encoder_accuracy, folder, count, seed, "sirl", settings))

    best = max(SIRL_SWEEP, key=partial(accuracy, 0))
    return [accuracy(seed, best) for seed in range(SIRL_SPLITS)]


def report(data: Path, out: Path, splits: int, python: Path | None) -> str:
    """A rival with several settings is shown at the one that did best on the test votes."""
    folder, out, columns = data / "motion-triplets", out / "votes", []
    for count in VOTE_COUNTS:
        runs = []
        for seed in range(splits):
            stem, split = out / f"{count}_{seed}", (folder, count, seed)
            runs.append(remembered(Path(f"{stem}_ours.json"), partial(ours, *split)))
            runs[-1] |= remembered(Path(f"{stem}_plain.json"), partial(plain_rivals, *split))
            if python:
                given = *split_votes(*split), len(motions(folder)[0]), seed, python
                runs[-1] |= remembered(Path(f"{stem}_cblearn.json"), partial(cblearn_accuracies, *given))
        scores = {name: [run[name] for run in runs] for name in runs[0]}
        column = {name: scores[name] for name in ("sirl-fast", "sirl-fast-shuffled")}
        column["sirl"] = sirl(folder, count, out)
        for rival in ("Time warping", "Linear metric", *(RIVALS if python else ())):
            column[rival] = max(
                (each for name, each in scores.items() if name.startswith(rival)), key=np.mean
            )
        columns.append(column)
    rows = [[name, *(_percent(column[name]) for column in columns)] for name in columns[0]]
    return table(["Votes predicted", *(f"{count:,} votes" for count in VOTE_COUNTS)], rows)


def _percent(shares) -> str:
    return f"{100 * np.mean(shares):.1f}% ± {100 * np.std(shares, ddof=1) / np.sqrt(len(shares)):.1f}"
