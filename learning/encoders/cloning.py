"""The BC baseline (4.2.2): the embedding is the last hidden layer of a network that predicts actions.

The action is linear in the embedding, as APE's probe is, which suits the baseline best.
"""

from typing import cast

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from learning.batches import Schedule
from learning.encoders.recipe import Cohort, DemonstrationSet, Recipe, TrainedSettings
from learning.layers import Layer, random_layers
from learning.policies.network import train_clones
from learning.progress import Progress


class CloningSettings(TrainedSettings):
    epochs: PositiveInt = 3000  # minibatch steps
    batch_size: PositiveInt = 64
    learning_rate: PositiveFloat = 0.001


def train_cloning(cohort: Cohort, settings: CloningSettings, progress: Progress) -> list[list[Layer]]:
    data = cast(list[DemonstrationSet], cohort.data)
    inputs = np.stack([cohort.networks[0].inputs(each.states) for each in data])
    actions = np.stack([each.actions for each in data])
    starts = [
        (network.layers, random_layers([settings.dimensions, actions.shape[-1]], rng))
        for network, rng in zip(cohort.networks, cohort.rngs, strict=True)
    ]
    schedule = Schedule(settings.epochs, settings.batch_size, settings.learning_rate)
    trained = train_clones(
        starts, inputs, actions, data[0].discrete, schedule, settings.precision, cohort.rngs, progress
    )
    return [layers[:-1] for layers in trained]


BC = Recipe(CloningSettings, (train_cloning,), demonstrated=True)
