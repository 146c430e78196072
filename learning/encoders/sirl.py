"""The thesis's recipe (3.2, A.2.1), kept as the reference."""

import math
from typing import Literal

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from learning.batches import (
    Minibatch,
    Schedule,
    TensorLayer,
    forward,
    shown_inputs,
    train_together,
)
from learning.encoders.recipe import Cohort, Recipe, TrainedSettings
from learning.encoders.vae import VaeSettings, train_vae
from learning.layers import Layer
from learning.progress import Progress


class SirlSettings(TrainedSettings):
    margin: NonNegativeFloat = 0.1
    epochs: PositiveInt = 3000
    epoch: Literal["step", "pass"] = "step"  # one minibatch, or one pass over all answers
    batch_size: PositiveInt = 64
    learning_rate: PositiveFloat = 0.004
    decay: PositiveFloat = 0.99999


def triplet_loss(
    anchor: torch.Tensor, positive: torch.Tensor, negative: torch.Tensor, margin: float
) -> torch.Tensor:
    """Eq. 3.1, for each row of three (m, dimensions) embeddings."""
    return ((anchor - positive).square().sum(-1) - (anchor - negative).square().sum(-1) + margin).relu()


def similarity_loss(embeddings: torch.Tensor, margin: float) -> torch.Tensor:
    """Eq. 3.2 for (m, 3, dimensions), the odd one last: each of the similar two is the anchor once."""
    first, second, odd = embeddings.unbind(dim=1)
    return (triplet_loss(first, second, odd, margin) + triplet_loss(second, first, odd, margin)).sum()


class PretrainedSirlSettings(SirlSettings, VaeSettings):
    pass


def similarity_schedule(settings: SirlSettings, answers: int) -> Schedule:
    batches = math.ceil(answers / settings.batch_size) if settings.epoch == "pass" else 1
    return Schedule(settings.epochs * batches, settings.batch_size, settings.learning_rate, settings.decay)


def train_similarity(cohort: Cohort, settings: SirlSettings, progress: Progress) -> list[list[Layer]]:
    triplets = np.stack([each.triplets for each in cohort.data])
    shown, answers = shown_inputs(cohort.inputs_of, triplets, settings.precision), triplets.shape[1]

    def loss(layers: list[TensorLayer], minibatch: Minibatch) -> torch.Tensor:
        return similarity_loss(forward(layers, shown(minibatch)).float().flatten(0, 1), settings.margin)

    starts = [network.layers for network in cohort.networks]
    return train_together(
        starts, loss, answers, similarity_schedule(settings, answers), cohort.rngs, progress
    )


SIRL = Recipe(SirlSettings, (train_similarity,))
SIRL_VAE = Recipe(PretrainedSirlSettings, (train_vae, train_similarity))
