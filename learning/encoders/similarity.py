"""Training the thesis's network on similarity answers (3.2), from scratch or after the VAE."""

import math

import numpy as np
import torch

from learning.adam import Schedule
from learning.batches import Minibatch, TensorLayer, forward, shown_inputs, train_together
from learning.encoders.recipe import Cohort, Recipe, TrainedSettings
from learning.encoders.sirl import SirlSettings, similarity_loss
from learning.encoders.vae import VaeSettings, train_vae
from learning.layers import Layer
from learning.progress import Progress


class SimilaritySettings(SirlSettings, TrainedSettings):
    pass


class PretrainedSimilaritySettings(SimilaritySettings, VaeSettings):
    pass


def similarity_schedule(settings: SirlSettings, answers: int) -> Schedule:
    batches = math.ceil(answers / settings.batch_size) if settings.epoch == "pass" else 1
    return Schedule(settings.epochs * batches, settings.batch_size, settings.learning_rate, settings.decay)


def train_similarity(cohort: Cohort, settings: SimilaritySettings, progress: Progress) -> list[list[Layer]]:
    triplets = np.stack([each.triplets for each in cohort.data])
    shown, answers = shown_inputs(cohort.inputs_of, triplets, settings.precision), triplets.shape[1]

    def loss(layers: list[TensorLayer], minibatch: Minibatch) -> torch.Tensor:
        return similarity_loss(forward(layers, shown(minibatch)).float().flatten(0, 1), settings.margin)

    starts = [network.layers for network in cohort.networks]
    return train_together(
        starts, loss, answers, similarity_schedule(settings, answers), cohort.rngs, progress
    )


SIRL = Recipe(SimilaritySettings, (train_similarity,))
SIRL_VAE = Recipe(PretrainedSimilaritySettings, (train_vae, train_similarity))
