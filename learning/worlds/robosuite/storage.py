"""Episodes as a small file."""

from pathlib import Path

import numpy as np

from learning.arrays import Floats

# Stored values are whole multiples of these, so they decode exactly on any processor: m, m/s and rad.
QUANTA = np.array([2.0**-13] * 6 + [2.0**-9] * 3 + [2.0**-13] * 6)


def save_episodes(path: Path, episodes: Floats) -> None:
    """Stores (n, steps, 15) states as differences over time, one channel after another."""
    steps = np.diff(np.rint(episodes / QUANTA).astype(np.int32), axis=1, prepend=np.int32(0))
    with path.open("wb") as file:  # given a name, NumPy would add a suffix to it
        np.savez_compressed(file, version=1, steps=np.ascontiguousarray(steps.transpose(2, 0, 1)))


def load_episodes(path: Path) -> Floats:
    with np.load(path) as stored:
        episodes: Floats = stored["steps"].transpose(1, 2, 0).cumsum(axis=1) * QUANTA
    return episodes
