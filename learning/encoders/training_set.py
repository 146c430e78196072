"""Everything that an encoder may learn from. True features are deliberately not here."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Ints
from learning.checks import as_queries
from learning.encoders.landmarks import Landmarks
from learning.encoders.memo import Memo
from learning.errors import SirlError
from learning.trajectories import Trajectories, TrajectoriesLike, as_trajectories


@dataclass(frozen=True)
class TrainingSet:
    pool: Trajectories
    triplets: Ints  # (m, 3) indices into the pool, the odd one last
    people: Ints  # (m,) who answered, numbered from 0 in order of first appearance
    channel_names: tuple[str, ...]
    landmarks: Landmarks = field(default_factory=Landmarks, kw_only=True)
    memo: Memo = field(default_factory=Memo, kw_only=True)  # shared by fits with this pool and landmarks


def as_training_set(
    trajectories: TrajectoriesLike | Trajectories,
    triplets: ArrayLike,
    participants: ArrayLike | None,
    times: TrajectoriesLike | None,
    channel_names: Sequence[str] | None,
) -> TrainingSet:
    pool = as_trajectories(trajectories, times)
    answers = as_queries(triplets, "triplets", 3, len(pool))
    who = np.zeros(len(answers)) if participants is None else np.asarray(participants)
    if who.shape != (len(answers),):
        raise SirlError(f"participants must have shape ({len(answers)},), one per triplet, not {who.shape}.")
    # Numbering by appearance keeps IDs out of the model, and renaming people changes no result.
    numbers: dict[str, int] = {}
    people = np.array([numbers.setdefault(str(name), len(numbers)) for name in who], dtype=np.intp)
    if channel_names is None:
        channel_names = [f"channel {index}" for index in range(pool.channels)]
    if len(channel_names) != pool.channels:
        raise SirlError(f"There are {len(channel_names)} channel names for {pool.channels} channels.")
    return TrainingSet(pool, answers, people, tuple(map(str, channel_names)))
