"""A world that a policy can act in (thesis 4.2), and the table of them."""

import pkgutil
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.checks import look_up
from learning.progress import Progress, unreported

# From states (n, channels), as learners see them, to actions (n, action size). Where actions are discrete
# there is a score for each, and the highest is taken.
Policy = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Rollouts:
    """Episodes side by side. One that has ended stands still, and earns nothing more."""

    states: Floats  # (n, steps + 1, recorded channels): the learners' channels, then those only drawn
    rewards: Floats  # (n, steps)
    lengths: Ints  # (n,) steps taken
    reached: Bools  # (n,) whether it ended at the goal


class Task(Hashable, Protocol):
    @property
    def channels(self) -> int:
        """How many of the recorded channels, from the first, learners and policies see."""

    @property
    def discrete(self) -> bool: ...

    @property
    def step_seconds(self) -> float: ...

    def starts(self, count: int, rng: np.random.Generator) -> Floats:
        """The (count, recorded channels) first states of episodes. A smaller count gives a prefix of them."""

    def expert(self, states: Floats) -> Floats:
        """A `Policy`, defined on every state. A discrete action is one-hot."""

    def roll_out(self, policy: Policy, starts: Floats, progress: Progress = unreported) -> Rollouts:
        """One episode from each of `starts`, which may be any states of the pool."""


class DiscreteTask(Task, Protocol):
    def optimal(self, states: Floats) -> Bools:
        """(n, actions): the expert's action, and any that is as good."""


# "module:object". A stored pool names a row, never a module.
TASKS = {
    "gridworld": "learning.worlds.gridworld:TASK",
    "robosuite": "learning.worlds.robosuite:TASK",
}


def load_task(name: str) -> Task:
    task: Task = pkgutil.resolve_name(look_up(TASKS, name, "task"))
    return task
