"""Real odd-one-out answers: train on ten people, test on the other ten."""

import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import learning
from learning.evaluation import triplet_accuracy

FILES = ("sizecolor", "shape")
ANSWER_COUNTS = (100, 1000)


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
        for method in ("sirl-fast", "sirl-fast-shuffled")
    }


def rivals(data: Path, name: str, count: int, seed: int, python: Path) -> dict[str, float]:
    train, _, test, items = split_answers(data, name, count, seed)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(source, triplets=train, items=items, seed=seed)
        subprocess.run([python, Path(__file__).with_name("cblearn_rivals.py"), source, target], check=True)
        with np.load(target) as embeddings:
            return {rival: triplet_accuracy(embeddings[rival], test) for rival in embeddings}
