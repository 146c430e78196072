"""The fixed set of trajectories that a study draws from."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from learning.arrays import Floats, Ints
from learning.worlds.kinematics import link_frames
from learning.worlds.meshes import Mesh
from learning.worlds.scene import Scene

_ROWS_AT_ONCE = 4096  # keeps the kinematics' intermediate arrays in the processor's cache


@dataclass(frozen=True, eq=False)
class Pool:
    """Recorded channels, one trajectory after another. Link poses are derived from them on demand."""

    states: Floats  # (rows, recorded channels)
    starts: Ints  # (n + 1,): trajectory i is rows starts[i]:starts[i + 1]
    recorded_names: tuple[str, ...]
    recorded_units: tuple[str, ...]
    source_ids: tuple[str, ...]  # (n,)
    scene: Scene
    meshes: dict[str, Mesh] = field(repr=False)
    row_times: Floats | None = None  # (rows,), s since the trajectory's start
    features: Floats | None = None  # (n, f) true features in [0, 1]; for scoring only
    feature_names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.starts) - 1

    def rows(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index + 1])

    def named(self, states: Floats) -> dict[str, Floats]:
        """The columns of (rows, recorded channels) states by name, as kinematics takes them."""
        return dict(zip(self.recorded_names, np.ascontiguousarray(states.T), strict=True))

    def states_at(self, index: int, fractions: Floats) -> Floats:
        """(k, recorded channels) at fractions of a trajectory's duration, linear between its steps."""
        states = self.states[self.rows(index)]
        times = np.arange(len(states)) if self.row_times is None else self.row_times[self.rows(index)]
        return np.column_stack([np.interp(fractions * times[-1], times, column) for column in states.T])

    @property
    def channel_names(self) -> list[str]:
        """What learners see: joints, row-major link rotations, link positions, then all the rest."""
        joints, others = self._joints_and_others()
        links = self.scene.posed_links
        return [
            *(self.recorded_names[column] for column in joints),
            *(f"{link}_r{row}{column}" for link, row, column in product(links, range(3), range(3))),
            *(f"{link}_{axis}" for link, axis in product(links, "xyz")),
            *(self.recorded_names[column] for column in others),
        ]

    @cached_property
    def trajectories(self) -> Floats | list[Floats]:
        """(n, steps, channels) in the order of `channel_names`; a list where lengths differ."""
        joints, others = self._joints_and_others()
        rows = np.empty((len(self.states), len(self.channel_names)), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            states = self.states[start : start + _ROWS_AT_ONCE]
            frames = link_frames(self.scene.actor, self.named(states))
            posed = [frames[link] for link in self.scene.posed_links]
            columns = [
                states[:, joints],
                *(frame.rotation.reshape(-1, 9) for frame in posed),
                *(frame.position for frame in posed),
                states[:, others],
            ]
            np.concatenate(columns, axis=1, out=rows[start : start + _ROWS_AT_ONCE])
        return self._by_trajectory(rows)

    @property
    def times(self) -> Floats | list[Floats] | None:
        """Seconds for each step of `trajectories`, where the pool has them."""
        return None if self.row_times is None else self._by_trajectory(self.row_times)

    def _by_trajectory(self, rows: Floats) -> Floats | list[Floats]:
        if np.ptp(np.diff(self.starts)) == 0:
            return rows.reshape(len(self), -1, *rows.shape[1:])
        return np.split(rows, self.starts[1:-1])

    def _joints_and_others(self) -> tuple[list[int], list[int]]:
        joints = [self.recorded_names.index(name) for name in self.scene.actor.joint_channels.values()]
        return joints, [column for column in range(len(self.recorded_names)) if column not in joints]
