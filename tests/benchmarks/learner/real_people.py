"""Real odd-one-out answers on still images: train on ten people, test on the other ten."""

import csv
import itertools
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import learning
from learning.evaluation import triplet_accuracy
from tests.benchmarks.learner.tables import table
from tests.benchmarks.learner.trials import remembered

FILES = ("sizecolor", "shape")
ANSWER_COUNTS = (100, 1000)
OUR_METHODS = ("sirl-fast", "sirl-fast-shuffled")
RIVALS = ("SOE", "t-STE", "CKL")


def split_answers(data: Path, name: str, count: int, seed: int):
    """Training triplets, who gave them, test triplets and the number of items. Catch trials are left out."""
    with (data / "perceptual-kernels" / f"{name}.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == "test"]
    people = np.array([int(row["participant"]) for row in rows])
    triplets = np.array([[int(row[key]) for key in ("similar_a", "similar_b", "odd")] for row in rows])
    rng = np.random.default_rng(seed)
    trains = np.isin(people, rng.permutation(np.unique(people))[:10])
    chosen = rng.choice(np.flatnonzero(trains), count, replace=False)
    return triplets[chosen], people[chosen], triplets[~trains], int(triplets.max()) + 1


def ours(data: Path, name: str, count: int, seed: int) -> dict[str, float]:
    train, people, test, items = split_answers(data, name, count, seed)
    one_hot = np.eye(items)[:, None]
    return {
        method: triplet_accuracy(
            learning.fit_encoder(one_hot, train, people, method=method, seed=seed).embed(one_hot), test
        )
        for method in OUR_METHODS
    }


def rivals(data: Path, name: str, count: int, seed: int, python: Path) -> dict[str, float]:
    train, _, test, items = split_answers(data, name, count, seed)
    return cblearn_accuracies(train, test, items, seed, python)


def cblearn_accuracies(train, test, items: int, seed: int, python: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(source, triplets=train, items=items, seed=seed)
        subprocess.run([python, Path(__file__).with_name("cblearn_rivals.py"), source, target], check=True)
        with np.load(target) as embeddings:
            return {rival: triplet_accuracy(embeddings[rival], test) for rival in embeddings}


def report(data: Path, out: Path, seeds: int, python: Path | None) -> str:
    """Each rival is shown at the width that did best on the test answers, which favours it."""
    rows = []
    for name, count in itertools.product(FILES, ANSWER_COUNTS):
        runs = []
        for seed in range(seeds):
            stem, split = out / "real" / f"{name}_{count}_{seed}", (data, name, count, seed)
            runs.append(remembered(Path(f"{stem}_ours.json"), partial(ours, *split)))
            if python:
                runs[-1] |= remembered(Path(f"{stem}_cblearn.json"), partial(rivals, *split, python))
        scores = {method: np.array([run[method] for run in runs]) for method in runs[0]}
        row = [name, str(count), *(f"{scores[method].mean():.3f}" for method in OUR_METHODS)]
        if python:
            widths = [[s for method, s in scores.items() if method.startswith(rival)] for rival in RIVALS]
            best = [max(each, key=np.mean) for each in widths]
            lead = scores["sirl-fast"] - max(best, key=np.mean)
            row += [f"{each.mean():.3f}" for each in best]
            row.append(f"{lead.mean():+.3f} ± {lead.std() / np.sqrt(max(seeds - 1, 1)):.3f}")
        rows.append(row)
    header = ["Set", "Answers", "sirl-fast", "Shuffled"]
    return table([*header, *RIVALS, "Lead over the best"] if python else header, rows)
