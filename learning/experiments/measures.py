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
from learning.experiments.worlds import Dataset
from learning.neighbours import nearest_and_farthest
from learning.policies.teaching import teach
from learning.progress import Progress, part_of
from learning.rewards import network as reward_network
from learning.rewards.unfrozen import fit_unfrozen
from learning.worlds.task import DiscreteTask, Policy

NEIGHBOURS = 2  # this many nearest and as many farthest, as in Fig. 5.1
ANCHORS = 200  # random trajectories over which the distance to neighbours is averaged


@dataclass(frozen=True)
class TrainedEncoder:
    """A trained encoder, with the data and the scale at which it is measured."""

    dataset: Dataset
    scale: Scale
    encoder: Encoder

    @cached_property
    def embeddings(self) -> Floats:
        return self.encoder.embed(self.dataset.trajectories)

    def neighbours(self, index: int) -> Ints:
        """Returns the nearest and then the farthest trajectories in the embedding, most extreme first."""
        return np.concatenate(nearest_and_farthest(self.embeddings, index, NEIGHBOURS))


def _fpe(trained: TrainedEncoder, measurement: Measurement, progress: Progress) -> list[float]:
    seed = seed_for("probe", measurement.spec.seed)
    return [feature_prediction_error(trained.embeddings, trained.dataset.features, seed)]


def _accuracies(
    trained: TrainedEncoder, measurement: Measurement, train: Ints, test: Ints, progress: Progress
) -> list[float]:
    """Returns a reward network's accuracy for each row of `train` (b, m, 2), or [] if it cannot unfreeze."""
    settings, seed = trained.scale.reward_settings(), seed_for("reward", measurement.spec.seed)
    if measurement.frozen:
        points, ties, rng = trained.embeddings, np.zeros(train.shape[:2], bool), np.random.default_rng(seed)
        if not trained.encoder.method.startswith("sirl-fast"):
            settings = {**settings, "input_size": 0}  # The thesis's own methods are run as it describes.
        frozen = reward_network.fit(points, train, ties, settings, rng, progress)
        return [pair_accuracy(reward, points, pairs) for reward, pairs in zip(frozen, test, strict=True)]
    if not isinstance(trained.encoder.model, Network):
        return []
    pool = trained.dataset.trajectories
    unfrozen = fit_unfrozen(trained.encoder, pool, train, seed=seed, settings=settings, progress=progress)
    return [pair_accuracy(reward, pool, pairs) for reward, pairs in zip(unfrozen, test, strict=True)]


def _tpa(trained: TrainedEncoder, measurement: Measurement, progress: Progress) -> list[float]:
    answers = unseen_rewards(
        trained.dataset, measurement.spec.seed, trained.scale.rewards, measurement.amount
    )
    return _accuracies(trained, measurement, *answers, progress)


def _own_tpa(trained: TrainedEncoder, measurement: Measurement, progress: Progress) -> list[float]:
    seed, splits = measurement.spec.seed, trained.scale.splits
    answers = participant_splits(trained.dataset, seed, measurement.subject or 0, splits, measurement.amount)
    return _accuracies(trained, measurement, *answers, progress)


def _neighbours(trained: TrainedEncoder, measurement: Measurement, progress: Progress) -> list[float]:
    return [float(index) for index in trained.neighbours(measurement.subject or 0)]


def _gap(trained: TrainedEncoder, measurement: Measurement, progress: Progress) -> list[float]:
    """Returns the mean distance in true features from a trajectory to its nearest or farthest neighbours."""
    features = trained.dataset.features
    rng = np.random.default_rng(seed_for("anchors", measurement.spec.seed))
    anchors = rng.permutation(len(features))[:ANCHORS]
    side = slice(NEIGHBOURS) if measurement.measure == "nearest-gap" else slice(NEIGHBOURS, None)
    found = np.array([trained.neighbours(index)[side] for index in anchors])
    return [float(np.linalg.norm(features[found] - features[anchors, None], axis=-1).mean())]


def _ape(trained: TrainedEncoder, measurement: Measurement, progress: Progress) -> list[float]:
    dataset, seed = trained.dataset, seed_for("probe", measurement.spec.seed)
    task, states = cast(DiscreteTask, dataset.task), dataset.trajectories[:, 0]
    right = task.optimal(states) if measurement.measure == "tied-ape" else dataset.expert_actions
    return [action_prediction_error(trained.embeddings, right, task.discrete, seed)]


def _arr(trained: TrainedEncoder, measurement: Measurement, progress: Progress) -> list[float]:
    """Returns each rollout's reward. Within a seed, every method gets the same demonstrations and starts."""
    task, scale, seed = trained.dataset.task, trained.scale, measurement.spec.seed
    policy: Policy = task.expert
    if measurement.measure != "expert-arr":
        policy = teach(
            task,
            trained.encoder,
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
    take: Callable[[TrainedEncoder, Measurement, Progress], list[float]]
    networks: Callable[[Scale], int] = lambda scale: 0  # how many it trains, for the time estimate
    rolls_out: bool = False  # whether it runs a policy, also for the time estimate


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
