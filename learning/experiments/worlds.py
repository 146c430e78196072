"""The worlds that experiments run in."""

import pkgutil
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds.pool import Pool
from learning.worlds.task import Task, load_task


@dataclass(frozen=True)
class World:
    label: str
    loader: str  # "module:function", which is given `pool` and returns a Pool
    pool: str
    inputs: str | None = None  # "module:function" from the Pool, where learners get other than its channels
    people: str = "exact"  # the preset of those who answer
    participants: int = 1  # who share the similarity queries
    extra: str | None = None  # what it needs beyond the core install; also the name of a module in that
    rollout_seconds: float = 0.0  # roughly, for the time estimate


_GRID, _JACO = "learning.worlds.gridrobot:load_pool", "learning.worlds.jaco:load_pool"
_NINETEEN = "learning.worlds.gridrobot:thesis_inputs"
WORLDS = {
    "gridrobot-simple": World("GridRobot, two features", _GRID, "gridrobot-simple", _NINETEEN),
    "gridrobot": World("GridRobot", _GRID, "gridrobot", _NINETEEN),
    "jaco": World("JacoRobot", _JACO, "jaco-full"),
    "jaco-study": World("JacoRobot, simulated study", _JACO, "jaco-study", people="typical", participants=10),
    "gridworld": World("Gridworld", "learning.worlds.gridworld:load_pool", "gridworld"),
    "robosuite": World(
        "Robosuite",
        "learning.worlds.robosuite:load_pool",
        "robosuite",
        extra="robosuite",
        rollout_seconds=0.03,
    ),
}


@dataclass(frozen=True, eq=False)
class Arena:
    """A world, loaded."""

    world: World
    pool: Pool
    trajectories: Floats  # (n, steps, channels)
    channel_names: list[str]
    features: Floats  # (n, f); for simulated people and measures, never for a learner

    def __len__(self) -> int:
        return len(self.trajectories)

    @property
    def task(self) -> Task:
        if self.pool.task is None:
            raise SirlError(f"No policy can act in {self.world.label}, so it has no expert to learn from.")
        return load_task(self.pool.task)

    @cached_property
    def expert_actions(self) -> Floats:
        """(n, action size); for measures, never for a learner."""
        return self.task.expert(self.trajectories[:, 0])


def load_arena(name: str, size: int | None = None) -> Arena:
    """With `size`, only the first so many trajectories."""
    world = WORLDS[name]
    pool = pkgutil.resolve_name(world.loader)(world.pool)
    inputs, names = (
        pkgutil.resolve_name(world.inputs)(pool) if world.inputs else (pool.trajectories, pool.channel_names)
    )
    return Arena(world, pool, np.asarray(inputs)[:size], names, pool.features[:size])
