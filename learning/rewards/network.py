"""The thesis's reward network (3.2.2, A.2.2), trained in batches, with its defaults for the Jaco."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from learning.arrays import Bools, Floats, Ints
from learning.batches import (
    Minibatch,
    Precision,
    Schedule,
    TensorLayer,
    forward,
    on_device,
    shown_inputs,
    train_together,
)
from learning.checks import as_matrix
from learning.layers import Layer, apply_layers, random_layers
from learning.progress import Progress
from learning.settings import Settings, read_settings


class RewardNetworkSettings(Settings):
    hidden_units: PositiveInt = 1024
    epochs: PositiveInt = 1000  # minibatch steps
    batch_size: PositiveInt = 64
    learning_rate: PositiveFloat = 0.001
    l2_weight: NonNegativeFloat = 1.0  # on the predicted rewards, not on the weights
    precision: Precision = "float32"
    # A frozen embedding is centred and given this size, because on large inputs the network learns its
    # few answers by heart. 0 leaves the embedding as it is, as the thesis does.
    input_size: NonNegativeFloat = 0.1


@dataclass(frozen=True)
class NetworkReward:
    layers: Sequence[Layer]
    centre: Floats | float = 0.0  # is taken from an embedding
    scale: float = 1.0  # then multiplies it

    def score(self, embeddings: ArrayLike) -> Floats:
        points = as_matrix(embeddings, "embeddings", len(self.layers[0][0]))
        inputs = (self.scale * (points - self.centre)).astype(np.float32)
        return apply_layers(self.layers, inputs)[:, 0].astype(np.float64)


def preference_loss(rewards: torch.Tensor, labels: torch.Tensor, l2_weight: float) -> torch.Tensor:
    """Eq. 3.5 and 3.6 for `rewards` (m, 2), plus A.2.2's penalty on their mean square.

    A label is 1 where the first was preferred and 0.5 for a tie.
    """
    margins = rewards[:, 0] - rewards[:, 1]
    cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits(margins, labels, reduction="sum")
    return cross_entropy + l2_weight * rewards.square().mean()


def summed_preference_loss(rewards: torch.Tensor, labels: torch.Tensor, l2_weight: float) -> torch.Tensor:
    """The sum of b networks' `preference_loss`, for `rewards` (b, m, 2) and `labels` (b, m)."""
    # The penalty is a mean, so over b networks it must count b times.
    return preference_loss(rewards.float().flatten(0, 1), labels.flatten(), len(rewards) * l2_weight)


def train_rewards(
    beneath: Sequence[Layer],
    inputs_of: Callable[[Ints], Floats],
    pairs: Ints,
    ties: Bools,
    given: Mapping[str, Any],
    rng: np.random.Generator,
    progress: Progress,
) -> list[tuple[list[Layer], NetworkReward]]:
    """For each of `pairs` (b, m, 2), a trained copy of the layers `beneath` and the reward on top of it."""
    settings, depth = read_settings(RewardNetworkSettings, given), len(beneath)
    width = len(beneath[-1][1]) if beneath else inputs_of(pairs[0, 0]).shape[1]
    shown = shown_inputs(inputs_of, pairs, settings.precision)
    labels = on_device(np.where(ties, 0.5, 1.0), "float32")

    def loss(layers: list[TensorLayer], minibatch: Minibatch) -> torch.Tensor:
        # In two parts, because no ReLU follows the embedding.
        rewards = forward(layers[depth:], forward(layers[:depth], shown(minibatch)))
        return summed_preference_loss(rewards[..., 0], labels[minibatch], settings.l2_weight)

    rngs, sizes = rng.spawn(len(pairs)), [width, settings.hidden_units, settings.hidden_units, 1]
    starts = [[*beneath, *random_layers(sizes, each)] for each in rngs]
    schedule = Schedule(settings.epochs, settings.batch_size, settings.learning_rate)
    trained = train_together(starts, loss, pairs.shape[1], schedule, rngs, progress)
    return [(layers[:depth], NetworkReward(layers[depth:])) for layers in trained]


def fit(
    embeddings: Floats,
    pairs: Ints,
    ties: Bools,
    given: Mapping[str, Any],
    rng: np.random.Generator,
    progress: Progress,
) -> list[NetworkReward]:
    """Reward networks on a frozen embedding."""
    wanted, size = (
        read_settings(RewardNetworkSettings, given).input_size,
        np.sqrt(embeddings.var(axis=0).sum()),
    )
    centre, scale = (embeddings.mean(axis=0), float(wanted / size)) if wanted and size else (0.0, 1.0)
    trained = train_rewards(
        [], lambda shown: scale * (embeddings[shown] - centre), pairs, ties, given, rng, progress
    )
    return [NetworkReward(reward.layers, centre, scale) for _, reward in trained]
