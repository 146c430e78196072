"""Dividing answers into those that are trained on and those that are tested on."""

from typing import NamedTuple

import numpy as np

from learning.arrays import Bools, Ints
from learning.checks import seeded

TRAINING_SHARE = 0.7


def preference_splits(testable: Bools, count: int, seed: int) -> tuple[Ints, Ints]:
    """Rows to train on (count, 70%) and to test on (count, about 30%), of answers marked (m,) `testable`.

    This is the thesis's cross-validation of one person's preferences (6.1). The splits depend only on the
    marks and the seed, so that encoders are compared on the same splits.
    """
    rng = seeded(seed)

    def split(rows: Ints) -> list[Ints]:
        shuffled = rng.permuted(np.tile(rows, (count, 1)), axis=1)
        return np.split(shuffled, [round(TRAINING_SHARE * len(rows))], axis=1)

    train, test = split(np.flatnonzero(testable))
    return np.hstack([train, split(np.flatnonzero(~testable))[0]]), test


def query_numbers(queries: Ints) -> Ints:
    """(m,) equal for rows of `queries` (m, width) that show the same trajectories, in whatever order."""
    return np.unique(np.sort(queries, axis=1), axis=0, return_inverse=True)[1].reshape(-1)


def first_showings(queries: Ints) -> Ints:
    """The rows of `queries` (m, width) that show their trajectories together for the first time."""
    return np.sort(np.unique(query_numbers(queries), return_index=True)[1])


class Fold(NamedTuple):
    """Rows of the similarity answers. No triplet is on both sides, nor a person if there are several."""

    train: Ints
    test: Ints
    left_out: list[int]  # the people on whom nothing is trained


def similarity_folds(triplets: Ints, people: Ints, scorable: Bools, count: int, seed: int) -> list[Fold]:
    """Up to `count` folds that test on new people and new triplets; on new triplets, for a single person.

    `people` (m,) says who gave each of `triplets` (m, 3). Each person and each distinct triplet belongs to
    one fold. A fold tests on the `scorable` (m,) answers of its people to its triplets, and trains on other
    people's answers to other triplets. So a triplet that everyone was shown is tested once, on some of them.
    """
    rng, query = seeded(seed), query_numbers(triplets)
    everyone, person = np.unique(people, return_inverse=True)
    group = person if len(everyone) > 1 else query
    fold_of_answer = (rng.permutation(group.max(initial=-1) + 1) % count)[group]
    # A triplet joins the fold of one of its answers, drawn at random.
    order = rng.permutation(len(triplets))
    fold_of_query = fold_of_answer[order[np.unique(query[order], return_index=True)[1]]][query]
    folds = []
    for number in np.unique(fold_of_answer):
        own_answer, own_query = fold_of_answer == number, fold_of_query == number
        train, test = (
            np.flatnonzero(~own_answer & ~own_query),
            np.flatnonzero(own_answer & own_query & scorable),
        )
        left_out = np.unique(people[own_answer]).tolist() if len(everyone) > 1 else []
        if len(train):
            folds.append(Fold(train, test, left_out))
    return folds
