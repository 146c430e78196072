"""Test Preference Accuracy (thesis 4.1.2 and 6.1)."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Bools, Floats, Ints
from learning.checks import as_count, as_matrix, as_numbers, look_up
from learning.errors import SirlError
from learning.evaluation.splits import first_showings, preference_splits
from learning.progress import Progress
from learning.rewards import DEFAULT_REWARD, REWARDS, Reward, as_preferences, fit_rewards

MIN_PREFERENCES = 3  # decided answers: two to train on and one to test
# From training pairs (b, m, 2) and their ties (b, m) to b rewards.
FitRewards = Callable[[Ints, Bools], Sequence[Reward]]


def pair_accuracy(reward: Reward, embeddings: Floats, pairs: Ints) -> float:
    """The share of `pairs` (m, 2) whose first the reward scores higher. Equal scores count half."""
    scores = np.asarray(reward.score(embeddings[pairs.ravel()]))
    return float(np.sign(scores[::2] - scores[1::2]).sum() / len(pairs) + 1) / 2


def count_testable(pairs: Ints, ties: Bools, scorable: Bools) -> int:
    """How many of one person's answers a TPA can be tested on."""
    return int((scorable & ~ties)[first_showings(pairs)].sum())


def preference_accuracy(
    embeddings: ArrayLike,
    pairs: ArrayLike,
    ties: ArrayLike | None = None,
    method: str = DEFAULT_REWARD,
    splits: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    scorable: ArrayLike | None = None,
    settings: Mapping[str, Any] | None = None,
    fit: FitRewards | None = None,
) -> Floats:
    """(splits,) one person's TPA: train on a random 70% of their answers and test on the rest.

    Ties, and answers that `scorable` (m,) marks false, are trained on but never tested. A pair that was
    shown twice counts once, or it could be on both sides. The splits depend only on the answers and the
    seed, so that encoders are compared on the same ones. `fit` takes the place of the reward `method`.
    """
    points = as_matrix(embeddings, "embeddings")
    answers, tied = as_preferences(pairs, ties, len(points))
    marks = np.ones(len(answers), bool) if scorable is None else as_numbers(scorable, "scorable").astype(bool)
    if marks.shape != tied.shape:
        raise SirlError(f"scorable must hold one true or false for each of the {len(answers)} pairs.")
    count = look_up(REWARDS, method, "reward model").splits if splits is None else as_count(splits, "splits")
    if (testable := count_testable(answers, tied, marks)) < MIN_PREFERENCES:
        raise SirlError(f"TPA needs {MIN_PREFERENCES} preferences that are not ties, not {testable}.")

    rows = first_showings(answers)
    train, test = (rows[side] for side in preference_splits((marks & ~tied)[rows], count, seed))
    if fit:
        rewards = fit(answers[train], tied[train])
    else:
        rewards = fit_rewards(
            points, answers[train], tied[train], method, seed, settings=settings, progress=progress
        )
    return np.array(
        [pair_accuracy(reward, points, answers[side]) for reward, side in zip(rewards, test, strict=True)]
    )
