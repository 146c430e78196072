"""A network encoder as a list of training stages, fitted alone or many at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from learning.arrays import Floats, Ints
from learning.batches import Precision, best_device
from learning.encoders.network import Network, NetworkSettings, untrained_network
from learning.encoders.training_set import TrainingSet
from learning.errors import SirlError
from learning.layers import Layer
from learning.progress import Progress, part_of
from learning.settings import read_settings
from learning.trajectories import Trajectories


class TrainedSettings(NetworkSettings):
    precision: Precision = "float32"


@dataclass(frozen=True)
class PreferenceSet(TrainingSet):
    """The training set of a baseline that learns from preferences in place of similarity answers."""

    pairs: Ints  # (m, 2) indices into the pool, the preferred one first
    choosers: Ints  # (m,) whose preference each is, from 0


@dataclass(frozen=True)
class DemonstrationSet(TrainingSet):
    """The training set of a baseline that learns from an expert's actions."""

    states: Trajectories  # m, of one step each
    actions: Floats  # (m, action size)
    discrete: bool


@dataclass(frozen=True)
class Cohort:
    """Networks that train side by side: on one pool, each from equally many answers of its own."""

    networks: Sequence[Network]
    data: Sequence[TrainingSet]
    rngs: Sequence[np.random.Generator]

    def inputs_of(self, shown: Ints) -> Floats:
        return self.networks[0].inputs(self.data[0].pool.take(shown))


Stage = Callable[[Cohort, Any, Progress], list[list[Layer]]]  # given the recipe's settings


@dataclass(frozen=True)
class Recipe:
    """The stages that train a network. It can be called like any method's `fit` function."""

    settings: type[NetworkSettings]
    stages: tuple[Stage, ...]
    choosers: int = 0  # how many simulated people's preferences it learns from
    demonstrated: bool = False  # whether it learns from an expert's actions

    @property
    def uses_other_feedback(self) -> bool:
        """Whether it learns from preferences or demonstrations in place of similarity answers."""
        return bool(self.choosers) or self.demonstrated

    def __call__(
        self, data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
    ) -> tuple[Network, dict[str, Any]]:
        networks, used = self.fit_together([data], given, [rng], progress)
        return networks[0], used

    def fit_together(
        self,
        data: Sequence[TrainingSet],
        given: Mapping[str, Any],
        rngs: Sequence[np.random.Generator],
        progress: Progress,
    ) -> tuple[list[Network], dict[str, Any]]:
        if self.choosers and not all(isinstance(each, PreferenceSet) for each in data):
            raise SirlError(
                "SinglePref and MultiPref need simulated preferences, which a study cannot supply. "
                "`sirl reproduce` runs them; here, choose another method."
            )
        if self.demonstrated and not all(isinstance(each, DemonstrationSet) for each in data):
            raise SirlError(
                "BC needs an expert's demonstrations, not similarity answers. "
                "`sirl reproduce` runs it in Gridworld and Robosuite; here, choose another method."
            )
        settings = read_settings(self.settings, given)
        starts = [untrained_network(data[0].pool, settings, rng) for rng in rngs]
        networks = [network for network, _ in starts]
        for index, stage in enumerate(self.stages):
            trained = stage(
                Cohort(networks, data, rngs), settings, part_of(progress, index, len(self.stages))
            )
            networks = [replace(each, layers=layers) for each, layers in zip(networks, trained, strict=True)]
        return networks, starts[0][1] | {"device": best_device()}
