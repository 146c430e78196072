"""Training a network to take the demonstrated actions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt
from threadpoolctl import threadpool_limits

from learning.arrays import Floats
from learning.batches import Minibatch, Precision, Schedule, TensorLayer, forward, on_device, train_together
from learning.layers import Layer, random_layers
from learning.progress import Progress
from learning.settings import Settings, read_settings


class PolicySettings(Settings):
    hidden_units: PositiveInt = 64
    epochs: PositiveInt = 1000  # minibatch steps
    batch_size: PositiveInt = 64
    learning_rate: PositiveFloat = 0.003


def cloning_loss(outputs: torch.Tensor, actions: torch.Tensor, discrete: bool) -> torch.Tensor:
    """Computes Eq. 3.3, or Eq. 3.4 without its misprinted minus sign. Inputs are (..., action size)."""
    return -(actions * outputs.log_softmax(-1)).sum() if discrete else (outputs - actions).square().sum()


def train_clones(
    starts: Sequence[tuple[Sequence[Layer], Sequence[Layer]]],
    inputs: Floats,
    actions: Floats,
    discrete: bool,
    schedule: Schedule,
    precision: Precision,
    rngs: Sequence[np.random.Generator],
    progress: Progress,
) -> list[list[Layer]]:
    """Trains b networks, each an encoder's layers (if any) and a head, on its own row of (b, m, ...) data."""
    shown, taken, depth = on_device(inputs, precision), on_device(actions, "float32"), len(starts[0][0])

    def loss(layers: list[TensorLayer], minibatch: Minibatch) -> torch.Tensor:
        # The encoder and the head are applied apart, because no ReLU follows the embedding.
        outputs = forward(layers[depth:], forward(layers[:depth], shown[minibatch]).float())
        return cloning_loss(outputs, taken[minibatch], discrete)

    networks = [[*encoder, *head] for encoder, head in starts]
    return train_together(networks, loss, inputs.shape[1], schedule, rngs, progress)


def train_head(
    inputs: Floats,
    actions: Floats,
    discrete: bool,
    given: Mapping[str, Any],
    rng: np.random.Generator,
    progress: Progress,
) -> list[Layer]:
    settings = read_settings(PolicySettings, given)
    head = random_layers([inputs.shape[1], *[settings.hidden_units] * 2, actions.shape[1]], rng)
    schedule = Schedule(settings.epochs, settings.batch_size, settings.learning_rate)
    data = inputs[None], actions[None]
    # Threads gain nothing on so small a network, and on a busy machine they spend minutes waiting.
    with threadpool_limits(1, "openmp"):
        return train_clones([((), head)], *data, discrete, schedule, "float32", [rng], progress)[0]
