"""The table of measures: each turns a trained encoder into numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders import Encoder
from learning.encoders.network import Network
from learning.evaluation import (
    action_prediction_error,
    feature_prediction_error,
    pair_accuracy,
    rollout_rewards,
)
from learning.evaluation.actions import ROLLOUTS
from learning.experiments.answers import participant_splits, seed_for, unseen_rewards
from learning.experiments.measurements import Measurement
from learning.experiments.scales import Scale
from learning.experiments.worlds import Arena
from learning.neighbours import nearest_and_farthest
from learning.policies.teaching import teach
from learning.progress import Progress, part_of
from learning.rewards import network as reward_network
from learning.rewards.unfrozen import fit_unfrozen
from learning.worlds.task import DiscreteTask, Policy

NEIGHBOURS = 2  # on each side, as in Fig. 5.1
ANCHORS = 200


@dataclass(frozen=True)
class Candidate:
    """An encoder, in the world where it is measured."""

    arena: Arena
    scale: Scale
    encoder: Encoder

    @cached_property
    def embeddings(self) -> Floats:
        return self.encoder.embed(self.arena.trajectories)

    def neighbours(self, index: int) -> Ints:
        """The nearest and then the farthest trajectories in the embedding, the most extreme first."""
        return np.concatenate(nearest_and_farthest(self.embeddings, index, NEIGHBOURS))


def _fpe(candidate: Candidate, measurement: Measurement, progress: Progress) -> list[float]:
    seed = seed_for("probe", measurement.source.seed)
    return [feature_prediction_error(candidate.embeddings, candidate.arena.features, seed)]


def _accuracies(
    candidate: Candidate, measurement: Measurement, train: Ints, test: Ints, progress: Progress
) -> list[float]:
    """Of one reward network for each row of `train` (b, m, 2). None if the encoder cannot be unfrozen."""
    settings, seed = candidate.scale.reward_settings(), seed_for("reward", measurement.source.seed)
    if measurement.frozen:
        points, ties, rng = candidate.embeddings, np.zeros(train.shape[:2], bool), np.random.default_rng(seed)
        frozen = reward_network.fit(points, train, ties, settings, rng, progress)
        return [pair_accuracy(reward, points, pairs) for reward, pairs in zip(frozen, test, strict=True)]
    if not isinstance(candidate.encoder.model, Network):
        return []
    pool = candidate.arena.trajectories
    unfrozen = fit_unfrozen(candidate.encoder, pool, train, seed=seed, settings=settings, progress=progress)
    return [pair_accuracy(reward, pool, pairs) for reward, pairs in zip(unfrozen, test, strict=True)]


def _tpa(candidate: Candidate, measurement: Measurement, progress: Progress) -> list[float]:
    answers = unseen_rewards(
        candidate.arena, measurement.source.seed, candidate.scale.rewards, measurement.amount
    )
    return _accuracies(candidate, measurement, *answers, progress)


def _own_tpa(candidate: Candidate, measurement: Measurement, progress: Progress) -> list[float]:
    seed, splits = measurement.source.seed, candidate.scale.splits
    answers = participant_splits(candidate.arena, seed, measurement.subject or 0, splits, measurement.amount)
    return _accuracies(candidate, measurement, *answers, progress)


def _neighbours(candidate: Candidate, measurement: Measurement, progress: Progress) -> list[float]:
    return [float(index) for index in candidate.neighbours(measurement.subject or 0)]


def _gap(candidate: Candidate, measurement: Measurement, progress: Progress) -> list[float]:
    """How far in true features the nearest, or the farthest, trajectories are from typical ones."""
    features, rng = (
        candidate.arena.features,
        np.random.default_rng(seed_for("anchors", measurement.source.seed)),
    )
    anchors = rng.permutation(len(features))[:ANCHORS]
    side = slice(NEIGHBOURS) if measurement.measure == "nearest-gap" else slice(NEIGHBOURS, None)
    found = np.array([candidate.neighbours(index)[side] for index in anchors])
    return [float(np.linalg.norm(features[found] - features[anchors, None], axis=-1).mean())]


def _ape(candidate: Candidate, measurement: Measurement, progress: Progress) -> list[float]:
    arena, seed = candidate.arena, seed_for("probe", measurement.source.seed)
    task, states = cast(DiscreteTask, arena.task), arena.trajectories[:, 0]
    right = task.optimal(states) if measurement.measure == "tied-ape" else arena.expert_actions
    return [action_prediction_error(candidate.embeddings, right, task.discrete, seed)]


def _arr(candidate: Candidate, measurement: Measurement, progress: Progress) -> list[float]:
    """The reward of each rollout. Within a seed, every method meets the same demonstrations and starts."""
    task, scale, seed = candidate.arena.task, candidate.scale, measurement.source.seed
    policy: Policy = task.expert
    if measurement.measure != "expert-arr":
        policy = teach(
            task,
            candidate.encoder,
            measurement.amount,
            scale.dagger_rounds if measurement.measure == "dagger-arr" else 1,
            seed_for("teaching", seed),
            settings=scale.policy_settings(),
            progress=part_of(progress, 0, 2),
        )
    count, starts = scale.rollouts or ROLLOUTS, seed_for("rollouts", seed)
    return list(map(float, rollout_rewards(task, policy, count, starts, part_of(progress, 1, 2))))


@dataclass(frozen=True)
class Measure:
    take: Callable[[Candidate, Measurement, Progress], list[float]]
    networks: Callable[[Scale], int] = lambda scale: 0  # how many it trains, for the time estimate
    rolls_out: bool = False  # likewise


MEASURES = {
    "fpe": Measure(_fpe),
    "tpa": Measure(_tpa, lambda scale: scale.rewards),
    "own-tpa": Measure(_own_tpa, lambda scale: scale.splits),
    "neighbours": Measure(_neighbours),
    "nearest-gap": Measure(_gap),
    "farthest-gap": Measure(_gap),
    "ape": Measure(_ape),
    "tied-ape": Measure(_ape),
    "arr": Measure(_arr, rolls_out=True),
    "dagger-arr": Measure(_arr, rolls_out=True),
    "expert-arr": Measure(_arr, rolls_out=True),
}
