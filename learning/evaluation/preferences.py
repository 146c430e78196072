"""Test Preference Accuracy (thesis 4.1.2 and 6.1)."""

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.checks import as_count, as_matrix, look_up
from learning.errors import SirlError
from learning.evaluation.splits import preference_splits
from learning.progress import Progress
from learning.rewards import DEFAULT_REWARD, REWARDS, Reward, as_preferences, fit_rewards

MIN_PREFERENCES = 3  # decided answers: two to train on and one to test


def pair_accuracy(reward: Reward, embeddings: Floats, pairs: Ints) -> float:
    """The share of `pairs` (m, 2) whose first the reward scores higher. Equal scores count half."""
    margins = reward.score(embeddings[pairs[:, 0]]) - reward.score(embeddings[pairs[:, 1]])
    return float(np.mean(np.sign(margins) + 1) / 2)


def preference_accuracy(
    embeddings: ArrayLike,
    pairs: ArrayLike,
    ties: ArrayLike | None = None,
    method: str = DEFAULT_REWARD,
    splits: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Floats:
    """(splits,) one person's TPA: train on a random 70% of their answers and test on the rest.

    Ties are trained on but never tested, having no right answer. The splits depend only on the
    answers and the seed, so that encoders are compared on the same ones.
    """
    points = as_matrix(embeddings, "embeddings")
    answers, tied = as_preferences(pairs, ties, len(points))
    count = look_up(REWARDS, method, "reward model").splits if splits is None else as_count(splits, "splits")
    if (~tied).sum() < MIN_PREFERENCES:
        raise SirlError(f"TPA needs {MIN_PREFERENCES} preferences that are not ties, not {(~tied).sum()}.")
    train, test = preference_splits(~tied, count, seed)
    rewards = fit_rewards(points, answers[train], tied[train], method, seed, progress=progress)
    return np.array([pair_accuracy(r, points, answers[rows]) for r, rows in zip(rewards, test, strict=True)])
