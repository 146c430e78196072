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
    inputs: str | None = None  # "module:function" that makes the learners' inputs, if not the channels
    people: str = "exact"  # the preset of the simulated people
    participants: int = 1  # the similarity queries are shared among this many people
    extra: str | None = None  # the optional install that it needs, which is also a module's name
    rollout_seconds: float = 0.0  # roughly, for the time estimate


_GRID, _JACO = "learning.worlds.gridrobot:load_pool", "learning.worlds.jaco:load_pool"
_GRID_INPUTS = "learning.worlds.gridrobot:thesis_inputs"
WORLDS = {
    "gridrobot-simple": World("GridRobot, two features", _GRID, "gridrobot-simple", _GRID_INPUTS),
    "gridrobot": World("GridRobot", _GRID, "gridrobot", _GRID_INPUTS),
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
class Dataset:
    """A world's trajectories and true features, as arrays."""

    world: World
    pool: Pool
    trajectories: Floats  # (n, steps, channels)
    channel_names: list[str]
    features: Floats  # (n, f) true features; simulated people and measures see them, and no learner does

    def __len__(self) -> int:
        return len(self.trajectories)

    @property
    def task(self) -> Task:
        if self.pool.task is None:
            raise SirlError(f"No policy can act in {self.world.label}, so it has no expert to learn from.")
        return load_task(self.pool.task)

    @cached_property
    def expert_actions(self) -> Floats:
        """The expert's action (n, action size) in each state. Measures use it, and no learner does."""
        return self.task.expert(self.trajectories[:, 0])


def load_dataset(name: str, size: int | None = None) -> Dataset:
    """Loads a world. `size` keeps only that many trajectories from the start of its pool."""
    world = WORLDS[name]
    pool = pkgutil.resolve_name(world.loader)(world.pool)
    inputs, names = (
        pkgutil.resolve_name(world.inputs)(pool) if world.inputs else (pool.trajectories, pool.channel_names)
    )
    return Dataset(world, pool, np.asarray(inputs)[:size], names, pool.features[:size])
