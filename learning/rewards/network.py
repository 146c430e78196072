"""The thesis's reward network (3.2.2, A.2.2) on a frozen embedding. The defaults are the Jaco's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from learning.adam import Schedule, best_device, train_layers
from learning.arrays import Bools, Floats, Ints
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


@dataclass(frozen=True)
class NetworkReward:
    layers: Sequence[Layer]

    def score(self, embeddings: ArrayLike) -> Floats:
        points = as_matrix(embeddings, "embeddings", len(self.layers[0][0])).astype(np.float32)
        return apply_layers(self.layers, points)[:, 0].astype(np.float64)


def preference_loss(rewards: torch.Tensor, labels: torch.Tensor, l2_weight: float) -> torch.Tensor:
    """Eq. 3.5 and 3.6 for `rewards` (m, 2), plus A.2.2's penalty on their mean square.

    A label is 1 where the first was preferred and 0.5 for a tie.
    """
    margins = rewards[:, 0] - rewards[:, 1]
    cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits(margins, labels, reduction="sum")
    return cross_entropy + l2_weight * rewards.square().mean()


def fit(
    embeddings: Floats,
    pairs: Ints,
    ties: Bools,
    given: Mapping[str, Any],
    rng: np.random.Generator,
    progress: Progress,
) -> list[NetworkReward]:
    settings = read_settings(RewardNetworkSettings, given)
    sizes = [embeddings.shape[1], settings.hidden_units, settings.hidden_units, 1]
    labels = torch.tensor(np.where(ties, 0.5, 1.0), dtype=torch.float32, device=best_device())

    def fit_one(index: int) -> NetworkReward:
        layers = train_layers(
            random_layers(sizes, rng),
            embeddings,
            pairs[index],
            lambda rewards, rows: preference_loss(rewards[..., 0], labels[index, rows], settings.l2_weight),
            Schedule(settings.epochs, settings.batch_size, settings.learning_rate),
            rng,
            lambda fraction: progress((index + fraction) / len(pairs)),
        )
        return NetworkReward(layers)

    return [fit_one(index) for index in range(len(pairs))]
