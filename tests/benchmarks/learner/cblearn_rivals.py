"""Fit cblearn's embeddings. cblearn needs NumPy 1, so this runs as a script in an environment of its own.

Usage: python cblearn_rivals.py IN.npz OUT.npz
"""

import sys

import numpy as np
from cblearn.embedding import CKL, SOE, TSTE

RIVALS = {"SOE": SOE, "t-STE": TSTE, "CKL": CKL}


def main(source: str, target: str) -> None:
    given = np.load(source)
    answers = given["triplets"]
    # "Odd one last" holds two of cblearn's triplets (anchor, nearer, farther).
    triplets = np.concatenate([answers, answers[:, [1, 0, 2]]])
    embeddings = {}
    for name, rival in RIVALS.items():
        for dimensions in (2, 3, 4, 6):
            model = rival(n_components=dimensions, random_state=int(given["seed"]), backend="scipy")
            embeddings[f"{name} {dimensions}"] = model.fit(triplets, n_objects=int(given["items"])).embedding_
    np.savez(target, **embeddings)


if __name__ == "__main__":
    main(*sys.argv[1:])
