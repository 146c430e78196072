"""The variational autoencoder (4.1.2, A.2.1): a baseline, and a start for the other networks."""

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from learning.batches import Minibatch, Schedule, TensorLayer, forward, on_device, train_together
from learning.encoders.recipe import Cohort, Recipe, TrainedSettings
from learning.layers import Layer, random_layers
from learning.progress import Progress

LOG_VARIANCE_LIMIT = 15.0  # unscaled inputs can throw it far enough in the first steps to overflow


class VaeSettings(TrainedSettings):
    kl_weight: NonNegativeFloat = 0.01
    vae_epochs: PositiveInt = 2000  # minibatch steps
    vae_batch_size: PositiveInt = 32
    vae_learning_rate: PositiveFloat = 0.01
    vae_decay: PositiveFloat = 0.99999


def vae_loss(
    errors: torch.Tensor, means: torch.Tensor, log_variances: torch.Tensor, kl_weight: float
) -> torch.Tensor:
    """Squared reconstruction `errors` (..., inputs), plus the weighted divergence of the codes
    (..., dimensions) from a standard normal (Kingma and Welling 2014), all summed."""
    divergence = (means.square() + log_variances.exp() - log_variances - 1).sum() / 2
    return errors.square().sum() + kl_weight * divergence


def train_vae(cohort: Cohort, settings: VaeSettings, progress: Progress) -> list[list[Layer]]:
    """The embedding is the code's mean. The layer for its variance and the decoder are dropped."""
    pool = cohort.inputs_of(np.arange(len(cohort.data[0].pool)))
    inputs, centre = on_device(pool), on_device(pool.mean(axis=0))
    depth, (hidden, dimensions) = len(cohort.networks[0].layers), cohort.networks[0].layers[-1][0].shape
    precision = getattr(torch, settings.precision)

    def loss(layers: list[TensorLayer], minibatch: Minibatch) -> torch.Tensor:
        shown = torch.nn.functional.embedding(minibatch.rows, inputs)
        features = forward(layers[: depth - 1], shown.to(precision)).relu()
        means, spreads = (forward([head], features).float() for head in layers[depth - 1 : depth + 1])
        log_variances = spreads.clamp(-LOG_VARIANCE_LIMIT, LOG_VARIANCE_LIMIT)
        rngs = (cohort.rngs[each] for each in minibatch.networks[:, 0].tolist())
        noise = on_device(np.stack([rng.standard_normal(means.shape[1:]) for rng in rngs]), "float32")
        codes = means + (log_variances / 2).exp() * noise
        # The decoder starts from the pool's mean, so that no steps are spent on learning an offset.
        errors = forward(layers[depth + 1 :], codes.to(precision)).float() + (centre - shown)
        return vae_loss(errors, means, log_variances, settings.kl_weight)

    starts = [
        [
            *network.layers,
            *random_layers([hidden, dimensions], rng),
            *random_layers([dimensions, hidden, hidden, pool.shape[1]], rng),
        ]
        for network, rng in zip(cohort.networks, cohort.rngs, strict=True)
    ]
    schedule = Schedule(
        settings.vae_epochs, settings.vae_batch_size, settings.vae_learning_rate, settings.vae_decay
    )
    trained = train_together(starts, loss, len(pool), schedule, cohort.rngs, progress)
    return [layers[:depth] for layers in trained]


VAE = Recipe(VaeSettings, (train_vae,))
