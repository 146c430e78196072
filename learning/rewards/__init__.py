"""The table of reward models. A method is one row here and one function, imported on use."""

import os
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Bools, Floats, Ints
from learning.checks import as_matrix, as_numbers, as_queries, look_up, seeded
from learning.errors import SirlError
from learning.plugins import MethodTable, naming_plugin
from learning.progress import Progress, unreported

if TYPE_CHECKING:
    from learning.rewards.personal import PersonalReward


class Reward(Protocol):
    def score(self, embeddings: ArrayLike) -> Floats:
        """(n,) for (n, dimensions); higher is better."""
        ...


@dataclass(frozen=True)
class RewardMethod:
    label: str
    splits: int  # how many 70/30 splits a TPA runs unless told otherwise
    # "module:function" from (embeddings (n, d), pairs (b, m, 2), ties (b, m), settings, rng, progress)
    # to b rewards.
    fit: str
    needs: str = ""  # a setting that a study fills in for each person: "earlier" or "demonstrations"
    is_plugin: bool = False  # an installed package offers it
    revision: int = 1  # rises when the same answers give another reward


DEFAULT_REWARD = "bayes-linear"
_BUILT_IN = {
    "bayes-linear": RewardMethod("Bayesian linear reward", 50, "learning.rewards.bayes_linear:fit"),
    "network": RewardMethod("Reward network (thesis)", 1, "learning.rewards.network:fit", revision=2),
    "gaussian-process": RewardMethod("Gaussian-process reward", 50, "learning.rewards.gaussian_process:fit"),
    "few-shot": RewardMethod("Few-shot reward", 50, "learning.rewards.few_shot:fit", "earlier"),
    "max-entropy": RewardMethod(
        "Maximum-entropy inverse RL", 50, "learning.rewards.demonstrations:fit_entropy", "demonstrations"
    ),
    "max-margin": RewardMethod(
        "Maximum-margin inverse RL", 50, "learning.rewards.demonstrations:fit_margin", "demonstrations"
    ),
    "max-entropy-prior": RewardMethod(
        "Demonstrations as prior", 50, "learning.rewards.demonstrations:fit_with_prior", "demonstrations"
    ),
}
REWARDS = MethodTable(
    "sirl.rewards", _BUILT_IN, lambda name, fit: RewardMethod(name, 50, fit, is_plugin=True)
)


def as_preferences(pairs: ArrayLike, ties: ArrayLike | None, pool_size: int) -> tuple[Ints, Bools]:
    """Checked (m, 2) pairs and (m,) ties."""
    checked = as_queries(pairs, "pairs", 2, pool_size)
    tied = np.zeros(len(checked)) if ties is None else as_numbers(ties, "ties")
    if tied.shape != (len(checked),) or not np.isin(tied, (0, 1)).all():
        raise SirlError(f"ties must hold one true or false for each of the {len(checked)} pairs.")
    return checked, tied.astype(bool)


def as_preference_batch(pairs: ArrayLike, ties: ArrayLike | None, pool_size: int) -> tuple[Ints, Bools]:
    """Checked (b, m, 2) pairs and (b, m) ties."""
    batch = as_numbers(pairs, "pairs")
    if batch.size == 0:
        raise SirlError("A reward is learned from preference answers, and there are none.")
    if batch.ndim != 3 or batch.shape[2] != 2:
        raise SirlError(f"pairs must have shape (rewards, answers, 2), not {batch.shape}.")
    flat_ties = None if ties is None else as_numbers(ties, "ties").ravel()
    flat, tied = as_preferences(batch.reshape(-1, 2), flat_ties, pool_size)
    return flat.reshape(batch.shape), tied.reshape(batch.shape[:2])


def fit_rewards(
    embeddings: ArrayLike,
    pairs: ArrayLike,
    ties: ArrayLike | None = None,
    method: str = DEFAULT_REWARD,
    seed: int = 0,
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> list[Reward]:
    """Fit b separate rewards as one batch, from `pairs` (b, m, 2) and `ties` (b, m)."""
    row, rng = look_up(REWARDS, method, "reward model"), seeded(seed)
    points = as_matrix(embeddings, "embeddings")
    batch, tied = as_preference_batch(pairs, ties, len(points))
    report = progress or unreported
    with naming_plugin(method, row.fit, row.is_plugin):
        rewards = list(pkgutil.resolve_name(row.fit)(points, batch, tied, settings or {}, rng, report))
        if row.is_plugin:
            _require_scores(rewards, len(batch), points[:2])
    report(1.0)
    return rewards


def _require_scores(rewards: list[Reward], count: int, embeddings: Floats) -> None:
    """Scores of the wrong shape would broadcast, and give a wrong accuracy without any error."""
    if len(rewards) != count:
        raise SirlError(f"It returned {len(rewards)} rewards for a batch of {count}.")
    for reward in rewards:
        scores = np.asarray(reward.score(embeddings))
        if scores.shape != (len(embeddings),) or not np.isfinite(scores).all():
            raise SirlError("A reward's score must be one finite number for each row of the embeddings.")


def fit_reward(
    embeddings: ArrayLike,
    pairs: ArrayLike,
    ties: ArrayLike | None = None,
    method: str = DEFAULT_REWARD,
    seed: int = 0,
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Reward:
    """Learn one person's reward on `embeddings` (n, dimensions).

    `pairs` is (m, 2) indices with the preferred one first; `ties` (m,) marks those judged about equal.
    """
    points = as_matrix(embeddings, "embeddings")
    checked, tied = as_preferences(pairs, ties, len(points))
    batch = checked[None], tied[None]
    return fit_rewards(points, *batch, method, seed, settings=settings, progress=progress)[0]


def load_reward(path: str | os.PathLike[str]) -> "PersonalReward":
    """Read a file written by `PersonalReward.save`."""
    from learning.rewards.personal import read_reward  # its scene's models would slow every command's start

    return read_reward(path)
