"""Trains a policy on a task's expert: by behaviour cloning, or in rounds that correct it (DAgger)."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from itertools import count
from typing import Any

import numpy as np

from learning.arrays import Floats
from learning.checks import as_count, seeded
from learning.encoders import Encoder
from learning.errors import SirlError
from learning.policies import ClonedPolicy, fit_policy
from learning.progress import Progress, part_of, unreported
from learning.worlds.task import Policy, Task

DAGGER_ROUNDS = 5
EXPERT_SHARE = 0.5  # in DAgger's round k, from 0, the expert takes this to the power k of the steps
EPISODES_AT_ONCE = 4  # simulated episodes are slow, so few are run beyond what is needed


def _visited(task: Task, policy: Policy, seed: int, turn: int, batch: int) -> Floats:
    """Returns the distinct states (m, channels) that `policy` visits in one batch of episodes, in order."""
    # The spawn key keeps these starts apart from the test starts of the same seed.
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(turn, batch)))
    rollouts = task.roll_out(policy, task.starts(EPISODES_AT_ONCE, rng))
    episodes = zip(rollouts.states, rollouts.lengths, strict=True)
    states = np.concatenate([each[:length, : task.channels] for each, length in episodes])
    return np.asarray(states[np.sort(np.unique(states, axis=0, return_index=True)[1])])


@lru_cache(maxsize=256)
def _expert_visited(task: Task, seed: int, batch: int) -> Floats:
    return _visited(task, task.expert, seed, 0, batch)


def _collect_states(amount: int, batch_of: Callable[[int], Floats], progress: Progress) -> Floats:
    batches, found = [], 0
    for number in count():
        batches.append(batch_of(number))
        found += len(batches[-1])
        progress(min(found / amount, 1))
        if found >= amount:
            break
    return np.concatenate(batches)[:amount]


def demonstrated_states(task: Task, amount: int, seed: int, progress: Progress = unreported) -> Floats:
    """Returns (amount, channels) states of the expert's episodes. A smaller amount gives the first ones."""
    return _collect_states(amount, partial(_expert_visited, task, seed), progress)


def _as_policy(encoder: Encoder, clone: ClonedPolicy, discrete: bool, rng: np.random.Generator) -> Policy:
    """Samples discrete actions from Eq. 3.3's distribution, since a fixed mistake would repeat for ever."""

    def policy(states: Floats) -> Floats:
        actions = clone.act(encoder.embed(states[:, None]))
        return actions + rng.gumbel(size=actions.shape) if discrete else actions

    return policy


def _mixed_policy(learner: Policy, expert: Policy, share: float, rng: np.random.Generator) -> Policy:
    return lambda states: np.where(rng.random((len(states), 1)) < share, expert(states), learner(states))


def teach(
    task: Task,
    encoder: Encoder,
    demonstrations: int,
    rounds: int = 1,
    seed: int = 0,
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = unreported,
) -> Policy:
    """Clone the expert from so many state-action pairs, shared equally among the `rounds`.

    After the first round the learner acts more and more, and the expert labels the states reached (Ross,
    Gordon and Bagnell 2011). One round is plain behaviour cloning.
    """
    if as_count(demonstrations, "demonstrations") < as_count(rounds, "rounds"):
        raise SirlError(f"{demonstrations} demonstrated pairs cannot be shared among {rounds} rounds.")
    states, rng = np.empty((0, task.channels)), seeded(seed)
    policy: Policy = task.expert
    for turn, share in enumerate(map(len, np.array_split(np.arange(demonstrations), rounds))):
        gathering, training = (part_of(progress, 2 * turn + half, 2 * rounds) for half in (0, 1))
        mixed = _mixed_policy(policy, task.expert, EXPERT_SHARE**turn, rng)
        batch_of = (
            partial(_visited, task, mixed, seed, turn) if turn else partial(_expert_visited, task, seed)
        )
        states = np.concatenate([states, _collect_states(share, batch_of, gathering)])
        points, actions = encoder.embed(states[:, None]), task.expert(states)
        clone = fit_policy(points, actions, task.discrete, seed, settings=settings, progress=training)
        policy = _as_policy(encoder, clone, task.discrete, rng)
    return policy
