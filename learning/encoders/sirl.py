"""The thesis's recipe (3.2, A.2.1), kept as the reference."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from learning.adam import Schedule, best_device, train_layers
from learning.encoders.network import Network, NetworkSettings, untrained_network
from learning.encoders.training_set import TrainingSet
from learning.progress import Progress
from learning.settings import read_settings


class SirlSettings(NetworkSettings):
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


def fit(
    data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
) -> tuple[Network, dict[str, Any]]:
    settings = read_settings(SirlSettings, given)
    network, used = untrained_network(data.pool, settings, rng)
    shown, triplets = np.unique(data.triplets, return_inverse=True)
    batches = math.ceil(len(data.triplets) / settings.batch_size) if settings.epoch == "pass" else 1
    layers = train_layers(
        network.layers,
        network.inputs(data.pool.take(shown)),
        triplets.reshape(-1, 3),
        lambda embeddings, _: similarity_loss(embeddings, settings.margin),
        Schedule(settings.epochs * batches, settings.batch_size, settings.learning_rate, settings.decay),
        rng,
        progress,
    )
    return replace(network, layers=layers), used | {"device": best_device()}
