"""A reward network that goes on training the encoder beneath it (thesis A.3). This module imports torch."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from learning.arrays import Floats
from learning.checks import seeded
from learning.encoders import Encoder
from learning.encoders.network import Network
from learning.errors import SirlError
from learning.progress import Progress, unreported
from learning.rewards import Reward, as_preference_batch
from learning.rewards.network import train_rewards
from learning.trajectories import TrajectoriesLike


@dataclass(frozen=True)
class UnfrozenReward:
    encoder: Encoder  # this reward's own copy
    reward: Reward

    def score(self, trajectories: TrajectoriesLike, times: TrajectoriesLike | None = None) -> Floats:
        """(n,); higher is better."""
        return self.reward.score(self.encoder.embed(trajectories, times))


def fit_unfrozen(
    encoder: Encoder,
    trajectories: TrajectoriesLike,
    pairs: ArrayLike,
    ties: ArrayLike | None = None,
    times: TrajectoriesLike | None = None,
    seed: int = 0,
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> list[UnfrozenReward]:
    """Fit b rewards from `pairs` (b, m, 2) and `ties` (b, m), each with its own copy of `encoder`.

    `settings` are those of the reward method `network`. `encoder` itself is left as it was.
    """
    network = encoder.model
    if not isinstance(network, Network):
        raise SirlError(
            f"{encoder.method} is not a network over the flattened trajectory, so it cannot be unfrozen."
        )
    pool = encoder.checked(trajectories, times)
    batch, tied = as_preference_batch(pairs, ties, len(pool))
    report = progress or unreported
    trained = train_rewards(
        network.layers,
        lambda shown: network.inputs(pool.take(shown)),
        batch,
        tied,
        settings or {},
        seeded(seed),
        report,
    )
    report(1.0)
    return [
        UnfrozenReward(replace(encoder, model=replace(network, layers=layers)), reward)
        for layers, reward in trained
    ]
