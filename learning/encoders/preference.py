"""SinglePref and MultiPref (4.1.2, A.2.1): the embedding is what several people's rewards share.

Each person's reward is linear in the embedding. The thesis does not give the shape of these heads; the
true rewards are linear in the features, and so is FPE's probe, so this one suits the baselines best.
"""

from typing import cast

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from learning.batches import (
    Minibatch,
    Schedule,
    TensorLayer,
    forward,
    on_device,
    shown_inputs,
    train_together,
)
from learning.encoders.recipe import Cohort, PreferenceSet, Recipe, TrainedSettings
from learning.encoders.vae import VaeSettings, train_vae
from learning.layers import Layer, random_layers
from learning.progress import Progress
from learning.rewards.network import summed_preference_loss


class PreferenceSettings(TrainedSettings):
    """The defaults are those that the thesis uses for the Jaco."""

    epochs: PositiveInt = 5000  # minibatch steps
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 0.001
    l2_weight: NonNegativeFloat = 1.0  # on the predicted rewards


class PretrainedPreferenceSettings(PreferenceSettings, VaeSettings):
    pass


def multitask_loss(rewards: torch.Tensor, choosers: torch.Tensor, l2_weight: float) -> torch.Tensor:
    """Eq. 3.6 for `rewards` (b, m, 2, people), each pair judged by the head of its chooser (b, m)."""
    own = rewards.take_along_dim(choosers[..., None, None], dim=-1)[..., 0]
    return summed_preference_loss(own, torch.ones(choosers.shape, device=own.device), l2_weight)


def train_preferences(cohort: Cohort, settings: PreferenceSettings, progress: Progress) -> list[list[Layer]]:
    data = cast(list[PreferenceSet], cohort.data)
    pairs, choosers = np.stack([each.pairs for each in data]), np.stack([each.choosers for each in data])
    shown, whose = shown_inputs(cohort.inputs_of, pairs, settings.precision), on_device(choosers)

    def loss(layers: list[TensorLayer], minibatch: Minibatch) -> torch.Tensor:
        rewards = forward(layers[-1:], forward(layers[:-1], shown(minibatch)).float())
        return multitask_loss(rewards, whose[minibatch], settings.l2_weight)

    starts = [
        [*network.layers, *random_layers([settings.dimensions, int(choosers.max()) + 1], rng)]
        for network, rng in zip(cohort.networks, cohort.rngs, strict=True)
    ]
    schedule = Schedule(settings.epochs, settings.batch_size, settings.learning_rate)
    trained = train_together(starts, loss, pairs.shape[1], schedule, cohort.rngs, progress)
    return [layers[:-1] for layers in trained]


SINGLE, MULTI_10, MULTI_50 = (Recipe(PreferenceSettings, (train_preferences,), n) for n in (1, 10, 50))
SINGLE_VAE, MULTI_10_VAE, MULTI_50_VAE = (
    Recipe(PretrainedPreferenceSettings, (train_vae, train_preferences), n) for n in (1, 10, 50)
)
